"""What the failures of SQLite and of the disk mean to a user."""

import errno
import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from seealso.errors import Busy, DamagedIndex, DiskFull, ReadOnly, SeealsoError
from seealso.storage import blocks

FAILURES = (sqlite3.Error, *blocks.DAMAGE)

_NO_ROOM_ERRNOS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
# SQLite says FULL for ENOSPC only; a quota or a file size limit is a failed write.
_NO_ROOM_CODES = (
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR_WRITE,
    sqlite3.SQLITE_IOERR_SHMSIZE,
    sqlite3.SQLITE_IOERR_SHMOPEN,
)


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
    if family == sqlite3.SQLITE_READONLY or _is_refused_write(error, folder):
        return ReadOnly(
            f"{folder} is read-only; nothing was changed. "
            "`seealso backup INDEX --out FOLDER` makes a sound copy elsewhere"
        )
    if family in (sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN):
        return SeealsoError(f"cannot use the store in {folder}: {error}")
    return None


def _is_refused_write(error: BaseException, folder: Path) -> bool:
    if isinstance(error, OSError):
        inside = isinstance(error.filename, str) and Path(error.filename).is_relative_to(folder)
        refused = inside and error.errno in (errno.EACCES, errno.EROFS)
    else:
        refused = getattr(error, "sqlite_errorcode", 0) & 0xFF == sqlite3.SQLITE_CANTOPEN
    return refused and os.access(folder, os.R_OK) and not os.access(folder, os.W_OK)


@contextmanager
def explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except (*FAILURES, OSError) as error:
        if better := explain(error, folder):
            raise better from error
        raise
