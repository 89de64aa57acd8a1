"""Evaluates the index in a process of its own, at low priority, and keeps the report.

An evaluation costs about as much as a build. The workers share a folder, in which a lock admits one
evaluation at a time, and a report serves them all until there is a new generation.
"""

import logging
import os
import shutil
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

import msgspec

from seealso.errors import Busy, SeealsoError
from seealso.index_folder import locked, log_position
from seealso_server.logs import log, log_to_stderr
from seealso_server.process.children import Child, Parent

State = Literal["ready", "measuring", "failed"]

_NICENESS = 15  # Below a rebuild, which readers' lists depend on.
_SECONDS_AFTER_A_FAILURE = 300
_REPORT, _LOCK, _FAILED, _OUTDATED = "report.json", "lock", "failed", "outdated"


class Kept(msgspec.Struct):
    report: dict[str, Any]  # As `seealso evaluate --json` prints it.
    head: int  # The position of the change log when the evaluation began.
    time: float


class Evaluator:
    def __init__(self, index: Path, folder: Path, log_level: str) -> None:
        self._index, self._folder, self._log_level = index, folder, log_level
        folder.mkdir(exist_ok=True)

    def look(self, generation: str) -> tuple[State, Kept | None]:
        """The latest report, also while a newer one is made. Starts one if that is due."""
        state, kept = self._state(generation)
        if state == "measuring":
            threading.Thread(target=self._measure, args=(generation,), daemon=True).start()
        return state, kept

    def kept(self) -> Kept | None:
        with suppress(FileNotFoundError):
            return msgspec.json.decode((self._folder / _REPORT).read_bytes(), type=Kept)
        return None

    def outdate(self) -> None:
        """Count no report that was begun before now, though the generation is the same."""
        (self._folder / _OUTDATED).touch()
        (self._folder / _FAILED).unlink(missing_ok=True)

    def _state(self, generation: str) -> tuple[State, Kept | None]:
        kept, outdated_at = self.kept(), 0.0
        with suppress(FileNotFoundError):
            outdated_at = (self._folder / _OUTDATED).stat().st_mtime
        if kept and kept.report["generation"] == generation and kept.time >= outdated_at:
            return "ready", kept
        with suppress(FileNotFoundError):
            if time.time() - (self._folder / _FAILED).stat().st_mtime < _SECONDS_AFTER_A_FAILURE:
                return "failed", kept
        return "measuring", kept

    def _measure(self, generation: str) -> None:
        with suppress(Busy), locked(self._folder / _LOCK):
            if self._state(generation)[0] != "measuring":  # Another worker has just finished.
                return
            started = time.monotonic()
            log(logging.INFO, "evaluation started")
            try:
                child = Child(__name__, (self._index, self._folder / _REPORT, self._log_level))
                try:
                    child.report()
                finally:
                    child.wait()
            except (SeealsoError, OSError) as error:
                log(logging.ERROR, "evaluation failed", cause=str(error))
                (self._folder / _FAILED).touch()
            else:
                log(logging.INFO, "evaluation done", seconds=round(time.monotonic() - started, 1))


def _write_report(index: Path, path: Path) -> None:
    from seealso.evaluation import evaluate

    head, begun = log_position(index), time.time()
    kept = Kept(msgspec.to_builtins(evaluate(index)), head, begun)
    staged = path.with_suffix(".next")
    staged.write_bytes(msgspec.json.encode(kept))
    staged.replace(path)


def main() -> None:
    parent = Parent()
    index, path, log_level = parent.orders
    os.nice(_NICENESS)
    log_to_stderr(log_level)
    try:
        with tempfile.TemporaryDirectory(prefix="seealso-") as scratch:
            # A stop kills this process, and an evaluation's scratch is as large as a generation.
            tempfile.tempdir = scratch
            parent.last_words = lambda: shutil.rmtree(scratch, ignore_errors=True)
            _write_report(index, path)
    except Exception as error:
        parent.report(error)
    else:
        parent.report()
