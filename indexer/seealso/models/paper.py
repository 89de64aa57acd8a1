"""The five models of Aygün and Herdağdelen, "The hitchhiker's guide to recommendations" (2009)."""

import heapq

import numpy as np

from seealso.generation.pages import PageTable, Words
from seealso.generation.parts import Generation, Query
from seealso.models.base import Model, Scored
from seealso.signals.concepts import Concepts
from seealso.signals.faiss_index import few
from seealso.signals.links import IN, OUT, Links, linked
from seealso.signals.plain_terms import PlainTerms
from seealso.sparse import tables
from seealso.sparse.dense import dots
from seealso.sparse.kernels import Array, scratch
from seealso.sparse.postings import nearest
from seealso.sparse.rows import Rows


class Trm(Model):
    """The cosine of TF-IDF vectors."""

    POSTINGS_A_PAGE = 1_000  # Read for each page asked for.
    SMALL_SITE_FACTOR = 4
    RESCORED = 10  # Pages scored in full for each page asked for.

    def propose(self, query: Query, count: int, allowed: Array, exact: bool) -> Scored:
        vector = self.generation[PlainTerms].heaviest(query, 0)
        effort = count * (1 if self.generation.facts.large else self.SMALL_SITE_FACTOR)
        found = None if exact else few(allowed)
        if found is None and not exact:
            found = self.proposed(vector, effort, allowed)
        if found is None or len(found) < count:  # Perhaps a filter has taken the heads.
            found = allowed.nonzero()[0].astype(np.int32)
        return _best(Scored(found, self._cosines(vector, found)), count)

    def proposed(self, vector: Rows, count: int, allowed: Array) -> Array:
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
    return dots(generation[Words].counts, pages, dense)[0] * generation[PlainTerms].scales[pages]


def _best(found: Scored, count: int) -> Scored:
    """Of those that score above 0."""
    lowest = np.partition(found.scores, -count)[-count] if len(found.scores) > count else 0
    return (
        found.where((found.scores >= lowest) & (found.scores > 0)).best_first().where(slice(count))
    )


class Con(Model):
    """The cosine of ESA concept vectors: w·p / (‖Cq‖ ‖Cp‖), where w = CᵀCq."""

    PROPOSED = 600  # At least this many by FAISS.
    PROPOSED_BY_TERMS = 5
    ESTIMATED = 6  # For each page asked for.
    MARGIN = 0.99  # A norm is seldom below this share of its estimate.

    def propose(self, query: Query, count: int, allowed: Array, exact: bool) -> Scored:
        hurried = self.generation.facts.large and not exact
        pages = self._proposed(query, count, allowed) if hurried else allowed.nonzero()[0]
        products = self._products(query, pages)
        pages, products = pages[products > 0], products[products > 0]
        least = self._floors(pages)
        if hurried:
            likeliest = np.argsort(-products / least, kind="stable")[: self.ESTIMATED * count]
            pages, products = pages[likeliest], products[likeliest]
            least = np.maximum(least[likeliest], self.MARGIN * self._estimates(pages))

        # A norm is dear, so they are computed only while a page could still enter the list.
        norms = self._norms()
        ceilings = products / np.where(norms[pages] > 0, norms[pages], least)
        order, best = np.argsort(-ceilings, kind="stable"), [0.0] * count
        for done, at in enumerate(order):
            if ceilings[at] < best[0]:
                order = order[:done]
                break
            heapq.heappushpop(best, products[at] / self._norm(norms, pages[at]))
        pages = pages[order].astype(np.int32)
        return _best(Scored(pages, np.minimum(products[order] / norms[pages], 1)), count)

    def _proposed(self, query: Query, count: int, allowed: Array) -> Array:
        concepts, plain = self.generation[Concepts], self.generation[PlainTerms]
        if (found := few(allowed)) is not None:
            return found
        vector = query.source[Concepts].projections[query.rows] * concepts.strengths
        near = concepts.by_concepts.nearest(vector, max(self.PROPOSED, 4 * count), allowed)
        if not (near >= 0).any():  # Its concepts lie outside the projection, if it has any.
            return allowed.nonzero()[0]
        # Rare terms vanish in the projection, and FAISS knows nothing of later changes.
        trm = Trm(self.generation, self.snapshot)
        by_terms = trm.proposed(plain.heaviest(query, 0), self.PROPOSED_BY_TERMS, allowed)
        changed = np.flatnonzero(plain.postings.changed & allowed)
        return np.unique(np.concatenate([near[near >= 0], by_terms, changed]))

    def score(self, query: Query, others: Array) -> Array:
        norms = self._norms()
        lengths = np.array([self._norm(norms, page) for page in others], np.float32)
        return np.minimum(self._products(query, others) / lengths, 1)

    def _products(self, query: Query, others: Array) -> Array:
        """w·p / ‖Cq‖"""
        concepts = self.generation[Concepts]
        vector = concepts.vector(query)
        return _products(self.generation, others, concepts.summed(vector / _length(vector)))

    def _norms(self) -> Array:
        """Each page's ‖Cp‖, or 0 while it is not known."""
        memo = self.generation.memo
        if Con not in memo:
            memo[Con] = np.zeros(len(self.generation[PageTable].keys), np.float32)
        return memo[Con]

    def _norm(self, known: Array, page: int) -> np.float32:
        if not known[page]:
            known[page] = _length(self.generation[Concepts].vector(self.generation.query(page)))
        return known[page]

    def _estimates(self, pages: Array) -> Array:
        """Nearly each page's ‖Cp‖, taking its terms as unrelated outside the projection."""
        generation, plain = self.generation, self.generation[PlainTerms]
        lost = generation[Concepts].lost
        squares = dots(
            generation[Words].counts, pages, np.pad(lost, (0, len(plain.idf) - len(lost)))
        )[1]
        return np.hypot(generation[Concepts].floors[pages], np.sqrt(squares) * plain.scales[pages])

    def _floors(self, pages: Array) -> Array:
        """No more than each page's ‖Cp‖: its projection's length, less the masked concepts."""
        concepts = self.generation[Concepts]
        squares = concepts.floors[pages] ** 2 * 0.98
        if (masked := ~self.generation[PageTable].shown[concepts.pages]).any():
            # No weight is negative, so the square of the sum is no less than the sum of squares.
            squares -= _products(self.generation, pages, concepts.summed(masked)) ** 2
        return np.sqrt(np.maximum(squares, 1e-24))


def _length(vector: Array) -> np.float32:
    """Or 1 for a vector of zeros."""
    return np.sqrt(np.square(vector).sum()) or np.float32(1)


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
