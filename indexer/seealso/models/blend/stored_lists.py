"""Every page's best candidates with their scores, so that the usual list is a lookup.

A pair's score depends on the two pages alone, so it holds until one of them changes.
"""

import numpy as np

from seealso.generation.pages import PageTable
from seealso.generation.partitions import over_partitions
from seealso.generation.parts import Batch, Described, PageArray, Part, Query
from seealso.models import exposure
from seealso.models.blend.arrivals import Arrivals
from seealso.models.blend.neighbours import EXAMINED, Neighbours
from seealso.models.blend.ranker import LOWEST_LOGIT, NOTHING_IN_COMMON, STEP
from seealso.models.blend.scoring import relatedness
from seealso.models.copies import Copies
from seealso.models.digests import digests
from seealso.models.teaching.correction import Correction
from seealso.models.teaching.lessons import graph_candidates
from seealso.signals.base import Pairs
from seealso.sparse.kernels import Array

_PLACES = 36
_MOST_LIFT = 1.25


class StoredLists(Part):
    pages: PageArray  # The best first. Plus 1, so that 0 is an empty place.
    logits: PageArray  # Of each place, in the ranker's steps.
    exposure: PageArray  # Added to the page's logit in every list; see `models.exposure`.

    def index(self, batch: Batch) -> None:
        self.store(**over_partitions(batch, "Ranking", _best))
        pages, originals = self.pages - 1, self.generation[Copies].originals
        logits = np.where(self.logits > NOTHING_IN_COMMON, self.logits * np.float32(STEP), -np.inf)
        lifts = exposure.copy_lifts(pages, logits, originals, _MOST_LIFT)
        # A copy is seldom shown, and lifting it would only push its original out.
        counted = np.where(originals[pages] == pages, logits + lifts[pages], -np.inf)
        lifts += exposure.balance(pages, counted, LOWEST_LOGIT, _MOST_LIFT)[originals]
        if found := digests(self.generation):
            lifts[found] -= exposure.never_first(pages, logits + lifts[pages], found, LOWEST_LOGIT)
        self.store(exposure=np.floor(lifts / STEP).astype(np.int16))

    def ranked(self, query: Query) -> tuple[Array, Array]:
        """One page's candidates and their logits. Only what a change has touched is computed."""
        if query.is_draft:
            return self._of_draft(query)
        page, table = query.page, self.generation[PageTable]
        stored = self.pages[page]
        size = np.count_nonzero(stored)
        pages, logits = stored[:size] - 1, self.logits[page, :size]
        if not (arrivals := self.generation[Arrivals]).any():
            return pages, logits
        if table.changed[page]:
            stale, fresh = np.ones(size, bool), _candidates(query)[1]
        else:
            stale, fresh = table.changed.take(pages), arrivals.at(page)
            if not (len(fresh) or stale.any()):
                return pages, logits
        fresh = np.union1d(fresh, pages[stale])
        fresh = fresh[table.recommendable[fresh]]
        computed = relatedness(self.generation, Pairs(query.times(len(fresh)), fresh))
        return np.append(pages[~stale], fresh), np.append(logits[~stale], computed)

    def _of_draft(self, query: Query) -> tuple[Array, Array]:
        (pool,) = query.source[Neighbours].pools
        pages, known = pool[pool > 0] - 1, query.source.cache.peek(EXAMINED)
        features = known and known[1].take(known[0].searchsorted(pages), axis=1)
        return pages, relatedness(self.generation, Pairs(query.times(len(pages)), pages), features)


def _candidates(query: Query) -> tuple[Array, Array]:
    return graph_candidates(query, with_lists=query.source[Correction].used)


def _best(query: Query) -> Described:
    asking, others = _candidates(query)
    found = relatedness(query.source, Pairs(query.some(asking), others))
    order = np.argsort(asking * 2**16 - found, kind="stable")
    places = np.arange(len(asking)) - asking.searchsorted(asking)
    kept, shape = places < _PLACES, (len(query.rows), _PLACES)
    pages, logits = np.zeros(shape, np.int32), np.full(shape, NOTHING_IN_COMMON, np.int16)
    pages[asking[kept], places[kept]] = others[order[kept]] + 1
    logits[asking[kept], places[kept]] = found[order[kept]]
    return {"pages": pages, "logits": logits}
