"""From what a person typed to pages."""

import re
import sqlite3

from seealso.changes import MAX_NAME_CHARACTERS, ById, PageName
from seealso.errors import BadInput, UnknownTitle
from seealso.sources.addresses import ADDRESS
from seealso.storage.link_resolver import (
    NamedPage,
    closest,
    named,
    named_loosely,
    page_with_key,
    winner,
)
from seealso.storage.page_rows import key_of
from seealso.storage.urls import find_by_url, pages_at, pages_at_address
from seealso.text.normal_forms import fold_accents

UNSTORABLE = re.compile("[\0\ud800-\udfff]")

_SCANNED_NAMES = 100_000  # On larger sites, close titles are sought among alphabetical neighbours.
_NEIGHBOURS = 3_000
_CLOSE_TITLES = 5
_CLOSE_ENOUGH = 0.6  # The share of characters that need no edit.
_VISIBLE_NAMES = "names CROSS JOIN visible_pages ON key = page"


def find(db: sqlite3.Connection, name: str, language: str, scope: str) -> int | None:
    if not could_be_a_name(name):
        return None
    # Most requests give an id, and this query takes a quarter of the time of the search below.
    query = "SELECT key FROM visible_pages WHERE id = ? AND scope = ?"
    if row := db.execute(query, (name, scope)).fetchone():
        return row[0]
    for finder in (named, named_loosely):
        if visible := [page for page in finder(db, name, language) if not page.hidden]:
            return winner(name, visible, scope)
    return find_by_url(db, name) if _could_be_a_url(name) else None


def _could_be_a_url(name: str) -> bool:
    return "/" in name or name.endswith(".html")


def spelling(name: PageName) -> str:
    return name.id if isinstance(name, ById) else name


def find_linked(db: sqlite3.Connection, target: str, language: str) -> int | None:
    """As `find`, except that a link to another host leads to no page."""
    if not target.startswith(ADDRESS) or not could_be_a_name(target):
        return find(db, target, language, "")
    pages = (page_with_key(db, key) for key in pages_at_address(db, target))
    return winner(target, [page for page in pages if not page.hidden])


def find_for_writing(db: sqlite3.Connection, name: PageName, language: str) -> NamedPage | None:
    """The page, hidden or not, that a change names. A name that fits two pages is an error."""
    if isinstance(name, ById):
        key = key_of(db, name.id)
        return page_with_key(db, key) if key else None
    candidates = closest(name, named(db, name, language))
    if not candidates and _could_be_a_url(name):
        candidates = [page_with_key(db, key) for key in pages_at(db, name)]
    if not candidates:
        return None
    best = min(candidates, key=lambda page: page.kind)
    ids = sorted({page.id for page in candidates if page.kind == best.kind})
    if len(ids) > 1:
        listed = ", ".join(map(repr, ids[:_CLOSE_TITLES]))
        raise BadInput(f"{name!r} names {len(ids)} pages; give one of their ids, such as {listed}")
    return best


def require_for_writing(db: sqlite3.Connection, name: PageName, language: str) -> NamedPage:
    found = find_for_writing(db, name, language)
    if found is None:
        close = [] if isinstance(name, ById) else close_titles(db, name, language)
        raise UnknownTitle(spelling(name), close)
    return found


def close_titles(db: sqlite3.Connection, name: str, language: str) -> list[str]:
    """Titles of visible pages that are spelled nearly so, or that hold the name as words."""
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    if not could_be_a_name(name) or not (plain := fold_accents(name, language)):
        return []
    scored = process.extract(
        plain,
        _names_near(db, plain),
        scorer=OSA.normalized_similarity,
        score_cutoff=_CLOSE_ENOUGH,
        limit=None,
    )
    nearest = [near for near, _, _ in sorted(scored, key=lambda hit: (-hit[1], hit[0]))]
    titles: dict[str, None] = {}
    for near in nearest + _names_holding(db, plain):
        query = f"SELECT title FROM {_VISIBLE_NAMES} WHERE plain = ? ORDER BY kind, id"
        titles |= dict.fromkeys(title for (title,) in db.execute(query, (near,)))
        if len(titles) >= _CLOSE_TITLES:
            break
    return list(titles)[:_CLOSE_TITLES]


def could_be_a_name(name: str) -> bool:
    return len(name) <= MAX_NAME_CHARACTERS and not UNSTORABLE.search(name)


def _is_small(db: sqlite3.Connection) -> bool:
    return (db.execute("SELECT max(rowid) FROM names").fetchone()[0] or 0) <= _SCANNED_NAMES


def _names_near(db: sqlite3.Connection, plain: str) -> list[str]:
    most = _SCANNED_NAMES if _is_small(db) else _NEIGHBOURS
    query = "SELECT DISTINCT plain FROM names WHERE plain {} ? ORDER BY plain {} LIMIT ?"
    sides = (query.format("<", "DESC"), query.format(">=", "ASC"))
    return [near for side in sides for (near,) in db.execute(side, (plain, most))]


def _names_holding(db: sqlite3.Connection, plain: str) -> list[str]:
    where = "instr(' ' || plain, ' ' || ?1)" if _is_small(db) else "plain BETWEEN ?1 AND ?1 || '~'"
    rows = db.execute(f"SELECT DISTINCT plain FROM names WHERE {where} LIMIT 100", (plain,))
    return sorted((near for (near,) in rows), key=lambda near: (len(near), near))
