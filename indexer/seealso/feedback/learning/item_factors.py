"""Item vectors from the truncated SVD of a users-by-items matrix."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from seealso.feedback.learning.user_items import Array, UserItems

RANK = 64
# Each entry is divided by this power of its user's and its item's numbers of ratings, so that
# heavy users and famous items do not take all the dimensions.
DAMPING = 0.25


@dataclass(frozen=True)
class Spectrum:
    basis: Array  # [items, rank]: the right singular vectors; zeros past the matrix's own rank.
    strengths: Array  # [rank]: the singular values.

    @classmethod
    def of(cls, table: UserItems, values: Array, rank: int) -> "Spectrum":
        rated = np.flatnonzero(table.item_counts)
        entries = damped(values, table.user_counts[table.users], table.item_counts[table.items])
        basis = np.zeros((table.shape[1], rank), np.float32)
        strengths = np.ones(rank, np.float32)
        if entries.any():
            matrix = table.matrix(entries)[:, rated]
            found, vectors = _singular(matrix, rank)
            real = int((found > found[0] * 1e-2).sum())
            basis[rated, :real] = vectors[:real].T
            strengths[:] = found[real - 1]
            strengths[:real] = found[:real]
        return cls(basis, strengths)

    def vectors(self, items: Array) -> Array:
        return self.basis[items] * self.strengths

    def cosines(self, item: int) -> Array:
        """The cosine of every item's vector with this item's."""
        (rated, directions), found = self._directions, np.zeros(len(self.basis), np.float32)
        own = self.basis[item] * self.strengths
        found[rated] = directions @ own / max(np.linalg.norm(own), 1e-9)
        return found

    @cached_property
    def _directions(self) -> tuple[Array, Array]:
        """The items that have a vector, which on a large site are few, and theirs at length 1."""
        vectors = self.vectors(rated := np.flatnonzero(self.basis.any(axis=1)))
        return rated, vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)

    def vectors_without(self, items: Array, entries: Array) -> Array:
        """The vectors of a user's items, less what that user's own `entries` put into them.

        Otherwise a user's items would look alike just because this user rated them all.
        """
        basis = self.basis[items]
        own = entries @ basis / self.strengths
        return basis * self.strengths - np.outer(entries, own).astype(np.float32)


def _singular(matrix: sparse.csr_array, rank: int) -> tuple[Array, Array]:
    from sklearn.utils.extmath import randomized_svd

    return randomized_svd(matrix, min(rank, *matrix.shape), n_iter=3, random_state=0)[1:]


def damped(values: Array, user_counts: Array | int, item_counts: Array) -> Array:
    counts = np.maximum(np.multiply(user_counts, item_counts, dtype=np.float32), 1)
    return (values * counts**-DAMPING).astype(np.float32)
