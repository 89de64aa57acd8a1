"""What lists are filtered by, and what a result shows of its page. Only visible pages are read.

To keep any of this between snapshots, read again the pages in `Snapshot.touched_since`, and all
of it when the generation is another.
"""

import sqlite3
from collections.abc import Iterable
from typing import Any, NamedTuple

import msgspec

from seealso.pages import FieldValue
from seealso.storage.connections import LISTED, as_list
from seealso.storage.field_values import from_stored, stored_in
from seealso.storage.marks import is_navigation
from seealso.storage.page_rows import day_of
from seealso.storage.snapshot import Snapshot


class Card(msgspec.Struct, array_like=True, gc=False):
    id: str
    title: str
    url: str | None
    scope: str
    date: str | None
    image: str | None
    summary: str | None
    fields: dict[str, Any]  # Of `FieldValue`s.


class Facets(NamedTuple):
    id: str
    scope: str
    path: str  # The URL, or else the id.
    day: int | None  # The page's date or else its latest entry's, in days since 1970.


_CARDS = msgspec.json.Decoder(dict[int, Card])
_CARDS_FROM = """
    SELECT json_group_object(CAST(page.key AS TEXT), json_array(
        page.id, title, url, scope, date, image, summary, json(coalesce(fields, '{}'))
    )) FROM
"""
_ALL_CARDS = f"{_CARDS_FROM} visible_pages page"
# A join, since IN would first build a table of the keys.
_SOME_CARDS = f"{_CARDS_FROM} json_each(?) CROSS JOIN visible_pages page ON page.key = value"


def cards(snapshot: Snapshot, keys: Iterable[int] | None = None) -> dict[int, Card]:
    """The cards of these pages, or of all. One cell of JSON costs half as much as the rows."""
    query = _ALL_CARDS if keys is None else _SOME_CARDS
    listed = () if keys is None else (as_list(list(map(int, keys))),)
    found = _CARDS.decode(snapshot._db.execute(query, listed).fetchone()[0])
    for card in found.values():
        if card.fields:
            card.fields = {name: from_stored(value) for name, value in card.fields.items()}
    return found


def facets(snapshot: Snapshot, keys: Iterable[int] | None = None) -> dict[int, Facets]:
    """What lists are filtered by, for these pages or for all."""
    latest = "SELECT max(day) FROM stored_entries WHERE page = visible_pages.key"
    rows = _select(
        snapshot, f"id, scope, coalesce(url, id), date, iif(date ISNULL, ({latest}), 0)", keys
    )
    return {
        key: Facets(page_id, scope, path, day_of(date) if date else day)
        for key, page_id, scope, path, date, day in rows
    }


def field_column(
    snapshot: Snapshot, name: str, keys: Iterable[int] | None = None
) -> dict[int, FieldValue]:
    """The value of one field, for those that have it among these pages or all."""
    rows = _select(snapshot, "fields", keys, "fields IS NOT NULL")
    values = ((key, stored_in(column).get(name)) for key, column in rows)
    return {key: from_stored(value) for key, value in values if value is not None}


def navigation_pages(snapshot: Snapshot) -> list[int]:
    """The pages that only lead to others, or that are about the site itself."""
    return [key for key, _ in _select(snapshot, "1", None, is_navigation("visible_pages"))]


def field_names(snapshot: Snapshot) -> list[str]:
    query = "SELECT DISTINCT field.key FROM visible_pages, json_each(fields) field ORDER BY 1"
    return [name for (name,) in snapshot._db.execute(query)]


def scopes(snapshot: Snapshot) -> dict[str, int]:
    """Each named scope, with the number of its pages."""
    query = "SELECT scope, count(*) FROM visible_pages WHERE scope != '' GROUP BY scope"
    return dict(snapshot._db.execute(query))


def _select(
    snapshot: Snapshot, columns: str, keys: Iterable[int] | None, condition: str = "1"
) -> sqlite3.Cursor:
    query = f"SELECT key, {columns} FROM visible_pages WHERE {condition}"
    if keys is None:
        return snapshot._db.execute(query)
    return snapshot._db.execute(f"{query} AND key IN {LISTED}", (as_list(list(map(int, keys))),))
