"""One process's copy of the stored events, kept level with the store."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from pathlib import Path
from weakref import WeakValueDictionary

import numpy as np

from seealso.feedback.events import trends
from seealso.feedback.events.baskets import Baskets, BasketTable, Entries
from seealso.feedback.together.evidence import weights_from
from seealso.sparse.kernels import Array
from seealso.storage.feedback import event_rows, subjects
from seealso.storage.feedback.state import EventState, RatingState
from seealso.storage.snapshot import Snapshot

# The newer events are settled with the rest when they pass this share of them, or this number.
NEWER_SHARE, NEWER_EVENTS = 0.05, 200_000
# Where catching up takes longer than this, it is done at most every few seconds.
_QUICK_SECONDS, _PAUSE_SECONDS = 0.05, 2.0
_SPANS_KEPT = 4


@dataclass(frozen=True, eq=False)
class LoggedEvents:
    """The events at one moment.

    An item is the key of a subject. Subjects that share a page count as the first of them.
    """

    baskets: Baskets
    pages: Array  # By subject: the key of its page, or 0.
    weights: Array  # Those of the signals of `together`.

    @cached_property
    def items(self) -> Array:
        """By subject: the item that it counts as."""
        return _items(self.pages)

    def items_of(self, pages: Array) -> Array:
        """The item of each of these page keys, or 0 for a page without events."""
        keys, items = self._by_page
        at = np.searchsorted(keys[:-1], pages)
        return np.where(keys[at] == pages, items[at], 0)

    @cached_property
    def trending(self) -> Callable[[float], list[trends.Trend]]:
        """Gives the trends of a number of days, and keeps the last few answers."""
        return lru_cache(_SPANS_KEPT)(partial(trends.trending, self.baskets))

    @cached_property
    def _by_page(self) -> tuple[Array, Array]:
        return np.unique(self.pages, return_index=True)


class EventLog:
    """Reads only the events that are new to it. Threads may share it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._now: LoggedEvents | None = None
        self._pages_of: tuple[object, ...] = ()
        self._settled_of: tuple[object, ...] = ()
        self._settled_last = self._last = 0
        self._weights = ""
        self._rest_until = 0.0

    def at(self, snapshot: Snapshot) -> LoggedEvents:
        state = EventState.read(snapshot)
        pages_of = (snapshot.epoch, snapshot.state().head, RatingState.read(snapshot).item_changes)
        origin = (snapshot.epoch, state.resets)
        with self._lock:
            now, started = self._now, time.monotonic()
            sound = (pages_of, origin, state.weights) == (
                self._pages_of, self._settled_of, self._weights,
            )  # fmt: skip
            if now and sound and (state.last <= self._last or started < self._rest_until):
                return now
            known = now.pages if now and pages_of == self._pages_of else np.zeros(1, int)
            pages = np.append(known, subjects.pages_after(snapshot, len(known) - 1)).astype(int)
            items, newer = _items(pages), state.last - self._settled_last
            if (
                now
                and origin == self._settled_of
                and len(pages) <= now.baskets.width
                and 0 <= newer <= min(NEWER_SHARE * len(now.baskets.settled.items), NEWER_EVENTS)
                and np.array_equal(items[: len(now.items)], now.items)
            ):
                events = _entries(snapshot, self._settled_last, items)
                baskets = Baskets(now.baskets.settled, events)
            else:
                self._now = now = None  # Frees the memory first.
                width = len(pages) + len(pages) // 16 + 64
                baskets = Baskets(BasketTable(_entries(snapshot, 0, items), width))
                self._settled_of, self._settled_last = origin, state.last
                started = time.monotonic()
            self._pages_of, self._last, self._weights = pages_of, state.last, state.weights
            self._now = LoggedEvents(baskets, pages, weights_from(state.weights))
            if time.monotonic() - started > _QUICK_SECONDS and len(baskets.settled.items) > 10**5:
                self._rest_until = time.monotonic() + _PAUSE_SECONDS
            return self._now


_LOGS: WeakValueDictionary[Path, EventLog] = WeakValueDictionary()


def event_log(folder: Path) -> EventLog:
    """The one copy for an index in this process, for as long as somebody holds on to it."""
    return _LOGS.setdefault(folder, EventLog())


def _items(pages: Array) -> Array:
    _, first, places = np.unique(pages, return_index=True, return_inverse=True)
    return np.where(pages > 0, first[places], np.arange(len(pages))).astype(np.int32)


def _entries(snapshot: Snapshot, after: int, items: Array) -> Entries:
    events = event_rows.events_after(snapshot, after)
    who = events["visitor"], events["session"]
    return Entries(*who, items[events["subject"]], events["kind"], events["time"])
