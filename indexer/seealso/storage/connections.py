"""SQLite connections, and the little that all SQL here shares."""

import sqlite3
from pathlib import Path
from typing import Any
from weakref import WeakSet

import msgspec

from seealso.errors import SeealsoError
from seealso.storage import blocks
from seealso.storage.link_resolver import hash_of_target

WRITE_WAIT_SECONDS = 30.0
_OLDEST_SQLITE = (3, 35)  # The first with RETURNING.

# For `column IN (...)` over a parameter made by `as_list`, of any length.
LISTED = "(SELECT value FROM json_each(?))"


def as_list(values: Any) -> str:
    return msgspec.json.encode(values).decode()


class SharedConnection(sqlite3.Connection):
    """A cursor left unfinished would pin its snapshot for the connection's next user."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._cursors: WeakSet[sqlite3.Cursor] = WeakSet()

    def execute(self, sql: str, parameters: Any = (), /) -> sqlite3.Cursor:
        cursor = super().execute(sql, parameters)
        self._cursors.add(cursor)
        return cursor

    def rollback(self) -> None:
        for cursor in list(self._cursors):
            cursor.close()
        super().rollback()


def connect(file: Path, parameters: str = "mode=rw", shared: bool = False) -> sqlite3.Connection:
    """A connection without implicit transactions, for one thread at a time."""
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        raise SeealsoError(
            f"seealso needs SQLite {'.'.join(map(str, _OLDEST_SQLITE))} or later, and this Python "
            f"has SQLite {sqlite3.sqlite_version}; use a newer Python or system"
        )
    db = sqlite3.connect(
        f"{file.as_uri()}?{parameters}",
        uri=True,
        timeout=WRITE_WAIT_SECONDS,
        isolation_level=None,
        check_same_thread=False,
        cached_statements=256,
        factory=SharedConnection if shared else sqlite3.Connection,
    )
    blocks.add_functions(db)
    db.create_function("hash_of_target", 1, hash_of_target)
    return db


def read_meta(db: sqlite3.Connection, name: str) -> Any:
    row = db.execute("SELECT value FROM meta WHERE name = ?", (name,)).fetchone()
    return row[0] if row else None


def write_meta(db: sqlite3.Connection, **values: str | int | bytes) -> None:
    db.executemany("INSERT OR REPLACE INTO meta VALUES (?, ?)", values.items())
