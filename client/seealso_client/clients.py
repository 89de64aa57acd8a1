"""The blocking and the asynchronous client: how calls reach a server."""

import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Self
from urllib.parse import quote

import grpc
from google.protobuf.message import Message

from seealso_client.calls.events import EventCalls
from seealso_client.calls.pages import PageCalls
from seealso_client.calls.ratings import RatingCalls
from seealso_client.calls.related import RelatedCalls
from seealso_client.errors import BadInput, TooLarge, from_rpc
from seealso_client.protocol import DEFAULT_PORT, INDEX_HEADER, MAX_MESSAGE_BYTES, METHODS, SERVICES
from seealso_client.remote import Asynchronous, Blocking, Call, Result

# Every call may be sent twice, so one that a dying worker drops goes to another. gRPC cancels
# those that reach a worker just as it stops.
_RETRIES = {
    "name": [{"service": service} for service in SERVICES],
    "retryPolicy": {
        "maxAttempts": 4,
        "initialBackoff": "0.1s",
        "maxBackoff": "1s",
        "backoffMultiplier": 2,
        "retryableStatusCodes": ["UNAVAILABLE", "CANCELLED"],
    },
}
_OPTIONS = (
    ("grpc.service_config", json.dumps({"methodConfig": [_RETRIES]})),
    ("grpc.max_receive_message_length", -1),
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 2000),
    # A connection stays with one worker, so clients that shared one would share that worker.
    ("grpc.use_local_subchannel_pool", 1),
)
_LOOPBACK = re.compile(r"(localhost|127(\.\d+){3}|\[::1\]):")


class _Connection(RelatedCalls, PageCalls, RatingCalls, EventCalls):
    _grpc: Any  # The module that makes channels.

    def __init__(
        self,
        address: str = f"127.0.0.1:{DEFAULT_PORT}",
        *,
        index: str | None = None,
        key: str | None = None,
        timeout: float | None = 30.0,
        tls: bool | str | Path = False,
    ) -> None:
        """Connect, on the first call, to the gRPC port at `address`.

        Args:
            address: The gRPC port, as HOST:PORT.
            index: The name of the index to ask, where the server has several.
            key: The secret of a key.
            timeout: Each call's deadline in seconds.
            tls: True to trust the usual certificate authorities, or the path of a PEM file with
                those to trust instead.
        """
        if address.startswith(("http://", "https://")):
            raise BadInput(f"the address is HOST:PORT of the gRPC port, not the URL {address}")
        key = key and key.strip()
        if key and not (key.isascii() and key.isprintable()):
            raise BadInput("a key has only printable ASCII characters")
        self.address = address
        self.timeout = timeout
        headers = {"authorization": key and f"Bearer {key}", INDEX_HEADER: index and quote(index)}
        self._metadata = tuple(header for header in headers.items() if header[1]) or None
        options = (*_OPTIONS, ("grpc.enable_http_proxy", int(not _LOOPBACK.match(address))))
        if tls:
            trusted = grpc.ssl_channel_credentials(None if tls is True else Path(tls).read_bytes())
            self._channel = self._grpc.secure_channel(address, trusted, options)
        else:
            self._channel = self._grpc.insecure_channel(address, options)
        self._stubs: dict[str, Callable[..., Any]] = {}

    def _start(self, call: Call[Any], request: object) -> Any:
        if call.method not in self._stubs:
            method = METHODS[call.method]
            make = self._channel.stream_unary if method.streaming else self._channel.unary_unary
            self._stubs[call.method] = make(
                method.path, response_deserializer=method.reply.FromString, _registered_method=True
            )
        timeout = self.timeout if call.timeout is None else call.timeout
        return self._stubs[call.method](request, timeout=timeout, metadata=self._metadata)


class Client(_Connection, Blocking):
    """A connection to a seealso server. Threads may share it."""

    _grpc = grpc

    def _send(self, call: Call[Result]) -> Result:
        request = _payload(call.request)
        try:
            reply = self._start(call, request)
        except grpc.RpcError as error:
            raise from_rpc(error, self.address) from None
        return _result(call, request, reply)

    def close(self) -> None:
        self._channel.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exc_info: object) -> None:
        self.close()


class AsyncClient(_Connection, Asynchronous):
    """The same for asyncio: make it inside the event loop, and await each method."""

    _grpc = grpc.aio

    async def _send(self, call: Call[Result]) -> Result:
        request = _payload(call.request)
        try:
            reply = await self._start(call, request)
        except grpc.RpcError as error:
            raise from_rpc(error, self.address) from None
        return _result(call, request, reply)

    async def close(self) -> None:
        await self._channel.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exc_info: object) -> None:
        await self.close()


class _Stream:
    """Ends at an error of the caller's iterable and keeps it; gRPC would only log it."""

    def __init__(self, requests: Iterator[Message]) -> None:
        self._requests = requests
        self.error: Exception | None = None

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> bytes:
        try:
            return _encode(next(self._requests))
        except StopIteration:
            raise
        except Exception as error:
            self.error = error
            raise StopIteration from None


def _payload(request: Message | Iterator[Message]) -> bytes | _Stream:
    return _encode(request) if isinstance(request, Message) else _Stream(request)


def _result(call: Call[Result], request: bytes | _Stream, reply: Message) -> Result:
    if isinstance(request, _Stream) and request.error:
        raise request.error
    return call.unwrap(reply)


def _encode(request: Message) -> bytes:
    data = request.SerializeToString()
    if len(data) > MAX_MESSAGE_BYTES:
        raise TooLarge(f"a request holds at most {MAX_MESSAGE_BYTES:,} bytes, not {len(data):,}")
    return data
