"""The HTTP port: every unary call as JSON, health, metrics and the web page."""

import asyncio
import ipaddress
import socket
import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from urllib.parse import quote

import uvicorn
from starlette.datastructures import Headers
from starlette.middleware.exceptions import ExceptionMiddleware
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.routing import BaseRoute, Mount, Route, Router
from starlette.types import ASGIApp, Receive, Scope, Send

from seealso.errors import BadInput, SeealsoError
from seealso.queries import Status
from seealso_client.protocol import METHODS
from seealso_server import metrics
from seealso_server.auth import same_site
from seealso_server.auth.keys import PermissionDenied
from seealso_server.failures import Failure
from seealso_server.process.children import ChildFailed
from seealso_server.services import ENDPOINTS, Endpoint
from seealso_server.transport.dispatch import Call, Dispatcher
from seealso_server.transport.gateway import Gateway, error_response, json_response, opts_out
from seealso_server.transport.json_messages import to_dict
from seealso_server.web.routes import web_routes

_MOST_CONNECTIONS = 1000


def create_app(dispatcher: Dispatcher) -> ASGIApp:
    """No answer names this server's own address, so it works under any prefix of a proxy."""
    gateway = Gateway(dispatcher)

    async def health(request: Request) -> Response:
        return PlainTextResponse("ok\n")

    async def scrape(request: Request) -> Response:
        gateway.keyring.access(gateway.authorization(request)).require("read", None)
        text = await asyncio.to_thread(_scrape, dispatcher)
        return Response(text, media_type=metrics.CONTENT_TYPE)

    async def list_indexes(request: Request) -> Response:
        return json_response(to_dict(dispatcher.list_indexes(gateway.authorization(request))))

    async def add_slash(request: Request) -> Response:
        return RedirectResponse(f"./{quote(request.path_params['index'])}/")

    routes: list[BaseRoute] = [
        *(_route(gateway, each) for each in ENDPOINTS.values() if not each.method.streaming),
        Route(
            METHODS["ListIndexes"].path,
            gateway.watched("ListIndexes", list_indexes),
            methods=["GET", "POST"],
        ),
        *web_routes(gateway),
    ]
    # Starlette's own redirects are absolute, and would lead out of a proxy's prefix.
    root = [
        Mount("/indexes/{index}", Router(routes, redirect_slashes=False)),
        *routes,
        Route("/indexes/{index}", add_slash),
        Route("/healthz", health),
        Route("/metrics", gateway.watched("metrics", scrape)),
    ]
    app = ExceptionMiddleware(Router(root, redirect_slashes=False))
    return _only_as_loopback(app) if gateway.keyring.open else app


def _route(gateway: Gateway, endpoint: Endpoint) -> Route:
    method = endpoint.method

    async def handle(request: Request) -> Response:
        served, query = gateway.require(request, endpoint.scope), request.scope["query_string"]
        if request.method != "POST":
            return await gateway.call(request, Call(endpoint, served, "query", query))
        body = await gateway.json_body(request)
        if query:
            raise BadInput("a POST has its fields in the body, not in the query string")
        if endpoint.scope == "events" and opts_out(request):
            return json_response(to_dict(method.reply()))
        return await gateway.call(request, Call(endpoint, served, "json", body))

    verbs = ["GET", "POST"] if method.read_only else ["POST"]
    return Route(method.path, gateway.watched(method.name, handle), methods=verbs)


def _scrape(dispatcher: Dispatcher) -> bytes:
    statuses: dict[str, Status | None] = dict.fromkeys(dispatcher.indexes.names())
    for served in dispatcher.indexes.indexes():
        with suppress(SeealsoError):  # The counters matter most when the server is in trouble.
            statuses[served.name] = served.index.status()
    standings = {served.name: served.standing() for served in dispatcher.indexes.indexes()}
    return metrics.scrape(statuses, standings)


def _only_as_loopback(app: ASGIApp) -> ASGIApp:
    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        try:
            same_site.require_loopback_name(Headers(scope=scope))
        except PermissionDenied as error:
            await error_response(Failure(error))(scope, receive, send)
        else:
            await app(scope, receive, send)

    return guarded


def _in_both_families(networks: Iterable[str]) -> list[str]:
    """On a dual-stack port, the IPv4 address 10.0.0.1 arrives as ::ffff:10.0.0.1."""
    spellings = []
    for network in map(ipaddress.ip_network, networks):
        spellings.append(str(network))
        if isinstance(network, ipaddress.IPv4Network):
            spellings.append(f"::ffff:{network.network_address}/{96 + network.prefixlen}")
        elif mapped := network.network_address.ipv4_mapped:
            spellings.append(f"{mapped}/{network.prefixlen - 96}")
    return spellings


class HttpPort:
    """Uvicorn, in a thread, on the socket that all workers accept from."""

    def __init__(self, dispatcher: Dispatcher, listener: socket.socket) -> None:
        config = uvicorn.Config(
            create_app(dispatcher),
            loop="asyncio",
            http="httptools",
            ws="none",
            lifespan="off",
            log_config=None,
            access_log=False,
            server_header=False,
            forwarded_allow_ips=_in_both_families(dispatcher.options.trusted_proxies),
            limit_concurrency=_MOST_CONNECTIONS,
            ssl_certfile=dispatcher.options.tls_cert,
            ssl_keyfile=dispatcher.options.tls_key,
        )
        self._server = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._server.run, args=([listener],), daemon=True)
        self._thread.start()
        while not self._server.started:
            if not self.running:
                raise ChildFailed("the HTTP port did not open; see the log")
            time.sleep(0.005)

    @property
    def running(self) -> bool:
        return self._thread.is_alive()

    def begin_stop(self) -> None:
        self._server.should_exit = True

    def wait(self, seconds: float) -> None:
        self._thread.join(seconds)
