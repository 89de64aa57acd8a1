"""Serves unary methods straight from the events of grpcio's completion queue.

grpcio's own handlers pass every call between two threads several times, which costs a third of
the server's throughput for plain lists. Here the thread that polls the queue runs the handler, and
a slow handler replies later from any thread. Streams, health, reflection, TLS and stopping remain
grpcio's.

This is the only module that uses grpcio's private parts. So pyproject.toml bounds its version, and
tests/server/transport/test_grpc.py tests what is assumed here.
"""

import time
from collections.abc import Callable
from typing import Any

import grpc
from grpc._cython import cygrpc  # type: ignore[attr-defined]

_HANDLED = (None, ())  # What grpcio's loop expects of a tag: no state or callbacks of its own.
_NO_FLAGS = 0


class UnaryCall:
    """A call whose headers have come. End it with `reply` or `fail`, once."""

    __slots__ = ("_call", "_end", "_watched", "gone", "headers")

    def __init__(self, event: Any) -> None:
        self._call, self._end = event.call, event.call_details.deadline
        self._watched = self.gone = False
        self.headers: dict[str, Any] = dict(event.invocation_metadata)

    @property
    def seconds_left(self) -> float:
        return self._end - time.time()

    def receive(self, then: Callable[[bytes | None], None]) -> None:
        """Pass the request on when it has come, or None if the call ended without one."""

        def received(event: Any) -> Any:
            then(event.batch_operations[0].message())
            return _HANDLED

        self._call.start_server_batch((cygrpc.ReceiveMessageOperation(_NO_FLAGS),), received)

    def watch(self) -> None:
        """From now on, `gone` says whether the caller has left."""

        def closed(event: Any) -> Any:
            self.gone = True
            return _HANDLED

        self._watched = True
        self._call.start_server_batch((cygrpc.ReceiveCloseOnServerOperation(_NO_FLAGS),), closed)

    def reply(self, data: bytes) -> None:
        self._finish(
            cygrpc.SendMessageOperation(data, _NO_FLAGS),
            cygrpc.SendStatusFromServerOperation(None, cygrpc.StatusCode.ok, b"", _NO_FLAGS),
            cygrpc.SendInitialMetadataOperation(None, _NO_FLAGS),
        )

    def fail(self, code: grpc.StatusCode, words: str, trailer: tuple[str, bytes]) -> None:
        self._finish(
            cygrpc.SendStatusFromServerOperation((trailer,), code.value[0], words, _NO_FLAGS),
            cygrpc.SendInitialMetadataOperation(None, _NO_FLAGS),
        )

    def _finish(self, *operations: Any) -> None:
        if not self._watched:
            operations += (cygrpc.ReceiveCloseOnServerOperation(_NO_FLAGS),)
        self._call.start_server_batch(operations, _ignore)


def _ignore(event: Any) -> Any:
    return _HANDLED


def start(server: Any, handlers: dict[str, Callable[[UnaryCall], None]]) -> None:
    """Start a grpc.Server with these handlers by path. They may neither wait nor raise."""
    state = server._state

    def listen(path: str, handler: Callable[[UnaryCall], None]) -> None:
        def arrived(event: Any) -> Any:
            if event.success:  # It is false when the server stops.
                handler(UnaryCall(event))
                await_next()
            return _HANDLED

        def await_next() -> None:
            with state.lock:
                if state.stage is started:
                    queue = state.completion_queue
                    state.server.request_registered_call(queue, queue, path, arrived)

        await_next()

    for path in handlers:
        state.server.register_method(path)
    server.start()
    started = state.stage
    for path, handler in handlers.items():
        listen(path, handler)
