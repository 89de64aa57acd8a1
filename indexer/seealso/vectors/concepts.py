"""Explicit Semantic Analysis, and the projection that stands in for it in searches.

C holds the `trm` vectors of the concept pages, and a page p has the concept vector Cp. With
C ≈ UΣVᵀ, one product p·V gives both projections: itself for TF-IDF, and times Σ for concepts.
"""

from typing import NamedTuple

import numpy as np

from seealso.settings import Settings
from seealso.sparse import rows
from seealso.sparse.kernels import Array, kernel
from seealso.sparse.rows import Rows

DIMENSIONS = 256
FEWEST_CONCEPTS = 200


class Concepts(NamedTuple):
    pages: Array  # The page of each concept.
    vectors: Rows  # C
    postings: Rows  # Cᵀ
    basis: Array  # V, [term, dimension], up to the last term that a concept has.
    strengths: Array  # Σ


def choose_concepts(words: Array, in_links: Array, settings: Settings) -> Array:
    """The most linked of the long pages; where few are long, the longest count as long."""
    long_pages = np.count_nonzero(words >= settings.concept_words)
    by_length = np.argsort(-words, kind="stable")[: max(long_pages, FEWEST_CONCEPTS)]
    by_links = by_length[np.argsort(-in_links[by_length], kind="stable")]
    return np.sort(by_links[: settings.concepts]).astype(np.int32)


def factorise(pages: Array, vectors: Rows) -> Concepts:
    width = int(vectors.cells["id"].max(initial=-1)) + 1
    basis = np.zeros((width, DIMENSIONS), np.float32)
    strengths = np.zeros(DIMENSIONS, np.float32)
    if width:
        from sklearn.utils.extmath import randomized_svd

        matrix = rows.as_matrix(vectors, width)
        rank = min(DIMENSIONS, *matrix.shape)
        left, singular, _ = randomized_svd(matrix, rank, n_iter=2, random_state=0)
        rank = int(np.count_nonzero(singular > 1e-3 * singular[0]))
        strengths[:rank] = singular[:rank]
        # From U, which is orthonormal, so that a projection is never longer than its vector.
        basis[:, :rank] = matrix.T @ left[:, :rank] / singular[:rank]
    return Concepts(pages, vectors, rows.inverted(vectors, width), basis, strengths)


@kernel
def project(vectors: Rows, basis: Array) -> Array:
    bounds, cells = vectors
    projected = np.zeros((len(bounds), DIMENSIONS), np.float32)
    for page in range(len(bounds)):
        for cell in range(bounds[page, 0], bounds[page, 1]):
            term, weight = cells[cell]["id"], cells[cell]["value"]
            if term < len(basis):
                for dimension in range(DIMENSIONS):
                    projected[page, dimension] += weight * basis[term, dimension]
    return projected


def unit(vectors: Array) -> Array:
    """Scale dense vectors to length 1; zero vectors stay zero."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
