"""The store of a replica, which no SQL writes to.

Its file is a symbolic link to a copy of the writer's store. The next version is patched into a
second copy, and then the link is turned. A reader holds a shared lock on the copy that it reads, so
that copy stays as it is. SQLite takes each for a file that never changes.
"""

import fcntl
import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from seealso.errors import DamagedIndex, ReadOnly
from seealso.storage.connections import connect
from seealso.storage.failures import explained
from seealso.storage.store import FILE_NAME, IDLE_READERS, Store

_COPY = "copy-"  # And the number of times that the link has been turned.


class ReadOnlyReplica(ReadOnly):
    """A write came to a replica."""

    def __str__(self) -> str:
        return "this server is a read-only replica; nothing was changed, send it to the writer"


def turn_to(copy: Path, turn: int) -> Path:
    """Make readers see this file, which is renamed. `turn` must be greater than the last."""
    current, link = copy.with_name(f"{_COPY}{turn}"), copy.with_name("next-link")
    link.unlink(missing_ok=True)
    link.symlink_to(current.name)
    copy.rename(current)
    link.replace(copy.with_name(FILE_NAME))
    return current


def is_being_read(former: Path) -> bool:
    """Once this is false of a copy from which the link has turned away, it stays so."""
    with suppress(BlockingIOError, FileNotFoundError), former.open("rb") as file:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        return False
    return former.exists()


class _Reader:
    def __init__(self, copy: Path, turn: int) -> None:
        self.copy, self.turn, self.file = copy, turn, copy.open("rb")
        self.db: sqlite3.Connection | None = None

    def close(self) -> None:
        if self.db:
            self.db.close()
        self.file.close()


class ReplicaStore(Store):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self._readers: list[_Reader] = []
        self._pool = threading.Lock()

    def version(self) -> int:
        try:
            return int(os.readlink(self.file).removeprefix(_COPY))  # noqa: PTH115
        except FileNotFoundError:
            raise DamagedIndex(f"{self.file} is missing") from None

    def writer(self) -> AbstractContextManager[sqlite3.Connection]:  # type: ignore[override]
        raise ReadOnlyReplica

    def close(self) -> None:
        self._closed = True
        self._idle_reader(None)

    @contextmanager
    def _reading(self) -> Iterator[sqlite3.Connection]:
        with explained(self.folder):
            reader = self._locked_reader()
            try:
                reader.db = reader.db or connect(reader.copy, "immutable=1", shared=True)
                yield reader.db
            finally:
                if reader.db:
                    reader.db.rollback()
                fcntl.flock(reader.file, fcntl.LOCK_UN)
                if self._closed or len(self._readers) >= IDLE_READERS:
                    reader.close()
                else:
                    self._readers.append(reader)

    def _locked_reader(self) -> _Reader:
        while True:
            turn = self.version()
            try:
                reader = self._idle_reader(turn) or _Reader(self.folder / f"{_COPY}{turn}", turn)
            except FileNotFoundError as error:
                if self.version() == turn:
                    raise DamagedIndex(f"{error.filename} is missing") from None
                continue
            fcntl.flock(reader.file, fcntl.LOCK_SH)
            if self.version() == turn:
                return reader
            reader.close()

    def _idle_reader(self, turn: int | None) -> _Reader | None:
        """One of this turn. Those of others that are met on the way are closed."""
        with self._pool:
            while self._readers:
                if (reader := self._readers.pop()).turn == turn:
                    return reader
                reader.close()
        return None
