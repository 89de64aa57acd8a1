"""Formats 1 and 3 named pages by id wherever format 4 refers to an identity."""

import sqlite3
from collections.abc import Callable

from seealso.storage import identities

_NAMING_PAGES = {
    "marks": ("page_id",),
    "pair_marks": ("page_id", "other_id"),
    "moves": ("new_id",),
    "items": ("page_id",),
    "subjects": ("page_id",),
    "study_pairs": ("target_id", "other_id"),
}


def _identity(column: str) -> str:
    return f"(SELECT key FROM identities WHERE page_id = old.{column})"


def identify_named_pages(db: sqlite3.Connection, old_tables: list[str]) -> None:
    for table in filter(old_tables.__contains__, _NAMING_PAGES):
        for column in _NAMING_PAGES[table]:
            query = f"SELECT DISTINCT {column} FROM old_{table} WHERE {column} NOT NULL"
            for (page_id,) in db.execute(query).fetchall():
                identities.identify(db, page_id)


def _convert_marks(db: sqlite3.Connection) -> None:
    db.execute(
        f"INSERT INTO stored_marks SELECT {_identity('page_id')}, kind, 0 FROM old_marks old"
    )


def _convert_pair_marks(db: sqlite3.Connection) -> None:
    db.execute(
        f"""INSERT INTO stored_pair_marks
        SELECT rowid, {_identity("page_id")}, {_identity("other_id")}, kind, NULL
        FROM old_pair_marks old"""
    )


def _convert_moves(db: sqlite3.Connection) -> None:
    db.execute(
        f"""WITH RECURSIVE chain (now, former) AS (
            SELECT new_id, old_id FROM old_moves
            UNION SELECT now, old_id FROM chain JOIN old_moves ON new_id = former
        )
        INSERT INTO former_ids SELECT {_identity("now")}, former
        FROM chain old WHERE now != former"""
    )


def _convert_items(db: sqlite3.Connection) -> None:
    kept = "key, id, title, year, genres, listed, page_given, ratings_before"
    db.execute(
        f"""INSERT INTO items ({kept}, identity)
        SELECT {kept}, {_identity("page_id")} FROM old_items old"""
    )


def _convert_subjects(db: sqlite3.Connection) -> None:
    """Format 3 lost a subject when a page took the id of a deleted one. It comes back nameless."""
    from seealso.storage.feedback.subjects import last_in_use

    rows = db.execute(f"SELECT key, item_id, {_identity('page_id')} FROM old_subjects old")
    known = {key: (item_id, identity) for key, item_id, identity in rows}
    for key in range(1, max(0, *known, last_in_use(db)) + 1):
        about = known.get(key) or (
            None,
            db.execute("INSERT INTO identities DEFAULT VALUES").lastrowid,
        )
        db.execute("INSERT INTO subjects VALUES (?, ?, ?)", (key, *about))


def _convert_study_pairs(db: sqlite3.Connection) -> None:
    db.execute(
        f"""INSERT INTO study_pairs (key, study, subtest, target, other, models)
        SELECT key, study, subtest, {_identity("target_id")}, {_identity("other_id")}, models
        FROM old_study_pairs old"""
    )


def return_edited_pages_to_their_sources(db: sqlite3.Connection) -> None:
    """An edit through the API used to take a page away from the source that has it."""
    imported = "(SELECT min(source) FROM stored_imports WHERE page = pages.key)"
    edited = f"SELECT key, {imported} AS own FROM pages WHERE source = '' AND own NOT NULL"
    for key, source in db.execute(edited).fetchall():
        db.execute("UPDATE pages SET source = ? WHERE key = ?", (source, key))
        statement = "UPDATE stored_entries SET source = NULL WHERE page = ? AND id IS NULL"
        db.execute(f"{statement} AND source = ''", (key,))


# The old tables that are not simply copied, and what reads each of them.
CONVERSIONS: dict[str, Callable[[sqlite3.Connection], None]] = {
    "marks": _convert_marks,
    "pair_marks": _convert_pair_marks,
    "moves": _convert_moves,
    "items": _convert_items,
    "subjects": _convert_subjects,
    "study_pairs": _convert_study_pairs,
    "click_counts": lambda db: None,  # A trigger sums the impressions as they are copied.
}
