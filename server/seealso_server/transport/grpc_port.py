"""The gRPC port: the API, health and reflection."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import grpc
from google.protobuf.message import DecodeError, Message
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from seealso.errors import BadInput
from seealso_client.protocol import ERROR_TRAILER, MAX_MESSAGE_BYTES, SERVICES
from seealso_server.auth.keys import PermissionDenied
from seealso_server.failures import Failure
from seealso_server.queues import DeadlineExceeded, Turn
from seealso_server.services import ENDPOINTS, Endpoint
from seealso_server.site import Site

_OPTIONS = (
    ("grpc.so_reuseport", 1),  # The parent has made sure that only its workers share the port.
    ("grpc.max_receive_message_length", MAX_MESSAGE_BYTES),
    # Find out when a caller's machine is gone, or its stream would keep a place in the queue.
    ("grpc.keepalive_time_ms", 60_000),
    ("grpc.enable_channelz", 0),
)


class GrpcPort:
    def __init__(self, site: Site, address: str) -> None:
        self._server = grpc.server(
            ThreadPoolExecutor(site.threads), options=_OPTIONS, maximum_concurrent_rpcs=site.threads
        )
        self._health = health.HealthServicer()
        for service in SERVICES:
            handlers = {
                name: _handler(site, endpoint)
                for name, endpoint in ENDPOINTS.items()
                if endpoint.method.service == service
            }
            self._server.add_registered_method_handlers(service, handlers)
            self._health.set(service, health_pb2.HealthCheckResponse.SERVING)
        health_pb2_grpc.add_HealthServicer_to_server(self._health, self._server)
        listed = [*SERVICES, health.SERVICE_NAME, reflection.SERVICE_NAME]
        reflection.enable_server_reflection(listed, self._server)

        cert, key = site.options.tls_cert, site.options.tls_key
        if cert and key:
            credentials = grpc.ssl_server_credentials([(key.read_bytes(), cert.read_bytes())])
            self._server.add_secure_port(address, credentials)
        else:
            self._server.add_insecure_port(address)
        self._server.start()

    def stop(self, grace: float) -> None:
        self._health.enter_graceful_shutdown()
        self._server.stop(grace).wait()


def _handler(site: Site, endpoint: Endpoint) -> Any:
    """Takes and gives bytes, so that nothing is parsed for a caller who is refused."""
    method, lane = endpoint.method, site.lanes[endpoint.lane]

    def parse(data: bytes) -> Message:
        try:
            return method.request.FromString(data)
        except DecodeError:
            raise BadInput(f"the request is no {method.request.DESCRIPTOR.name}") from None

    def parse_stream(stream: Iterator[bytes]) -> Iterator[Message]:
        try:
            yield from map(parse, stream)
        except grpc.RpcError:
            raise DeadlineExceeded from None

    def handle(data: Any, context: grpc.ServicerContext) -> bytes | None:
        try:
            with site.watch(method.name, "grpc"):
                headers: dict[str, Any] = dict(context.invocation_metadata())
                if "origin" in headers and site.keyring.open:  # With TLS, a browser can get here.
                    raise PermissionDenied("pages in a browser may not use the gRPC port")
                site.keyring.require(headers.get("authorization"), endpoint.scope)
                with Turn(lane, context.time_remaining(), context.is_active) as turn:
                    request = parse_stream(data) if method.streaming else parse(data)
                    return endpoint.answer(site, request, turn).SerializeToString()
        except Failure as failure:
            context.set_trailing_metadata(((ERROR_TRAILER, failure.error.SerializeToString()),))
            context.abort(failure.code, failure.error.message)

    if method.streaming:
        return grpc.stream_unary_rpc_method_handler(handle)
    return grpc.unary_unary_rpc_method_handler(handle)
