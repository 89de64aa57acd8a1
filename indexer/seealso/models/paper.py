"""The five models of Aygün and Herdağdelen, "The hitchhiker's guide to recommendations" (2009)."""

from functools import cached_property

import numpy as np

from seealso.cache import Lifetime, Slot
from seealso.generation.pages import PageTable, Words
from seealso.generation.parts import Generation, Query
from seealso.models.base import Model, Scored
from seealso.models.concept_norms import are_worth_having, concept_norms
from seealso.search.postings import nearest
from seealso.search.vector_space import few
from seealso.signals.concepts import Concepts
from seealso.signals.links import IN, OUT, Links, linked
from seealso.signals.plain_terms import PlainTerms
from seealso.signals.spaces import space_of, vectors_in
from seealso.sparse import tables
from seealso.sparse.dense import dots
from seealso.sparse.kernels import Array, scratch
from seealso.sparse.rows import Rows

_TINY = np.float32(1e-12)


class Trm(Model):
    """The cosine of TF-IDF vectors."""

    POSTINGS_A_PAGE = 1_000  # Read for each page asked for.
    SMALL_SITE_FACTOR = 4
    RESCORED = 10  # Of the pages that they find, so many are scored for each page asked for.
    PROPOSED, SCANNED = 2, 100  # The same for FAISS's pages, and for those that it reads.

    def propose(self, query: Query, count: int, allowed: Array, exact: bool) -> Scored:
        vector = self.generation[PlainTerms].heaviest(query, 0)
        effort = count * (1 if self.generation.facts.large else self.SMALL_SITE_FACTOR)
        found = None if exact else few(allowed)
        if found is None and not exact:
            dense = vectors_in(self.generation, "terms", query)
            (near,) = space_of(self.generation, "terms").candidates(
                dense, self.PROPOSED * count, allowed, self.SCANNED * count
            )
            found = np.union1d(near[near >= 0], self.by_postings(vector, effort, allowed))
        # The postings hold only heads, which a filter may have taken.
        if found is None or (len(found) < count and len(vector.cells)):
            found = allowed.nonzero()[0].astype(np.int32)
        scored = Scored(found, self._cosines(vector, found))
        return scored.where(_best(scored, count))

    def by_postings(self, vector: Rows, count: int, allowed: Array) -> Array:
        """Rare terms vanish in the dense vectors, so postings add the pages that they find."""
        postings, budget = self.generation[PlainTerms].postings, self.POSTINGS_A_PAGE * count
        own = tables.of(vector), np.zeros(1, np.int64)
        (found,) = nearest(postings, *own, budget, self.RESCORED * count, allowed)
        return found[found >= 0]

    def score(self, query: Query, others: Array) -> Array:
        return self._cosines(self.generation[PlainTerms].heaviest(query, 0), others)

    def _cosines(self, vector: Rows, pages: Array) -> Array:
        """Rows hold bare counts, so the dense vector carries their idf too."""
        idf, terms = self.generation[PlainTerms].idf, vector.cells["id"]
        dense = scratch("dense", len(idf))
        try:
            dense[terms] = vector.cells["value"] * idf[terms]
            return np.minimum(_products(self.generation, pages, dense), 1)
        finally:
            dense[terms] = 0


def _products(generation: Generation, pages: Array, dense: Array) -> Array:
    """Of the pages' vectors with a dense one that is multiplied by the idf already."""
    return dots(generation[Words].counts, pages, dense) * generation[PlainTerms].scales[pages]


def _best(found: Scored, count: int) -> Array:
    """The places of the best, in order, of those that score above 0."""
    pages, scores = found
    lowest = np.partition(scores, -count)[-count] if len(scores) > count else 0
    places = ((scores >= lowest) & (scores > 0)).nonzero()[0]
    return places[np.lexsort((pages[places], -scores[places]))[:count]]


class _ConSite:
    """What holds for all of `con`'s lists until the next change."""

    def __init__(self, generation: Generation) -> None:
        concepts = generation[Concepts]
        gone = ~generation[PageTable].shown[concepts.pages]
        self.masked = concepts.summed(gone) if gone.any() else None  # The concepts not shown.
        self.norms: dict[int, float] = {}


_CON_SITE = Slot[_ConSite](Lifetime.STATE)


class Con(Model):
    """The cosine of ESA concept vectors: w·p / (‖Cq‖ ‖Cp‖), where w = CᵀCq."""

    PROPOSED = 24  # The nearest dense vectors, for each page asked for.
    PROPOSED_BY_TERMS = 10

    @cached_property
    def _site(self) -> _ConSite:
        return self.generation.cache.get(_CON_SITE, lambda: _ConSite(self.generation))

    def propose(self, query: Query, count: int, allowed: Array, exact: bool) -> Scored:
        pages = allowed.nonzero()[0] if exact else self._proposed(query, count, allowed)
        products = self._products(query, pages)
        pages, products = pages[products > 0].astype(np.int32), products[products > 0]
        norms, sure = self._least_norms(pages)
        while True:  # A norm is computed only if its page could enter the list.
            scores = np.minimum(products / norms, 1)
            best = _best(Scored(pages, scores), count)
            if not len(unsure := best[~sure[best]]):
                return Scored(pages[best], scores[best])
            norms[unsure], sure[unsure] = self._norms(pages[unsure]), True

    def _proposed(self, query: Query, count: int, allowed: Array) -> Array:
        if (found := few(allowed)) is not None:
            return found
        (vector,) = vectors_in(self.generation, "concepts", query)
        near = space_of(self.generation, "concepts").nearest(vector, self.PROPOSED * count, allowed)
        if not len(near):  # Its concepts lie outside the projection, if it has any.
            return allowed.nonzero()[0]
        terms = self.generation[PlainTerms].heaviest(query, 0)
        trm = Trm(self.generation, self.snapshot)
        return np.union1d(near, trm.by_postings(terms, self.PROPOSED_BY_TERMS, allowed))

    def score(self, query: Query, others: Array) -> Array:
        norms, sure = self._least_norms(others)
        norms[~sure] = self._norms(others[~sure])
        return np.minimum(self._products(query, others) / norms, 1)

    def _products(self, query: Query, others: Array) -> Array:
        """w·p / ‖Cq‖"""
        concepts = self.generation[Concepts]
        (norm,), vector = concepts.vectors(query)
        return _products(self.generation, others, concepts.summed(vector / max(norm, _TINY)))

    def _norms(self, pages: Array) -> Array:
        known = self._site.norms
        if new := [page for page in pages.tolist() if page not in known]:
            norms, _ = self.generation[Concepts].vectors(self.generation.query(np.array(new)))
            known.update(zip(new, np.maximum(norms, _TINY), strict=True))
        return np.array([known[page] for page in pages.tolist()], np.float32)

    def _least_norms(self, pages: Array) -> tuple[Array, Array]:
        """No more than each page's ‖Cp‖, and whether it is exact."""
        if not are_worth_having(self.generation, len(self._site.norms) + len(pages)):
            return self._norms(pages), np.ones(len(pages), bool)
        sure = ~self.generation[PageTable].changed[pages]
        norms = np.zeros(len(pages), np.float32)
        norms[sure] = concept_norms(self.generation)[pages[sure]]
        if (masked := self._site.masked) is not None:
            # No weight is negative, so the square of the sum is no less than the sum of squares.
            lost = _products(self.generation, pages, masked)
            norms, sure = np.sqrt(np.maximum(norms**2 - lost**2, 0)), sure & (lost == 0)
        return np.maximum(norms, _TINY), sure


class Bck(Trm):
    """The pages that link here, in the order of `trm`."""

    floor = 0.0
    self_similarity = None

    def propose(self, query: Query, count: int, allowed: Array, exact: bool) -> Scored:
        sources = linked(query, IN)
        sources = sources[allowed[sources]]
        return Scored(sources, super().score(query, sources)).best_first()

    def score(self, query: Query, others: Array) -> Array:
        return super().score(query, others) * self.similarity(query, others)

    def similarity(self, query: Query, others: Array) -> Array:
        sources = linked(query, IN)
        return np.isin(others, sources).astype(np.float32)


class Ref(Model):
    """The number of pages that link to both; ties go by the number that both link to."""

    self_similarity = None

    def propose(self, query: Query, count: int, allowed: Array, exact: bool) -> Scored:
        pages, counts = self.generation[Links].shared_neighbours(query, IN)
        found = Scored(pages, counts.astype(np.float32)).where(allowed[pages])
        ties = self._counts(query, found.pages, OUT)
        return found.where(np.lexsort((found.pages, -ties, -found.scores)))

    def score(self, query: Query, others: Array) -> Array:
        itself = (others == query.page) * query.source[Links].in_links[query.row]
        return self._counts(query, others, IN) + itself.astype(np.float32)

    def _counts(self, query: Query, others: Array, direction: int) -> Array:
        pages, counts = self.generation[Links].shared_neighbours(query, direction)
        at = np.searchsorted(pages, others)
        return (np.append(counts, 0)[at] * (np.append(pages, -1)[at] == others)).astype(np.float32)


class Rnd(Model):
    """Random, and the same on every run: the floor that a model has to clear."""

    floor = 0.0

    def propose(self, query: Query, count: int, allowed: Array, exact: bool) -> Scored:
        pages = np.flatnonzero(allowed).astype(np.int32)
        found = Scored(pages, self.score(query, pages))
        if len(pages) > count:
            found = found.where(np.argpartition(-found.scores, count)[:count])
        return found.best_first()

    def score(self, query: Query, others: Array) -> Array:
        page = query.page if query.page >= 0 else len(self.generation[PageTable].keys)
        low, high = np.minimum(page, others), np.maximum(page, others)
        mixed = low.astype(np.uint64) << np.uint64(32) | high.astype(np.uint64)
        for _ in range(3):
            mixed = (mixed ^ mixed >> np.uint64(31)) * np.uint64(0x9E3779B97F4A7C15)
        return (mixed >> np.uint64(40)).astype(np.float32) / (1 << 24)
