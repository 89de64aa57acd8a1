"""Format 1 stored text uncompressed, and wrote out what later formats take from a page's row."""

import sqlite3
from collections.abc import Callable

from seealso.storage import page_rows, schema
from seealso.storage.blocks import BlockWriter
from seealso.storage.link_resolver import ALIAS, ID, TITLE
from seealso.storage.urls import url_hash


def _convert_pages(db: sqlite3.Connection) -> None:
    schema.copy_columns(db, "pages")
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
    converted = ((*row, len(text), *blocks.add(text, terms), None) for *row, text, terms in rows)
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


# The old tables that are not simply copied, and what reads each of them, in order.
CONVERSIONS: dict[str, Callable[[sqlite3.Connection], None]] = {
    "pages": _convert_pages,
    "imports": _convert_imports,
    "names": _convert_names,
    "entries": _convert_entries,
    "links": _convert_links,
    "lemmas": _convert_lemmas,
}
