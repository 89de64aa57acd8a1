"""What the page needs besides the API: what a key opens, what the site has, and where to start."""

from typing import Any

import numpy as np
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from seealso.query.site_map import site_map
from seealso.signals.links import Links
from seealso.storage.reads import facets, overview
from seealso_server.process.served_index import ServedIndex
from seealso_server.transport.gateway import Gateway, json_response
from seealso_server.web.json_route import json_route

_STARTING_POINTS = 12
_ITEMS_OFFERED = 8


def routes(gateway: Gateway) -> list[BaseRoute]:
    async def session(request: Request) -> Response:
        keyed = not gateway.keyring.open
        anonymous = keyed and "authorization" not in request.headers
        scopes = [] if anonymous else sorted(gateway.scopes(request))
        facts = {"keyed": keyed, "scopes": scopes, "ratings": False}
        if {"read", "ratings"} & set(scopes):
            served = gateway.served(request)
            facts |= await gateway.run(request, "lists", lambda _: _features(served, scopes))
        return json_response(facts)

    return [
        Route("/web/session", gateway.watched("web_session", session)),
        json_route(gateway, "starting-points", "read", _starting_points),
        json_route(gateway, "map", "read", _map),
        json_route(gateway, "items", "ratings", _items),
    ]


def _features(served: ServedIndex, scopes: list[str]) -> dict[str, Any]:
    with served.index.store.read() as snapshot:
        return {
            "index": served.name,
            "ratings": "ratings" in scopes and overview.has_rows(snapshot, "ratings"),
            "site_scopes": list(facets.scopes(snapshot)) if "read" in scopes else [],
            "events": "read" in scopes and overview.has_rows(snapshot, "event_segments"),
            "fields": overview.has_fields(snapshot),
        }


def _starting_points(served: ServedIndex, request: Request) -> dict[str, Any]:
    with served.index.reading() as reader:
        pages = np.flatnonzero(reader.table.recommendable)
        in_links = reader.generation[Links].in_links[pages].astype(np.int64)
        if len(pages) > _STARTING_POINTS:  # Sorting all would take most of the view's time.
            rivals = in_links >= np.partition(in_links, -_STARTING_POINTS)[-_STARTING_POINTS]
            pages, in_links = pages[rivals], in_links[rivals]
        best = pages[np.argsort(-in_links, kind="stable")[:_STARTING_POINTS]]
        return {"pages": reader.titles(best)}


def _map(served: ServedIndex, request: Request) -> dict[str, Any]:
    with served.index.reading() as reader:
        pages, topics = site_map(reader)
        total = int(np.count_nonzero(reader.table.shown))
    return {"pages": pages, "topics": [topic._asdict() for topic in topics], "total": total}


def _items(served: ServedIndex, request: Request) -> dict[str, Any]:
    found = served.ratings.search_items(request.query_params.get("q", ""), _ITEMS_OFFERED)
    return {"items": [{"id": item, "title": title} for item, title in found]}
