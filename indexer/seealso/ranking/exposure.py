"""Evens out how often pages are recommended.

A ranker that is right on average puts a few hubs in every list and a long tail in none. So each
page gets one number, added to its logit in all lists: the least that takes a hub down to its
share, or that brings an unseen page into the list where it came closest.
"""

from typing import NamedTuple

import numpy as np

from seealso.ranking.blend import LOWEST_LOGIT, Examiner
from seealso.ranking.network import Network, logits
from seealso.ranking.site import Site
from seealso.sparse.kernels import Array, kernel, variable
from seealso.sparse.top_k import best

_SLOTS = 10
_RUNNERS = 32  # Pages kept of each list.
_HUB_SHARE, _FEWEST_HUB_LISTS = 0.045, 20
_MOST_LIFT = 1.75  # A page that needs more is not related enough to anything.
_ROUNDS = 12


class Runners(NamedTuple):
    """[list, place]: each page's best unlinked candidates. An empty place has logit -inf."""

    pages: Array
    logits: Array


def runners_of(
    site: Site, network: Network, recommendable: Array, large: bool, pages: Array
) -> Runners:
    examine = Examiner(large)
    shape = (len(pages), _RUNNERS)
    runners = Runners(np.zeros(shape, np.int32), np.full(shape, -np.inf, np.float32))
    for at, page in enumerate(pages.tolist()):
        found = examine(site, page)
        _keep_best(found.pages, logits(network, found.features), recommendable, runners, at)
    return runners


@kernel
def _keep_best(pages: Array, logit: Array, recommendable: Array, runners: Runners, at: int) -> None:
    lowest = np.float32(LOWEST_LOGIT - _MOST_LIFT)
    for place in range(len(pages)):
        logit[place] = (logit[place] - lowest) * recommendable[pages[place]]
    pages, heights = best(pages, logit, variable(_RUNNERS))
    for place in range(len(pages)):
        runners.pages[at, place], runners.logits[at, place] = pages[place], heights[place] + lowest


def balance(runners: Runners, pages: int) -> Array:
    """Each page's number, from the lists of all pages."""
    exposure = np.zeros(pages, np.float32)
    most_lists = max(int(_HUB_SHARE * len(runners.pages)), _FEWEST_HUB_LISTS)
    for _ in range(_ROUNDS if pages else 0):
        margins = _margins(runners.logits + exposure[runners.pages])
        times_shown = np.bincount(runners.pages[margins > 0], minlength=pages)
        for hub in np.flatnonzero(times_shown > most_lists):
            exposure[hub] -= np.sort(margins[runners.pages == hub])[-most_lists - 1]
        unseen = (times_shown == 0)[runners.pages]
        closest = np.full(pages, -np.inf, np.float32)
        np.maximum.at(closest, runners.pages[unseen], margins[unseen])
        lifted = exposure - closest + np.float32(0.05)
        exposure = np.where(lifted <= _MOST_LIFT, lifted, exposure)
    return exposure


def _margins(scores: Array) -> Array:
    """How far each page could fall and stay in its list; if negative, how far it has to rise."""
    ordered = np.maximum(np.sort(scores, axis=1), LOWEST_LOGIT)
    last_in, first_out = ordered[:, [-_SLOTS]], ordered[:, [-_SLOTS - 1]]
    return scores - np.where(scores >= last_in, first_out, last_in)
