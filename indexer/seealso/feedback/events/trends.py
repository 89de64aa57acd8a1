"""What is in demand now, and more so than it used to be.

An item's score is its visitors in the last window of days, where later days and purchases weigh
more, times their rise over the windows before. The window ends when some item last had enough
visitors to be listed. So an old export has its trends too, and stray later events move nothing.
"""

from typing import NamedTuple

import numpy as np

from seealso.feedback.events.baskets import KIND_WEIGHTS, Baskets, Entries
from seealso.sparse.kernels import Array
from seealso.storage.feedback.event_rows import DAY

LEAST_VISITORS = 3  # For an item to be listed.
EARLIER_WINDOWS = 4
_CLOCK_EVENTS = 1_000_000  # The window's end is sought among this many of the latest events.
_SMOOTHING = 5.0


class Trend(NamedTuple):
    item: int
    score: float  # From 0 to 1.
    visitors: int


def trending(baskets: Baskets, days: float) -> list[Trend]:
    """The best first."""
    window = days * DAY
    end = _window_end(baskets.latest_events(_CLOCK_EVENTS), window)
    if end is None:
        return []
    since = end - (1 + EARLIER_WINDOWS) * window
    events = baskets.events(since=since)
    events = events.where((events.times > since) & (events.times <= end + window))
    events = events.where(np.argsort(-events.times))
    windows = (end - events.times).clip(0) / window
    # A visitor counts once for an item in each window.
    first = _firsts(events, events.items * np.int64(2 + EARLIER_WINDOWS) + windows.astype(int))
    events, windows = events.where(first), windows[first]
    recent = windows < 1
    visitors = np.bincount(events.items, recent).astype(int)
    usual = np.bincount(events.items, ~recent) / max(_windows_on_record(events, windows) - 1, 1)
    rise = (visitors + _SMOOTHING) / (usual + _SMOOTHING)
    demand = recent * KIND_WEIGHTS[events.kinds] * np.exp2(-windows)
    scores = np.bincount(events.items, demand) * rise
    listed = np.flatnonzero(visitors >= LEAST_VISITORS)
    listed = listed[np.argsort(-scores[listed], kind="stable")]
    columns = listed, scores[listed] / scores[listed].max(initial=1e-9), visitors[listed]
    return list(map(Trend, *(column.tolist() for column in columns)))


def _window_end(events: Entries, window: float) -> float | None:
    """The last time from which some item had enough visitors within a window."""
    events = events.where(np.argsort(-events.times))
    events = events.where(_firsts(events, events.items))
    order, step = np.lexsort((events.times, events.items)), LEAST_VISITORS - 1
    items, times = events.items[order], events.times[order]
    enough = (items[:-step] == items[step:]) & (times[step:] - times[:-step] <= window)
    return float(times[:-step][enough].max()) if enough.any() else None


def _windows_on_record(events: Entries, windows: Array) -> float:
    """How far back the events go, but for the two visitors who came earliest."""
    order = np.argsort(-windows)
    earliest = np.sort(np.unique(events.visitors[order], return_index=True)[1])
    return float(windows[order[earliest[:LEAST_VISITORS][-1]]])


def _firsts(events: Entries, cells: Array) -> Array:
    """The place of each visitor's first event in each cell."""
    return np.unique(events.visitors + cells.astype(np.uint64), return_index=True)[1]
