"""From format 1 to the present one, in a single transaction, so that a kill leaves format 1.

The old tables are set aside as `old_NAME` and the schema is made anew. A table that keeps its
name gets the columns that keep theirs, so a new table, or a new column with a default, needs
nothing here. Anything else is a function in `_CONVERSIONS`.
"""

import sqlite3
from collections.abc import Callable
from pathlib import Path

from seealso.storage import schema

# The tables that are not simply copied, and what fills them from the `old_` tables, in order.
_CONVERSIONS: dict[str, Callable[[sqlite3.Connection], object]] = {}


def migrate(db: sqlite3.Connection, folder: Path) -> None:
    """Call it in a write transaction."""
    if schema.format_of(db, folder) == schema.FORMAT:  # Another process came first.
        return
    counters = db.execute("SELECT name, seq FROM sqlite_sequence").fetchall()
    tables = _set_aside(db)
    schema.create(db)
    for table in tables:
        if table not in _CONVERSIONS:
            _copy(db, table)
    for convert in _CONVERSIONS.values():
        convert(db)
    for table in tables:
        db.execute(f"DROP TABLE old_{table}")
    for name, last in counters:  # Keys of deleted rows are never given out again.
        db.execute("DELETE FROM sqlite_sequence WHERE name = ?", (name,))
        db.execute("INSERT INTO sqlite_sequence VALUES (?, ?)", (name, last))


def _set_aside(db: sqlite3.Connection) -> list[str]:
    found = db.execute("SELECT type, name FROM sqlite_schema WHERE name NOT LIKE 'sqlite%'")
    objects = found.fetchall()
    for kind, name in objects:
        if kind != "table":
            db.execute(f"DROP {kind} {name}")
    tables = [name for kind, name in objects if kind == "table"]
    for table in tables:
        db.execute(f"ALTER TABLE {table} RENAME TO old_{table}")
    return tables


def _copy(db: sqlite3.Connection, table: str) -> None:
    query = "SELECT name FROM pragma_table_info(?) INTERSECT SELECT name FROM pragma_table_info(?)"
    if columns := ", ".join(name for (name,) in db.execute(query, (table, f"old_{table}"))):
        db.execute(f"INSERT INTO {table} ({columns}) SELECT {columns} FROM old_{table} NOT INDEXED")
