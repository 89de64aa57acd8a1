"""EASE (Steck 2019): a ridge regression of each item on the others, as sparse rows."""

import numpy as np
from scipy import linalg, sparse

from seealso.feedback.learning.user_items import Array, UserItems

MOST_ITEMS = 4_000  # Only the most taken items count, as the time is cubic in their number.
KEPT = 200  # Each item keeps this many weights.
SIZE_DAMPING = 10


def item_weights(table: UserItems) -> tuple[Array, Array]:
    """Each [items, KEPT]: the items that an item speaks for or against, and how strongly."""
    counts, sizes = table.item_counts, table.user_counts + SIZE_DAMPING
    items = np.argsort(-counts, kind="stable")[: min(MOST_ITEMS, np.count_nonzero(counts > 1))]
    others = np.zeros((len(counts), KEPT), np.int32)
    weights = np.zeros(others.shape, np.float16)
    if len(items) > 1:
        # Heavy users say less of each pair, and much-taken items are held back more.
        rows = table.matrix((sizes / sizes.mean())[table.users] ** -0.25)[:, items]
        gram = (rows.T @ rows).toarray()
        gram[np.diag_indices_from(gram)] += gram.diagonal() + 30 + 2 * np.sqrt(
            counts @ counts / counts.sum()
        )  # fmt: skip
        found = linalg.inv(gram, overwrite_a=True, check_finite=False)
        found /= -found.diagonal().copy()
        np.fill_diagonal(found, 0)
        kept = min(KEPT, len(items))
        best = np.argpartition(-np.abs(found), kept - 1, axis=1)[:, :kept]
        others[items, :kept], weights[items, :kept] = (
            items[best],
            np.take_along_axis(found, best, 1),
        )
    return others, weights


def as_matrix(others: Array, weights: Array) -> sparse.csr_array:
    rows, places = np.nonzero((weights != 0) & (others >= 0))
    entries = weights[rows, places].astype(np.float32), (rows, others[rows, places])
    return sparse.csr_array(entries, shape=(len(others), len(others)))
