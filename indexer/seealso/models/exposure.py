"""Evens out how often pages are recommended.

A ranker that is right on average puts a few hubs in every list and a long tail in none. So each
page gets one number, added to its logit in all lists: the least that takes a hub down to its
share, or that brings an unseen page into the list where it came closest. The number also makes
up for what near copies cost a page, and keeps a digest from the top of lists.
"""

import numpy as np

from seealso.sparse.kernels import Array, kernel

_SLOTS = 10
_HUB_SHARE, _FEWEST_HUB_LISTS = 0.045, 20
_ROUNDS = 12
_MARGIN = np.float32(0.05)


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
        lifted = exposure - closest + _MARGIN
        exposure = np.where((times_shown == 0) & (lifted <= most_lift), lifted, exposure)
        if np.array_equal(exposure, before):
            break
    return exposure


def copy_lifts(pages: Array, logits: Array, originals: Array, most_lift: float) -> Array:
    """What each page gets back of the odds that its near copies cost it.

    Copies make each other's words look common and all other pages look far. So a text that stands
    n times has as little as 1/n of its odds, unless it has another close relative. The group gets
    those back. Each copy also rises towards the best of its group, as far as it can without taking
    that one's slot in any list.
    """
    sizes = np.bincount(originals, minlength=len(originals))[originals]
    groups = originals[pages]
    lists, places = np.nonzero(
        (sizes[pages] > 1) & (groups != originals[:, None]) & np.isfinite(logits)
    )
    own, slots = logits[lists, places], lists * len(originals) + groups[lists, places]
    slots = np.unique(slots, return_inverse=True)[1]
    best, behind = np.full(len(own), -np.inf), np.full(len(originals), np.inf)
    np.maximum.at(best, slots, own)
    np.minimum.at(behind, pages[lists, places], best[slots] - own)
    behind = np.where(np.isfinite(behind), behind - _MARGIN, 0).clip(0, most_lift)
    nearest_other = np.where(groups == originals[:, None], -np.inf, logits).max(axis=1)
    remoteness = 0.5 - 0.5 * np.tanh(nearest_other[originals] / 2)  # 1 less that relative's score.
    return (np.minimum(np.log(sizes), most_lift) * remoteness + behind).astype(np.float32)


def never_first(pages: Array, logits: Array, chosen: list[int], floor: float) -> Array:
    """How far each of the chosen pages has to fall to head no list."""
    falls = np.zeros(len(chosen), np.float32)
    for at, page in enumerate(chosen):
        lists, places = np.nonzero(pages == page)
        others = np.where(np.isin(pages[lists], chosen), floor, logits[lists])
        ahead = logits[lists, places] - others.max(axis=1, initial=floor)
        falls[at] = np.max(ahead + _MARGIN, initial=0)
    return falls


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
