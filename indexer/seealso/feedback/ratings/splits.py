"""Hiding ratings, and measuring how well they are found again."""

import numpy as np

from seealso.errors import BadInput
from seealso.feedback.learning.user_items import Array, UserItems

COLD, COLD_SHARE = "cold", 0.2
LIST_LENGTH = 10
RELEVANT_FROM = 0.75  # A share of the scale, which is 4 and up on one of 1 to 5.


def checked_split(split: str | int) -> str:
    name = str(split).strip().lower().removesuffix("%")
    if name != COLD and not (name.isdecimal() and len(name) <= 2 and int(name) > 0):
        raise BadInput(f"a split is a percentage from 1 to 99, or cold, not {split!r}")
    return name


def training_mask(table: UserItems, split: str, seed: int) -> Array:
    """Each user keeps that percentage, and at least one; `cold` hides a fifth of the items."""
    rng = np.random.default_rng(seed)
    if split == COLD:
        items = np.flatnonzero(table.item_counts)
        return ~np.isin(table.items, rng.permutation(items)[: int(len(items) * COLD_SHARE)])
    places = np.empty(len(table), np.int64)
    places[np.lexsort((rng.random(len(table)), table.users))] = np.arange(len(table))
    kept = np.maximum(np.round(table.user_counts * int(split) / 100), 1)
    return places - table.starts[table.users] < kept[table.users]


def relevance_bar(table: UserItems) -> float:
    return float(table.values.min() + RELEVANT_FROM * np.ptp(table.values))


def high_ratings(table: UserItems) -> Array:
    """How many each item has. Lists in this order are the baseline `popularity`."""
    return np.bincount(table.items, table.values >= relevance_bar(table), table.shape[1])


def ndcg(scores: Array, barred: Array, relevant: Array, ties: Array) -> float:
    """nDCG@10 of a list by `scores`, then by `ties`. `barred` and `relevant` are item numbers."""
    scores = scores.astype(np.float64)
    scores[barred] = -np.inf
    length = min(LIST_LENGTH, len(scores))
    best = np.flatnonzero(scores >= np.partition(scores, -length)[-length])
    best = best[np.lexsort((-ties[best], -scores[best]))][:length]
    discounts = 1 / np.log2(np.arange(length) + 2)
    return float(np.isin(best, relevant) @ discounts / discounts[: len(relevant)].sum())


def biases(table: UserItems, damping: float = 5) -> tuple[Array, Array]:
    """The plain baseline: the mean with each user's bias, and each item's bias."""
    centred, users = table.values - table.values.mean(), np.zeros(table.shape[0])
    for _ in range(20):
        sums = np.bincount(table.items, centred - users[table.users], table.shape[1])
        items = sums / (table.item_counts + damping)
        users = table.user_means(centred - items[table.items], damping)
    return table.values.mean() + users, items
