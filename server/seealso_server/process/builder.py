"""Builds in a process of their own, at low priority, so that queries keep the CPU and the GIL."""

import logging
import os
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Literal, NamedTuple

from seealso.errors import Busy, SeealsoError
from seealso.index_folder import is_replica
from seealso_server.logs import log, log_to_stderr
from seealso_server.process.children import Child, Parent

Task = Literal["rebuild", "rebuild_if_due", "repair", "refit", "sync"]

_NICENESS = 10
_SECONDS_BETWEEN_TRIES = 0.5
_FIRST_PAUSE, _LONGEST_PAUSE = 15.0, 900.0


class _Pause(NamedTuple):
    seconds: float
    until: float


class Builder:
    """Runs one task at a time, each in a new process, which gives its memory back."""

    def __init__(self, log_level: str) -> None:
        self._log_level = log_level
        self._queue = ThreadPoolExecutor(1)
        self._lock = threading.Lock()
        self._child: Child | None = None
        self._latest: dict[tuple[Path, Task], Future[None]] = {}
        self._pauses: dict[tuple[Path, Task], _Pause] = {}

    def request(self, folder: Path, task: Task) -> Future[None]:
        """Have the task run after this call. Callers share a run that has not started yet."""
        with self._lock:
            latest = self._latest.get((folder, task))
            if latest is None or latest.running() or latest.done():
                self._latest[folder, task] = self._queue.submit(self._run, folder, task)
            return self._latest[folder, task]

    def suggest(self, folder: Path, task: Task) -> None:
        """Request it, unless it is under way or has just failed."""
        if is_replica(folder):  # It builds nothing, and fetches a damaged file again.
            return
        latest, pause = self._latest.get((folder, task)), self._pauses.get((folder, task))
        if (latest is None or latest.done()) and not (pause and time.monotonic() < pause.until):
            self.request(folder, task)

    def close(self) -> None:
        """Give up all tasks, each of which is all or nothing."""
        self._queue.shutdown(wait=False, cancel_futures=True)
        if child := self._child:
            child.kill()

    def _run(self, folder: Path, task: Task) -> None:
        from seealso_server import metrics

        started, about = time.monotonic(), {"task": task, "folder": str(folder)}
        pause = self._pauses.pop((folder, task), None)
        level = logging.DEBUG if task == "sync" else logging.INFO  # A sync logs its sources itself.
        log(level, "build started", None, **about)
        try:
            self._child = Child("seealso_server.process.builder", (task, folder, self._log_level))
            try:
                self._child.report()
            finally:
                self._child.wait()
        except (SeealsoError, OSError) as error:
            self._pause(folder, task, 2 * pause.seconds if pause else _FIRST_PAUSE)
            metrics.BUILDS.labels(task, "failed").inc()
            log(logging.ERROR, "build failed", None, **about, cause=str(error))
            raise
        if task == "repair":  # It cannot mend the store itself, and then every call asks for it.
            self._pause(folder, task, _FIRST_PAUSE / 2)
        metrics.BUILDS.labels(task, "ok").inc()
        log(level, "build done", None, **about, seconds=round(time.monotonic() - started, 1))

    def _pause(self, folder: Path, task: Task, seconds: float) -> None:
        seconds = min(seconds, _LONGEST_PAUSE)
        self._pauses[folder, task] = _Pause(seconds, time.monotonic() + seconds)


def _sync(folder: Path) -> None:
    from seealso.indexing import sync_all

    def warn(message: str) -> None:
        log(logging.DEBUG, "sync warning", folder=str(folder), cause=message)

    for source, outcome in sync_all(folder, warn=warn):
        about = {"folder": str(folder), "source": source.name}
        if isinstance(outcome, Exception):
            log(logging.ERROR, "sync failed", None, **about, cause=str(outcome))
        else:
            counts = {name: getattr(outcome, name) for name in ("added", "changed", "deleted")}
            level = logging.INFO if any(counts.values()) else logging.DEBUG
            log(level, "synced", None, **about, **counts)


def _perform(task: Task, folder: Path) -> None:
    if task == "sync":
        return _sync(folder)
    from seealso import Index, indexing, serving
    from seealso.events import Events
    from seealso.ratings import Ratings

    if task == "repair":
        indexing.verify_or_rebuild(folder, hurried=True)
    elif task == "rebuild":
        indexing.rebuild(folder)
    else:  # Another builder may have done it meanwhile, so ask again whether it is due.
        with Index(folder) as index:
            if task == "rebuild_if_due" and serving.rebuild_due(index):
                indexing.rebuild(folder)
            elif task == "refit":
                for feedback in (Ratings(index), Events(index)):
                    if feedback.refit_due():
                        feedback.fit()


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
