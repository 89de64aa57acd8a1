"""Gaussian processes whose kernel is a weighted sum of inner products of item features."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

from seealso.feedback.learning.user_items import Array, UserItems

# The default weights count as this many observed directions, so they rule where data is scarce.
PRIOR_STRENGTH = 6.0
# Small data gets more updates: they are cheap there, and its weights may lie far from the defaults.
LEAST_UPDATES, MOST_UPDATES, UPDATED_CELLS = 6, 40, 1_000_000


def compact(rows: sparse.csr_array) -> tuple[sparse.csr_array, Array]:
    """The rows without their empty columns, and the columns that are left."""
    columns, places = np.unique(rows.indices, return_inverse=True)
    shape = (rows.shape[0], len(columns))
    return sparse.csr_array((rows.data, places, rows.indptr), shape=shape), columns


def solve_dual(
    rows: sparse.csr_array,
    dense: Array,
    noise: Array | float,
    targets: Array,
    start: Array | None = None,
    tolerance: float = 1e-4,
) -> Array:
    """Solve (rows rows' + dense dense' + noise) x = targets, in time linear in the rows.

    The kernel matrix is never formed: conjugate gradients need only products with it.
    """
    if not len(targets):
        return np.zeros(0)
    dense, noise = dense.astype(np.float32), np.asarray(noise, np.float32)
    columns, shape = rows.T, (len(targets), len(targets))
    covariance = LinearOperator(
        shape, lambda x: rows @ (columns @ x) + dense @ (x @ dense) + noise * x, dtype=np.float32
    )
    scaling = LinearOperator(shape, lambda x: x / noise, dtype=np.float32)
    targets, start = targets.astype(np.float32), None if start is None else start.astype(np.float32)
    return cg(covariance, targets, start, rtol=tolerance, maxiter=500, M=scaling)[0].astype(float)


def regress(
    rows: sparse.csr_array,
    dense: Array,
    known: Array,
    noise: Array,
    targets: Array,
    start: Array | None = None,
) -> tuple[Array, Array]:
    """The posterior mean for all rows, given `targets` for the `known` ones, and the dual vector.

    With the dual of an earlier, similar call as its `start`, this takes few steps or none.
    """
    dual = np.zeros(len(dense))
    first = None if start is None else start[known]
    dual[known] = solve_dual(rows[known], dense[known], noise, targets, first)
    return rows @ (rows.T @ dual) + dense @ (dual @ dense), dual


def gram(rows: sparse.csr_array) -> Array:
    """The inner products of all rows. Columns that many of them have are multiplied as dense."""
    rows = compact(rows)[0]
    common = np.bincount(rows.indices, minlength=rows.shape[1]) * 20 > rows.shape[0]
    dense, rare = rows[:, common].toarray(), rows[:, ~common]
    return dense @ dense.T + (rare @ rare.T).toarray()


def sparse_grams(features: sparse.csr_array, groups: Array) -> Array:
    """Inner products within each group of rows: [groups, n] -> [groups, n, n]."""
    count, size = groups.shape
    rows = features[groups.ravel()]
    # With columns of its own for each group, one product gives every block and nothing else.
    group_of = np.repeat(np.arange(count * size) // size, np.diff(rows.indptr))
    columns, places = np.unique(group_of * rows.shape[1] + rows.indices, return_inverse=True)
    apart = sparse.csr_array((rows.data, places, rows.indptr), shape=(count * size, len(columns)))
    product = apart @ apart.T
    blocks = sparse.csr_array(
        (product.data, product.indices % size, product.indptr), shape=(count * size, size)
    )
    return blocks.toarray().reshape(count, size, size)


def dense_grams(rows: Array) -> Array:
    """[groups, n, features] -> [groups, n, n]."""
    return rows @ rows.transpose(0, 2, 1)


def user_samples(
    table: UserItems, users: Array, most: int, rng: np.random.Generator
) -> list[Array]:
    """The places of up to `most` ratings of each user, in batches [users, n] of equal n."""
    by_size = defaultdict(list)
    for user in users:
        places = rng.permutation(np.arange(table.starts[user], table.starts[user + 1]))[:most]
        size = len(places) if len(places) < 8 else len(places) // 8 * 8
        by_size[size].append(places[:size])
    return [np.stack(group) for size, group in by_size.items() if size]


def learn_weights(batches: Sequence[tuple[Array, Array, Array]], defaults: Array) -> Array:
    """Raise the marginal likelihood by MacKay's update, w <- w * a'Ka / tr(inv(S) K).

    A batch is (kernels [k, groups, n, n], known noise variances [groups, n], targets
    [groups, n]). The last weight is that of the identity kernel, which is not among `kernels`.
    """
    weights = defaults
    cells = sum(kernels[0].size for kernels, _, _ in batches)
    for _ in range(int(np.clip(UPDATED_CELLS / cells, LEAST_UPDATES, MOST_UPDATES))):
        explained, expected = np.zeros(len(weights)), np.zeros(len(weights))
        for kernels, noise, targets in batches:
            flat = kernels.reshape(len(kernels), -1)
            covariance = (weights[:-1].astype(np.float32) @ flat).reshape(kernels.shape[1:])
            diagonal = np.arange(targets.shape[1])
            covariance[:, diagonal, diagonal] += noise + weights[-1]
            precision = np.linalg.inv(covariance)
            dual = precision @ targets[:, :, None].astype(np.float32)
            explained += np.append(flat @ dense_grams(dual).ravel(), np.square(dual).sum())
            expected += np.append(flat @ precision.ravel(), precision[:, diagonal, diagonal].sum())
        weights = (weights**2 * np.maximum(explained, 0) + PRIOR_STRENGTH * defaults) / (
            weights * np.maximum(expected, 0) + PRIOR_STRENGTH
        )
    return weights
