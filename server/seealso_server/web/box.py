"""The calls of the "see also" box. They need no key, so they give as little as will do: what the
box shows of one page's list, to the origins that the operator has named.
"""

from contextlib import suppress
from typing import Any

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from seealso import Index
from seealso.errors import BadInput, SeealsoError, TooLarge
from seealso.queries import ListOptions
from seealso_server.auth.keys import PermissionDenied
from seealso_server.transport.gateway import Gateway, json_response
from seealso_server.web.json_route import whole_number
from seealso_server.web.origins import origin_of

DEFAULT_K, MAX_K = 5, 20
_MODELS = ("blend", "together")
_MOST_FILTERS = 10
_NAMES = ("id", "title", "url")
_DETAILS = (*_NAMES, "fields", "date", "image", "summary")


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
        names = [name for name in map(request.query_params.get, ("url", "title")) if name]
        if not names:
            raise BadInput("give a title or a url")
        options, index = _options(request), gateway.site(request).index
        shown = _DETAILS if "details" in request.query_params else _NAMES
        return json_response(
            await gateway.run(request, "plain", lambda _: _list(index, names, options, shown))
        )

    watched = gateway.watched("box", related)

    async def box(request: Request) -> Response:
        response = await watched(request)
        if origin := allowed_origin(request):  # Errors too, so that the box can report them.
            response.headers["access-control-allow-origin"] = origin
        response.headers["vary"] = "origin"
        return response

    return [Route("/box.json", box)]


def _options(request: Request) -> ListOptions:
    query: Any = request.query_params
    options = ListOptions(
        whole_number(request, "k", DEFAULT_K),
        prefer_recent=whole_number(request, "prefer_recent"),
        **{name: query[name] for name in ("model", "scope", "exclude_linked") if name in query},
        **{name: query.getlist(name) for name in ("where", "section")},
    )
    if options.k > MAX_K:
        raise TooLarge(f"k must be at most {MAX_K}, not {options.k}")
    if len(options.where + options.section) > _MOST_FILTERS:
        raise TooLarge(f"the box takes at most {_MOST_FILTERS} conditions and sections")
    if options.model not in _MODELS:
        raise BadInput(f"the box's model is {' or '.join(_MODELS)}")
    return options


def _list(
    index: Index, names: list[str], options: ListOptions, shown: tuple[str, ...]
) -> dict[str, Any]:
    """A page that is not indexed yet is no error, and gets no close titles: those are a search."""
    with index.reading() as reader:
        key = next(
            filter(None, (reader.snapshot.find(name, options.scope) for name in names)), None
        )
        if key is None:
            return {"related": [], "message": "no page has this title or address"}
        found = reader.related([key], options).related
    return {"related": [{name: getattr(page, name) for name in shown} for page in found]}
