"""What the models know about items besides their ratings."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np
from scipy import sparse

from seealso.feedback.models.table import Array

# Each kind is a bag of features and gives one kernel: the cosine of two items' bags.
KINDS = ("text", "categories", "category_words", "links", "genres", "years", "size")
MOST_FEATURES = 128  # Of one kind for one item: the heaviest are kept.


class Features:
    """Weighted rows of length 1 for each kind, with one row for each item."""

    def __init__(self, bags: Mapping[str, sparse.csr_array]) -> None:
        self.blocks = {kind: _weighted(bags[kind]) for kind in KINDS}
        self.count = self.blocks[KINDS[0]].shape[0]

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


def _weighted(bag: sparse.csr_array) -> sparse.csr_array:
    count = bag.shape[0]
    holders = np.bincount(bag.indices, minlength=bag.shape[1])
    # The root of the usual idf, so that a shared feature counts by its idf once, not twice.
    rarity = np.sqrt(np.log((1 + count) / (1 + holders)) + 1).astype(np.float32)
    data = (1 + np.log(bag.data)) * rarity[bag.indices]
    for row in np.flatnonzero(np.diff(bag.indptr) > MOST_FEATURES):
        weights = data[bag.indptr[row] : bag.indptr[row + 1]]
        weights[weights < np.partition(weights, -MOST_FEATURES)[-MOST_FEATURES]] = 0
    rows = np.repeat(np.arange(count), np.diff(bag.indptr))
    data /= np.sqrt(np.bincount(rows, data**2, count))[rows]
    weighted = sparse.csr_array((data, bag.indices.copy(), bag.indptr.copy()), shape=bag.shape)
    weighted.eliminate_zeros()
    return weighted
