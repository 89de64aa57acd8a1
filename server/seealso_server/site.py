"""What a worker serves from, and the bookkeeping that calls on both ports get."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal, get_args

from seealso import Index
from seealso.errors import DamagedIndex
from seealso.indexing import rebuild_due
from seealso.ratings import Ratings
from seealso.text import terms
from seealso_server import metrics
from seealso_server.builder import Builder
from seealso_server.failures import Failure
from seealso_server.keys import Keyring
from seealso_server.lanes import Lane, Turn
from seealso_server.logs import log
from seealso_server.options import ServerOptions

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
        self._analyser_loaded = threading.Event()
        with index.store.read() as snapshot:
            self._language = snapshot.language
            self._generation = snapshot.state().generation

    def load_the_rest(self) -> None:
        """What no query by title needs, and so need not delay the start."""
        try:
            try:
                terms.warm_up(self._language)
            finally:
                self._analyser_loaded.set()
            self.ratings.warm_up()
        except Exception as error:
            self._failure(error)

    def await_analyser(self, turn: Turn) -> None:
        """Before a query with text, which would otherwise hold its lane while Zemberek loads."""
        if not self._analyser_loaded.is_set():
            with turn.aside():
                turn.wait_for(self._analyser_loaded.wait)

    def tend(self, start_builds: bool) -> None:
        """Between calls: move to a new generation, so that the old one's files can go."""
        try:
            with self.index.store.read() as snapshot:
                generation = snapshot.state().generation
            if generation != self._generation:
                self._generation = generation
                self.index.warm_up()
            if start_builds and rebuild_due(self.index.store):
                self.builder.suggest("rebuild_if_due")
            if start_builds and self.ratings.refit_due():
                self.builder.suggest("refit")
        except Exception as error:
            self._failure(error)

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

    def _failure(self, error: Exception) -> Failure:
        if isinstance(error, DamagedIndex):
            self.builder.suggest("repair")
        return error if isinstance(error, Failure) else Failure(error)
