"""The five models of Aygün and Herdağdelen, "The hitchhiker's guide to recommendations" (2009)."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

import numpy as np

from seealso.graph import links
from seealso.ranking.generation import Generation
from seealso.ranking.model import NOTHING, Model, Scored
from seealso.sparse import rows
from seealso.sparse.in_place import grown
from seealso.sparse.kernels import Array
from seealso.sparse.postings import EXHAUSTIVE, Postings, Tally, add_rows, dots, search
from seealso.vectors.concepts import project


def trm_vector(generation: Generation, page: int) -> tuple[Array, Array]:
    """The page's terms and their weights, of length 1."""
    words = rows.row(generation.site.words, page)
    idf = generation.lexicon.vocabulary.trm_idf[words["id"]]
    weights = words["value"] * idf * generation.texts.trm_scales[page]
    return words["id"][weights > 0], weights[weights > 0]


def concept_vector(generation: Generation, page: int) -> Array:
    """Cp. A concept whose page is no longer shown counts for nothing."""
    concepts = generation.lexicon.concepts
    terms, weights = trm_vector(generation, page)
    known = terms < len(concepts.postings.bounds)
    vector = np.zeros(len(concepts.pages), np.float32)
    add_rows(concepts.postings, terms[known], weights[known], vector)
    return vector * generation.site.shown[concepts.pages]


def _projected(generation: Generation, page: int) -> Array:
    terms, weights = trm_vector(generation, page)
    vector = rows.packed(np.array([len(terms)]), rows.cells_of(terms, weights))
    return project(vector, generation.lexicon.concepts.basis)[0]


class Trm(Model):
    """The cosine of TF-IDF vectors."""

    POSTINGS_A_PAGE = 1_000  # Read for each page asked for.
    SMALL_SITE_FACTOR = 8
    LONG_PAGE = 400  # Terms. On a large site, FAISS is worth its time for such pages only.
    RESCORED = 5  # Pages scored in full for each page asked for.

    def __init__(self, generation: Generation) -> None:
        super().__init__(generation)
        self._terms = np.zeros(0, np.float32)
        self._tally = Tally(np.zeros(0, np.float32), np.zeros(0, np.int32))

    def propose(self, page: int, count: int, allowed: Array, exact: bool) -> Scored:
        site, texts = self.generation.site, self.generation.texts
        self._tally = Tally(*(grown(part, len(site.pages) + 1) for part in self._tally))
        postings = Postings(texts.postings, texts.fresh_postings, site.postings.changed)
        with self._asking(page) as (terms, weights):
            thorough = 1 if self.generation.large else self.SMALL_SITE_FACTOR
            budget, rescored = self.POSTINGS_A_PAGE * thorough * count, self.RESCORED * count
            found = search(
                postings,
                terms,
                weights,
                EXHAUSTIVE if exact else budget,
                rescored,
                allowed,
                self._tally,
            )
            if not exact and rows.lengths(texts.postings, terms).sum() > budget:
                if len(found) < count:  # A filter has taken the heads of the posting lists.
                    found = search(
                        postings, terms, weights, EXHAUSTIVE, rescored, allowed, self._tally
                    )
                if not self.generation.large or len(terms) > self.LONG_PAGE:
                    vector = _projected(self.generation, page)
                    near = self.generation.faiss["trm"].nearest(vector, count, allowed)
                    found = np.union1d(found, near)
            return Scored(found, self._cosines(found)).best_first().where(slice(count))

    def score(self, page: int, others: Array) -> Array:
        with self._asking(page):
            return self._cosines(others)

    @contextmanager
    def _asking(self, page: int) -> Iterator[tuple[Array, Array]]:
        """Spread the page over all terms. Rows hold bare counts, so it carries their idf too."""
        idf = self.generation.lexicon.vocabulary.trm_idf
        terms, weights = trm_vector(self.generation, page)
        weights *= idf[terms]
        self._terms = grown(self._terms, len(idf))
        self._terms[terms] = weights
        try:
            yield terms, weights
        finally:
            self._terms[terms] = 0

    def _cosines(self, pages: Array) -> Array:
        products = dots(self.generation.site.words, pages, self._terms)
        return np.minimum(products * self.generation.texts.trm_scales[pages], 1)


class Con(Model):
    """The cosine of ESA concept vectors: w·p / (‖Cq‖ ‖Cp‖), where w = CᵀCq."""

    PROPOSED = 3_000  # At least this many by FAISS.
    PROPOSED_BY_TERMS = 50

    def __init__(self, generation: Generation) -> None:
        super().__init__(generation)
        self._trm = Trm(generation)
        self._norms: dict[int, float] = {}
        self._norms_of = generation.revision

    def propose(self, page: int, count: int, allowed: Array, exact: bool) -> Scored:
        site = self.generation.site
        if exact:
            found = np.flatnonzero(allowed).astype(np.int32)
        else:
            vector = _projected(self.generation, page) * self.generation.lexicon.concepts.strengths
            near = self.generation.faiss["con"].nearest(
                vector, max(self.PROPOSED, 4 * count), allowed
            )
            if not len(near):  # Its concepts lie outside the projection, if it has any.
                return self.propose(page, count, allowed, exact=True)
            # Rare terms vanish in the projection, and FAISS knows nothing of later changes.
            by_terms = self._trm.propose(page, self.PROPOSED_BY_TERMS, allowed, exact=False).pages
            changed = np.flatnonzero(site.postings.changed & allowed).astype(np.int32)
            found = np.unique(np.concatenate([near, by_terms, changed]))
        products = self._products(page, found)
        found, products = found[products > 0], products[products > 0]

        if self.generation.large and not exact:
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

    def score(self, page: int, others: Array) -> Array:
        return self._cosines(self._products(page, others), others)

    def _products(self, page: int, others: Array) -> Array:
        """w·p / ‖Cq‖"""
        generation = self.generation
        vector = concept_vector(generation, page)
        used = np.flatnonzero(vector).astype(np.int32)
        idf = generation.lexicon.vocabulary.trm_idf
        w = np.zeros(len(idf), np.float32)
        weights = vector[used] / np.float32(_length(vector) or 1)
        add_rows(generation.lexicon.concepts.vectors, used, weights, w)
        return dots(generation.site.words, others, w * idf) * generation.texts.trm_scales[others]

    def _cosines(self, products: Array, pages: Array) -> Array:
        if self._norms_of != self.generation.revision:
            self._norms, self._norms_of = {}, self.generation.revision
        for page in set(pages.tolist()).difference(self._norms):
            self._norms[page] = _length(concept_vector(self.generation, page)) or 1
        norms = np.array([self._norms[page] for page in pages.tolist()], np.float32)
        return np.minimum(products / norms, 1)

    def _estimates(self, pages: Array) -> Array:
        """Nearly each page's ‖Cp‖, taking its terms as unrelated outside the projection."""
        texts, words = self.generation.texts, rows.take(self.generation.site.words, pages)
        outside = self._outside_projection
        values = words.cells["value"] * outside[np.minimum(words.cells["id"], len(outside) - 1)]
        rest = rows.norms(words, values) * texts.trm_scales[pages]
        return np.maximum(np.hypot(texts.concept_floors[pages], rest), 1e-12)

    @cached_property
    def _outside_projection(self) -> Array:
        """For each term, its idf times the length that its column of C loses; then a 0."""
        lexicon = self.generation.lexicon
        postings, basis = lexicon.concepts.postings, lexicon.concepts.basis
        whole = rows.norms(postings, postings.cells["value"]) ** 2
        kept = np.square(basis * lexicon.concepts.strengths).sum(axis=1)
        lost = np.sqrt(np.maximum(whole - kept, 0))
        return np.append(lost * lexicon.vocabulary.trm_idf[: len(lost)], 0).astype(np.float32)

    def _floors(self, pages: Array) -> Array:
        """No more than each page's ‖Cp‖: its projection's length, less the masked concepts."""
        generation = self.generation
        concepts, idf = generation.lexicon.concepts, generation.lexicon.vocabulary.trm_idf
        squares = generation.texts.concept_floors[pages] ** 2 * 0.999
        masked = np.flatnonzero(~generation.site.shown[concepts.pages]).astype(np.int32)
        if len(masked):
            # No weight is negative, so the square of the sum is no less than the sum of squares.
            summed = np.zeros(len(idf), np.float32)
            add_rows(concepts.vectors, masked, np.ones(len(masked), np.float32), summed)
            lost = dots(generation.site.words, pages, summed * idf)
            squares -= (lost * generation.texts.trm_scales[pages]) ** 2
        return np.sqrt(np.maximum(squares, 0))


def _length(vector: Array) -> float:
    return float(np.sqrt(np.square(vector, dtype=np.float64).sum()))


class Bck(Trm):
    """The pages that link here, in the order of `trm`."""

    floor = 0.0
    self_similarity = None

    def propose(self, page: int, count: int, allowed: Array, exact: bool) -> Scored:
        sources = links.neighbours(self.generation.site.links, page, links.IN)
        sources = sources[allowed[sources]]
        return Scored(sources, super().score(page, sources)).best_first()

    def score(self, page: int, others: Array) -> Array:
        return super().score(page, others) * self.similarity(page, others)

    def similarity(self, page: int, others: Array) -> Array:
        sources = links.neighbours(self.generation.site.links, page, links.IN)
        return np.isin(others, sources).astype(np.float32)


class Ref(Model):
    """The number of pages that link to both; ties go by the number that both link to."""

    self_similarity = None

    def propose(self, page: int, count: int, allowed: Array, exact: bool) -> Scored:
        pages, counts = links.shared_neighbours(self.generation.site.links, page, links.IN)
        found = Scored(pages, counts.astype(np.float32)).where(allowed[pages])
        ties = self._counts(page, found.pages, links.OUT)
        return found.where(np.lexsort((found.pages, -ties, -found.scores)))

    def score(self, page: int, others: Array) -> Array:
        itself = (others == page) * self.generation.site.pages["in_links"][page]
        return self._counts(page, others, links.IN) + itself.astype(np.float32)

    def _counts(self, page: int, others: Array, direction: int) -> Array:
        pages, counts = links.shared_neighbours(self.generation.site.links, page, direction)
        at = np.searchsorted(pages, others)
        return (np.append(counts, 0)[at] * (np.append(pages, -1)[at] == others)).astype(np.float32)


class Rnd(Model):
    """Random, and the same on every run: the floor that a model has to clear."""

    floor = 0.0

    def propose(self, page: int, count: int, allowed: Array, exact: bool) -> Scored:
        pages = np.flatnonzero(allowed).astype(np.int32)
        found = Scored(pages, self.score(page, pages))
        if len(pages) > count:
            found = found.where(np.argpartition(-found.scores, count)[:count])
        return found.best_first()

    def score(self, page: int, others: Array) -> Array:
        low, high = np.minimum(page, others), np.maximum(page, others)
        mixed = low.astype(np.uint64) << np.uint64(32) | high.astype(np.uint64)
        for _ in range(3):
            mixed = (mixed ^ mixed >> np.uint64(31)) * np.uint64(0x9E3779B97F4A7C15)
        return (mixed >> np.uint64(40)).astype(np.float32) / (1 << 24)
