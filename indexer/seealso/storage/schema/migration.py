"""Upgrading a store in a single transaction, so that a kill leaves the old format or the new.

The old tables are set aside as `old_NAME` and the schema is made anew. A table that keeps its
name gets the columns that keep theirs, so a new table, or a new column with a default, needs
nothing here. Anything else is a conversion in `from_format_1.py` or `from_format_3.py`.
"""

import sqlite3
from contextlib import suppress
from pathlib import Path

from seealso.errors import NotAnIndex, SeealsoError
from seealso.storage import schema
from seealso.storage.schema import from_format_1, from_format_3
from seealso.storage.store import Store, transaction


def migrate(store: Store) -> None:
    try:
        with store.writer() as db:
            db.execute("PRAGMA secure_delete = OFF")  # It would write the whole old store again.
            db.execute("PRAGMA foreign_keys = OFF")  # The tables are filled in any order.
            with transaction(db):
                _convert(db, store.folder)
            db.execute("PRAGMA foreign_keys = ON")
            db.execute("PRAGMA secure_delete = ON")
    except SeealsoError as error:
        kind = NotAnIndex if type(error) is SeealsoError else type(error)
        raise kind(f"cannot upgrade this index from an earlier release: {error}") from error
    # Without room for the vacuum, the store only stays large.
    with suppress(SeealsoError), store.writer() as db:
        db.execute("VACUUM")
    store.clear_log()
    (store.folder / "link-model.cache").unlink(missing_ok=True)  # Only release 0.2.0 read it.


def _convert(db: sqlite3.Connection, folder: Path) -> None:
    if (old_format := schema.format_of(db, folder)) == schema.FORMAT:  # Another process came first.
        return
    counters = db.execute("SELECT name, seq FROM sqlite_sequence").fetchall()
    tables = _set_aside(db)
    schema.create(db)
    conversions = (from_format_1.CONVERSIONS if old_format == 1 else {}) | from_format_3.CONVERSIONS
    for (table,) in db.execute("SELECT name FROM sqlite_schema WHERE type = 'table'").fetchall():
        if table in tables and table not in conversions:
            schema.copy_columns(db, table)
    from_format_3.identify_named_pages(db, tables)
    for table, convert in conversions.items():
        if table in tables:
            convert(db)
    from_format_3.return_edited_pages_to_their_sources(db)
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
