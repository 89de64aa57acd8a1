"""What every HTTP route shares: key checks, bounded bodies, the lanes, and errors as JSON."""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import msgspec
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from seealso.errors import BadInput, TooLarge
from seealso_client.protocol import MAX_MESSAGE_BYTES
from seealso_server.auth import same_site
from seealso_server.auth.keys import Scope
from seealso_server.failures import Failure
from seealso_server.queues import DeadlineExceeded, Turn
from seealso_server.site import LaneName, Site
from seealso_server.transport.json_messages import to_dict

Result = TypeVar("Result")
Handler = Callable[[Request], Awaitable[Response]]

TIMEOUT_HEADER = "connect-timeout-ms"
_SECONDS_FOR_A_BODY = 60
_DATA_HEADERS = {
    "cache-control": "no-store",
    "x-content-type-options": "nosniff",
    "content-security-policy": "default-src 'none'; frame-ancestors 'none'",
}


class Gateway:
    def __init__(self, site: Site) -> None:
        self.site = site
        self._threads = ThreadPoolExecutor(site.threads)

    def watched(self, name: str, handler: Handler) -> Handler:
        """Wrap a route: its calls are counted under `name`, and its errors are answered safely."""

        async def route(request: Request) -> Response:
            try:
                with self.site.watch(name, "http"):
                    return await handler(request)
            except Failure as failure:
                return error_response(failure)

        return route

    def scopes(self, request: Request) -> frozenset[str]:
        """What the caller may do. Raises for a missing or unknown key, and for another site."""
        if self.site.keyring.open:
            same_site.require_same_site(request.headers)
        return self.site.keyring.scopes(request.headers.get("authorization"))

    def require(self, request: Request, scope: Scope) -> None:
        self.scopes(request)
        self.site.keyring.require(request.headers.get("authorization"), scope)

    async def json_body(self, request: Request, limit: int = MAX_MESSAGE_BYTES) -> bytes:
        """The body's bytes. A form cannot send this content type, nor a script without asking."""
        content_type = request.headers.get("content-type", "").partition(";")[0]
        if content_type.strip().lower() != "application/json":
            raise BadInput("send the header `Content-Type: application/json`")
        too_large = TooLarge(f"a request holds at most {limit:,} bytes")
        if int(request.headers.get("content-length", 0)) > limit:
            raise too_large
        body = bytearray()
        try:
            async with asyncio.timeout(_SECONDS_FOR_A_BODY):
                async for chunk in request.stream():
                    body += chunk
                    if len(body) > limit:
                        raise too_large
        except (ClientDisconnect, TimeoutError):
            raise DeadlineExceeded from None
        return bytes(body)

    async def run(self, request: Request, lane: LaneName, work: Callable[[Turn], Result]) -> Result:
        """Do blocking work in its lane's turn, unless the caller leaves or its deadline passes."""
        timeout = _timeout(request)
        left = asyncio.create_task(_disconnection(request))
        turn = Turn(self.site.lanes[lane], timeout, lambda: not left.done())

        def in_turn() -> Result:
            with turn:
                return work(turn)

        result = asyncio.get_running_loop().run_in_executor(self._threads, in_turn)
        try:
            if not (await asyncio.wait([result], timeout=timeout))[0]:
                raise DeadlineExceeded
            return result.result()
        finally:
            left.cancel()
            result.cancel()


def json_response(content: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(content), status, _DATA_HEADERS, "application/json")


def error_response(failure: Failure) -> Response:
    content = {"code": failure.code.name.lower(), **to_dict(failure.error)}
    response = json_response(content, failure.http_status)
    if failure.http_status == 401:
        response.headers["www-authenticate"] = "Bearer"
    return response


async def _disconnection(request: Request) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass


def _timeout(request: Request) -> float | None:
    text = request.headers.get(TIMEOUT_HEADER)
    if text is None:
        return None
    if not (text.isascii() and text.isdigit() and len(text) <= 10):
        raise BadInput(f"{TIMEOUT_HEADER} must be a number of milliseconds")
    return int(text) / 1000
