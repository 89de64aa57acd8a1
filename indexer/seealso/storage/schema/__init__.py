"""The store's tables: the `.sql` files in this folder are the whole schema."""

import sqlite3
from collections.abc import Iterator
from pathlib import Path

from seealso.errors import NotAnIndex

FORMAT, _UNRELEASED = 4, 2
APPLICATION_ID = int.from_bytes(b"SeeA")


def create(db: sqlite3.Connection) -> None:
    db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    db.execute(f"PRAGMA user_version = {FORMAT}")
    for statement in _statements():
        db.execute(statement)


def format_of(db: sqlite3.Connection, folder: Path) -> int:
    """The store's format, unless it is one that this version cannot read."""
    if db.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
        raise NotAnIndex(f"{folder} is not a seealso index: its store is another program's")
    version: int = db.execute("PRAGMA user_version").fetchone()[0]
    if version > FORMAT:
        raise NotAnIndex(
            f"{folder} has store format {version}, and this seealso reads format {FORMAT}; "
            "upgrade seealso"
        )
    if version == _UNRELEASED:
        raise NotAnIndex(
            f"{folder} has store format {version}, which was in no release; index its source "
            "again, or what `seealso dump` writes with the version that made it"
        )
    return version


def copy_columns(db: sqlite3.Connection, table: str) -> None:
    """Fill a new table with the columns that it shares with `old_TABLE`."""
    query = "SELECT name FROM pragma_table_info(?) INTERSECT SELECT name FROM pragma_table_info(?)"
    if columns := ", ".join(name for (name,) in db.execute(query, (table, f"old_{table}"))):
        db.execute(f"INSERT INTO {table} ({columns}) SELECT {columns} FROM old_{table} NOT INDEXED")


def _statements() -> Iterator[str]:
    """One at a time, because `executescript` would commit the migration's transaction."""
    for file in sorted(Path(__file__).parent.glob("*.sql")):
        statement = ""
        for line in file.read_text(encoding="utf-8").splitlines(keepends=True):
            statement += line
            if sqlite3.complete_statement(statement):
                yield statement
                statement = ""
