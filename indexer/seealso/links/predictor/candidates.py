"""Which of the pages that the walk reached are worth the ranker's time."""

import numpy as np

from seealso.links.predictor import walk
from seealso.links.predictor.site_arrays import SiteArrays
from seealso.links.predictor.walk import (
    ALL,
    DIRECTION,
    SIGNALS,
    TAKEN,
    TEXT,
    Asker,
    Scratch,
    by_text,
    slot,
    split,
)
from seealso.search.postings import EXHAUSTIVE
from seealso.signals.links import IN, OUT
from seealso.sparse.kernels import Array, allocating_leaf, variable
from seealso.sparse.top_k import best

LINKED_CANDIDATES = 12  # In each direction.

# What each signal counts for, as a share of the query's strongest, in the rough first ranking.
# Rounded from a regression of the ranker's top 10 on the signals of three sites.
_PROMISE = np.zeros(SIGNALS, np.float32)
_PROMISE[[walk.MENTIONED, walk.MENTIONS, walk.NEAR_OUT, TEXT]] = 1
_PROMISE[[walk.NEAR_IN, walk.PEERS_OUT, walk.PEERS_IN, walk.LINKED_TEXT]] = 0.45
_PROMISE[[walk.LINKED_OUT, walk.LINKED_IN]] = 0.2
_PROMISE[walk.NEAR_MENTION] = 0.05
_PROMISE[walk.CATEGORY] = 0.45  # Above the fit, for sites whose links follow categories.


@allocating_leaf
def most_promising(page: int, count: int, allowed: Array, scratch: Scratch) -> Array:
    """The best of the unlinked pages, by a rough sum of their signals."""
    reached, found = scratch.page_at[1 : scratch.page_at[0] + 1], scratch.signals
    scales = np.zeros(SIGNALS, np.float32)
    for at in range(len(reached)):
        if reached[at] != page and found[at + 1, DIRECTION] == 0:
            for column in range(SIGNALS):
                scales[column] = max(scales[column], found[at + 1, column])
    for column in range(SIGNALS):
        scales[column] = _PROMISE[column] ** 2 / max(scales[column], 1e-9)
    promise = np.empty(len(reached), np.float32)
    for at in range(len(reached)):
        total = np.float32(0)
        for column in range(SIGNALS):
            total += np.sqrt(found[at + 1, column] * scales[column])
        wanted = (reached[at] != page) & allowed[reached[at]] & (found[at + 1, DIRECTION] == 0)
        promise[at] = total * wanted
    return best(reached, promise, count)[0]


@allocating_leaf
def closest_linked(
    asker: Asker, direction: int, count: int, allowed: Array, scratch: Scratch
) -> Array:
    """The linked pages that are closest by text, and by their links with each other."""
    linked, values = split(asker.site.links, asker.row, variable(ALL))
    for at in range(len(linked)):
        found = scratch.signals[scratch.slot_of[linked[at]]]
        shared = np.sqrt(found[walk.LINKED_OUT] + found[walk.LINKED_IN])
        wanted = allowed[linked[at]] & (values[at] != (OUT if direction == IN else IN))
        values[at] = (1e-3 + found[TEXT] + 0.2 * shared) * wanted
    return best(linked, values, count)[0]


@allocating_leaf
def nearest_allowed(
    site: SiteArrays, asker: Asker, count: int, allowed: Array, scratch: Scratch
) -> Array:
    terms, weights = split(asker.site.vectors, asker.row, variable(ALL))
    return by_text(site, terms, weights, variable(EXHAUSTIVE), count, allowed, scratch)


@allocating_leaf
def take(found: Array, candidates: Array, count: int, scratch: Scratch) -> int:
    """Append the pages that are not candidates yet, and return the new count."""
    for page in found:
        place = slot(scratch.slot_of, scratch.page_at, page)
        if scratch.signals[place, TAKEN] == 0:
            scratch.signals[place, TAKEN] = 1
            candidates[count] = page
            count += 1
    return count
