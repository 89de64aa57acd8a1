"""Giving pages their lasting identities, and carrying those to new ids.

`schema/identities.sql` says what an identity is. The caller holds the transaction.
"""

import sqlite3
from collections.abc import Mapping

# Whether the page of the identity `d` is hidden, or was when it was deleted.
IS_HIDDEN = """(
    coalesce((SELECT hidden FROM pages WHERE id = d.page_id), d.was_hidden, 0)
    OR EXISTS (SELECT 1 FROM stored_marks WHERE identity = d.key AND kind = 'hide'))"""
HIDDEN_BY_EDITORS = "(SELECT identity FROM stored_marks WHERE kind = 'hide' AND NOT by_pattern)"
_SKETCHES_OF_ONE = 16  # So many of a page's texts are kept,
_SKETCHES_OF_ALL = 10_000  # and so many in all, besides those of hidden pages.


def find(db: sqlite3.Connection, page_id: str | None) -> int | None:
    row = db.execute("SELECT key FROM identities WHERE page_id = ?", (page_id,)).fetchone()
    return row[0] if row else None


def identify(db: sqlite3.Connection, page_id: str | None) -> int:
    """The identity that goes by this id, which is made if there is none."""
    statement = "INSERT INTO identities (page_id) VALUES (?)"
    return find(db, page_id) or db.execute(statement, (page_id,)).lastrowid or 0


def move(db: sqlite3.Connection, new_ids: Mapping[int, str]) -> None:
    """Give identities new ids. One that had such an id loses it, and keeps all else.

    Every id that was hidden stays hidden, so that no move can show a page.
    """
    query = "SELECT page_id FROM identities WHERE key = ?"
    old_ids = {key: db.execute(query, (key,)).fetchone()[0] for key in new_ids}
    query = "SELECT page_id FROM marks WHERE page_id = ? AND kind = 'hide' AND NOT by_pattern"
    touched = dict.fromkeys([*old_ids.values(), *new_ids.values()])
    hidden = [page_id for page_id in touched if db.execute(query, (page_id,)).fetchone()]
    for key, new_id in new_ids.items():
        db.execute("UPDATE identities SET page_id = NULL WHERE page_id = ?", (new_id,))
        db.execute("UPDATE identities SET page_id = ? WHERE key = ?", (new_id, key))
        if old_ids[key]:
            db.execute("INSERT OR IGNORE INTO former_ids VALUES (?, ?)", (key, old_ids[key]))
    for page_id in hidden:
        statement = "REPLACE INTO stored_marks VALUES (?, 'hide', 0)"
        db.execute(statement, (identify(db, page_id),))


def former_ids(db: sqlite3.Connection, page_id: str) -> list[str]:
    """The ids that the page had before and that no page has now."""
    rows = db.execute(
        """SELECT former.page_id FROM identities d JOIN former_ids former ON identity = d.key
        WHERE d.page_id = ? AND NOT EXISTS (SELECT 1 FROM pages WHERE id = former.page_id)""",
        (page_id,),
    )
    return [former for (former,) in rows]


def note_departure(db: sqlite3.Connection, identity: int, sketch: bytes) -> None:
    statement = "INSERT INTO departures (identity, sketch) VALUES (?, ?)"
    position = db.execute(statement, (identity, sketch)).lastrowid or 0
    db.execute(
        f"""DELETE FROM departures WHERE position IN (SELECT position FROM departures
        WHERE identity = ? ORDER BY position DESC LIMIT -1 OFFSET {_SKETCHES_OF_ONE})""",
        (identity,),
    )
    db.execute(
        """DELETE FROM departures WHERE position = ? AND NOT EXISTS
        (SELECT 1 FROM stored_marks WHERE identity = departures.identity AND kind = 'hide')""",
        (position - _SKETCHES_OF_ALL,),
    )


def forget_deleted(db: sqlite3.Connection) -> None:
    """Drop the ids and sketches of deleted pages, except where a person has named the page."""
    db.execute(
        """UPDATE identities SET page_id = NULL
        WHERE page_id NOT IN (SELECT id FROM pages) AND key NOT IN (
            SELECT identity FROM stored_marks
            UNION SELECT identity FROM stored_pair_marks UNION SELECT other FROM stored_pair_marks
            UNION SELECT target FROM study_pairs UNION SELECT other FROM study_pairs
            UNION SELECT identity FROM items WHERE page_given AND identity NOT NULL)"""
    )
    nameless = "(SELECT key FROM identities WHERE page_id IS NULL)"
    db.execute(f"DELETE FROM former_ids WHERE identity IN {nameless}")
    db.execute(f"DELETE FROM departures WHERE identity NOT IN {HIDDEN_BY_EDITORS}")
