"""Explicit Semantic Analysis, and the projection that stands in for it in searches.

C holds the plain TF-IDF vectors of the concept pages, and a page p has the concept vector Cp. With
C ≈ UΣVᵀ, one product p·V gives both projections: itself for TF-IDF, and times Σ for concepts.
"""

from collections.abc import Iterator

import numpy as np

from seealso.generation.page_text import PageText
from seealso.generation.pages import PageTable
from seealso.generation.parts import Batch, Described, PageArray, Query
from seealso.queries import Reason
from seealso.signals.base import NAMES_IN_A_REASON, Features, Pairs, Signal, naming
from seealso.signals.faiss_index import FaissIndex, new_index, quantised
from seealso.signals.links import Links
from seealso.signals.plain_terms import PlainTerms
from seealso.sparse import rows
from seealso.sparse.kernels import Array, kernel
from seealso.sparse.pairs import cosines
from seealso.sparse.postings import add_rows
from seealso.sparse.rows import Rows

_DIMENSIONS = 256
_FEWEST_CONCEPTS = 200
_WEAKEST_CONCEPT = 0.06  # The cosine that both pages must have with a concept to be told of it.


class Concepts(Signal):
    STEP = "Projecting terms"

    pages: Array  # The page of each concept.
    vectors: Rows  # C
    postings: Rows  # Cᵀ
    basis: Array  # V, [term, dimension], up to the last term that a concept has. As int8,
    scales: Array  # and what to multiply each term's row by.
    strengths: Array  # Σ
    projections: PageArray  # p·V, quantised.
    floors: PageArray  # But for rounding, no more than the length of each page's concept vector.
    by_terms: FaissIndex
    by_concepts: FaissIndex

    def fit(self, batch: Batch) -> None:
        batch.progress("Finding concepts", 0, None)
        pages = self._chosen()
        vectors = self.generation[PlainTerms].vectors(self.generation.query(pages))
        width = int(vectors.cells["id"].max(initial=-1)) + 1
        basis = np.zeros((width, _DIMENSIONS), np.float32)
        strengths = np.zeros(_DIMENSIONS, np.float32)
        if width:
            from sklearn.utils.extmath import randomized_svd

            matrix = rows.as_matrix(vectors, width)
            rank = min(_DIMENSIONS, *matrix.shape)
            left, singular, _ = randomized_svd(matrix, rank, n_iter=2, random_state=0)
            rank = int(np.count_nonzero(singular > 1e-3 * singular[0]))
            strengths[:rank] = singular[:rank]
            # From U, which is orthonormal, so that a projection is never longer than its vector.
            basis[:, :rank] = matrix.T @ left[:, :rank] / singular[:rank]
        postings = rows.inverted(vectors, width)
        self.store(pages=pages, vectors=vectors, postings=postings)
        scales = np.maximum(np.abs(basis).max(axis=1, initial=0), 1e-12) / np.float32(127)
        self.store(basis=np.rint(basis / scales[:, None]).astype(np.int8), scales=scales)
        self.store(strengths=strengths)

    def _chosen(self) -> Array:
        """The most linked of the long pages; where few are long, the longest count as long."""
        words, settings = self.generation[PageTable].lengths, self.generation.facts.settings
        long_pages = np.count_nonzero(words >= settings.concept_words)
        by_length = np.argsort(-words, kind="stable")[: max(long_pages, _FEWEST_CONCEPTS)]
        in_links = self.generation[Links].in_links[by_length]
        by_links = by_length[np.argsort(-in_links, kind="stable")]
        return np.sort(by_links[: settings.concepts]).astype(np.int32)

    def describe(self, batch: Query) -> Described:
        projected = self.project(batch)
        floors = np.linalg.norm(projected * self.strengths, axis=1)
        return {"projections": quantised(projected), "floors": floors}

    def project(self, query: Query) -> Array:
        return _project(self.generation[PlainTerms].vectors(query), self.basis, self.scales)

    def index(self, batch: Batch) -> None:
        batch.progress("Filling the indices", 0, None)
        self.store(by_terms=new_index(self.projections))
        self.store(by_concepts=new_index(self.projections, self.strengths))

    def candidates(self, query: Query, count: int, allowed: Array) -> Array:
        own = query.source[Concepts].projections[query.rows].astype(np.float32)
        by_concepts = self.by_concepts.nearest(own * self.strengths, count // 2, allowed)
        return np.hstack([self.by_terms.nearest(own, count, allowed), by_concepts])

    def features(self, pairs: Pairs) -> Features:
        own = pairs.asking.source[Concepts].projections, pairs.asking.rows
        return {
            name: cosines(*own, self.projections, pairs.others, weights)
            for name, weights in (
                ("topics", np.sign(self.strengths)),
                ("concepts", self.strengths**2),
            )
        }

    def vector(self, query: Query) -> Array:
        """One page's Cp. A concept whose page is no longer shown counts for nothing."""
        terms, weights = self.generation[PlainTerms].vector(query)
        known = terms < len(self.postings.bounds)
        vector = np.zeros(len(self.pages), np.float32)
        add_rows(self.postings, terms[known], weights[known], vector)
        return vector * self.generation[PageTable].shown[self.pages]

    def reasons(self, asked: PageText, other: int) -> Iterator[Reason]:
        weaker = np.minimum(self.vector(asked.query), self.vector(self.generation.query(other)))
        weaker[(self.pages == asked.query.page) | (self.pages == other)] = 0
        weaker[~self.generation[PageTable].recommendable[self.pages]] = 0
        strong = np.flatnonzero(weaker >= _WEAKEST_CONCEPT)
        best = strong[np.argsort(-weaker[strong], kind="stable")[:NAMES_IN_A_REASON]]
        return naming("shared_concepts", "shared concepts", asked.titles(self.pages[best]))


@kernel
def _project(vectors: Rows, basis: Array, scales: Array) -> Array:
    bounds, cells = vectors
    projected = np.zeros((len(bounds), _DIMENSIONS), np.float32)
    for page in range(len(bounds)):
        for cell in range(bounds[page, 0], bounds[page, 1]):
            term, weight = cells[cell]["id"], cells[cell]["value"]
            if term < len(basis):
                weight *= scales[term]
                for dimension in range(_DIMENSIONS):
                    projected[page, dimension] += weight * np.float32(basis[term, dimension])
    return projected
