"""Builds in a process of their own, at low priority, so that queries keep the CPU and the GIL."""

import logging
import os
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Literal

from seealso.errors import Busy, SeealsoError
from seealso_server.logs import log, log_to_stderr
from seealso_server.process.children import Child, Parent

Task = Literal["rebuild", "rebuild_if_due", "repair", "refit"]

_NICENESS = 10
_SECONDS_BETWEEN_TRIES = 0.5
_FIRST_PAUSE, _LONGEST_PAUSE = 15.0, 900.0


class Builder:
    """Runs one task at a time, each in a new process, which gives its memory back."""

    def __init__(self, folder: Path, log_level: str) -> None:
        self._orders = (folder, log_level)
        self._queue = ThreadPoolExecutor(1)
        self._lock = threading.Lock()
        self._latest: dict[Task, Future[None]] = {}
        self._pauses: dict[Task, tuple[float, float]] = {}  # After a failure: how long, and until.

    def request(self, task: Task) -> Future[None]:
        """A run that starts after this call; callers share one that is still waiting."""
        with self._lock:
            latest = self._latest.get(task)
            if latest is None or latest.running() or latest.done():
                self._latest[task] = self._queue.submit(self._run, task)
            return self._latest[task]

    def suggest(self, task: Task) -> None:
        """Request it, unless it is under way or has just failed."""
        latest = self._latest.get(task)
        _, paused_until = self._pauses.get(task, (0.0, 0.0))
        if (latest is None or latest.done()) and time.monotonic() >= paused_until:
            self.request(task)

    def _run(self, task: Task) -> None:
        from seealso_server import metrics

        started = time.monotonic()
        log(logging.INFO, "build started", task=task)
        try:
            child = Child("seealso_server.process.builder", (task, *self._orders))
            try:
                child.report()
            finally:
                child.wait()
        except (SeealsoError, OSError) as error:
            pause = min(2 * self._pauses.get(task, (_FIRST_PAUSE / 2,))[0], _LONGEST_PAUSE)
            self._pauses[task] = (pause, time.monotonic() + pause)
            metrics.BUILDS.labels(task, "failed").inc()
            log(logging.ERROR, "build failed", task=task, cause=str(error))
            raise
        self._pauses.pop(task, None)
        if task == "repair":  # Damage to the store itself outlasts it, and each call asks anew.
            self._pauses[task] = (_FIRST_PAUSE / 2, time.monotonic() + _FIRST_PAUSE / 2)
        metrics.BUILDS.labels(task, "ok").inc()
        log(logging.INFO, "build done", task=task, seconds=round(time.monotonic() - started, 1))


def _perform(task: Task, folder: Path) -> None:
    from seealso import Index, indexing
    from seealso.ratings import Ratings

    if task == "repair":
        indexing.verify_or_rebuild(folder)
    elif task == "rebuild":
        indexing.rebuild(folder)
    else:  # Asked again, since another builder may have done it meanwhile.
        with Index(folder) as index:
            if task == "rebuild_if_due" and indexing.rebuild_due(index.store):
                indexing.rebuild(folder)
            elif task == "refit" and (ratings := Ratings(index)).refit_due():
                ratings.fit()


def main() -> None:
    parent = Parent()
    task, folder, log_level = parent.orders
    os.nice(_NICENESS)
    log_to_stderr(log_level)
    while True:
        try:
            _perform(task, folder)
        except Busy:
            time.sleep(_SECONDS_BETWEEN_TRIES)
        except Exception as error:
            return parent.report(error)
        else:
            return parent.report()


if __name__ == "__main__":
    main()
