"""The store of an index folder: snapshots to read, transactions to write."""

import os
import secrets
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Self

import msgspec

from seealso.errors import Busy, NotAnIndex, SeealsoError
from seealso.settings import Settings
from seealso.storage import schema
from seealso.storage.connections import WRITE_WAIT_SECONDS, connect, write_meta
from seealso.storage.failures import FAILURES, explain, explained
from seealso.storage.snapshot import Snapshot

FILE_NAME = "store.sqlite"
REPLICA_MARK = "replica"  # An empty file beside it.
STORE_FORMAT = schema.FORMAT
IDLE_READERS = 8

_PAGE_BYTES = 2048  # Each compressed block leaves about a third of a page unused.
_CLEAR_LOG_SECONDS = 3.0
_WAL_BYTES_KEPT = 32 * 2**20
_NO_SHARED_MEMORY = (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_IOERR)


def is_replica(folder: Path) -> bool:
    return (folder / REPLICA_MARK).is_file()


class Store:
    """Usable from any thread. Readers never wait for the writer."""

    def __init__(self, folder: Path, durable: bool = True) -> None:
        self.folder = folder.absolute()
        self.file = self.folder / FILE_NAME
        self._durable = durable
        self._idle: list[sqlite3.Connection] = []
        self._writer: sqlite3.Connection | None = None
        self._writing = threading.Lock()
        self._watcher: sqlite3.Connection | None = None
        self._watching = threading.Lock()
        self._closed = False

    @classmethod
    def open(cls, folder: str | os.PathLike[str], upgrade: bool = True) -> "Store":
        """Without `upgrade`, a store of an older format stays so, and can only be copied."""
        if is_replica(Path(folder)):
            from seealso.storage.replica_store import ReplicaStore

            return ReplicaStore(Path(folder))
        store = cls(Path(folder))
        if not store.file.is_file():
            why = "is not a seealso index" if store.folder.exists() else "does not exist"
            raise NotAnIndex(f"{folder} {why}; make an index with `seealso index SOURCE --out ...`")
        try:
            with store._reading() as db:
                outdated = schema.format_of(db, store.folder) < schema.FORMAT
            if outdated and upgrade:
                from seealso.storage.schema.migration import migrate

                migrate(store)
        except BaseException:
            store.close()
            raise
        return store

    @classmethod
    def create(cls, folder: Path, settings: Settings) -> Self:
        """An empty store in a scratch folder. It is not safe from crashes until `seal`."""
        store = cls(folder, durable=False)
        with explained(folder), closing(connect(store.file, "mode=rwc")) as db:
            db.execute(f"PRAGMA page_size = {_PAGE_BYTES}")
            db.execute("PRAGMA journal_mode = OFF")
            db.execute("PRAGMA synchronous = OFF")
            db.execute("BEGIN")
            schema.create(db)
            write_meta(
                db,
                settings=msgspec.json.encode(settings).decode(),
                epoch=secrets.token_hex(8),
                generation="",
                built_at=0,
            )
            db.execute("COMMIT")
        return store

    def seal(self) -> None:
        """Close a store made by `create`, in the mode in which several processes can share it."""
        self.close()
        with explained(self.folder), closing(connect(self.file)) as db:
            db.execute("PRAGMA journal_mode = WAL")

    @contextmanager
    def read(self) -> Iterator[Snapshot]:
        """One read transaction: it sees the writes committed before it began, and no others."""
        with self._reading() as db:
            yield Snapshot(db, self.folder)

    @contextmanager
    def write(self) -> Iterator[sqlite3.Connection]:
        """One transaction, which is on disk when the block ends and undone if it raises."""
        with self.writer() as db, transaction(db):
            yield db

    @contextmanager
    def writer(self) -> Iterator[sqlite3.Connection]:
        """The writing connection outside a transaction, as ATTACH and checkpoints need it."""
        if not self._writing.acquire(timeout=WRITE_WAIT_SECONDS):
            raise Busy(f"a long write to {self.folder} is under way; try again")
        try:
            with explained(self.folder):
                self._writer = self._writer or self._connect_writer()
                yield self._writer
        finally:
            self._writing.release()

    def version(self) -> int:
        """A number that moves with every commit by anybody, and costs far less than a snapshot."""
        with self._watching:
            try:
                db, lasting = (self._watcher, True) if self._watcher else self._connect_reader()
                (version,) = db.execute("PRAGMA data_version").fetchone()
            except sqlite3.Error as error:
                raise explain(error, self.folder) or error from None
            if lasting and not self._closed:
                self._watcher = db
                return version
            db.close()
            return -time.monotonic_ns()  # This connection would notice nothing.

    def begin_epoch(self) -> None:
        """Have readers forget all that they have derived from the store."""
        with self.write() as db:
            write_meta(db, epoch=secrets.token_hex(8))

    def clear_log(self) -> bool:
        """Empty the write-ahead log, which holds old copies of rows. False if a read outlasts this.

        It never waits while it holds the write lock, so it holds up no other writer.
        """
        deadline = time.monotonic() + _CLEAR_LOG_SECONDS
        while True:
            with self.writer() as db:
                db.execute("PRAGMA busy_timeout = 0")
                try:
                    busy = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
                finally:
                    db.execute(f"PRAGMA busy_timeout = {1000 * WRITE_WAIT_SECONDS:.0f}")
            if not busy or time.monotonic() > deadline:
                return not busy
            time.sleep(0.05)

    def close(self) -> None:
        self._closed = True
        with self._watching:
            if self._watcher:
                self._watcher.close()
                self._watcher = None
        with self._writing:
            while self._idle:
                self._idle.pop().close()
            if self._writer:
                self._writer.close()
                self._writer = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exc_info: object) -> None:
        self.close()

    @contextmanager
    def _reading(self) -> Iterator[sqlite3.Connection]:
        try:
            try:
                db, reusable = self._idle.pop(), True
            except IndexError:
                db, reusable = self._connect_reader()
            try:
                db.execute("BEGIN")
                yield db
            finally:
                db.rollback()
                if reusable and not self._closed and len(self._idle) < IDLE_READERS:
                    self._idle.append(db)
                else:
                    db.close()
        except FAILURES as error:
            if better := explain(error, self.folder):
                raise better from error
            raise

    def _connect_reader(self) -> tuple[sqlite3.Connection, bool]:
        """A connection, and whether it will notice later writes."""
        db = connect(self.file, shared=True)
        try:
            db.execute("PRAGMA schema_version")
        except sqlite3.Error as error:
            db.close()
            # A read-only or full disk has no room for SQLite's shared memory file. With nothing
            # in the write-ahead log, the main file alone is the whole store.
            wal = self.file.with_name(f"{FILE_NAME}-wal")
            pending = wal.exists() and wal.stat().st_size > 0
            if pending and not os.access(self.folder, os.W_OK):
                raise SeealsoError(
                    f"{self.folder} is read-only, and was copied while it was in use; open it once "
                    "where it can be written, or copy the original with `seealso backup`"
                ) from error
            if pending or error.sqlite_errorcode & 0xFF not in _NO_SHARED_MEMORY:
                raise
            return connect(self.file, "immutable=1"), False
        return db, True

    def _connect_writer(self) -> sqlite3.Connection:
        db = connect(self.file, shared=self._durable)
        try:
            if self._durable:
                db.execute("PRAGMA synchronous = FULL")
                db.execute("PRAGMA fullfsync = ON")
                db.execute(f"PRAGMA journal_size_limit = {_WAL_BYTES_KEPT}")
            else:
                db.execute("PRAGMA synchronous = OFF")
                db.execute("PRAGMA cache_size = -131072")
                db.execute("PRAGMA threads = 2")
            db.execute("PRAGMA foreign_keys = ON")
            db.execute("PRAGMA secure_delete = ON")  # What is deleted is overwritten with zeros.
        except sqlite3.Error:
            db.close()
            raise
        return db


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[None]:
    db.execute("BEGIN IMMEDIATE")
    try:
        yield
        db.execute("COMMIT")
    finally:
        db.rollback()
