"""Lists of similar items."""

from collections.abc import Callable, Iterable
from itertools import islice

import numpy as np

from seealso.errors import UnknownTitle
from seealso.ratings.catalogue import Row, item_sources, page_rows
from seealso.ratings.content import PageBags
from seealso.ratings.current import Current
from seealso.ratings.shapes import Mix, SimilarItem
from seealso.ratings.similarity import Similarities, closeness, mixed, stepped
from seealso.ratings.state import State
from seealso.ratings.table import Array
from seealso.storage.connections import LISTED, as_list
from seealso.storage.snapshot import Snapshot

# Where more pages than this are items, candidates are retrieved rather than all pages compared.
MOST_PAGES_COMPARED = 50_000
CANDIDATES = 300
_SHARING = """
    SELECT b.page FROM (SELECT DISTINCT {0} FROM {1} WHERE page = :page {2}) a
    JOIN {1} b USING ({0})
    GROUP BY b.page ORDER BY count(DISTINCT b.{0}) DESC, b.page LIMIT :count
"""
_RETRIEVALS = (
    _SHARING.format("folded", "categories", ""),
    _SHARING.format("resolved", "links", ""),
    _SHARING.format("folded", "links", "AND resolved IS NULL"),
)

# Given a page's id and a count, the ids of the pages that are nearest by text.
NearByText = Callable[[str, int], Iterable[str]]


def similar_items(
    snapshot: Snapshot,
    current: Current,
    name: str,
    mix: Mix,
    wanted: slice,
    near: NearByText | None,
) -> list[SimilarItem]:
    many = "SELECT 1 FROM pages LIMIT 1 OFFSET ?"
    if (
        near
        and item_sources(snapshot)[1]
        and snapshot.db.execute(many, (MOST_PAGES_COMPARED,)).fetchone()
    ):
        return _retrieved(snapshot, name, mix, wanted, near)
    catalogue = current.catalogue(snapshot, State.read(snapshot.db))
    place = catalogue.find(snapshot, name, loosely=True)
    if place is not None:
        own, raw = catalogue.rows[place], catalogue.similarities.of_items(np.array([place]))
        left_out = np.array([place])
    elif not catalogue.by_page and name.isdecimal():
        raise UnknownTitle(name)
    else:
        key = snapshot.require(name)
        (own,) = page_rows(snapshot, "key = ?", key)
        raw = catalogue.similarities.of_bags(catalogue.pages.of(snapshot, [key]))
        left_out = catalogue.with_page(key)
    raw[:, 0, left_out] = 0
    raw[:, 0, catalogue.barred] = 0
    return _best(snapshot, own, catalogue.rows, catalogue.id_ranks, raw[:, 0], mix, wanted)


def _retrieved(
    snapshot: Snapshot, name: str, mix: Mix, wanted: slice, near: NearByText
) -> list[SimilarItem]:
    db, key = snapshot.db, snapshot.require(name)
    (own,) = page_rows(snapshot, "key = ?", key)
    asked = {"page": key, "count": CANDIDATES + wanted.stop}
    keys = {page for query in _RETRIEVALS for (page,) in db.execute(query, asked)}
    ids = list(near(own.id, asked["count"])) if mix.text else []
    found = page_rows(
        snapshot, f"key IN {LISTED} OR id IN {LISTED}", as_list(list(keys)), as_list(ids)
    )
    rows = [row for row in found if row.page_key != key and not row.never_recommend]
    query = f"SELECT page_id, id FROM items WHERE page_id IN {LISTED} ORDER BY key DESC"
    items = dict(db.execute(query, (as_list([row.page for row in rows]),)))
    rows = [own, *(row._replace(id=items.get(row.page, row.id)) for row in rows)]
    bags = PageBags(snapshot).of(snapshot, [row.page_key for row in rows])
    raw = Similarities(bags).of_items(np.array([0]))[:, 0, 1:]
    return _best(snapshot, own, rows[1:], np.arange(len(rows)), raw, mix, wanted)


def _best(
    snapshot: Snapshot,
    own: Row,
    rows: list[Row],
    id_ranks: Array,
    raw: Array,
    mix: Mix,
    wanted: slice,
) -> list[SimilarItem]:
    blocks = snapshot.db.execute(
        "SELECT other_id FROM pair_marks WHERE page_id = ?1 AND kind = 'block'"
        " UNION SELECT page_id FROM pair_marks WHERE other_id = ?1 AND kind = 'block'",
        (own.page,),
    )
    blocked = {page for (page,) in blocks}
    parts = stepped(raw).astype(np.float64)
    scores = mixed(parts, mix).round(9)
    found = np.flatnonzero(scores)
    order = found[
        np.lexsort((id_ranks[found], -closeness(raw[:, found], mix).round(6), -scores[found]))
    ]
    shown = islice((at for at in order if rows[at].page not in blocked), wanted.start, wanted.stop)
    answers = []
    for at in shown:
        row, (text, categories, links) = rows[at], parts[:, at].tolist()
        score = float(scores[at])
        answers.append(
            SimilarItem(row.id, row.title, score, text, categories, links, row.page, row.url)
        )
    return answers
