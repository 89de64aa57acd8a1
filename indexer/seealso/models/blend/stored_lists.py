"""Every page's ranked candidates, so that the usual list is a lookup."""

import numpy as np

from seealso.generation.partitions import over_partitions
from seealso.generation.parts import Batch, Described, PageArray, Part, Query
from seealso.models import exposure
from seealso.models.blend.features import pairs_in
from seealso.models.blend.neighbours import Neighbours
from seealso.models.blend.ranker import LOWEST_LOGIT, relatedness
from seealso.models.copies import Copies
from seealso.sparse.kernels import Array

_MOST_LIFT = 1.25


class StoredLists(Part):
    logits: Array  # Of each place in the pools, as they were built.
    exposure: PageArray  # Added to the page's logit in every list; see `models.exposure`.
    changed: PageArray

    def index(self, batch: Batch) -> None:
        self.store(**over_partitions(batch, "Ranking", _ranked))
        pages = self.generation[Neighbours].pools - 1
        originals = self.generation[Copies].originals
        # A copy is seldom shown, and lifting it would only push its original out.
        counted = self.logits.astype(np.float32)
        counted[(pages < 0) | (originals != np.arange(len(originals)))[pages]] = -np.inf
        lifts = exposure.balance(pages, counted, LOWEST_LOGIT, _MOST_LIFT)
        self.store(exposure=lifts[originals], changed=np.zeros(len(pages), bool))

    def update(self, pages: Array, described: Described) -> None:
        self.changed[pages] = True

    def as_built(self, pages: Array) -> tuple[Array, Array, Array]:
        """For many pages at once: candidates (-1 for none), logits, and whether those hold."""
        neighbours = self.generation[Neighbours]
        candidates = np.subtract(neighbours.pools.take(pages, axis=0), 1, dtype=np.intp)
        stale = self.changed[pages]
        if np.count_nonzero(changed := self.changed[candidates]):
            stale |= (changed & (candidates >= 0)).any(axis=1)
        if neighbours.arrivals:
            stale |= [bool(neighbours.arrivals.get(page)) for page in pages.tolist()]
        if not len(self.logits):  # The site was empty at the build, so every list is stale.
            return candidates, np.zeros(candidates.shape, self.logits.dtype), ~stale
        return candidates, self.logits.take(pages, axis=0, mode="clip"), ~stale

    def ranked(self, query: Query) -> tuple[Array, Array]:
        """A page's own candidates and their logits. Only what a change has touched is computed."""
        pool = query.source[Neighbours].pools[query.row]
        pages = pool[pool > 0] - 1
        if query.is_draft:
            examined, features = query.source.memo[Neighbours]
            features = features.take(examined.searchsorted(pages), axis=1)
            return pages, relatedness(self.generation, pairs_in(query, pages[None]), features)
        _, (logits,), (current,) = self.as_built(query.pages)
        if current:
            return pages, logits[pool > 0]
        arrivals = self.generation[Neighbours].arrivals.get(query.page, ())
        pages = np.union1d(pages, np.array(list(arrivals), np.int32))
        return pages, relatedness(self.generation, pairs_in(query, pages[None]))


def _ranked(query: Query) -> Described:
    pages = query.source[Neighbours].pools[query.rows] - 1
    logits = np.full(pages.shape, -np.inf, np.float16)
    logits[pages >= 0] = relatedness(query.source, pairs_in(query, pages))
    return {"logits": logits}
