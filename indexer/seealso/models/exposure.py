"""Evens out how often pages are recommended.

A ranker that is right on average puts a few hubs in every list and a long tail in none. So each
page gets one number, added to its logit in all lists: the least that takes a hub down to its
share, or that brings an unseen page into the list where it came closest.
"""

import numpy as np

from seealso.sparse.kernels import Array, kernel

_SLOTS = 10
_HUB_SHARE, _FEWEST_HUB_LISTS = 0.045, 20
_ROUNDS = 12


def balance(pages: Array, logits: Array, floor: float, most_lift: float) -> Array:
    """Each page's number, from all pages' best candidates as [list, place].

    An empty place has the logit -inf. A page that needs more than `most_lift` gets none.
    """
    count = len(pages)
    exposure = np.zeros(count, np.float32)
    most_lists = max(int(_HUB_SHARE * count), _FEWEST_HUB_LISTS)
    margins = np.empty_like(logits)
    for _ in range(_ROUNDS if count else 0):
        times_shown, closest = np.zeros(count, np.int32), np.full(count, -np.inf, np.float32)
        top = np.empty(_SLOTS + 1, np.float32)
        _margins(pages, logits, exposure, np.float32(floor), top, margins, times_shown, closest)
        before, hubs = exposure.copy(), times_shown > most_lists
        if hubs.any():
            places = hubs[pages]
            of_hubs, their_margins = pages[places], margins[places]
            for hub in np.flatnonzero(hubs):
                exposure[hub] -= np.sort(their_margins[of_hubs == hub])[-most_lists - 1]
        lifted = exposure - closest + np.float32(0.05)
        exposure = np.where((times_shown == 0) & (lifted <= most_lift), lifted, exposure)
        if np.array_equal(exposure, before):
            break
    return exposure


@kernel
def _margins(
    pages: Array,
    logits: Array,
    exposure: Array,
    floor: np.float32,
    top: Array,
    margins: Array,
    times_shown: Array,
    closest: Array,
) -> None:
    """How far each page could fall and stay in its list; if negative, how far it has to rise."""
    for row in range(len(pages)):
        for slot in range(_SLOTS + 1):
            top[slot] = floor
        for place in range(pages.shape[1]):
            score = margins[row, place] = logits[row, place] + exposure[pages[row, place]]
            if score > top[_SLOTS]:
                for slot in range(_SLOTS + 1):
                    top[slot], score = max(top[slot], score), min(top[slot], score)
        for place in range(pages.shape[1]):
            score, page = margins[row, place], pages[row, place]
            margins[row, place] = margin = score - top[_SLOTS - (score < top[_SLOTS - 1])]
            times_shown[page] += margin > 0
            closest[page] = max(closest[page], margin)
