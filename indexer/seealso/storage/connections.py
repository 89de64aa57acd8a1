"""SQLite connections, and what their failures mean to a user."""

import errno
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from weakref import WeakSet

import msgspec

from seealso.errors import Busy, DamagedIndex, DiskFull, SeealsoError
from seealso.storage import blocks

WRITE_WAIT_SECONDS = 30.0

# For `column IN (...)` over a parameter made by `as_list`, of any length.
LISTED = "(SELECT value FROM json_each(?))"

FAILURES = (sqlite3.Error, *blocks.DAMAGE)

_NO_ROOM_ERRNOS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
# SQLite says FULL for ENOSPC only; a quota or a file size limit is a failed write.
_NO_ROOM_CODES = (
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR_WRITE,
    sqlite3.SQLITE_IOERR_SHMSIZE,
    sqlite3.SQLITE_IOERR_SHMOPEN,
)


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
    return db


def explain(error: BaseException, folder: Path) -> SeealsoError | None:
    """The error to show in place of one from SQLite or the system, if we know a better one."""
    code = getattr(error, "sqlite_errorcode", 0)
    family = code & 0xFF
    if code in _NO_ROOM_CODES or (isinstance(error, OSError) and error.errno in _NO_ROOM_ERRNOS):
        return DiskFull(f"no room to write in {folder} ({error}); nothing was changed")
    if family == sqlite3.SQLITE_BUSY:
        return Busy(f"another process is writing to {folder}; nothing was changed, try again")
    in_block = isinstance(error, blocks.DAMAGE) or "user-defined function" in str(error)
    if in_block or family in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
        return DamagedIndex(f"the store in {folder} is damaged ({error}); restore a backup")
    if family == sqlite3.SQLITE_READONLY:
        return SeealsoError(f"{folder} is read-only; nothing was changed")
    if family in (sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN):
        return SeealsoError(f"cannot use the store in {folder}: {error}")
    return None


@contextmanager
def explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except (*FAILURES, OSError) as error:
        if better := explain(error, folder):
            raise better from error
        raise


def read_meta(db: sqlite3.Connection, name: str) -> Any:
    row = db.execute("SELECT value FROM meta WHERE name = ?", (name,)).fetchone()
    return row[0] if row else None


def write_meta(db: sqlite3.Connection, **values: str | int | bytes) -> None:
    db.executemany("INSERT OR REPLACE INTO meta VALUES (?, ?)", values.items())
