"""Explicit Semantic Analysis, and the projection that stands in for it.

C holds the plain TF-IDF vectors of the concept pages, and a page p has the concept vector Cp. With
C ≈ UΣVᵀ, one product p·V gives both projections: itself for TF-IDF, and times Σ for concepts.
These are the dense vectors of the spaces `terms` and `concepts`, each in its own FAISS index.
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial

import numpy as np

from seealso.cache import Lifetime, Slot
from seealso.generation.page_text import PageText
from seealso.generation.pages import PageTable, Words
from seealso.generation.parts import Batch, Described, PageArray, Query
from seealso.queries import Reason
from seealso.search.faiss_index import FaissIndex
from seealso.search.vector_space import VectorSpace, index_of
from seealso.signals.base import (
    NAMES_IN_A_REASON,
    SCANNED_A_CANDIDATE,
    Features,
    Pairs,
    Signal,
    naming,
)
from seealso.signals.concept_matrix import ConceptMatrix, by_concept, by_term, concept_matrix
from seealso.signals.links import Links
from seealso.signals.plain_terms import PlainTerms
from seealso.sparse import rows, tables
from seealso.sparse.dense import quantised, unit
from seealso.sparse.kernels import Array, kernel
from seealso.sparse.pairs import cosines
from seealso.sparse.rows import Rows
from seealso.sparse.tables import Table, cell, span

_DIMENSIONS = 256
_UNSCALED = np.ones(_DIMENSIONS, np.float32)
_CANDIDATES = {"terms": 2 / 3, "concepts": 1 / 3}  # As shares of what a signal is asked for.
_CROWD = 1_600  # Concept vectors lie so close that FAISS has to propose so many for the nearest.
_ROUNDING = 1e-3  # A singular value under this share of the first is lost in rounding.
# A page that shares no term with any concept has no vector, so a site of short pages needs many.
_FEWEST_CONCEPTS, _LEAST_SHARE_OF_CONCEPTS = 200, 0.1
_WEAKEST_CONCEPT = 0.06  # The cosine that both pages must have with a concept to be told of it.
_MATRIX = Slot[ConceptMatrix](Lifetime.GENERATION)
_WEIGHTS = Slot[tuple[Array, Array]](Lifetime.STATE)
_TELLING = Slot[tuple[Array, Array]](Lifetime.STATE)


class Concepts(Signal):
    STEP = "Projecting terms"
    FEATURES = ("topics", "concepts")

    pages: Array  # The page of each concept,
    scales: Array  # and its scale in `PlainTerms` at the build.
    postings: Table  # Cᵀ as bare counts, up to the last term that a concept has.
    strengths: Array  # Σ
    left: Array  # U/Σ as [concept, dimension] where concepts are few, since V follows from it.
    right: Array  # Otherwise V as [term, dimension]. Each is int8,
    steps: Array  # with what to multiply each of its rows by.
    projections: PageArray  # p·V, quantised.
    by_terms: FaissIndex
    by_concepts: FaissIndex

    @property
    def spaces(self) -> dict[str, VectorSpace]:
        rows, changed = self.projections, self.generation[PageTable].changed
        return {
            "terms": VectorSpace(rows, _UNSCALED, self.by_terms, changed),
            "concepts": VectorSpace(rows, self.strengths, self.by_concepts, changed, _CROWD),
        }

    def fit(self, batch: Batch) -> None:
        batch.progress("Finding concepts", 0, None)
        plain, pages = self.generation[PlainTerms], self._chosen()
        counts = plain.counts(self.generation.query(pages))
        terms, scales = counts.cells["id"], plain.scales[pages]
        width = int(terms.max(initial=-1)) + 1
        postings = tables.inverted(tables.of(counts, tables.COUNTS), width)
        counts.cells["value"] *= plain.idf[terms] * scales[rows.owners(counts)]
        left, strengths = left_vectors(counts, width)
        left, steps = _in_steps(left * scales[:, None] / np.where(strengths, strengths, 1))
        self.store(pages=pages, scales=scales, postings=postings, strengths=strengths)
        self.store(left=left, right=left[:0], steps=steps)
        if 2 * len(pages) > width:
            right, steps = self._basis
            self.store(left=left[:0], right=right, steps=steps)

    @cached_property
    def _basis(self) -> tuple[Array, Array]:
        """V with each row times its term's idf, and the steps of its rows."""
        if not len(self.left):
            return self.right, self.steps
        terms = np.arange(len(self.postings.starts))
        right, steps = _in_steps(_summed(self.postings, terms, self.left, self.steps))
        return right, steps * self.generation[PlainTerms].idf[terms] ** 2

    def _chosen(self) -> Array:
        """The most linked of the long pages; where few are long, the longest count as long."""
        words, settings = self.generation[PageTable].lengths, self.generation.facts.settings
        long_pages = np.count_nonzero(words >= settings.concept_words)
        fewest = max(_FEWEST_CONCEPTS, int(_LEAST_SHARE_OF_CONCEPTS * settings.concepts))
        by_length = np.argsort(-words, kind="stable")[: max(long_pages, fewest)]
        in_links = self.generation[Links].in_links[by_length]
        most_linked = np.argsort(-in_links, kind="stable")[: settings.concepts]
        # The longest stand together, so that most of a product's reads hit the nearest cache.
        return by_length[np.sort(most_linked)].astype(np.int32)

    def describe(self, batch: Query) -> Described:
        summed = _summed(batch.source[Words].counts, batch.rows, *self._basis)
        return {"projections": quantised(summed)}

    def index(self, batch: Batch) -> None:
        batch.progress("Indexing vectors", 0, None)
        with ThreadPoolExecutor(2) as threads:
            built = threads.map(partial(index_of, self.projections), (_UNSCALED, self.strengths))
            self.store(**dict(zip(("by_terms", "by_concepts"), built, strict=True)))

    def candidates(self, query: Query, count: int, allowed: Array) -> list[Array]:
        own, found = query.source[Concepts].projections[query.rows], []
        for name, space in self.spaces.items():
            wanted = max(int(count * _CANDIDATES[name]), 1)
            vectors, scanned = unit(own * space.scales), SCANNED_A_CANDIDATE * wanted
            found.append(space.candidates(vectors, wanted, allowed, scanned))
        return found

    def features(self, pairs: Pairs) -> Features:
        own = pairs.asking.source[Concepts].projections, pairs.asking.rows
        found = cosines(*own, self.projections, pairs.others, self.strengths)
        return {"topics": found[0], "concepts": found[1]}

    def vectors(self, query: Query) -> tuple[Array, Array]:
        """Each page's ‖Cp‖, and the last one's Cp. A concept no longer shown counts for nothing."""
        weights = self.generation.cache.get(_WEIGHTS, self._weights)
        norms, last = by_concept(self._matrix(), query.source[Words].counts, query.rows, *weights)
        scales = query.source[PlainTerms].scales[query.rows]
        return norms * scales, last * scales[-1:].sum()

    def _weights(self) -> tuple[Array, Array]:
        shown = self.generation[PageTable].shown[self.pages]
        return self.generation[PlainTerms].idf ** 2, self.scales * shown

    def summed(self, weights: Array) -> Array:
        """Cᵀ times the weights, and times the idf once more, as bare counts will meet it."""
        return by_term(self._matrix(), weights * self.scales, self.generation[PlainTerms].idf)

    def _matrix(self) -> ConceptMatrix:
        return self.generation.cache.get(
            _MATRIX, lambda: concept_matrix(self.postings, len(self.pages))
        )

    def _telling(self, query: Query) -> tuple[Array, Array]:
        """The concepts that a reason may name for this page, and its cosines with them."""
        own, shown = self.vectors(query)[1], self.generation[PageTable].recommendable[self.pages]
        told = np.flatnonzero(shown & (own >= _WEAKEST_CONCEPT) & (self.pages != query.page))
        return told, own[told]

    def reasons(self, asked: PageText, other: int) -> Iterator[Reason]:
        told, own = asked.cache.get(_TELLING, lambda: self._telling(asked.query))
        its = self.vectors(self.generation.query(other))[1][told] if len(told) else own
        weaker = np.minimum(own, its) * (self.pages[told] != other)
        order = np.argsort(-weaker, kind="stable")[:NAMES_IN_A_REASON]
        best = told[order[weaker[order] >= _WEAKEST_CONCEPT]]
        return naming("shared_concepts", "shared concepts", asked.titles(self.pages[best]))


def left_vectors(concepts: Rows, width: int) -> tuple[Array, Array]:
    """U and Σ, padded with zeros where the concepts span fewer dimensions than we keep."""
    from sklearn.utils.extmath import randomized_svd
    from threadpoolctl import threadpool_limits

    left = np.zeros((len(concepts.starts), _DIMENSIONS), np.float32)
    strengths = np.zeros(_DIMENSIONS, np.float32)
    if width:
        matrix = rows.as_matrix(concepts, width)
        with threadpool_limits(1):  # More threads gain little, and spin when the cores are busy.
            found, values, _ = randomized_svd(
                matrix,
                _DIMENSIONS,
                n_iter=1,
                power_iteration_normalizer="LU",
                transpose=True,
                random_state=0,
            )
        rank = np.count_nonzero(values > _ROUNDING * values[0])
        left[:, :rank], strengths[:rank] = found[:, :rank], values[:rank]
    return left, strengths


def _in_steps(matrix: Array) -> tuple[Array, Array]:
    steps = np.maximum(np.abs(matrix).max(axis=1, initial=0), 1e-12) / np.float32(127)
    return np.rint(matrix / steps[:, None]).astype(np.int8), steps


def _summed(counts: Table, numbers: Array, matrix: Array, steps: Array) -> Array:
    """These rows times the matrix."""
    found = np.zeros((len(numbers), _DIMENSIONS), np.float32)
    _multiply(counts, numbers, matrix, steps, found)
    return found


@kernel
def _multiply(counts: Table, numbers: Array, matrix: Array, steps: Array, found: Array) -> None:
    for row in range(len(numbers)):
        for at in range(*span(counts, numbers[row])):
            place, count = cell(counts, at)
            if place < len(matrix):
                weight = count * steps[place]
                for dimension in range(_DIMENSIONS):
                    found[row, dimension] += weight * np.float32(matrix[place, dimension])
