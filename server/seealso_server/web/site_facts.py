"""What the page needs besides the API: what a key opens, where to start, and accepted links."""

from typing import Any

import numpy as np
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from seealso import Index
from seealso.generation.page_text import PageText
from seealso.queries import Title
from seealso.signals.links import OUT, Links, linked
from seealso_server.transport.gateway import Gateway, json_response
from seealso_server.web.parameters import whole_number

_STARTING_POINTS = 12
_LINKS_A_CALL = 100  # Each needs its source's text read, while other lists wait.
_ACCEPTED = """
    SELECT pair_marks.rowid, source.key, target.key FROM pair_marks
    CROSS JOIN visible_pages AS source ON source.id = page_id
    CROSS JOIN visible_pages AS target ON target.id = other_id
    WHERE kind = 'accepted' AND pair_marks.rowid > ? ORDER BY pair_marks.rowid LIMIT ?
"""


def routes(gateway: Gateway) -> list[BaseRoute]:
    async def session(request: Request) -> Response:
        keyed = not gateway.keyring.open
        anonymous = keyed and "authorization" not in request.headers
        scopes = [] if anonymous else sorted(gateway.scopes(request))
        rated = "ratings" in scopes and await gateway.run(
            request, "lists", lambda _: _has_ratings(gateway.site(request).index)
        )
        return json_response({"keyed": keyed, "scopes": scopes, "ratings": rated})

    async def starting_points(request: Request) -> Response:
        site = gateway.require(request, "read")
        pages = await gateway.run(request, "lists", lambda _: _most_linked(site.index))
        return json_response({"pages": pages})

    async def accepted_links(request: Request) -> Response:
        site = gateway.require(request, "write")
        after = whole_number(request, "after")
        return json_response(
            await gateway.run(request, "lists", lambda _: _accepted(site.index, after))
        )

    return [
        Route("/web/session", gateway.watched("web_session", session)),
        Route("/web/starting-points", gateway.watched("web_starting_points", starting_points)),
        Route("/web/accepted-links", gateway.watched("web_accepted_links", accepted_links)),
    ]


def _has_ratings(index: Index) -> bool:
    with index.store.read() as snapshot:
        return snapshot.db.execute("SELECT 1 FROM ratings").fetchone() is not None


def _most_linked(index: Index) -> list[Title]:
    with index.reading() as reader:
        pages = np.flatnonzero(reader.table.recommendable)
        in_links = reader.generation[Links].in_links[pages].astype(np.int64)
        best = pages[np.argsort(-in_links, kind="stable")[:_STARTING_POINTS]]
        return reader.titles(best)


def _accepted(index: Index, after: int) -> dict[str, Any]:
    """The next accepted suggestions, with where in the source each link would go."""
    with index.reading() as reader:
        generation, snapshot = reader.generation, reader.snapshot
        marks = snapshot.db.execute(_ACCEPTED, (after, _LINKS_A_CALL)).fetchall()
        rows = []
        for _, *keys in marks:
            source, target = map(reader.number, keys)
            titles = reader.titles([source, target])
            sentence, words = PageText(snapshot, generation.query(source)).mention(target)
            made = target in linked(generation.query(source), OUT)
            ends = {
                f"{end}_{field}": getattr(title, field)
                for end, title in zip(("source", "target"), titles, strict=True)
                for field in ("id", "title", "url")
            }
            rows.append({**ends, "words": words, "sentence": sentence, "linked": made})
    return {"links": rows, "next": marks[-1][0] if len(marks) == _LINKS_A_CALL else None}
