"""The gRPC port: the API, health and reflection."""

from collections.abc import Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Any
from urllib.parse import unquote

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc

from seealso.errors import BadInput
from seealso_client.protocol import (
    ERROR_TRAILER,
    INDEX_HEADER,
    MAX_MESSAGE_BYTES,
    METHODS,
    SERVICES,
)
from seealso_server.admission import Deadline, DeadlineExceeded
from seealso_server.auth.keys import PermissionDenied
from seealso_server.index_names import index_name
from seealso_server.metrics import CallRecord
from seealso_server.process.served_index import ServedIndex
from seealso_server.services import ENDPOINTS, Endpoint
from seealso_server.transport import grpc_events
from seealso_server.transport.dispatch import Call, Dispatcher
from seealso_server.transport.encodings import EncodingName
from seealso_server.transport.grpc_events import UnaryCall
from seealso_server.transport.reflection import add_reflection

_SPARE_THREADS = 16  # For health checks, reflection and refusals, when the writes' queue is full.
_OPTIONS = (
    ("grpc.so_reuseport", 1),  # The parent has made sure that only its workers share the port.
    ("grpc.max_receive_message_length", MAX_MESSAGE_BYTES),
    # Find out when a caller's machine is gone, or its stream would keep a place in the queue.
    ("grpc.keepalive_time_ms", 60_000),
    ("grpc.enable_channelz", 0),
)


class GrpcPort:
    def __init__(self, dispatcher: Dispatcher, address: str) -> None:
        self._dispatcher, options = dispatcher, dispatcher.options
        threads = options.queue + _SPARE_THREADS
        self._server = grpc.server(
            ThreadPoolExecutor(threads), options=_OPTIONS, maximum_concurrent_rpcs=threads
        )
        self._health = health.HealthServicer()
        for service in SERVICES:
            self._health.set(service, health_pb2.HealthCheckResponse.SERVING)
        health_pb2_grpc.add_HealthServicer_to_server(self._health, self._server)
        add_reflection(self._server, [*SERVICES, health.SERVICE_NAME])

        if options.tls_cert and options.tls_key:
            pair = (options.tls_key.read_bytes(), options.tls_cert.read_bytes())
            self._server.add_secure_port(address, grpc.ssl_server_credentials([pair]))
        else:
            self._server.add_insecure_port(address)

        unary: dict[str, Any] = {METHODS["ListIndexes"].path: self._list_indexes}
        for endpoint in ENDPOINTS.values():
            method = endpoint.method
            if method.streaming:
                handler: Any = grpc.stream_unary_rpc_method_handler(partial(self._load, endpoint))
                self._server.add_registered_method_handlers(method.service, {method.name: handler})
            else:
                unary[method.path] = partial(self._call, endpoint)
        grpc_events.start(self._server, unary)

    def stop(self, grace: float) -> None:
        self._health.enter_graceful_shutdown()
        self._server.stop(grace).wait()

    def _authorization(self, headers: Mapping[str, Any]) -> str | None:
        if "origin" in headers and self._dispatcher.keyring.open:  # With TLS, a browser gets here.
            raise PermissionDenied("pages in a browser may not use the gRPC port")
        return headers.get("authorization")

    def _served(self, endpoint: Endpoint, headers: Mapping[str, Any]) -> ServedIndex:
        named = headers.get(INDEX_HEADER)
        index = named and index_name(unquote(named))
        return self._dispatcher.index_for(self._authorization(headers), index, endpoint.scope)

    def _call(self, endpoint: Endpoint, call: UnaryCall) -> None:
        record = CallRecord(endpoint.method.name, "grpc")
        try:
            served = self._served(endpoint, call.headers)  # Nothing is read from a refused caller.
        except Exception as error:
            return _fail(call, record, error)

        def received(data: bytes | None) -> None:
            try:
                if data is None:
                    raise BadInput("the call ended without a request")
                deadline = Deadline(call.seconds_left, lambda: call.gone)
                request = Call(endpoint, served, _encoding(call.headers), data)
                reply = self._dispatcher.start(request, deadline)
            except Exception as error:
                return _fail(call, record, error)
            if isinstance(reply, bytes):
                return _reply(call, record, reply)
            call.watch()
            reply.add_done_callback(answered)

        def answered(reply: Future[bytes]) -> None:
            try:
                _reply(call, record, reply.result())
            except Exception as error:
                _fail(call, record, error)

        call.receive(received)

    def _list_indexes(self, call: UnaryCall) -> None:
        record = CallRecord("ListIndexes", "grpc")
        try:
            reply = self._dispatcher.list_indexes(self._authorization(call.headers))
        except Exception as error:
            return _fail(call, record, error)
        call.receive(lambda _: _reply(call, record, reply.SerializeToString()))

    def _load(
        self, endpoint: Endpoint, stream: Iterator[bytes], context: grpc.ServicerContext
    ) -> bytes:
        record = CallRecord(endpoint.method.name, "grpc")
        try:
            headers = dict(context.invocation_metadata())
            served = self._served(endpoint, headers)
            deadline = Deadline(context.time_remaining(), lambda: not context.is_active())
            reply = self._dispatcher.load(endpoint, served, _encoding(headers), stream, deadline)
        except Exception as error:
            failure = record.fail(DeadlineExceeded() if isinstance(error, grpc.RpcError) else error)
            context.set_trailing_metadata(((ERROR_TRAILER, failure.error.SerializeToString()),))
            context.abort(failure.code, failure.error.message)
        record.succeed()
        return reply


def _encoding(headers: Mapping[str, Any]) -> EncodingName:
    return "protobuf from Node" if "grpc-node" in headers.get("user-agent", "") else "protobuf"


def _reply(call: UnaryCall, record: CallRecord, data: bytes) -> None:
    call.reply(data)
    record.succeed()


def _fail(call: UnaryCall, record: CallRecord, error: Exception) -> None:
    failure = record.fail(error)
    trailer = (ERROR_TRAILER, failure.error.SerializeToString())
    call.fail(failure.code, failure.error.message, trailer)
