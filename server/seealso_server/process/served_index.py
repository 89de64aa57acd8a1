"""One index, as a process of the server has it open."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import copy
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from seealso import Index
from seealso.errors import DamagedIndex
from seealso.events import Events
from seealso.ratings import Ratings
from seealso_server.admission import AT_ONCE
from seealso_server.encoded_cards import EncodedCards
from seealso_server.logs import log
from seealso_server.open_views import OpenViews
from seealso_server.options import ServerOptions
from seealso_server.process.builder import Builder, Task
from seealso_server.process.held_snapshots import HeldSnapshot
from seealso_server.process.index_watcher import FoundIndex

Result = TypeVar("Result")

_SECONDS_BETWEEN_IDLE_ROUNDS = 15.0


class ServedIndex:
    def __init__(
        self, found: FoundIndex, options: ServerOptions, builder: Builder, shared: Path
    ) -> None:
        self.found, self.name = found, found.name
        self.index = Index(found.folder, repair=False)  # The builder does that.
        self.builder, self.shared = builder, shared
        self.embed_origins = options.embed_origins_of(found.name)
        self.scratch = shared / f"site-{found.serial}"  # For files that the workers share.
        self.turns = {queue: threading.Semaphore(count) for queue, count in AT_ONCE.items()}
        # The store's version when the index last took in its changes. While it is the present
        # one, a plain list has nothing to load, and so is quick.
        self.loaded_version: int | None = None
        self.cards = EncodedCards()
        self._held: list[HeldSnapshot] = []
        self._current = OpenViews(self.frozen)
        self._tended = (-1, 0.0)
        self._trouble = ""

    @cached_property
    def ratings(self) -> Ratings:
        return Ratings(self.index)

    @cached_property
    def events(self) -> Events:
        return Events(self.index)

    def warm_up(self) -> None:
        self.release_current()  # Or the changes would be applied to a second copy of the arrays.
        version = self.index.store.version()
        self.index.warm_up()
        with self.index.reading() as reader:
            if self.cards.generation != reader.snapshot.state().generation:
                self.cards = EncodedCards(reader.snapshot, len(reader.table.numbers) - 1)
                self.release_current()  # A view that was opened meanwhile has the old cards.
        self.loaded_version = version

    @contextmanager
    def holding(self, request_id: str) -> Iterator[None]:
        """Keep the present state for plain lists, until what the block wrote has been taken in."""
        with self.index.frozen() as frozen:
            held = HeldSnapshot(self.index, frozen, request_id)
            self._held.append(held)
            try:
                yield
                self.warm_up()
            finally:
                self._held.remove(held)
                with held.lock:
                    held.released = True

    def from_held(self, version: int, ask: Callable[["ServedIndex"], Result]) -> Result | None:
        """Ask a state that `holding` keeps, if one may stand in for this version of the store."""
        for held in list(self._held):
            with held.lock:
                if not held.released and held.stands_in(version):
                    return ask(self._with_index(held.frozen))
        return None

    def from_current(self, version: int, ask: Callable[["ServedIndex"], Result]) -> Result:
        """Ask a snapshot of this version of the store, or of a later one."""
        return self._current.ask(version, ask)

    def release_current(self) -> None:
        """Call this often: an open snapshot keeps the store's log from being emptied."""
        self._current.release()

    @contextmanager
    def frozen(self) -> Iterator["ServedIndex"]:
        """For lists from one snapshot."""
        with self.index.frozen() as index:
            yield self._with_index(index)

    def _with_index(self, index: Index) -> "ServedIndex":
        view = copy(self)
        view.index = index
        return view

    def tend(self, start_builds: bool) -> None:
        """Take in changes and new generations before a call has to, and start what is due."""
        from seealso.indexing import rebuild_due

        with self.unattended():
            version, (tended_version, tended_at) = self.index.store.version(), self._tended
            now = time.monotonic()
            if version == tended_version and now < tended_at + _SECONDS_BETWEEN_IDLE_ROUNDS:
                return
            self.warm_up()
            self.events.warm_up()
            if not tended_at:  # No list needs the ratings' model, so it does not delay the start.
                self.ratings.warm_up()
            if start_builds and rebuild_due(self.index.store):
                self.suggest("rebuild_if_due")
            if start_builds and (self.ratings.refit_due() or self.events.refit_due()):
                self.suggest("refit")
            if start_builds:
                self.events.expire()
            self._tended = (version, now)

    def suggest(self, task: Task) -> None:
        self.builder.suggest(self.index.folder, task)

    @contextmanager
    def unattended(self) -> Iterator[None]:
        """For work that nobody waits for: a failure is logged once, not in every round."""
        try:
            yield
        except Exception as error:
            if isinstance(error, DamagedIndex):
                self.suggest("repair")
            if repr(error) != self._trouble:
                log(logging.ERROR, "upkeep failed", error, index=self.name)
            self._trouble = repr(error)
        else:
            self._trouble = ""
