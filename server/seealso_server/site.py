"""What a worker serves from, and the bookkeeping that calls on both ports get."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal, get_args

from seealso import Index
from seealso.errors import DamagedIndex
from seealso.indexing import rebuild_due
from seealso.ratings import Ratings
from seealso_server import metrics
from seealso_server.auth.keys import Keyring
from seealso_server.failures import Failure
from seealso_server.logs import log
from seealso_server.options import ServerOptions
from seealso_server.process.builder import Builder
from seealso_server.queues import Lane

LaneName = Literal["lists", "ratings", "writes"]

_SLOW_SECONDS = 1.0
_SPARE_THREADS = 16  # For refusals, health checks and reflection, when every lane is full.
_NOTABLE_CODES = {"UNAUTHENTICATED", "PERMISSION_DENIED"}


class Site:
    def __init__(self, index: Index, builder: Builder, options: ServerOptions) -> None:
        self.index = index
        self.ratings = Ratings(index)
        self.builder = builder
        self.options = options
        self.keyring = Keyring(options.keys)
        self.lanes: dict[LaneName, Lane] = {n: Lane(options.queue) for n in get_args(LaneName)}
        # Every admitted call has a thread, so that calls wait in the lanes and nowhere else.
        self.threads = len(self.lanes) * options.queue + _SPARE_THREADS
        self._trouble = ""

    def load_ratings(self) -> None:
        """No list needs the ratings' model, so it does not delay the start."""
        with self._unasked():
            self.ratings.warm_up()

    def tend(self, start_builds: bool) -> None:
        """Take in changes and new generations before a call has to, and start what is due."""
        with self._unasked():
            self.index.warm_up()
            if start_builds and rebuild_due(self.index.store):
                self.builder.suggest("rebuild_if_due")
            if start_builds and self.ratings.refit_due():
                self.builder.suggest("refit")

    @contextmanager
    def watch(self, method: str, transport: str) -> Iterator[None]:
        """Count and log a call. Whatever goes wrong in it comes out as a `Failure`."""
        started = time.monotonic()
        code = "OK"
        try:
            yield
        except Exception as error:
            failure = self._failure(error)
            code = failure.code.name
            raise failure from None
        finally:
            seconds = time.monotonic() - started
            metrics.count_call(method, transport, code, seconds)
            notable = seconds >= _SLOW_SECONDS or code in _NOTABLE_CODES
            if notable or self.options.log_level == "debug":
                level = logging.INFO if notable else logging.DEBUG
                ms = round(1000 * seconds, 2)
                log(level, "call", method=method, transport=transport, code=code, ms=ms)

    @contextmanager
    def _unasked(self) -> Iterator[None]:
        """For work that nobody waits for: a failure is logged once, not in every round."""
        try:
            yield
        except Exception as error:
            if isinstance(error, DamagedIndex):
                self.builder.suggest("repair")
            if repr(error) != self._trouble:
                log(logging.ERROR, "upkeep failed", error)
            self._trouble = repr(error)
        else:
            self._trouble = ""

    def _failure(self, error: Exception) -> Failure:
        if isinstance(error, DamagedIndex):
            self.builder.suggest("repair")
        return error if isinstance(error, Failure) else Failure(error)
