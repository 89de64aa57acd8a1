"""What the page needs besides the API: what a key opens, what the site has, and where to start."""

from typing import Any

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from seealso import overview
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
        json_route(gateway, "fields", "read", _fields),
        json_route(gateway, "items", "ratings", _items),
    ]


def _features(served: ServedIndex, scopes: list[str]) -> dict[str, Any]:
    contents = overview.contents(served.index)
    return {
        "index": served.name,
        "ratings": "ratings" in scopes and contents.has_ratings,
        "site_scopes": contents.scopes if "read" in scopes else [],
        "events": "read" in scopes and contents.has_events,
        "fields": contents.has_fields,
    }


def _starting_points(served: ServedIndex, request: Request) -> dict[str, Any]:
    return {"pages": overview.most_linked(served.index, _STARTING_POINTS)}


def _map(served: ServedIndex, request: Request) -> dict[str, Any]:
    return overview.map_of(served.index)


def _fields(served: ServedIndex, request: Request) -> dict[str, Any]:
    return {"fields": overview.fields_of(served.index)}


def _items(served: ServedIndex, request: Request) -> dict[str, Any]:
    found = served.ratings.search_items(request.query_params.get("q", ""), _ITEMS_OFFERED)
    return {"items": [{"id": item, "title": title} for item, title in found]}
