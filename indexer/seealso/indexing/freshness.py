"""Rebuilding an index once changes have piled up, whichever way they were written.

Between rebuilds, changed pages are ranked with the term weights and concepts of the last build.
A running server rebuilds by itself. Without one, the writer has to.
"""

import os
import subprocess
import sys
import threading
import time
import warnings
from contextlib import suppress

from seealso.errors import Busy, SeealsoError
from seealso.indexing.rebuilds import rebuild
from seealso.progress import Progress, silent
from seealso.sources.options import Warn
from seealso.storage import locks
from seealso.storage.generations import is_provisional
from seealso.storage.reads.census import page_count, store_bytes
from seealso.storage.reads.choices import changed_labels
from seealso.storage.store import Store

# A rebuild is due when this share of the pages has changed, within these bounds. A site that is
# too small for the lower bound is due at half of its pages.
_DUE_SHARE = 0.1
_DUE_PAGES_LEAST = 20
_DUE_PAGES_MOST = 2_000
_DUE_LOG_ROWS = 50_000
# Or when editors have changed this many labels: one for each thousand pages, and at least 20.
_PAGES_A_DUE_LABEL = 1_000
_DUE_LABELS_LEAST = 20

_QUICK_STORE_BYTES = 2**20  # A smaller store is rebuilt in about the time that a process starts.
_SECONDS_AFTER_A_FAILURE = 900
_FAILED = "the changes are stored, but the rebuild that was due failed: {}"
_IN_A_PROCESS = "from seealso.indexing.freshness import _rebuild_here; _rebuild_here()"


def rebuild_due(store: Store) -> bool:
    """Whether so much has changed in `store` that a rebuild would pay."""
    with store.read() as snapshot:
        if is_provisional(snapshot):
            return True
        if (labels := changed_labels(snapshot)) >= _DUE_LABELS_LEAST:
            paid_for = labels * _PAGES_A_DUE_LABEL
            if page_count(snapshot, most=paid_for + 1) <= paid_for:
                return True
        if not (logged := snapshot.pending_log_rows()):
            return False
        pages = page_count(snapshot, most=max(2 * _DUE_PAGES_LEAST, int(logged / _DUE_SHARE)) + 1)
        enough = min(_DUE_PAGES_MOST, max(_DUE_SHARE * pages, min(_DUE_PAGES_LEAST, pages / 2)))
        if not enough <= logged < _DUE_LOG_ROWS:
            return logged >= enough
        return len(snapshot.changed_since(snapshot.state().built_at)) >= enough


def rebuild_if_due(store: Store, progress: Progress = silent) -> bool:
    """Rebuild once changes pile up, unless a server or another builder will see to it."""
    if rebuild_due(store) and not locks.is_served(store.folder):
        with suppress(Busy):
            rebuild(store.folder, progress=progress)
            return True
    return False


def finish_write(store: Store, progress: Progress, warn: Warn) -> bool:
    """What a command does once its changes are stored. Returns whether it rebuilt the index."""
    try:
        rebuilt = rebuild_if_due(store, progress)
        with store.read() as snapshot:
            if snapshot.settings.encoder != "none":  # The import takes a twentieth of a sync.
                from seealso.signals.meaning import encode_changes

                encode_changes(snapshot, snapshot.state().built_at, progress)
    except SeealsoError as error:
        warn(_FAILED.format(error))
        return False
    return rebuilt


class Rebuilder:
    """Keeps an index fresh that a program writes to. Threads may share it.

    A write waits for the rebuild of a small index. A larger one is rebuilt by a process of its
    own, which leaves the program its GIL and its memory, and which only `close` waits for.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self._lock = threading.Lock()
        self._process: subprocess.Popen[str] | None = None
        self._paused_until = 0.0

    def after_write(self) -> None:
        if self._lock.acquire(blocking=False):
            try:
                if self._process is None or self._process.poll() is not None:
                    self._wait()
                    self._start_if_due()
            finally:
                self._lock.release()

    def close(self) -> None:
        with self._lock:
            if self._process:
                self._wait()
                self._start_if_due()  # For what was written during that rebuild.
                self._wait()

    def _start_if_due(self) -> None:
        store = self._store
        try:
            if time.monotonic() < self._paused_until or not rebuild_due(store):
                return
            with store.read() as snapshot:
                quick = store_bytes(snapshot) <= _QUICK_STORE_BYTES
            if quick:
                rebuild_if_due(store)
            elif not (locks.is_served(store.folder) or locks.is_building(store.folder)):
                self._process = subprocess.Popen(
                    [sys.executable, "-P", "-c", _IN_A_PROCESS, store.folder],
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.PIPE,
                    text=True,
                    env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
                )
        except (SeealsoError, OSError) as error:
            self._failed(error)

    def _wait(self) -> None:
        if process := self._process:
            cause, self._process = process.communicate()[0].strip(), None
            if process.returncode:
                self._failed(cause or f"its process ended with status {process.returncode}")

    def _failed(self, cause: object) -> None:
        self._paused_until = time.monotonic() + _SECONDS_AFTER_A_FAILURE
        warnings.warn(_FAILED.format(cause), RuntimeWarning, stacklevel=1)


def _rebuild_here() -> None:
    """The main function of a `Rebuilder`'s process."""
    os.nice(10)
    try:
        with Store.open(sys.argv[1]) as store:
            rebuild_if_due(store)
    except (SeealsoError, KeyboardInterrupt) as error:
        sys.stdout.write(str(error))
        sys.exit(1)
