"""Popularity as a feature, also for items without ratings.

An item that nobody has rated is either unpopular, and then probably disliked, or new, and then
as popular as items like it.
"""

import numpy as np

from seealso.feedback.catalogue.features import KINDS, ItemFeatures
from seealso.feedback.learning.gaussian_process import regress
from seealso.feedback.learning.user_items import Array

# New items can hide in a long tail, and they draw far more ratings than unpopular ones. So it
# costs much more to take a new item for an unpopular one than the other way round.
LEAST_NEW_SHARE = 0.8
UNNOTICED = 0.02  # Of the unrated items, this many are new even where the numbers show none.
CONTENT_VARIANCE = 0.05  # Of each kind, in the regression of popularity on content.
NOISE = 0.3  # In that regression, for an item with the mean number of ratings.


def standardised(counts: Array) -> Array:
    """Log popularity, with mean 0 and variance 1 over the ratings."""
    logs = np.log1p(counts)
    mean = np.average(logs, weights=counts)
    spread = np.sqrt(np.average((logs - mean) ** 2, weights=counts))
    return (logs - mean) / max(spread, 0.5)


def new_share(counts: Array) -> float:
    """The chance that an unrated item that someone asks about is new."""
    tally = np.bincount(np.minimum(counts, 9), minlength=10)
    # A power law through the numbers of items with 1 to 8 ratings errs on the high side at 0.
    slope, level = np.polyfit(np.log(np.arange(1, 9) + 0.5), np.log(tally[1:9] + 0.5), 1)
    expected = np.exp(level + slope * np.log(0.5))
    new = max(tally[0] - expected, 0) + UNNOTICED * max(tally[0], 1)
    # New items draw the mean number of ratings. The unpopular ones together draw as many as the
    # items with one rating have drawn (Good-Turing).
    drawn = new * counts[counts > 0].mean()
    return float(LEAST_NEW_SHARE + (1 - LEAST_NEW_SHARE) * drawn / (drawn + tally[1]))


def from_content(
    features: ItemFeatures, counts: Array, fame: Array, start: Array | None = None
) -> tuple[Array, Array]:
    """Regress `fame` on content. Famous items count more, as they are asked about more."""
    rated = np.flatnonzero(counts)
    rows = features.joined([CONTENT_VARIANCE] * len(KINDS))
    noise = NOISE * counts.sum() / max(len(rated), 1) / counts[rated]
    return regress(rows, np.ones((len(counts), 1)), rated, noise, fame[rated], start)
