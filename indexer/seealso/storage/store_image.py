"""The bytes that a store's file would have at one moment, read while writes go on.

SQLite's backup gives the same, but writes the whole store out again for every version, which takes
several times as long as this. Here the file is read where it lies, and the pages that are still in
the write-ahead log are laid over it; https://sqlite.org/fileformat2.html#walformat has that format.
"""

import os
import sqlite3
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from seealso.storage.connections import connect
from seealso.storage.snapshot import Snapshot
from seealso.storage.store import Store, transaction

_LOG_HEADER_BYTES, _FRAME_HEADER_BYTES = 32, 24
_SECONDS_BETWEEN_TRIES = 0.02

# Closing any descriptor of a file drops all of the process's locks on it, SQLite's included.
_never_closed: dict[tuple[int, int], int] = {}


class StoreImage:
    """It is valid while its snapshot is open, which keeps checkpoints from passing that moment."""

    def __init__(self, snapshot: Snapshot, file: int, log: int, frames: range) -> None:
        self.snapshot, self._file, self._log = snapshot, file, log
        (self._page_bytes,) = snapshot._db.execute("PRAGMA page_size").fetchone()
        self.size: int = self._page_bytes * snapshot._db.execute("PRAGMA page_count").fetchone()[0]
        self._in_log: dict[int, int] = {}  # From a page's place in the file to its place there.
        for frame in frames:
            start = _LOG_HEADER_BYTES + frame * (_FRAME_HEADER_BYTES + self._page_bytes)
            page = int.from_bytes(os.pread(log, 4, start))
            self._in_log[(page - 1) * self._page_bytes] = start + _FRAME_HEADER_BYTES

    def chunks(self, length: int) -> Iterator[memoryview]:
        """The image in pieces of `length`, a multiple of a page. Each is valid until the next."""
        logged = defaultdict(list)
        for place, in_log in self._in_log.items():
            if place < self.size:
                logged[place - place % length].append((place % length, in_log))
        room = memoryview(bytearray(length))
        for start in range(0, self.size, length):
            read = os.preadv(self._file, [room], start)
            room[read:] = bytes(length - read)
            for offset, in_log in logged.get(start, ()):
                os.preadv(self._log, [room[offset : offset + self._page_bytes]], in_log)
            yield room[: self.size - start]


@contextmanager
def store_image(store: Store) -> Iterator[StoreImage]:
    with ExitStack() as stack:
        with store.writer() as db, closing(connect(store.file)) as other, transaction(db):
            snapshot = stack.enter_context(store.read())  # Nobody commits, so it has every frame.
            frames = _frames_not_in_file(other)
        log = stack.enter_context(Path(f"{store.file}-wal").open("rb"))
        yield StoreImage(snapshot, _descriptor(store.file), log.fileno(), frames)


def _frames_not_in_file(db: sqlite3.Connection) -> range:
    while True:
        busy, frames, copied = db.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchone()
        if not busy:
            return range(copied, frames)
        time.sleep(_SECONDS_BETWEEN_TRIES)


def _descriptor(file: Path) -> int:
    status = file.stat()
    if (identity := (status.st_dev, status.st_ino)) not in _never_closed:
        _never_closed[identity] = os.open(file, os.O_RDONLY)
    return _never_closed[identity]
