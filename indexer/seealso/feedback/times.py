"""The times of events and ratings, as far as they can be believed."""

import numpy as np

from seealso.sparse.kernels import Array
from seealso.storage.feedback.event_rows import DAY


def is_odd(times: Array, now: float) -> Array:
    """Which times are placeholders such as 0, or further ahead than any time zone explains."""
    return (times <= 0) | (times > now + DAY)


def mended(times: Array, doubted: Array, now: float) -> Array:
    """The times, with none after `now`, and each doubted one replaced by its neighbour's.

    Exports are mostly in the order of time, so the nearest sound row before it, or else after it,
    is the best guess. Without a sound row it becomes NaN, which stands for no time.
    """
    sound = np.flatnonzero(~doubted & ~np.isnan(times))
    times, places = np.minimum(times, now), np.flatnonzero(doubted)
    before = np.maximum(np.searchsorted(sound, places) - 1, 0)
    times[places] = times[sound[before]] if len(sound) else np.nan
    return times
