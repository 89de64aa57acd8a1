"""From format 1 to the present one, in a single transaction, so that a kill leaves format 1.

The old tables are set aside as `old_NAME` and the schema is made anew. A table that keeps its
name gets the columns that keep theirs, so a new table, or a new column with a default, needs
nothing here. Anything else is a function in `_CONVERSIONS`.
"""

import sqlite3
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from seealso.errors import NotAnIndex, SeealsoError
from seealso.storage import page_rows, schema
from seealso.storage.blocks import BlockWriter
from seealso.storage.link_resolver import ALIAS, ID, TITLE
from seealso.storage.store import Store, transaction
from seealso.storage.urls import url_hash


def _convert_pages(db: sqlite3.Connection) -> None:
    _copy(db, "pages")
    db.execute(
        """UPDATE pages SET own_title = old.title FROM old_pages old
        WHERE old.key = pages.key AND old.title != old.id"""
    )
    urls = db.execute("SELECT key, url FROM pages WHERE url IS NOT NULL").fetchall()
    db.executemany(
        "UPDATE pages SET url_hash = ? WHERE key = ?", ((url_hash(u), k) for k, u in urls)
    )


def _convert_imports(db: sqlite3.Connection) -> None:
    """The next sync reads hidden pages again, and then stores them without their text."""
    db.execute(
        """INSERT INTO stored_imports
        SELECT page, old.source, iif(old.id = pages.id, '', old.id), iif(hidden, x'', digest)
        FROM old_imports old LEFT JOIN pages ON key = page ORDER BY page"""
    )


def _convert_names(db: sqlite3.Connection) -> None:
    db.execute(
        f"""INSERT INTO stored_names
        SELECT page, kind, iif(kind = {ALIAS}, name, NULL), plain, terms, former
        FROM old_names JOIN pages ON key = page WHERE kind != {ID} OR name != title
        ORDER BY page, kind = {ID}, old_names.rowid"""
    )


def _convert_entries(db: sqlite3.Connection) -> None:
    blocks = BlockWriter(db)
    rows = db.execute(
        """SELECT key, old.page, id, date, day, markup, source, text, terms
        FROM old_entries old CROSS JOIN old_entry_terms ON entry = key ORDER BY key"""
    )
    converted = ((*row, len(text), *blocks.add(text, terms)) for *row, text, terms in rows)
    db.executemany(page_rows.INSERT_ENTRY, converted)
    blocks.flush()


def _convert_links(db: sqlite3.Connection) -> None:
    db.execute(
        f"""INSERT INTO stored_links SELECT page, entry, listed,
            row_number() OVER (PARTITION BY page, entry, listed ORDER BY old_links.rowid) - 1,
            nullif(words, target), nullif(section, ''),
            CASE target WHEN id THEN {ID} WHEN title THEN {TITLE} ELSE target END,
            iif(target IN (id, title), NULL, hash_of_target(target)), resolved
        FROM old_links LEFT JOIN pages ON key = resolved"""
    )


def _convert_lemmas(db: sqlite3.Connection) -> None:
    language = "SELECT value FROM meta WHERE name = 'language'"
    db.execute(f"INSERT INTO lemmas SELECT ({language}), form, term FROM old_lemmas")


# The tables that are not simply copied, and what fills them from the `old_` tables, in order.
_CONVERSIONS: dict[str, Callable[[sqlite3.Connection], object]] = {
    "pages": _convert_pages,
    "imports": _convert_imports,
    "names": _convert_names,
    "entries": _convert_entries,
    "links": _convert_links,
    "lemmas": _convert_lemmas,
}


def migrate(store: Store) -> None:
    try:
        with store.writer() as db:
            db.execute("PRAGMA secure_delete = OFF")  # It would write the whole old store again.
            with transaction(db):
                _convert(db, store.folder)
            db.execute("PRAGMA secure_delete = ON")
    except SeealsoError as error:
        kind = NotAnIndex if type(error) is SeealsoError else type(error)
        raise kind(
            f"cannot upgrade this index from an earlier release: {error}. "
            "`seealso backup INDEX --out FOLDER` makes an upgraded copy elsewhere"
        ) from error
    with (
        suppress(SeealsoError),
        store.writer() as db,
    ):  # Without room for this, it only stays large.
        db.execute("VACUUM")
    store.clear_log()


def _convert(db: sqlite3.Connection, folder: Path) -> None:
    if schema.format_of(db, folder) == schema.FORMAT:  # Another process came first.
        return
    counters = db.execute("SELECT name, seq FROM sqlite_sequence").fetchall()
    tables = _set_aside(db)
    schema.create(db)
    for (table,) in db.execute("SELECT name FROM sqlite_schema WHERE type = 'table'").fetchall():
        if table in tables and table not in _CONVERSIONS:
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
