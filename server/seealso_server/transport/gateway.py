"""What every HTTP route shares: its index, key checks, bounded bodies and work, errors as JSON."""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from typing import TypeVar
from urllib.parse import unquote

import msgspec
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from seealso.errors import BadInput, TooLarge
from seealso_client.protocol import INDEX_HEADER, MAX_MESSAGE_BYTES
from seealso_server.admission import Deadline, DeadlineExceeded, QueueName
from seealso_server.auth import same_site
from seealso_server.auth.keys import Scope
from seealso_server.failures import Failure
from seealso_server.index_names import index_name
from seealso_server.metrics import CallRecord
from seealso_server.process.served_index import ServedIndex
from seealso_server.transport.dispatch import Call, Dispatcher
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
    def __init__(self, dispatcher: Dispatcher) -> None:
        self.dispatcher = dispatcher
        self.options, self.keyring = dispatcher.options, dispatcher.keyring

    def watched(self, name: str, handler: Handler) -> Handler:
        """Wrap a route: its calls are counted under `name`, and its errors are answered safely."""

        async def route(request: Request) -> Response:
            record = CallRecord(name, "http")
            try:
                response = await handler(request)
            except Exception as error:
                return error_response(record.fail(error))
            record.succeed()
            return response

        return route

    def authorization(self, request: Request) -> str | None:
        """The caller's header. On a server without keys, this refuses other sites' pages."""
        if self.keyring.open:
            same_site.require_same_site(request.headers)
        return request.headers.get("authorization")

    def require(self, request: Request, scope: Scope) -> ServedIndex:
        """The request's index, if the caller has this scope on it."""
        served = self.dispatcher.index_for(
            self.authorization(request), _named_index(request), scope
        )
        request.scope["served"] = served
        return served

    def scopes(self, request: Request) -> frozenset[str]:
        """What the caller may do with the request's index. Raises for a missing or unknown key."""
        access = self.keyring.access(self.authorization(request))
        return access.scopes(
            self.dispatcher.indexes.resolve(_named_index(request) or access.only_index)
        )

    def served(self, request: Request) -> ServedIndex:
        """The request's index, for a route that needs no key or has called `require`."""
        indexes = self.dispatcher.indexes
        return request.scope.get("served") or indexes.get(indexes.resolve(_named_index(request)))

    async def json_body(self, request: Request, limit: int = MAX_MESSAGE_BYTES) -> bytes:
        """The body. Its type must be JSON, which another site cannot send without a preflight."""
        content_type = request.headers.get("content-type", "").partition(";")[0]
        if content_type.strip().lower() != "application/json":
            raise BadInput("send the header `Content-Type: application/json`")
        return await self.body(request, limit)

    async def body(self, request: Request, limit: int) -> bytes:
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

    async def run(
        self, request: Request, queue: QueueName, work: Callable[[Deadline], Result]
    ) -> Result:
        """Do blocking work in a thread, unless the caller leaves or its deadline passes first."""
        deadline = Deadline(_timeout(request))
        started = self.dispatcher.run(self.served(request), queue, lambda: work(deadline), deadline)
        return await _outcome(request, started, deadline)

    async def call(self, request: Request, call: Call) -> Response:
        deadline = Deadline(_timeout(request))
        reply = self.dispatcher.start(call, deadline)
        body = reply if isinstance(reply, bytes) else await _outcome(request, reply, deadline)
        return Response(body, 200, _DATA_HEADERS, "application/json")


def opts_out(request: Request) -> bool:
    """Whether the browser sends Global Privacy Control. Then nothing is stored of its visit."""
    return "1" in request.headers.getlist("sec-gpc")


def json_response(content: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(content), status, _DATA_HEADERS, "application/json")


def error_response(failure: Failure) -> Response:
    content = {"code": failure.code.name.lower(), **to_dict(failure.error)}
    response = json_response(content, failure.http_status)
    if failure.http_status == 401:
        response.headers["www-authenticate"] = "Bearer"
    return response


def _named_index(request: Request) -> str | None:
    named = request.path_params.get("index") or unquote(request.headers.get(INDEX_HEADER, ""))
    return index_name(named) if named else None


async def _outcome(request: Request, work: Future[Result], deadline: Deadline) -> Result:
    left, result = asyncio.create_task(_disconnection(request)), asyncio.wrap_future(work)
    deadline.gone = left.done
    result.add_done_callback(asyncio.Future.exception)  # Keeps asyncio from logging a lost error.
    try:
        if not (await asyncio.wait([result], timeout=_timeout(request)))[0]:
            raise DeadlineExceeded
        return result.result()
    finally:
        left.cancel()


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
