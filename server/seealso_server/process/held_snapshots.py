"""Lets plain lists go on from the state before a batch of writes, until it is acknowledged.

A worker needs seconds to load thousands of changed pages, and every list would wait for that. So a
writer first asks each worker to hold its present snapshot. After the commit, each worker loads the
batch beside that snapshot and then lets go of it, and only then does the caller get the receipt.
"""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing.connection import Client, Connection, Listener
from pathlib import Path
from typing import Any, TypeVar

from seealso import Index
from seealso.serving import AwaitedBatch

_PREFIX = "holder-"
_SECONDS_TO_HOLD = 1.0  # A worker that is slower than this is not waited for.
_LINE_ERRORS = (EOFError, ConnectionError, FileNotFoundError)


Result = TypeVar("Result")


class _Held:
    def __init__(self, frozen: Index, request_id: str) -> None:
        self.frozen, self.lock = frozen, threading.Lock()  # It has one connection to the store.
        self.released = False
        self._batch = AwaitedBatch(frozen, request_id)
        self._verdict: tuple[int | None, bool] = (None, False)

    def stands_in(self, version: int) -> bool:
        """Whether it lacks nothing but the batch. Any other write may have been acknowledged."""
        if self._verdict[0] != version:
            self._verdict = (version, self._batch.is_all_that_changed())
        return self._verdict[1]


class HeldSnapshots:
    """Those of one index in one worker. `load` has the index load the store's changes."""

    def __init__(self, index: Index, load: Callable[[], None]) -> None:
        self._index, self._load = index, load
        self._held: list[_Held] = []

    @contextmanager
    def holding(self, request_id: str) -> Iterator[None]:
        """Keep the present state, until what was written during the block has been loaded."""
        with self._index.frozen() as frozen:
            held = _Held(frozen, request_id)
            self._held.append(held)
            try:
                yield
                self._load()
            finally:
                self._held.remove(held)
                with held.lock:
                    held.released = True

    def ask(self, version: int, question: Callable[[Index], Result]) -> Result | None:
        """The answer from a held state, if one may stand in for this version of the store."""
        for held in list(self._held):
            with held.lock:
                if not held.released and held.stands_in(version):
                    return question(held.frozen)
        return None


@contextmanager
def snapshots_held(shared: Path, name: str, request_id: str) -> Iterator[None]:
    """For the writer. When the block has ended, every worker has loaded what it wrote."""
    with ExitStack() as stack:
        lines = []
        for address in shared.glob(f"{_PREFIX}*"):
            with suppress(*_LINE_ERRORS):  # A worker that has died leaves its address.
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
