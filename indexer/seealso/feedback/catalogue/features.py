"""What the models know about items besides their ratings."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from seealso.feedback.learning.user_items import Array
from seealso.signals.terms import rarity
from seealso.sparse import rows

# Each kind gives one kernel: the cosine of two items' rows.
KINDS = ("text", "categories", "category_words", "links", "genres", "years", "size", "meaning")
MOST_FEATURES = 128  # An item keeps this many of each kind, the heaviest.
MEANING_RANK = 48


class ItemFeatures:
    """For each kind, a row of length 1 for each item that has anything of that kind."""

    def __init__(self, blocks: Mapping[str, sparse.csr_array]) -> None:
        self.blocks = {kind: blocks[kind] for kind in KINDS}

    def joined(
        self, weights: Sequence[float] | Array, kinds: Sequence[str] = KINDS
    ) -> sparse.csr_array:
        """Rows whose inner products are the weighted sums of the kinds' cosines."""
        pairs = zip(kinds, np.sqrt(weights, dtype=np.float32), strict=True)
        return sparse.hstack([self.blocks[kind] * root for kind, root in pairs], format="csr")

    @cached_property
    def subjects(self) -> tuple[sparse.csr_array, ...]:
        """The page as a whole, the genres and the year."""
        return self.joined([0.25] * 4, KINDS[:4]), self.blocks["genres"], self.blocks["years"]


def weighted(bag: sparse.csr_array, sample: Array | slice = slice(None)) -> sparse.csr_array:
    """Sets of features as unit rows, in which a shared feature counts once by its rarity."""
    counted = bag[sample]
    holders = np.bincount(counted.indices, minlength=bag.shape[1]).clip(1)
    weights = np.sqrt(rarity(holders, counted.shape[0]) + 1)[bag.indices]
    sets = rows.packed(np.diff(bag.indptr), rows.cells_of(bag.indices, 1))
    return rows.as_matrix(rows.unit_vectors(sets, weights, MOST_FEATURES)[0], bag.shape[1])


def principal_parts(vectors: Array, sample: Array | slice = slice(None)) -> sparse.csr_array:
    """An encoder's vectors, along the few directions in which these items differ most.

    Every command that predicts needs this, and importing scikit-learn's PCA would make each take
    a third longer.
    """
    known: Any = vectors.any(axis=1, keepdims=True)
    mean = vectors[sample].sum(axis=0, dtype=np.float32) / max(known[sample].sum(), 2)
    centred = ((vectors - mean) * known).astype(np.float32)
    parts = centred @ np.linalg.eigh(centred[sample].T @ centred[sample])[1][:, -MEANING_RANK:]
    return sparse.csr_array(parts / np.linalg.norm(parts, axis=1, keepdims=True).clip(1e-6))
