"""The supervisor's threads that publish an index or follow a published one, and their lag."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from seealso.errors import NotAnIndex, SeealsoError
from seealso.index_folder import store_identity
from seealso_server.logs import log

# A replica asks more often, so that it has time to fetch a version before the next replaces it.
_SECONDS_BETWEEN_VERSIONS, _SECONDS_BETWEEN_POLLS = 1.0, 0.4
_SECONDS_TO_END = 3.0


class Standing(NamedTuple):
    version: int  # The last that was published or fetched; 0 before the first.
    lag_seconds: float  # Since the storage had all of the writer's, or the replica all of its.


def standing_of(shared: Path, name: str) -> Standing | None:
    """None for an index that is neither published nor a replica."""
    with suppress(FileNotFoundError):
        version, level_at = (shared / f"standing-{name}").read_text().split()
        return Standing(int(version), round(time.monotonic() - float(level_at), 3))
    return None


@contextmanager
def replicating(url: str, folder: Path, name: str, shared: Path) -> Iterator[None]:
    """Fetch the published index into `folder`, and keep it level during the block."""
    from seealso.replication import Follower

    rounds = _Rounds(Follower(url, folder).follow, "fetching", name, shared)
    rounds.once()
    with rounds.repeated(_SECONDS_BETWEEN_POLLS, _SECONDS_TO_END):
        yield


@contextmanager
def publishing(url: str, folder: Path, name: str, shared: Path) -> Iterator[None]:
    """Publish every change during the block. A storage that is away stops no write."""
    from seealso.replication import Publisher

    identity = store_identity(folder)
    with Publisher(folder, url) as publisher:

        def publish() -> int:
            if store_identity(folder) != identity:
                raise NotAnIndex(f"{folder} has gone")
            return publisher.publish().version

        rounds = _Rounds(publish, "publishing", name, shared)
        with rounds.repeated(_SECONDS_BETWEEN_VERSIONS, None):
            yield
        rounds.attempt()  # So a stop leaves no acknowledged write behind.


class _Rounds:
    def __init__(self, step: Callable[[], int], work: str, name: str, shared: Path) -> None:
        self._step, self._work, self._name, self._shared = step, work, name, shared
        self._trouble: type[Exception] | None = None
        self._note(0, time.monotonic())

    def once(self) -> None:
        started = time.monotonic()
        self._note(self._step(), started)

    def attempt(self) -> None:
        """An outage is logged when it begins and when it ends."""
        try:
            self.once()
        except Exception as error:
            if type(error) is not self._trouble:
                unforeseen = None if isinstance(error, SeealsoError) else error
                about = {"index": self._name, "cause": str(error)}
                log(logging.ERROR, f"{self._work} failed", unforeseen, **about)
            self._trouble = type(error)
        else:
            if self._trouble:
                log(logging.INFO, f"{self._work} again", index=self._name)
            self._trouble = None

    @contextmanager
    def repeated(self, seconds: float, longest_wait: float | None) -> Iterator[None]:
        """Make rounds during the block, and then wait for the one under way."""
        ended = threading.Event()

        def repeat() -> None:
            while not ended.is_set():
                self.attempt()
                ended.wait(seconds)

        thread = threading.Thread(target=repeat, daemon=True)
        thread.start()
        try:
            yield
        finally:
            ended.set()
            thread.join(longest_wait)

    def _note(self, version: int, level_at: float) -> None:
        staged = self._shared / f"next-standing-{self._name}"
        staged.write_text(f"{version} {level_at}")
        staged.replace(self._shared / f"standing-{self._name}")
