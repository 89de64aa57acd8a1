"""Lets plain lists go on from the state before a batch of writes, until it is acknowledged.

A worker needs seconds to take in thousands of changed pages, and a list that has to see them must
wait. So a writer first asks every worker to hold its present snapshot. After the commit, each one
takes the batch in beside it and then lets go, and only then does the caller get the receipt.
"""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing.connection import Client, Connection, Listener
from pathlib import Path
from typing import Any

from seealso import Index
from seealso.storage.reads.receipts import batch_count, knows_request

_PREFIX = "holder-"
_SECONDS_TO_HOLD = 1.0  # A worker that is slower than this is not waited for.
_LINE_ERRORS = (EOFError, ConnectionError, FileNotFoundError)


class HeldSnapshot:
    def __init__(self, index: Index, frozen: Index, request_id: str) -> None:
        self.frozen, self.lock = frozen, threading.Lock()  # Its one connection takes turns.
        self.released = False
        self._index, self._request_id = index, request_id
        with frozen.reading() as reader:
            snapshot = reader.snapshot
            self._generation, self._batches = snapshot.state().generation, batch_count(snapshot)
            self._repeated = knows_request(snapshot, request_id)
        self._verdict: tuple[int | None, bool] = (None, False)

    def stands_in(self, version: int) -> bool:
        """Whether it lacks nothing but the batch. Any other write may have been acknowledged."""
        if self._verdict[0] != version:
            with self._index.store.read() as now:
                own = not self._repeated and knows_request(now, self._request_id)
                same = now.state().generation == self._generation
                self._verdict = (version, same and batch_count(now) == self._batches + own)
        return self._verdict[1]


@contextmanager
def snapshots_held(shared: Path, name: str, request_id: str) -> Iterator[None]:
    """For the writer. When the block has ended, every worker has taken in what it wrote."""
    with ExitStack() as stack:
        lines = []
        for address in shared.glob(f"{_PREFIX}*"):
            with suppress(*_LINE_ERRORS):  # That of a worker which has died.
                line = stack.enter_context(Client(str(address)))
                line.send((name, request_id))
                lines.append(line)
        for line in lines:
            line.poll(_SECONDS_TO_HOLD)
        yield
        for line in lines:
            with suppress(*_LINE_ERRORS):
                line.send("written")
        for line in lines:
            with suppress(*_LINE_ERRORS):
                while line.recv():  # Until the worker hangs up.
                    pass


def hold_on_request(shared: Path, holding: Callable[[str, str], Any]) -> None:
    """For a worker: have a thread stay in `holding(name, request_id)` while a writer writes."""
    address = shared / f"{_PREFIX}{os.getpid()}"
    address.unlink(missing_ok=True)
    listener = Listener(str(address), backlog=64)

    def hold(line: "Connection[Any, Any]") -> None:
        with line, suppress(Exception), holding(*line.recv()):  # Upkeep reports an index's trouble.
            line.send("held")
            line.poll(None)

    def accept() -> None:
        while True:
            threading.Thread(target=hold, args=(listener.accept(),), daemon=True).start()

    threading.Thread(target=accept, daemon=True).start()
