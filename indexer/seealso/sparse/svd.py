"""A sparse matrix's leading singular vectors, by Halko's randomised method.

scikit-learn has it too, but takes longer to import than a middling site takes to compute.
"""

from typing import TYPE_CHECKING

import numpy as np

from seealso.sparse.kernels import Array

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_EXTRA_DIMENSIONS, _POWER_STEPS, _COLUMNS_AT_ONCE = 10, 2, 68


def left_vectors(matrix: "csr_array", rank: int) -> tuple[Array, Array]:
    """U and Σ, padded with zeros up to the rank."""
    count, transposed = matrix.shape[0], matrix.T.tocsr()
    size = count, min(count, rank + _EXTRA_DIMENSIONS)
    left: Array = np.random.default_rng(0).standard_normal(size, np.float32)
    for _ in range(_POWER_STEPS):
        left = _times(matrix, _times(transposed, left))
        squares, axes = _axes(left)
        left = left @ (axes / np.sqrt(squares))  # Now orthonormal.
    squares, axes = _axes(_times(transposed, left))
    padding = 0, max(rank - len(squares), 0)
    return np.pad(left @ axes[:, :rank], ((0, 0), padding)), np.pad(
        np.sqrt(squares[:rank]), padding
    )


def _times(matrix: "csr_array", columns: Array) -> Array:
    """SciPy frees the GIL, and a few columns at a time stay in the processor's cache."""
    from seealso.workers import Workers  # A query imports this module, and need not wait.

    parts = np.array_split(columns, 1 + columns.shape[1] // _COLUMNS_AT_ONCE, axis=1)
    with Workers() as workers:
        return np.hstack(list(workers.threads.map(matrix.dot, parts)))


def _axes(columns: Array) -> tuple[Array, Array]:
    """The squared singular values that are not lost in rounding, and their right vectors."""
    wide = columns.astype(np.float64)
    squares, axes = np.linalg.eigh(wide.T @ wide)
    kept = np.flatnonzero(squares > 1e-9 * squares.max(initial=0))[::-1]
    return squares[kept].astype(np.float32), axes[:, kept].astype(np.float32)
