"""How much a store holds: for a command's summary, and for the guard against losses."""

import sqlite3
from collections.abc import Collection, Generator, Iterator
from contextlib import closing
from typing import NamedTuple

from seealso.storage.connections import LISTED, as_list
from seealso.storage.link_resolver import IS_HIDDEN
from seealso.storage.reads.dead_links import IS_DEAD
from seealso.storage.snapshot import Snapshot


class Totals(NamedTuple):
    pages: int  # Hidden ones included.
    hidden: int
    entries: int
    links_resolved: int
    links_dangling: int  # Without links to URLs, which mostly lead to other sites.


class PageSize(NamedTuple):
    title: str
    hidden: int
    characters: int
    links: int


Census = dict[str, PageSize]  # By page id.
Sizes = Generator[tuple[str, PageSize], None, None]


def totals(snapshot: Snapshot) -> Totals:
    query = f"""SELECT count(*), count(*) FILTER (WHERE {IS_HIDDEN}),
                (SELECT count(*) FROM stored_entries), (SELECT count(resolved) FROM stored_links),
                (SELECT count(*) FROM stored_links WHERE {IS_DEAD}) FROM pages"""
    return Totals(*snapshot._db.execute(query).fetchone())


def page_count(snapshot: Snapshot, most: int = -1) -> int:
    query = "SELECT count(*) FROM (SELECT 1 FROM pages LIMIT ?)"
    return snapshot._db.execute(query, (most,)).fetchone()[0]


def store_bytes(snapshot: Snapshot) -> int:
    query = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
    return snapshot._db.execute(query).fetchone()[0]


def page_ids(snapshot: Snapshot) -> set[str]:
    return {page_id for (page_id,) in snapshot._db.execute("SELECT id FROM pages")}


def entry_ids(snapshot: Snapshot) -> Iterator[str]:
    rows = snapshot._db.execute("SELECT id FROM stored_entries WHERE id IS NOT NULL")
    return (entry_id for (entry_id,) in rows)


def has_entry(snapshot: Snapshot, entry_id: str) -> bool:
    query = "SELECT 1 FROM stored_entries WHERE id = ?"
    return snapshot._db.execute(query, (entry_id,)).fetchone() is not None


def feedback_counts(snapshot: Snapshot) -> dict[str, int]:
    """How much the store holds that no source can give again."""
    query = """SELECT (SELECT count(*) FROM ratings), (SELECT count(*) FROM study_answers),
               (SELECT coalesce(sum(count), 0) FROM event_segments)"""
    counts = snapshot._db.execute(query).fetchone()
    return dict(zip(("ratings", "study answers", "events"), counts, strict=True))


def census(snapshot: Snapshot) -> Census:
    """An editor's hide outlives its page, and then counts as an empty hidden page."""
    hides = snapshot._db.execute("SELECT page_id FROM marks WHERE kind = 'hide'")
    return {name: PageSize(name, 1, 0, 0) for (name,) in hides} | dict(_sizes(snapshot._db, "1"))


def census_of_source(db: sqlite3.Connection, source: str, ids: Collection[str]) -> Census:
    """Count the pages that a source knows by these ids."""
    imported = f"key IN (SELECT page FROM imports WHERE source = ? AND id IN {LISTED})"
    return dict(_sizes(db, imported, source, as_list(list(ids))))


def sizes_in_source(db: sqlite3.Connection, source: str, hidden: bool) -> Sizes:
    """Count a source's hidden pages, or its others, only as far as the caller reads."""
    imported = "EXISTS (SELECT 1 FROM stored_imports WHERE page = pages.key AND source = ?)"
    return _sizes(db, f"{IS_HIDDEN} = ? AND {imported}", hidden, source)


def _sizes(db: sqlite3.Connection, condition: str, *parameters: object) -> Sizes:
    rows = db.execute(
        f"""SELECT id, title, {IS_HIDDEN},
        (SELECT coalesce(sum(characters), 0) FROM stored_entries WHERE page = pages.key),
        (SELECT count(*) FROM stored_links WHERE page = pages.key) FROM pages WHERE {condition}""",
        parameters,
    )
    with closing(rows):
        yield from ((page_id, PageSize(*size)) for page_id, *size in rows)
