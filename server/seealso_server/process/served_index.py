"""One index, as a process of the server has it open."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from seealso import Index
from seealso.errors import DamagedIndex
from seealso.events import Events
from seealso.index_folder import is_replica
from seealso.ratings import Ratings
from seealso.serving import rebuild_due, store_version
from seealso_server.admission import AT_ONCE
from seealso_server.logs import log
from seealso_server.options import ServerOptions
from seealso_server.process.builder import Builder, Task
from seealso_server.process.current_view import CurrentView
from seealso_server.process.held_snapshots import HeldSnapshots
from seealso_server.process.index_watcher import FoundIndex
from seealso_server.process.replication import Standing, standing_of

_SECONDS_BETWEEN_IDLE_ROUNDS = 15.0


class ServedIndex:
    def __init__(
        self, found: FoundIndex, options: ServerOptions, builder: Builder, shared: Path
    ) -> None:
        self.found, self.name = found, found.name
        self.index = Index(found.folder, repair=False)  # The builder repairs it.
        self.is_replica = is_replica(found.folder)
        self.builder, self.shared = builder, shared
        self.embed_origins = options.embed_origins_of(found.name)
        self.scratch = shared / f"site-{found.serial}"  # For files that the workers share.
        self.turns = {queue: threading.Semaphore(count) for queue, count in AT_ONCE.items()}
        self.current = CurrentView(self.index)
        self.held = HeldSnapshots(self.index, self.warm_up)
        self._tended = (-1, 0.0)
        self._trouble = ""

    @cached_property
    def ratings(self) -> Ratings:
        return Ratings(self.index)

    @cached_property
    def events(self) -> Events:
        return Events(self.index)

    def standing(self) -> Standing | None:
        return standing_of(self.shared, self.name)

    def warm_up(self) -> None:
        self.current.release()
        version = store_version(self.index)
        self.index.warm_up()
        self.current.loaded(version)

    def tend(self, start_builds: bool) -> None:
        """Load changes and new generations before a call has to, and start what is due."""
        with self.unattended():
            version, (tended_version, tended_at) = store_version(self.index), self._tended
            now = time.monotonic()
            if version == tended_version and now < tended_at + _SECONDS_BETWEEN_IDLE_ROUNDS:
                return
            self.warm_up()
            self.events.warm_up()
            if not tended_at:  # No list needs the ratings' model, so it does not delay the start.
                self.ratings.warm_up()
            if start_builds and rebuild_due(self.index):
                self.suggest("rebuild_if_due")
            if start_builds and (self.ratings.refit_due() or self.events.refit_due()):
                self.suggest("refit")
            if start_builds and not self.is_replica:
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
