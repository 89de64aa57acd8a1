"""What editors need besides the API: accepted links, their progress, and hidden pages."""

from typing import Any

from starlette.requests import Request
from starlette.routing import BaseRoute

from seealso.links.edits.accepted import as_edit, placed
from seealso.links.suggestions import finder_of
from seealso.storage.reads.accepted_links import accepted_pairs, progress
from seealso.storage.reads.choices import hidden_page
from seealso_server.process.served_index import ServedIndex
from seealso_server.transport.gateway import Gateway
from seealso_server.web.json_route import json_route, whole_number

_LINKS_A_CALL = 100  # Each needs its source's text read.


def routes(gateway: Gateway) -> list[BaseRoute]:
    return [
        json_route(gateway, "accepted-links", "write", _accepted_links),
        json_route(gateway, "link-progress", "write", _link_progress),
        json_route(gateway, "hidden-page", "write", _hidden_page),
    ]


def _accepted_links(served: ServedIndex, request: Request) -> dict[str, Any]:
    with served.index.reading() as reader:
        pairs = accepted_pairs(reader.snapshot, whole_number(request, "after"), _LINKS_A_CALL)
        links = placed(reader.snapshot, finder_of(reader), pairs)
        rows = [as_edit(link, bool(pair.made)) for pair, link in zip(pairs, links, strict=True)]
    return {"links": rows, "next": pairs[-1].turn if len(pairs) == _LINKS_A_CALL else None}


def _link_progress(served: ServedIndex, request: Request) -> dict[str, int]:
    with served.index.store.read() as snapshot:
        counts = progress(snapshot)
    return counts | {"orphans": served.index.status().orphans}


def _hidden_page(served: ServedIndex, request: Request) -> dict[str, Any]:
    with served.index.store.read() as snapshot:
        name, by_title = request.query_params.get("title", ""), "by_title" in request.query_params
        return {"page": hidden_page(snapshot, name, by_title)}
