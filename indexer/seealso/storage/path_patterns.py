"""Hiding pages, or keeping them out of lists, by patterns for their paths.

Each matching page gets an ordinary mark, flagged `by_pattern`, so readers need not know of
patterns. Such a mark lasts just as long as the page matches.
"""

import sqlite3
from collections.abc import Collection

from seealso.errors import TooLarge
from seealso.pages import Page
from seealso.sources.addresses import paths_of
from seealso.sources.options import path_matcher
from seealso.storage.connections import LISTED, as_list
from seealso.storage.identities import find, identify
from seealso.storage.snapshot import Snapshot

_MOST_PATTERNS = 1_000


def patterns_in(snapshot: Snapshot) -> list[tuple[str, str]]:
    return patterns(snapshot._db)


def is_marked_by_pattern(snapshot: Snapshot, page_id: str, kind: str) -> bool:
    query = "SELECT 1 FROM marks WHERE page_id = ? AND kind = ? AND by_pattern"
    return snapshot._db.execute(query, (page_id, kind)).fetchone() is not None


def patterns(db: sqlite3.Connection) -> list[tuple[str, str]]:
    """Each kind of mark and its pattern, oldest first."""
    return db.execute("SELECT kind, pattern FROM path_patterns ORDER BY rowid").fetchall()


def set_pattern(db: sqlite3.Connection, kind: str, pattern: str, on: bool) -> set[int]:
    """Returns the pages that have gained or lost a mark."""
    if on:
        db.execute("INSERT OR IGNORE INTO path_patterns VALUES (?, ?)", (kind, pattern))
        if len(patterns(db)) > _MOST_PATTERNS:
            raise TooLarge(f"an index holds at most {_MOST_PATTERNS:,} path patterns")
    else:
        db.execute("DELETE FROM path_patterns WHERE (kind, pattern) = (?, ?)", (kind, pattern))
        db.execute(
            """DELETE FROM stored_marks WHERE by_pattern AND kind = ? AND identity NOT IN
            (SELECT identities.key FROM identities JOIN pages ON id = page_id)""",
            (kind,),
        )
    return _mark(db, kind, None)


def mark_matches(db: sqlite3.Connection, keys: Collection[int] | None = None) -> set[int]:
    """Bring the marks of these pages, or of all, in line. Returns the pages whose marks changed."""
    return {key for kind in dict(patterns(db)) for key in _mark(db, kind, keys)}


def _mark(db: sqlite3.Connection, kind: str, keys: Collection[int] | None) -> set[int]:
    matches = path_matcher([pattern for own, pattern in patterns(db) if own == kind])
    query = """SELECT key, id, url,
        (SELECT by_pattern FROM marks WHERE page_id = pages.id AND kind = ?) FROM pages"""
    if keys is None:
        rows = db.execute(query, (kind,))
    else:
        rows = db.execute(f"{query} WHERE key IN {LISTED}", (kind, as_list(list(keys))))
    differing = [
        (key, page_id, by_pattern)
        for key, page_id, url, by_pattern in rows
        if by_pattern != 0  # A mark that was set by hand stays.
        and any(map(matches, paths_of(Page(page_id, url=url)))) != bool(by_pattern)
    ]
    for _, page_id, was_marked in differing:
        if was_marked:
            statement = "DELETE FROM stored_marks WHERE identity = ? AND kind = ?"
            db.execute(statement, (find(db, page_id), kind))
        else:
            db.execute("INSERT INTO stored_marks VALUES (?, ?, 1)", (identify(db, page_id), kind))
    return {key for key, _, _ in differing}
