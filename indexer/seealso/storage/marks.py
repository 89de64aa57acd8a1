"""Editors' choices. They name pages by id, and follow a page whose id changes."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Mapping

from seealso.changes import marks_in
from seealso.errors import BadInput
from seealso.pages import Page
from seealso.storage.link_resolver import ALIAS

PAGE_KINDS = ("hide", "never_recommend")
PAIR_KINDS = ("pin", "block", "accepted", "rejected")

Names = Iterable[tuple[int, str]]  # Of one page: kinds and names.


def set_mark(db: sqlite3.Connection, page_id: str, kind: str, on: bool) -> bool:
    """Returns whether anything changed."""
    if on:
        statement = "INSERT OR IGNORE INTO marks VALUES (?, ?)"
    else:
        statement = "DELETE FROM marks WHERE page_id = ? AND kind = ?"
    return db.execute(statement, (page_id, kind)).rowcount > 0


def set_pair_mark(db: sqlite3.Connection, page_id: str, other_id: str, kind: str, on: bool) -> bool:
    if on:
        statement = "INSERT OR IGNORE INTO pair_marks VALUES (?, ?, ?)"
    else:
        statement = "DELETE FROM pair_marks WHERE page_id = ? AND other_id = ? AND kind = ?"
    return db.execute(statement, (page_id, other_id, kind)).rowcount > 0


def has_pair_mark(db: sqlite3.Connection, page_id: str, other_id: str, kind: str) -> bool:
    query = "SELECT 1 FROM pair_marks WHERE page_id = ? AND other_id = ? AND kind = ?"
    return db.execute(query, (page_id, other_id, kind)).fetchone() is not None


def former_ids(db: sqlite3.Connection, page_id: str) -> list[str]:
    """The ids that the page had before and that no page has now."""
    rows = db.execute(
        """WITH RECURSIVE former (old) AS (
            SELECT ? UNION SELECT old_id FROM moves JOIN former ON new_id = old
        )
        SELECT old FROM former WHERE NOT EXISTS (SELECT 1 FROM pages WHERE id = old)""",
        (page_id,),
    )
    return [old for (old,) in rows]


def copy_hide(db: sqlite3.Connection, old_id: str, new_id: str) -> None:
    db.execute(
        "INSERT OR IGNORE INTO marks SELECT ?, kind FROM marks WHERE page_id = ? AND kind = 'hide'",
        (new_id, old_id),
    )


def follow(db: sqlite3.Connection, old_id: str, new_id: str) -> None:
    """A hide also stays on the old id, in case a source that lags behind sends it again."""
    ids = (new_id, old_id)
    copy_hide(db, old_id, new_id)
    db.execute("UPDATE OR REPLACE marks SET page_id = ? WHERE page_id = ? AND kind != 'hide'", ids)
    db.execute("UPDATE OR REPLACE pair_marks SET page_id = ? WHERE page_id = ?", ids)
    db.execute("UPDATE OR REPLACE pair_marks SET other_id = ? WHERE other_id = ?", ids)
    db.execute("DELETE FROM pair_marks WHERE page_id = ?1 AND other_id = ?1", (new_id,))
    db.execute("INSERT OR REPLACE INTO moves (new_id, old_id) VALUES (?, ?)", ids)


def follow_moved(
    db: sqlite3.Connection, gone: Mapping[str, Names], arrived: Mapping[str, Names]
) -> set[str]:
    """Carry choices from the pages that an import dropped to those that it brought in their place.

    A page has moved if one's id or title is a name of the other. Where that fits several pages,
    all of them get the hide and none the rest. Returns the ids that may have gained a mark.
    """
    named: defaultdict[str, list[tuple[int, str]]] = defaultdict(list)
    for page_id, names in arrived.items():
        for kind, name in names:
            named[name].append((kind, page_id))
    heirs: set[str] = set()
    for old_id, names in sorted(gone.items()):
        fitting = {
            new_id
            for old_kind, name in names
            for new_kind, new_id in named.get(name, ())
            if (old_kind, new_kind) != (ALIAS, ALIAS)
        }
        for new_id in fitting:
            (follow if len(fitting) == 1 else copy_hide)(db, old_id, new_id)
        heirs |= fitting
    return heirs


def names_of(db: sqlite3.Connection, key: int) -> Names:
    return db.execute("SELECT kind, name FROM main.names WHERE page = ?", (key,)).fetchall()


def marks_of(db: sqlite3.Connection, page_id: str) -> tuple[tuple[str, str], ...]:
    """The choices about a page, as a dump carries them."""
    marks = db.execute("SELECT kind, '' FROM marks WHERE page_id = ?", (page_id,)).fetchall()
    query = "SELECT kind, other_id FROM pair_marks WHERE page_id = ? ORDER BY rowid"
    return (*marks, *db.execute(query, (page_id,)))


def restore_marks(db: sqlite3.Connection, page: Page) -> bool:
    """Add the choices that a record carries. Returns whether the page itself gained a mark."""
    gained = False
    for kind, other_id in marks_in(page):
        if kind in PAGE_KINDS:
            gained |= set_mark(db, page.id, kind, True)
        elif kind in PAIR_KINDS and other_id:
            set_pair_mark(db, page.id, other_id, kind, True)
        elif kind != "source_hide":
            raise BadInput(f"page {page.id!r}: {[kind, other_id]} is not an editor's mark")
    return gained
