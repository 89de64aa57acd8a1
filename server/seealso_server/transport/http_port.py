"""The HTTP port: every unary call as JSON, health, metrics and the web page."""

import asyncio
import socket
import threading
import time
from contextlib import suppress
from urllib.parse import parse_qsl

import uvicorn
from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import BaseRoute, Route
from starlette.types import ASGIApp, Receive, Scope, Send

from seealso.errors import BadInput, SeealsoError
from seealso_server import metrics
from seealso_server.auth import same_site
from seealso_server.auth.keys import PermissionDenied
from seealso_server.failures import Failure
from seealso_server.process.children import ChildFailed
from seealso_server.queues import Turn
from seealso_server.services import ENDPOINTS, Endpoint
from seealso_server.site import Site
from seealso_server.transport.gateway import Gateway, error_response, json_response
from seealso_server.transport.json_messages import from_json, from_query, to_dict
from seealso_server.web.routes import web_routes

_MOST_CONNECTIONS = 1000


def create_app(site: Site) -> ASGIApp:
    gateway = Gateway(site)

    async def health(request: Request) -> Response:
        return PlainTextResponse("ok\n")

    async def scrape(request: Request) -> Response:
        gateway.require(request, "read")
        status = None
        with suppress(SeealsoError):  # The counters matter most when the server is in trouble.
            status = await gateway.run(request, "lists", lambda _: site.index.status())
        text = await asyncio.to_thread(metrics.scrape, status)
        return Response(text, media_type=metrics.CONTENT_TYPE)

    routes: list[BaseRoute] = [
        *(_route(gateway, each) for each in ENDPOINTS.values() if not each.method.streaming),
        Route("/healthz", health),
        Route("/metrics", gateway.watched("metrics", scrape)),
        *web_routes(gateway),
    ]
    app = Starlette(routes=routes)
    return _only_as_loopback(app) if site.keyring.open else app


def _route(gateway: Gateway, endpoint: Endpoint) -> Route:
    method = endpoint.method

    async def handle(request: Request) -> Response:
        gateway.require(request, endpoint.scope)
        body = await gateway.json_body(request) if request.method == "POST" else None

        def work(turn: Turn) -> Response:
            if body is None:
                message = from_query(_parameters(request), method.request)
            elif request.scope["query_string"]:
                raise BadInput("a POST has its fields in the body, not in the query string")
            else:
                message = from_json(body, method.request)
            return json_response(to_dict(endpoint.answer(gateway.site, message, turn)))

        return await gateway.run(request, endpoint.lane, work)

    verbs = ["GET", "POST"] if method.read_only else ["POST"]
    return Route(method.path, gateway.watched(method.name, handle), methods=verbs)


def _parameters(request: Request) -> list[tuple[str, str]]:
    try:
        query = request.scope["query_string"].decode()
        return parse_qsl(query, keep_blank_values=True, errors="strict")
    except UnicodeDecodeError:
        raise BadInput("the query string is not UTF-8") from None


def _only_as_loopback(app: ASGIApp) -> ASGIApp:
    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        try:
            same_site.require_loopback_name(Headers(scope=scope))
        except PermissionDenied as error:
            await error_response(Failure(error))(scope, receive, send)
        else:
            await app(scope, receive, send)

    return guarded


class HttpPort:
    """Uvicorn, in a thread, on the socket that all workers accept from."""

    def __init__(self, site: Site, listener: socket.socket) -> None:
        config = uvicorn.Config(
            create_app(site),
            loop="asyncio",
            http="httptools",
            ws="none",
            lifespan="off",
            log_config=None,
            access_log=False,
            server_header=False,
            proxy_headers=False,
            limit_concurrency=_MOST_CONNECTIONS,
            ssl_certfile=site.options.tls_cert,
            ssl_keyfile=site.options.tls_key,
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
