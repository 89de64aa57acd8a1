"""The blend's f: how well each item is liked by everybody."""

from dataclasses import dataclass

import numpy as np

from seealso.feedback.catalogue.features import ItemFeatures
from seealso.feedback.learning.gaussian_process import (
    dense_grams,
    gram,
    learn_weights,
    regress,
)
from seealso.feedback.learning.user_items import Array, UserItems

# Variances, as shares of the ratings' own: each kind, a constant, popularity, the item itself.
DEFAULT_WEIGHTS = np.array([0.012, 0.01, 0.02, 0.01, 0.022, 0.02, 0.018, 0.008, 0.06, 0.02, 0.04])
# The weights are learned on this many groups of this many items.
GROUPS, GROUP_ITEMS = 4, 250


@dataclass(frozen=True)
class Effects:
    values: Array  # [items]
    dual: Array  # [items]
    observed: Array  # [items]: what the ratings alone say of each,
    precision: Array  # and how surely.
    weights: Array


def first_guess(table: UserItems, targets: Array) -> Array:
    """Plain damped item biases."""
    values = np.zeros(table.shape[1])
    for _ in range(5):
        users = table.user_means(targets - values[table.items], damping=5)
        sums = np.bincount(table.items, targets - users[table.users], table.shape[1])
        values = sums / (table.item_counts + 5)
    return values


def improve(
    before: Array | Effects,
    table: UserItems,
    targets: Array,
    features: ItemFeatures,
    trends: Array,
    habits: Array,
) -> Effects:
    """One Newton step from `before` towards the posterior mean.

    `trends` is [items, 2]: a constant and popularity. `habits` holds the variances of a user's own
    slopes on those two, and of all else in a rating. The first step learns the weights.
    """
    values = before.values if isinstance(before, Effects) else before
    rated = np.flatnonzero(table.item_counts)
    gradient, precision = _evidence(table, targets - values[table.items], trends, habits)
    observed = values + gradient / np.where(precision > 0, precision, 1)
    if isinstance(before, Effects):
        return posterior(observed, precision, features, trends, before.weights, before.dual)
    weights = _learn(features, trends, rated, observed[rated], 1 / precision[rated])
    return posterior(observed, precision, features, trends, weights)


def posterior(
    observed: Array,
    precision: Array,
    features: ItemFeatures,
    trends: Array,
    weights: Array,
    start: Array | None = None,
) -> Effects:
    rated = np.flatnonzero(precision)
    rows, dense = features.joined(weights[:-3]), trends * np.sqrt(weights[-3:-1])
    noise = 1 / precision[rated] + weights[-1]
    shared, dual = regress(rows, dense, rated, noise, observed[rated], start)
    return Effects(shared + weights[-1] * dual, dual, observed, precision, weights)


def _evidence(
    table: UserItems, residuals: Array, trends: Array, habits: Array
) -> tuple[Array, Array]:
    """The likelihood's gradient and diagonal curvature, with users' slopes integrated out."""
    own = (trends * np.sqrt(habits[:2])).astype(np.float32).T[:, table.items]  # [2, ratings]

    def by_user(values: Array) -> Array:
        return np.bincount(table.users, values, table.shape[0])

    moments = np.array([[by_user(a * b) for b in own] for a in own]).transpose(2, 0, 1)
    inverse = np.linalg.inv(moments + habits[2] * np.eye(2))
    slopes = np.einsum("uab,bu->au", inverse, [by_user(a * residuals) for a in own])
    rest = residuals - sum(own[a] * slopes[a][table.users] for a in range(2))
    leverage = sum(own[a] * own[b] * inverse[:, a, b][table.users] for a, b in np.ndindex(2, 2))
    gradient, precision = (
        np.bincount(table.items, part, table.shape[1]) / habits[2] for part in (rest, 1 - leverage)
    )
    return gradient, precision


def _learn(
    features: ItemFeatures, trends: Array, rated: Array, observed: Array, noise: Array
) -> Array:
    rng = np.random.default_rng(0)
    count = min(-(-len(rated) // GROUP_ITEMS), GROUPS)
    size = min(len(rated) // count, GROUP_ITEMS)
    # Items with more ratings tell more. The choice ignores their values, so it biases nothing.
    chances = noise**-0.5
    chosen = rng.choice(len(rated), count * size, replace=False, p=chances / chances.sum())
    groups = rng.permutation(chosen).reshape(count, size)
    dense = trends[rated[groups]].astype(np.float32)
    kernels = [
        np.stack([gram(rows[rated[g]]) for g in groups]) for rows in features.blocks.values()
    ]
    kernels += [dense_grams(dense[:, :, [trend]]) for trend in range(2)]
    return learn_weights([(np.stack(kernels), noise[groups], observed[groups])], DEFAULT_WEIGHTS)
