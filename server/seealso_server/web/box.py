"""The one call of the "see also" box. It needs no key, so it gives as little as will do: the names
and URLs in one page's default list, to the origins that the operator has named.
"""

from contextlib import suppress
from typing import Any

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from seealso import Index
from seealso.errors import BadInput, SeealsoError, TooLarge
from seealso.queries import ListOptions, Title
from seealso_server.auth.keys import PermissionDenied
from seealso_server.transport.gateway import Gateway, json_response
from seealso_server.web.origins import origin_of
from seealso_server.web.parameters import whole_number

DEFAULT_K, MAX_K = 5, 20


def routes(gateway: Gateway) -> list[BaseRoute]:
    def allowed_origin(request: Request) -> str | None:
        # Where the site's own proxy serves the box, the call is same-origin and has no `Origin`.
        origin = origin_of(request.headers.get("origin") or request.headers.get("referer", ""))
        with suppress(SeealsoError):  # An index that is not there is refused in the same words.
            if origin in gateway.site(request).embed_origins:
                return origin
        return None

    async def related(request: Request) -> Response:
        if allowed_origin(request) is None:
            raise PermissionDenied("the box is only for the origins named with --embed-origin")
        title, k = request.query_params.get("title"), whole_number(request, "k", DEFAULT_K)
        if not title:
            raise BadInput("give a title")
        if k > MAX_K:
            raise TooLarge(f"k must be at most {MAX_K}, not {k}")
        linked: Any = request.query_params.get("exclude_linked", "none")
        options = ListOptions(k, exclude_linked=linked)
        index = gateway.site(request).index
        return json_response(
            await gateway.run(request, "plain", lambda _: _list(index, title, options))
        )

    watched = gateway.watched("box", related)

    async def box(request: Request) -> Response:
        response = await watched(request)
        if origin := allowed_origin(request):  # Errors too, so that the box can report them.
            response.headers["access-control-allow-origin"] = origin
        response.headers["vary"] = "origin"
        return response

    return [Route("/box.json", box)]


def _list(index: Index, title: str, options: ListOptions) -> dict[str, Any]:
    """A page that is not indexed yet is no error, and gets no close titles: those are a search."""
    with index.reading() as reader:
        key = reader.snapshot.find(title)
        if key is None:
            return {"related": [], "message": "no page has this title"}
        found = reader.related([key], options).related
    return {"related": [Title(page.id, page.title, page.url) for page in found]}
