"""The five models of Aygün and Herdağdelen, "The hitchhiker's guide to recommendations" (2009)."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from seealso.generation.pages import PageTable, Words
from seealso.generation.parts import Generation, Query
from seealso.models.base import NOTHING, Model, Scored
from seealso.signals.concepts import Concepts
from seealso.signals.links import IN, OUT, Links, linked
from seealso.signals.plain_terms import PlainTerms
from seealso.sparse import rows
from seealso.sparse.kernels import Array, scratch
from seealso.sparse.postings import EXHAUSTIVE, add_rows, dots, search, tally_for


class Trm(Model):
    """The cosine of TF-IDF vectors."""

    POSTINGS_A_PAGE = 1_000  # Read for each page asked for.
    SMALL_SITE_FACTOR = 8
    LONG_PAGE = 400  # Terms. On a large site, FAISS is worth its time for such pages only.
    RESCORED = 5  # Pages scored in full for each page asked for.

    def propose(self, query: Query, count: int, allowed: Array, exact: bool) -> Scored:
        postings, large = self.generation[PlainTerms].postings, self.generation.facts.large
        budget = self.POSTINGS_A_PAGE * (1 if large else self.SMALL_SITE_FACTOR) * count
        with self._spread(query) as (terms, weights, dense):

            def searched(budget: int) -> Array:
                tally = tally_for(len(allowed))
                return search(
                    postings, terms, weights, budget, self.RESCORED * count, allowed, tally
                )

            found = searched(EXHAUSTIVE if exact else budget)
            if not exact and rows.lengths(postings.built, terms).sum() > budget:
                if len(found) < count:  # A filter has taken the heads of the posting lists.
                    found = searched(EXHAUSTIVE)
                if not large or len(terms) > self.LONG_PAGE:
                    concepts = self.generation[Concepts]
                    near = concepts.by_terms.nearest(concepts.project(query), 2 * count, allowed)
                    found = np.union1d(found, near[near >= 0])
            scores = np.minimum(_products(self.generation, found, dense), 1)
        return Scored(found, scores).best_first().where(slice(count))

    def score(self, query: Query, others: Array) -> Array:
        with self._spread(query) as (_, _, dense):
            return np.minimum(_products(self.generation, others, dense), 1)

    @contextmanager
    def _spread(self, query: Query) -> Iterator[tuple[Array, Array, Array]]:
        """Spread the page over all terms. Rows hold bare counts, so it carries their idf too."""
        plain = self.generation[PlainTerms]
        terms, weights = plain.vector(query)
        weights *= plain.idf[terms]
        dense = scratch("dense", len(plain.idf))
        try:
            dense[terms] = weights
            yield terms, weights, dense
        finally:
            dense[terms] = 0


def _products(generation: Generation, pages: Array, dense: Array) -> Array:
    """Of the pages' vectors with a dense one that is multiplied by the idf already."""
    return dots(generation[Words].counts, pages, dense) * generation[PlainTerms].scales[pages]


class Con(Model):
    """The cosine of ESA concept vectors: w·p / (‖Cq‖ ‖Cp‖), where w = CᵀCq."""

    PROPOSED = 3_000  # At least this many by FAISS.
    PROPOSED_BY_TERMS = 50

    def propose(self, query: Query, count: int, allowed: Array, exact: bool) -> Scored:
        concepts = self.generation[Concepts]
        if exact:
            found = np.flatnonzero(allowed).astype(np.int32)
        else:
            vector = concepts.project(query) * concepts.strengths
            near = concepts.by_concepts.nearest(vector, max(self.PROPOSED, 4 * count), allowed)
            if not (near >= 0).any():  # Its concepts lie outside the projection, if it has any.
                return self.propose(query, count, allowed, exact=True)
            # Rare terms vanish in the projection, and FAISS knows nothing of later changes.
            trm = Trm(self.generation, self.snapshot)
            by_terms = trm.propose(query, self.PROPOSED_BY_TERMS, allowed, exact=False).pages
            changed = np.flatnonzero(self.generation[PlainTerms].postings.changed & allowed)
            found = np.unique(np.concatenate([near[near >= 0], by_terms, changed], dtype=np.int32))
        products = self._products(query, found)
        found, products = found[products > 0], products[products > 0]

        if self.generation.facts.large and not exact:
            likeliest = np.argsort(-products / self._estimates(found), kind="stable")[: 3 * count]
            found, products = found[likeliest], products[likeliest]

        # A norm is dear, so they are computed only while a page could still enter the list.
        ceilings = products / np.maximum(self._floors(found), 1e-12)
        order = np.argsort(-ceilings, kind="stable")
        best = NOTHING
        for start in range(0, len(order), count):
            batch = order[start : start + count]
            if len(best.pages) == count and ceilings[batch[0]] < best.scores[-1]:
                break
            scores = self._cosines(products[batch], found[batch])
            both = Scored(np.append(best.pages, found[batch]), np.append(best.scores, scores))
            best = both.best_first().where(slice(count))
        return best

    def score(self, query: Query, others: Array) -> Array:
        return self._cosines(self._products(query, others), others)

    def _products(self, query: Query, others: Array) -> Array:
        """w·p / ‖Cq‖"""
        vector = self.generation[Concepts].vector(query)
        used = np.flatnonzero(vector).astype(np.int32)
        return self._with_sum(used, vector[used] / np.float32(_length(vector) or 1), others)

    def _with_sum(self, concepts: Array, weights: Array, pages: Array) -> Array:
        """The product of each page with a weighted sum of concepts."""
        idf = self.generation[PlainTerms].idf
        summed = np.zeros(len(idf), np.float32)
        add_rows(self.generation[Concepts].vectors, concepts, weights, summed)
        return _products(self.generation, pages, summed * idf)

    def _cosines(self, products: Array, pages: Array) -> Array:
        known = self.generation.memo.setdefault("concept norms", {})
        for page in pages.tolist():
            if page not in known:
                vector = self.generation[Concepts].vector(self.generation.query(page))
                known[page] = _length(vector) or 1
        return np.minimum(products / np.array([known[page] for page in pages.tolist()], "f4"), 1)

    def _estimates(self, pages: Array) -> Array:
        """Nearly each page's ‖Cp‖, taking its terms as unrelated outside the projection."""
        generation = self.generation
        if "outside the projection" not in generation.lasting:
            generation.lasting["outside the projection"] = self._outside_projection()
        outside = generation.lasting["outside the projection"]
        words = rows.take(generation[Words].counts, pages)
        values = words.cells["value"] * outside[np.minimum(words.cells["id"], len(outside) - 1)]
        rest = rows.norms(words, values) * generation[PlainTerms].scales[pages]
        return np.maximum(np.hypot(generation[Concepts].floors[pages], rest), 1e-12)

    def _outside_projection(self) -> Array:
        """For each term, its idf times the length that its column of C loses; then a 0."""
        concepts = self.generation[Concepts]
        whole = rows.norms(concepts.postings, concepts.postings.cells["value"]) ** 2
        kept = np.square(concepts.basis * concepts.strengths).sum(axis=1) * concepts.scales**2
        lost = np.sqrt(np.maximum(whole - kept, 0))
        return np.append(lost * self.generation[PlainTerms].idf[: len(lost)], 0).astype(np.float32)

    def _floors(self, pages: Array) -> Array:
        """No more than each page's ‖Cp‖: its projection's length, less the masked concepts."""
        concepts = self.generation[Concepts]
        squares = concepts.floors[pages] ** 2 * 0.98
        masked = np.flatnonzero(~self.generation[PageTable].shown[concepts.pages]).astype(np.int32)
        if len(masked):
            # No weight is negative, so the square of the sum is no less than the sum of squares.
            squares -= self._with_sum(masked, np.ones(len(masked), np.float32), pages) ** 2
        return np.sqrt(np.maximum(squares, 0))


def _length(vector: Array) -> float:
    return float(np.sqrt(np.square(vector, dtype=np.float64).sum()))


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
