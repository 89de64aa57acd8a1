"""What editors need besides the API: accepted links, hidden pages, and answers to review."""

from typing import Any

from starlette.requests import Request
from starlette.routing import BaseRoute

from seealso.accepted_links import AcceptedLinks
from seealso.overview import hidden_page, mark_counts, review
from seealso_server.process.served_index import ServedIndex
from seealso_server.transport.gateway import Gateway
from seealso_server.web.json_route import json_route, whole_number

_LINKS_A_CALL = 100  # Each needs its source's text read.
_ANSWERS_A_CALL = 20


def routes(gateway: Gateway) -> list[BaseRoute]:
    return [
        json_route(gateway, "accepted-links", "write", _accepted_links),
        json_route(gateway, "link-progress", "write", _link_progress),
        json_route(gateway, "hidden-page", "write", _hidden_page),
        json_route(gateway, "review", "write", _review),
        json_route(gateway, "marks", "write", lambda served, _: mark_counts(served.index)),
    ]


def _accepted_links(served: ServedIndex, request: Request) -> dict[str, Any]:
    query, after = request.query_params, whole_number(request, "after")
    made = bool(whole_number(request, "made")) if "made" in query else None
    rows, later = AcceptedLinks(served.index).rows(
        after, _LINKS_A_CALL, query.get("page_id", ""), made
    )
    return {"links": rows, "next": later}


def _link_progress(served: ServedIndex, request: Request) -> dict[str, int]:
    return AcceptedLinks(served.index).progress()


def _review(served: ServedIndex, request: Request) -> dict[str, Any]:
    return review(served.index, _ANSWERS_A_CALL, whole_number(request, "from"))


def _hidden_page(served: ServedIndex, request: Request) -> dict[str, Any]:
    name, by_title = request.query_params.get("title", ""), "by_title" in request.query_params
    return {"page": hidden_page(served.index, name, by_title)}
