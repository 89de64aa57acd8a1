"""The usual shape of a route under /web/, and its query parameters."""

from collections.abc import Callable

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from seealso.errors import BadInput
from seealso_server.auth.keys import Scope
from seealso_server.process.served_index import ServedIndex
from seealso_server.transport.gateway import Gateway, json_response

_MOST_DIGITS = 15


def json_route(
    gateway: Gateway, name: str, scope: Scope, answer: Callable[[ServedIndex, Request], object]
) -> Route:
    """GET /web/NAME checks the key, and sends what `answer` returns from a thread."""

    async def route(request: Request) -> Response:
        served = gateway.require(request, scope)
        return json_response(await gateway.run(request, "lists", lambda _: answer(served, request)))

    return Route(f"/web/{name}", gateway.watched(f"web_{name.replace('-', '_')}", route))


def whole_number(request: Request, name: str, default: int = 0) -> int:
    text = request.query_params.get(name, str(default))
    if not (text.isascii() and text.isdigit() and len(text) <= _MOST_DIGITS):
        raise BadInput(f"{name} must be a whole number")
    return int(text)
