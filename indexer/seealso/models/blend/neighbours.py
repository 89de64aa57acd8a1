"""The first stage: each page's likeliest candidates, and how close they typically are.

A cosine of 0.3 is much on one site or page and little on another. So the ranker sees each strength
beside those of both pages' own neighbours, which also tames hubs.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from seealso.cache import Lifetime, Slot
from seealso.generation.pages import PageTable
from seealso.generation.parts import Batch, Described, PageArray, Part, Query
from seealso.models.blend.features import TRAITS, candidates_of, features_of, rows_of, traits_of
from seealso.signals.base import Pairs
from seealso.sparse.kernels import Array, kernel, leaf
from seealso.sparse.top_k import clear_heap, id_of, key_of, sift_down, sort_heap

# What each strength counts for in the rough order, as a share of the page's best.
PROMISE = {
    "text": 2.0,
    "body": 1.0,
    "meaning": 2.0,
    "topics": 1.0,
    "concepts": 0.5,
    "lead": 0.5,
    "word_pairs": 1.0,
    "letters": 1.0,
    "start": 0.5,
    "same_targets": 0.7,
    "same_sources": 0.7,
    "group": 0.7,
    "linked": 0.8,
    "named": 0.7,
}
NEAREST = 16
_KEPT, _LARGE_SITE_KEPT, _ADMIRERS, _ADMIRED = 40, 30, 6, 3
_CANDIDATES, _LARGE_SITE_CANDIDATES = 12, 8  # From each signal, roughly.
_TYPICAL_PLACES = 10
_WEAKEST_BEST = 0.1  # Where nothing is close, being the closest says little.
_WEIGHTS = np.array(list(PROMISE.values()), np.float32) / np.float32(sum(PROMISE.values()))
STRENGTHS = rows_of(list(PROMISE))
# What a stored number stands for.
LEVELS = np.square(np.arange(256, dtype=np.float32) / 255)
TRAIT_STEP = np.float32(1 / 2_048)
EXAMINED = Slot[tuple[Array, Array]](Lifetime.STATE)  # A draft's candidates and their features.


class Contexts(NamedTuple):
    """The arrays of `Neighbours`, for kernels."""

    pools: Array
    promises: Array
    levels: Array
    traits: Array


def no_contexts(count: int, places: int) -> Contexts:
    return Contexts(
        np.zeros((count, places), np.int32),
        np.zeros((count, NEAREST), np.uint8),
        np.zeros((count, 2, len(PROMISE)), np.uint8),
        np.zeros((count, len(TRAITS)), np.uint16),
    )


class Neighbours(Part):
    STEP = "Finding neighbours"

    # Plus 1, so that 0 is an empty place: the page's own candidates in its scope, best first, and
    # then pages that have it among their very best. Those are how an orphan gets into a list.
    pools: PageArray
    promises: PageArray  # Of the nearest.
    levels: PageArray  # [page, (best, typical), strength]
    traits: PageArray  # As logarithms.
    usual_traits: Array  # The site's means.

    @cached_property
    def arrivals(self) -> dict[int, set[int]]:
        """For a page, the changed pages that have it among their nearest."""
        return {}

    def contexts(self) -> Contexts:
        return Contexts(self.pools, self.promises, self.levels, self.traits)

    def describe(self, batch: Query) -> Described:
        count, (asking, others) = len(batch.rows), self._candidates(batch)
        kept = _LARGE_SITE_KEPT if self.generation.facts.large else _KEPT
        features = features_of(self.generation, Pairs(batch.some(asking), others))
        found = no_contexts(count, kept + _ADMIRERS)
        room = np.empty(_TYPICAL_PLACES, np.float32), np.empty(kept + 1, np.int64)
        choose_pools(features, traits_of(self.generation, batch), asking, others, *room, found)
        if batch.is_draft:  # A draft's pool is about to be ranked.
            batch.source.cache.put(EXAMINED, (others, features))
        return found._asdict()

    def _candidates(self, query: Query) -> tuple[Array, Array]:
        """For each pair, the place of its page in the query, and the other page."""
        table = self.generation[PageTable]
        count = _LARGE_SITE_CANDIDATES if self.generation.facts.large else _CANDIDATES
        if query.is_draft:
            return candidates_of(self.generation, query, count, table.recommendable)
        scopes, pieces = query.source[PageTable].scopes[query.rows], []
        for scope in set(scopes.tolist()) or [0]:
            places = (scopes == scope).nonzero()[0]
            allowed = table.offered_in(scope)
            asking, others = candidates_of(self.generation, query.some(places), count, allowed)
            pieces.append((places[asking], others))
        if len(pieces) == 1:
            return pieces[0]
        asking, others = map(np.concatenate, zip(*pieces, strict=True))
        order = np.argsort(asking, kind="stable")
        return asking[order], others[order]

    def index(self, batch: Batch) -> None:
        usual = self.traits.sum(axis=0) * TRAIT_STEP / max(len(batch.pages), 1)
        self.store(usual_traits=usual.astype(np.float32))
        pools, kept = self.pools, self.pools.shape[1] - _ADMIRERS
        admirers = np.tile(batch.pages + 1, _ADMIRED)  # Those that have a page first come first.
        admired = pools[:, :_ADMIRED].T.ravel() - 1
        new = (admired >= 0) & self.generation[PageTable].recommendable[admirers - 1]
        for place in range(kept):
            new &= pools[admired, place] != admirers
        order = np.flatnonzero(new)[np.argsort(admired[new], kind="stable")]
        admired, admirers = admired[order], admirers[order]
        places = np.arange(len(order)) - np.searchsorted(admired, admired)
        room = places < _ADMIRERS
        pools[admired[room], kept + places[room]] = admirers[room]
        self.store(pools=pools.copy())  # The file that it maps is about to be written.

    def update(self, pages: Array, described: Described) -> None:
        super().update(pages, described)
        for page, pool in zip(pages.tolist(), described["pools"].tolist(), strict=True):
            for other in filter(None, pool):
                self.arrivals.setdefault(other - 1, set()).add(page)


@leaf
def level_of(strength: np.float32) -> np.uint8:
    """The place of the nearest of `LEVELS`."""
    return np.uint8(min(np.float32(255) * np.sqrt(strength) + np.float32(0.5), np.float32(255)))


@leaf
def promise_of(features: Array, pair: int, levels: Array, row: int) -> np.float32:
    """Each strength counts as a share of the best that the page in this row has."""
    promise = np.float32(0)
    for at in range(len(STRENGTHS)):
        best = max(LEVELS[levels[row, 0, at]], np.float32(_WEAKEST_BEST))
        promise += features[STRENGTHS[at], pair] * _WEIGHTS[at] / best
    return promise


@kernel
def choose_pools(
    features: Array,
    traits: Array,
    asking: Array,
    others: Array,
    top: Array,
    heap: Array,
    found: Contexts,
) -> None:
    end = 0
    for row in range(len(found.pools)):
        for trait in range(len(traits)):
            found.traits[row, trait] = np.log1p(traits[trait, row]) / TRAIT_STEP + 0.5
        start = end
        while end < len(asking) and asking[end] == row:
            end += 1
        for at in range(len(STRENGTHS)):
            for place in range(_TYPICAL_PLACES):
                top[place] = 0
            for pair in range(start, end):
                strength = features[STRENGTHS[at], pair]
                if strength > top[_TYPICAL_PLACES - 1]:
                    for place in range(_TYPICAL_PLACES):
                        top[place], strength = max(top[place], strength), min(top[place], strength)
            total = np.float32(0)
            for place in range(_TYPICAL_PLACES):
                total += top[place]
            found.levels[row, 0, at] = level_of(top[0])
            found.levels[row, 1, at] = level_of(total / np.float32(_TYPICAL_PLACES))

        kept = len(heap) - 1
        clear_heap(heap, kept)
        for pair in range(start, end):
            key = key_of(promise_of(features, pair, found.levels, row), pair)
            if key > heap[0]:
                sift_down(heap, kept, key)
        for place in range(sort_heap(heap, kept)):
            pair = id_of(heap[place])
            found.pools[row, place] = others[pair] + 1
            if place < NEAREST:
                promise = promise_of(features, pair, found.levels, row)
                found.promises[row, place] = level_of(promise)
