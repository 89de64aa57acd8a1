"""What is in demand now, and more so than it used to be."""

import numpy as np

from seealso.feedback.events.baskets import KIND_WEIGHTS, Baskets
from seealso.storage.feedback.event_rows import DAY

LEAST_VISITORS = 3  # For an item to be listed, and for the clock to move on.
EARLIER_WINDOWS = 4
_SMOOTHING = 5.0


def trending(baskets: Baskets, days: float) -> list[tuple[int, float, int]]:
    """Items with their scores from 0 to 1 and their visitors in the last `days`, the best first.

    Those days end at the last events, so an export of any age has its trends. The score is the
    demand in them, the later the more, times its rise over the windows before.
    """
    known = baskets.memo.get("trends")
    if not known or known[0] != days:
        known = baskets.memo["trends"] = days, _ranked(baskets, days * DAY)
    return known[1]


def _ranked(baskets: Baskets, window: float) -> list[tuple[int, float, int]]:
    others, now = baskets.latest_events(1_000_000), 0.0
    for _ in range(LEAST_VISITORS):
        if not len(others.times):
            return []
        now = others.times.max()
        others = others.where(others.visitors != others.visitors[others.times.argmax()])
    since = now - (1 + EARLIER_WINDOWS) * window
    events = baskets.events(since=since)
    order = np.flatnonzero(events.times > since)
    events = events.where(order[np.argsort(-events.times[order])])
    windows = (now - events.times).clip(0) / window
    # A visitor counts once for an item in each window.
    cells = events.items * np.int64(2 + EARLIER_WINDOWS) + windows.astype(int)
    _, first = np.unique(events.visitors + cells.astype(np.uint64), return_index=True)
    items, windows, weights = events.items[first], windows[first], KIND_WEIGHTS[events.kinds[first]]
    recent = windows < 1
    visitors = np.bincount(items, recent).astype(int)
    usual = np.bincount(items, ~recent) / max(windows.max(initial=0) - 1, 1)
    rise = (visitors + _SMOOTHING) / (usual + _SMOOTHING)
    scores = np.bincount(items, recent * weights * np.exp2(-windows)) * rise
    listed = np.flatnonzero(visitors >= LEAST_VISITORS)
    listed = listed[np.argsort(-scores[listed], kind="stable")]
    columns = listed, scores[listed] / scores[listed].max(initial=1e-9), visitors[listed]
    return list(zip(*(column.tolist() for column in columns), strict=True))
