"""Editors' choices. Callers name pages by id, and the store refers to their identities."""

import sqlite3
from zlib import crc32

from seealso.changes import marks_in
from seealso.errors import BadInput
from seealso.pages import Page
from seealso.storage.connections import read_meta, write_meta
from seealso.storage.identities import find, identify

PAGE_KINDS = ("hide", "never_recommend", "recommend")
LABEL_KINDS = ("pin", "block", "good", "bad")  # Those that a build learns from.
PAIR_KINDS = (*LABEL_KINDS, "accepted", "rejected")


def is_navigation(page: str) -> str:
    """SQL for whether this page's source keeps it out of lists, and no editor overrules that."""
    overruled = f"SELECT 1 FROM marks AS m WHERE m.page_id = {page}.id AND m.kind = 'recommend'"
    return f"({page}.disambiguation AND NOT EXISTS ({overruled}))"


def set_recommended(db: sqlite3.Connection, page_id: str, on: bool) -> bool:
    """Overrule a source that takes the page for navigation. Returns whether anything changed."""
    query = "SELECT 1 FROM pages WHERE id = ? AND disambiguation"
    is_wanted = not on or db.execute(query, (page_id,)).fetchone() is not None
    return is_wanted and set_mark(db, page_id, "recommend", on)


def set_mark(db: sqlite3.Connection, page_id: str, kind: str, on: bool) -> bool:
    """Returns whether anything changed."""
    if on:
        statement = """INSERT INTO stored_marks VALUES (?, ?, 0)
            ON CONFLICT DO UPDATE SET by_pattern = 0 WHERE by_pattern"""
    else:
        statement = "DELETE FROM stored_marks WHERE identity = ? AND kind = ? AND NOT by_pattern"
    return db.execute(statement, ((identify if on else find)(db, page_id), kind)).rowcount > 0


def set_pair_mark(db: sqlite3.Connection, page_id: str, other_id: str, kind: str, on: bool) -> bool:
    if on:
        statement = "INSERT OR IGNORE INTO stored_pair_marks VALUES (NULL, ?, ?, ?, NULL)"
    else:
        statement = "DELETE FROM stored_pair_marks WHERE (identity, other, kind) = (?, ?, ?)"
    pair = [(identify if on else find)(db, name) for name in (page_id, other_id)]
    changed = db.execute(statement, (*pair, kind)).rowcount > 0
    if changed and kind in LABEL_KINDS:
        write_meta(db, changed_labels=(read_meta(db, "changed_labels") or 0) + 1)
    return changed


def sentence_hash(sentence: str) -> int:
    """Stored in place of the sentence, which must not outlast its page."""
    return crc32("".join(sentence.split()).encode())


def note_sentence(db: sqlite3.Connection, page_id: str, other_id: str, sentence: str) -> None:
    db.execute(
        """UPDATE stored_pair_marks SET sentence_hash = ?
        WHERE (identity, other, kind) = (?, ?, 'accepted')""",
        (sentence_hash(sentence), find(db, page_id), find(db, other_id)),
    )


def has_mark(db: sqlite3.Connection, page_id: str, kind: str) -> bool:
    query = "SELECT 1 FROM marks WHERE page_id = ? AND kind = ?"
    return db.execute(query, (page_id, kind)).fetchone() is not None


def has_pair_mark(db: sqlite3.Connection, page_id: str, other_id: str, kind: str) -> bool:
    query = "SELECT 1 FROM pair_marks WHERE page_id = ? AND other_id = ? AND kind = ?"
    return db.execute(query, (page_id, other_id, kind)).fetchone() is not None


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
