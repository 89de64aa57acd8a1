"""Every page's ranked candidates, so that the usual list is a lookup."""

import numpy as np

from seealso.generation.partitions import over_partitions
from seealso.generation.parts import Batch, Described, PageArray, Part, Query
from seealso.models import exposure
from seealso.models.blend.features import pairs_in
from seealso.models.blend.neighbours import EXAMINED, Neighbours
from seealso.models.blend.ranker import LOWEST_LOGIT, NOTHING_IN_COMMON, STEP, relatedness
from seealso.models.copies import Copies
from seealso.signals.base import Pairs
from seealso.sparse.kernels import Array

_MOST_LIFT = 1.25


class StoredLists(Part):
    logits: Array  # Of each place in the pools as they were built, in the ranker's steps.
    exposure: PageArray  # Added to the page's logit in every list; see `models.exposure`.
    changed: PageArray
    joined: PageArray  # Whether a changed page has become a candidate of this one.

    def index(self, batch: Batch) -> None:
        self.store(**over_partitions(batch, "Ranking", _ranked))
        pages = self.generation[Neighbours].pools - 1
        originals = self.generation[Copies].originals
        # A copy is seldom shown, and lifting it would only push its original out.
        counted = self.logits * np.float32(STEP)
        counted[(pages < 0) | (originals != np.arange(len(originals)))[pages]] = -np.inf
        lifts = exposure.balance(pages, counted, LOWEST_LOGIT, _MOST_LIFT)
        unchanged = np.zeros(len(pages), bool)
        steps = np.floor(lifts[originals] / STEP).astype(np.int16)
        self.store(exposure=steps, changed=unchanged, joined=unchanged)

    def update(self, pages: Array, described: Described) -> None:
        pools = self.generation[Neighbours].pools[pages]
        self.changed[pages] = self.joined[pools[pools > 0] - 1] = True

    def ranked(self, query: Query) -> tuple[Array, Array]:
        """A page's own candidates and their logits. Only what a change has touched is computed."""
        pool = query.source[Neighbours].pools[query.row]
        pages = pool[filled := pool.nonzero()] - 1
        if known := query.source.cache.peek(EXAMINED):
            examined, features = known
            features = features.take(examined.searchsorted(pages), axis=1)
            pairs = Pairs(query.times(len(pages)), pages)
            return pages, relatedness(self.generation, pairs, features)
        if not (self.changed[query.page] or self.joined[query.page] or self.changed[pages].any()):
            return pages, self.logits[query.page][filled]
        arrivals = self.generation[Neighbours].arrivals.get(query.page, ())
        pages = np.union1d(pages, np.array(list(arrivals), np.int32))
        return pages, relatedness(self.generation, pairs_in(query, pages[None]))


def _ranked(query: Query) -> Described:
    pages = query.source[Neighbours].pools[query.rows] - 1
    logits = np.full(pages.shape, NOTHING_IN_COMMON, np.int16)
    logits[pages >= 0] = relatedness(query.source, pairs_in(query, pages))
    return {"logits": logits}
