"""Evens out how often pages are recommended.

A ranker that is right on average puts a few hubs in every list and a long tail in none. So each
page gets one number, added to its logit in all lists: the least that takes a hub down to its
share, or that brings an unseen page into the list where it came closest.
"""

import numpy as np

from seealso.sparse.kernels import Array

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
    for _ in range(_ROUNDS if count else 0):
        margins = _margins(logits + exposure[pages], floor)
        times_shown = np.bincount(pages[margins > 0], minlength=count)
        for hub in np.flatnonzero(times_shown > most_lists):
            exposure[hub] -= np.sort(margins[pages == hub])[-most_lists - 1]
        unseen = (times_shown == 0)[pages]
        closest = np.full(count, -np.inf, np.float32)
        np.maximum.at(closest, pages[unseen], margins[unseen])
        lifted = exposure - closest + np.float32(0.05)
        exposure = np.where(lifted <= most_lift, lifted, exposure)
    return exposure


def _margins(scores: Array, floor: float) -> Array:
    """How far each page could fall and stay in its list; if negative, how far it has to rise."""
    ordered = np.maximum(np.sort(scores, axis=1), floor)
    last_in, first_out = ordered[:, [-_SLOTS]], ordered[:, [-_SLOTS - 1]]
    return scores - np.where(scores >= last_in, first_out, last_in)
