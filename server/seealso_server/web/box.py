"""The calls of the "see also" box.

They need no key, so they give only what the box shows of one page's list, and only to the origins
that the operator has named.
"""

from contextlib import suppress
from typing import Annotated, Any

import msgspec
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from seealso.errors import BadInput, SeealsoError, TooLarge
from seealso.inject import heading_in, labels_of
from seealso.queries import ListOptions
from seealso.serving import box_list
from seealso_server.auth.keys import PermissionDenied
from seealso_server.process.served_index import ServedIndex
from seealso_server.transport.gateway import Gateway, Handler, json_response, opts_out
from seealso_server.web.json_route import whole_number
from seealso_server.web.origins import origin_of

DEFAULT_K, MAX_K = 5, 20
_MODELS = ("blend", "together")
_MOST_FILTERS = 10
_MOST_REPORT_BYTES = 20_000
_NAMES = ("id", "title", "url")
_DETAILS = (*_NAMES, "fields", "date", "image", "summary")


class _Report(msgspec.Struct, forbid_unknown_fields=True):
    session: str
    page: str
    model: str
    shown: Annotated[list[str], msgspec.Meta(max_length=MAX_K)]
    clicked: str | None = None
    fixed: bool = False


def routes(gateway: Gateway) -> list[BaseRoute]:
    def allowed_origin(request: Request) -> str | None:
        # Where the site's own proxy serves the box, the call is same-origin and has no `Origin`.
        origin = origin_of(request.headers.get("origin") or request.headers.get("referer", ""))
        with suppress(SeealsoError):  # An index that is not there is refused in the same words.
            if origin in gateway.served(request).embed_origins:
                return origin
        return None

    def embedded(name: str, handler: Handler) -> Handler:
        async def checked(request: Request) -> Response:
            if allowed_origin(request) is None:
                raise PermissionDenied("the box is only for the origins named with --embed-origin")
            return await handler(request)

        watched = gateway.watched(name, checked)

        async def route(request: Request) -> Response:
            response = await watched(request)
            if origin := allowed_origin(request):  # Errors too, so that the box can report them.
                response.headers["access-control-allow-origin"] = origin
            response.headers["vary"] = "origin"
            return response

        return route

    async def related(request: Request) -> Response:
        served = gateway.served(request)
        return json_response(await gateway.run(request, "plain", lambda _: _list(served, request)))

    async def report(request: Request) -> Response:
        # Sent as plain text, which spares the visitor's browser a preflight.
        served, body = gateway.served(request), await gateway.body(request, _MOST_REPORT_BYTES)
        if not opts_out(request):
            await gateway.run(request, "events", lambda _: _store_report(served, request, body))
        return json_response({})

    return [
        Route("/box.json", embedded("box", related)),
        Route("/box/events", embedded("box_events", report), methods=["POST"]),
    ]


def _options(request: Request) -> ListOptions:
    query: Any = request.query_params
    options = ListOptions(
        whole_number(request, "k", DEFAULT_K),
        prefer_recent=whole_number(request, "prefer_recent"),
        **{name: query[name] for name in ("model", "scope", "exclude_linked") if name in query},
        **{name: query.getlist(name) for name in ("where", "section", "exclude_section")},
    )
    if options.k > MAX_K:
        raise TooLarge(f"k must be at most {MAX_K}, not {options.k}")
    if len(options.where + options.section + options.exclude_section) > _MOST_FILTERS:
        raise TooLarge(f"the box takes at most {_MOST_FILTERS} conditions and sections")
    if options.model not in _MODELS:
        raise BadInput(f"the box's model is {' or '.join(_MODELS)}")
    return options


def _list(served: ServedIndex, request: Request) -> dict[str, Any]:
    """An unknown page is no error. It gets no close titles, which would be a search without key."""
    query, options = request.query_params, _options(request)
    names = [query[name] for name in ("url", "title") if query.get(name)]
    if not names:
        raise BadInput("give a title or a url")
    reports = not opts_out(request) and served.events.box_settings().on
    visitor = _visitor(served, request, query.get("session", "")) if reports else ""
    if not (listed := box_list(served.index, visitor, names, options)):
        return {"related": [], "message": "no page has this title or address"}
    found, model, language = listed
    language, labels = query.get("lang") or language, labels_of(found.related)
    shown = _DETAILS if "details" in query else _NAMES
    related = [
        {name: getattr(page, name) for name in shown} | {"title": labels[page.id]}
        for page in found.related
    ]
    answer = {"related": related, "language": language, "heading": heading_in(language)}
    report = {"report": True, "page": found.id, "model": model, "fixed": options.model != "blend"}
    return answer | (report if reports else {})


def _store_report(served: ServedIndex, request: Request, body: bytes) -> None:
    if not served.events.box_settings().on:
        raise PermissionDenied("the box's reports are off")
    try:
        sent = msgspec.json.decode(body, type=_Report)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise BadInput(f"the report is wrong: {error}") from None
    visitor, agent = _visitor(served, request, sent.session), request.headers.get("user-agent", "")
    served.events.add_from_box(
        visitor, sent.session, agent, sent.page, sent.model, sent.shown, sent.clicked, sent.fixed
    )


def _visitor(served: ServedIndex, request: Request, session: str) -> str:
    return served.events.visitor_of(request.client.host if request.client else "", session)
