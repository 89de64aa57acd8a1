"""A page as rows of the store, and back. Its fields are in their stored form here."""

import datetime
import sqlite3
import struct
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import msgspec
from msgspec import UNSET

from seealso.errors import BadInput
from seealso.pages import Entry, Link, Page, Span
from seealso.storage import field_values
from seealso.storage.bulk_rows import insert_rows
from seealso.storage.link_resolver import ALIAS, ID, TITLE
from seealso.storage.urls import url_hash
from seealso.text.markup import Marked
from seealso.text.normal_forms import fold_accents, fold_case

API = ""  # The source of what was not read from a file.

_DETAILS = "url, hidden, disambiguation, scope, language, date, image, summary, fields"
_HEAD = f"id, title, {_DETAILS}"
_WRITTEN = f"id, own_title, {_DETAILS}, url_hash, source"
_WRITTEN_VALUES = ", ".join("?" * 13)
PAGE_COLUMNS = f"{_WRITTEN}, key"
NAME_COLUMNS = "page, kind, alias, plain, terms, former"
LINK_COLUMNS = "page, entry, listed, position, words, section, target"
INSERT_PAGE = f"INSERT INTO pages ({PAGE_COLUMNS}) VALUES ({_WRITTEN_VALUES}, ?)"
UPDATE_PAGE = f"UPDATE pages SET ({_WRITTEN}) = ({_WRITTEN_VALUES}) WHERE key = ?"
INSERT_ENTRY = "INSERT INTO stored_entries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"

_EPOCH = datetime.date(1970, 1, 1).toordinal()

LinkRow = tuple[int, int, int, int, str | None, str | None, str]  # Of LINK_COLUMNS.


class NameRow(NamedTuple):
    page: int
    kind: int
    name: str
    plain: str
    terms: bytes
    former: int = 0


class StoredEntry(NamedTuple):
    key: int
    source: str
    entry: Entry


@lru_cache(2**14)
def day_of(date: str | None) -> int | None:
    """Days since 1970. A year or a month alone counts as its first day."""
    if date is None:
        return None
    day = date[:10] + {4: "-01-01", 7: "-01"}.get(len(date), "")
    try:
        return datetime.date.fromisoformat(day).toordinal() - _EPOCH
    except ValueError:
        raise BadInput(f"the date {date[:40]!r} is not ISO 8601, such as 2024-03-31") from None


def page_row(page: Page, source: str, key: int | None) -> tuple[Any, ...]:
    """The values of PAGE_COLUMNS, and of UPDATE_PAGE."""
    flags = (1 if page.hidden else 0, 1 if page.disambiguation else 0)
    shown = (page.date, page.image, page.summary, field_values.to_column(page.fields))
    place = (page.scope, page.language)
    title = None if page.title == page.id else page.title
    return (page.id, title, page.url, *flags, *place, *shown, url_hash(page.url), source, key)


def names_of(page: Page) -> list[str]:
    """The names whose words count: the title, then the aliases."""
    return list(dict.fromkeys((page.title, *page.aliases))) if page.aliases else [page.title]


def name_rows(key: int, page: Page, analyses: Iterable[tuple[Any, ...]]) -> list[NameRow]:
    """A row for each of `names_of(page)`. It takes one of the `analyses` for each."""
    return [
        NameRow(key, TITLE if name == page.title else ALIAS, name, analysis[0], analysis[1])
        for name, analysis in zip(names_of(page), analyses, strict=False)
    ]


def with_id(page_id: str, names: list[NameRow]) -> list[NameRow]:
    """Add a row for the id to those of the title and aliases, unless the id is the title."""
    if page_id == names[0].name:
        return names
    return [*names, NameRow(names[0].page, ID, page_id, fold_accents(page_id, ""), b"")]


def insert_names(db: sqlite3.Connection, names: Iterable[NameRow]) -> None:
    rows = [(row[0], row[1], row[2] if row[1] == ALIAS else None, *row[3:]) for row in names]
    insert_rows(db, "stored_names", NAME_COLUMNS, rows)


def marked_link_rows(entries: Iterable[tuple[int, int, Iterable[Marked]]]) -> list[LinkRow]:
    """Unresolved rows for the links in texts, given as each entry's page, key and links."""
    return [
        (page, entry, 0, at, None if words == target else words, None, target)
        for page, entry, links in entries
        if links
        for at, (target, words) in enumerate(links)
    ]


def listed_link_rows(page: int, entry: int, links: Iterable[Link]) -> list[LinkRow]:
    return [
        (page, entry, 1, at, None if words == target else words, link.section or None, target)
        for at, link in enumerate(links)
        for target, words in [(link.target, link.words)]
    ]


def insert_categories(
    db: sqlite3.Connection, pages: Iterable[tuple[int, Iterable[str]]], language: str
) -> None:
    rows = [(key, name, fold_case(name, language)) for key, names in pages for name in names]
    insert_rows(db, "categories", "page, name, folded", rows)


def set_vector(db: sqlite3.Connection, key: int, vector: Sequence[float] | None) -> None:
    if vector is None:
        db.execute("DELETE FROM page_vectors WHERE page = ?", (key,))
    else:
        db.execute("REPLACE INTO page_vectors VALUES (?, ?)", (key, packed_vector(vector)))


def packed_vector(vector: Sequence[float]) -> bytes:
    return struct.pack(f"<{len(vector)}f", *vector)


def check_vector_lengths(db: sqlite3.Connection) -> None:
    query = """SELECT length(vector) / 4, id FROM page_vectors CROSS JOIN pages ON key = page
               ORDER BY length(vector) {} LIMIT 1"""
    shortest, longest = (db.execute(query.format(way)).fetchone() for way in ("ASC", "DESC"))
    if shortest and shortest[0] != longest[0]:
        raise BadInput(
            f"the vector of page {shortest[1]!r} has {shortest[0]} numbers and that of "
            f"{longest[1]!r} has {longest[0]}; all vectors of an index must have one length"
        )


def key_of(db: sqlite3.Connection, page_id: str) -> int | None:
    row = db.execute("SELECT key FROM pages WHERE id = ?", (page_id,)).fetchone()
    return row[0] if row else None


def stored_names(db: sqlite3.Connection, key: int) -> list[NameRow]:
    """The page's names, starting with its title."""
    query = f"SELECT {', '.join(NameRow._fields)} FROM names WHERE page = ? ORDER BY rowid"
    rows = db.execute(query, (key,))
    return list(map(NameRow._make, rows))


def stored_head(db: sqlite3.Connection, key: int) -> tuple[Page, str]:
    """The page without its entries, and its source."""
    *values, fields, source, vector = db.execute(
        f"""SELECT {_HEAD}, source, vector
        FROM pages LEFT JOIN page_vectors ON page = key WHERE key = ?""",
        (key,),
    ).fetchone()
    head = dict(zip(_HEAD.split(", "), values, strict=False))
    categories = db.execute("SELECT name FROM categories WHERE page = ? ORDER BY rowid", (key,))
    head |= {
        "hidden": bool(head["hidden"]),
        "disambiguation": bool(head["disambiguation"]),
        "aliases": tuple(row.name for row in stored_names(db, key) if row.kind == ALIAS),
        "categories": tuple(name for (name,) in categories),
        "fields": field_values.stored_in(fields),
        "vector": vector and struct.unpack(f"<{len(vector) // 4}f", vector),
    }
    return Page(**head), source


def packed_spans(entry: Entry) -> bytes | None:
    return msgspec.msgpack.encode(entry.unlinkable) if entry.unlinkable else None


def spans_in(packed: bytes | None) -> tuple[Span, ...]:
    return msgspec.msgpack.decode(packed, type=tuple[Span, ...]) if packed else ()


def stored_entries(db: sqlite3.Connection, page: int, only: int | None = None) -> list[StoredEntry]:
    """The entries of a page in order, or only the one with this key."""
    keys = (page, only or 0, only or 2**62)
    links: defaultdict[int, list[Link]] = defaultdict(list)
    for entry, *link in db.execute(
        """SELECT entry, target, words, section FROM links
        WHERE page = ? AND entry BETWEEN ? AND ? AND listed ORDER BY entry, position""",
        keys,
    ):
        links[entry].append(Link(*link))
    rows = db.execute(
        """SELECT key, source, text, id, date, markup, unlinkable FROM entries
        WHERE page = ? AND key BETWEEN ? AND ? ORDER BY key""",
        keys,
    )
    stored = []
    for row, source, text, name, date, markup, packed in rows:
        listed, spans = tuple(links.get(row, ())), spans_in(packed) or UNSET
        entry = Entry(text, name, date, listed, bool(markup), unlinkable=spans)
        stored.append(StoredEntry(row, source, entry))
    return stored
