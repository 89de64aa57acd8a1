"""The first stage: each page's likeliest candidates, and how close they typically are.

A cosine of 0.3 is much on one site or page and little on another. So the ranker sees each strength
beside those of both pages' own neighbours, which also tames hubs.
"""

from functools import cached_property

import numpy as np

from seealso.generation.pages import PageTable
from seealso.generation.parts import Batch, Described, Generation, PageArray, Part, Query
from seealso.signals import SIGNALS
from seealso.signals.base import Features, Pairs
from seealso.sparse.kernels import Array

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
_KEPT, _ADMIRERS, _ADMIRED = 40, 8, 3
_CANDIDATES, _LARGE_SITE_CANDIDATES = 16, 8  # From each signal, roughly.
_TYPICAL_PLACES = 10
_WEAKEST_BEST = 0.1  # Where nothing is close, being the closest says little.
_WEIGHTS = np.array(list(PROMISE.values()), np.float32) / np.float32(sum(PROMISE.values()))


class Neighbours(Part):
    STEP = "Finding neighbours"

    # Plus 1, so that 0 is an empty place: the page's own candidates in its scope, best first, and
    # then pages that have it among their very best. Those are how an orphan gets into a list.
    pools: PageArray
    promises: PageArray  # Of the nearest.
    levels: PageArray  # [page, (best, typical), strength]
    usual_traits: Array  # The site's means, in the order of `traits_of`.

    @cached_property
    def arrivals(self) -> dict[int, set[int]]:
        """For a page, the changed pages that have it among their nearest."""
        return {}

    def describe(self, batch: Query) -> Described:
        found = self._candidates(batch)
        real = found >= 0
        strengths = np.zeros((len(PROMISE), *found.shape), np.float32)
        features = features_of(self.generation, pairs_in(batch, found))
        for strength, name in zip(strengths, PROMISE, strict=True):
            strength[real] = features[name]
        top = np.sort(strengths, axis=2)[:, :, -_TYPICAL_PLACES:]
        levels = np.stack([top[:, :, -1].T, top.mean(axis=2).T], axis=1).astype(np.float16)
        promises = np.einsum("spc,ps->pc", strengths, promise_weights(levels))
        order = np.argsort(-promises, axis=1, kind="stable")[:, :_KEPT]
        promises = np.take_along_axis(promises, order, axis=1)
        pools = (np.take_along_axis(found, order, axis=1) + 1) * (promises > 0)
        return {
            "pools": np.pad(pools, ((0, 0), (0, _ADMIRERS))),
            "promises": promises[:, :NEAREST].astype(np.float16),
            "levels": levels,
        }

    def _candidates(self, query: Query) -> Array:
        table = self.generation[PageTable]
        count = _LARGE_SITE_CANDIDATES if self.generation.facts.large else _CANDIDATES
        scopes, pieces = query.source[PageTable].scopes[query.rows], []
        for scope in np.unique(scopes):
            allowed = table.recommendable & ((table.scopes == scope) | (query.page < 0))
            pieces.append(
                candidates_of(self.generation, query.some(scopes == scope), count, allowed)
            )
        found = np.full((len(scopes), max([_KEPT, *(p.shape[1] for p in pieces)])), -1, np.int32)
        for scope, piece in zip(np.unique(scopes), pieces, strict=True):
            found[scopes == scope, : piece.shape[1]] = piece
        return found

    def index(self, batch: Batch) -> None:
        traits = np.array(list(traits_of(self.generation, batch).values()), np.float32)
        self.store(usual_traits=traits.sum(axis=1) / np.float32(max(len(batch.pages), 1)))
        pools = self.pools
        admirers = np.tile(batch.pages + 1, _ADMIRED)  # Those that have a page first come first.
        admired = pools[:, :_ADMIRED].T.ravel() - 1
        new = (admired >= 0) & self.generation[PageTable].recommendable[admirers - 1]
        for place in range(_KEPT):
            new &= pools[admired, place] != admirers
        order = np.flatnonzero(new)[np.argsort(admired[new], kind="stable")]
        admired, admirers = admired[order], admirers[order]
        places = np.arange(len(order)) - np.searchsorted(admired, admired)
        room = places < _ADMIRERS
        pools[admired[room], _KEPT + places[room]] = admirers[room]
        self.store(pools=pools.copy())  # The file that it maps is about to be written.

    def update(self, pages: Array, described: Described) -> None:
        super().update(pages, described)
        for page, pool in zip(pages.tolist(), described["pools"].tolist(), strict=True):
            for other in filter(None, pool):
                self.arrivals.setdefault(other - 1, set()).add(page)


def promise_weights(levels: Array) -> Array:
    """[page, strength]: what each strength counts for when that page asks."""
    return _WEIGHTS / np.maximum(levels[:, 0].astype(np.float32), _WEAKEST_BEST)


def candidates_of(generation: Generation, query: Query, count: int, allowed: Array) -> Array:
    """[asking page, place]: every signal's candidates, each once, and then -1."""
    found = np.hstack([generation[kind].candidates(query, count, allowed) for kind in SIGNALS])
    found[found == query.pages[:, None]] = -1
    found.sort(axis=1)
    found[:, 1:][found[:, 1:] == found[:, :-1]] = -1
    found.sort(axis=1)
    return found[:, ::-1][:, : np.count_nonzero(found.max(axis=0, initial=-1) >= 0)]


def pairs_in(query: Query, found: Array) -> Pairs:
    asking, places = np.nonzero(found >= 0)
    return Pairs(query.some(asking), found[asking, places])


def features_of(generation: Generation, pairs: Pairs) -> Features:
    """Where two signals give a feature of one name, the stronger counts."""
    found: Features = {}
    for kind in SIGNALS:
        for name, values in generation[kind].features(pairs).items():
            found[name] = np.maximum(found[name], values) if name in found else values
    return found


def traits_of(generation: Generation, query: Query) -> Features:
    found = (generation[kind].traits(query) for kind in SIGNALS)
    return {name: values for traits in found for name, values in traits.items()}
