"""The first stage: each page's likeliest candidates, and how close they typically are.

A cosine of 0.3 is much on one site or page and little on another. So the ranker sees each strength
beside those of both pages' own neighbours, which also tames hubs.
"""

from typing import NamedTuple

import numpy as np

from seealso.cache import Lifetime, Slot
from seealso.generation.pages import PageTable
from seealso.generation.parts import Batch, Described, PageArray, Part, Query
from seealso.models.blend.breadth import breadth_of
from seealso.models.blend.features import (
    TRAITS,
    candidates_in_scope,
    features_of,
    rows_of,
    signals_for,
    traits_of,
)
from seealso.search.faiss_index import SEARCHED_ALONE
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
NEARNESS = 1 / np.sqrt(np.arange(NEAREST, dtype=np.float32) + 2)  # What each place counts for.
NEARNESS /= np.linalg.norm(NEARNESS)
_TYPICAL_PLACES = 10
_WEAKEST_BEST = 0.1  # Where nothing is close, being the closest says little.
_WEIGHTS = np.array(list(PROMISE.values()), np.float32) / np.float32(sum(PROMISE.values()))
STRENGTHS = rows_of(list(PROMISE))
# What a stored number stands for.
LEVELS = np.square(np.arange(256, dtype=np.float32) / 255)
TRAIT_STEP = np.float32(1 / 2_048)
_DESCRIBED = Slot[set[int]](Lifetime.STATE)  # The changed pages whose rows are up to date.
EXAMINED = Slot[tuple[Array, Array]](Lifetime.STATE)  # A draft's candidates and their features.


class Contexts(NamedTuple):
    """The arrays of `Neighbours`, for kernels."""

    pools: Array
    promises: Array
    levels: Array
    traits: Array


def _no_contexts(count: int, places: int) -> Contexts:
    return Contexts(
        np.zeros((count, places), np.int32),
        np.zeros((count, NEAREST), np.uint8),
        np.zeros((count, 2, len(PROMISE)), np.uint8),
        np.zeros((count, len(TRAITS)), np.uint16),
    )


class Neighbours(Part):
    STEP = "Finding neighbours"
    ON_DEMAND = True

    # The page's likeliest candidates in its scope, best first. Plus 1, so that 0 is an empty place.
    pools: PageArray
    promises: PageArray  # Of the nearest.
    levels: PageArray  # [page, (best, typical), strength]
    traits: PageArray  # As logarithms.
    usual_traits: Array  # The site's means.

    def contexts(self, query: Query) -> Contexts:
        """The arrays that hold the rows of the query's pages, with those rows up to date.

        A changed page's neighbours depend on every other change. So it is described when it is
        first needed after each, and not when it changes. Threads that race write the same values.
        """
        changed = self.generation[PageTable].changed
        if not query.is_draft and len(pages := query.pages[changed[query.pages]]):
            described = self.generation.cache.get(_DESCRIBED, set)
            stale = sorted(set(pages.tolist()) - described)
            for start in range(0, len(stale), SEARCHED_ALONE):
                some = self.generation.query(np.array(stale[start : start + SEARCHED_ALONE]))
                self.update(some.pages, self.describe(some))
            described.update(stale)
        own = query.source[Neighbours]
        return Contexts(own.pools, own.promises, own.levels, own.traits)

    def pools_of(self, query: Query) -> Array:
        return self.contexts(query).pools[query.rows]

    def describe(self, batch: Query) -> Described:
        generation, breadth = self.generation, breadth_of(self.generation)
        signals = signals_for(generation, batch)
        asking, others = candidates_in_scope(generation, signals, batch, breadth.proposed)
        features = features_of(generation, Pairs(batch.some(asking), others))
        found = _no_contexts(len(batch.rows), breadth.pooled)
        room = np.empty(_TYPICAL_PLACES, np.float32), np.empty(breadth.pooled + 1, np.int64)
        _choose_pools(features, traits_of(generation, batch), asking, others, *room, found)
        if batch.is_draft:  # A draft's pool is about to be ranked.
            batch.source.cache.put(EXAMINED, (others, features))
        return found._asdict()

    def index(self, batch: Batch) -> None:
        usual = self.traits.sum(axis=0) * TRAIT_STEP / max(len(batch.pages), 1)
        self.store(usual_traits=usual.astype(np.float32))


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
def _choose_pools(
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
