"""Item-item collaborative filtering, on real ratings or on a matrix filled from content.

`item-knn` predicts by adjusted cosine and a weighted sum over all positive neighbours, or else
gives the user's mean. `filled` (Katz et al. 2011) does the same on the filled matrix, for items
without ratings and for users with fewer ratings than a count that is chosen on validation parts.
A gap is filled with the similarity-weighted mean of the user's ratings of the item's nearest rated
items. A filled value is never given as a prediction.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import TypeAlias

import numpy as np
from scipy import sparse

from seealso.errors import TooLarge
from seealso.feedback.catalogue import paper_similarity
from seealso.feedback.catalogue.items import Catalogue
from seealso.feedback.catalogue.paper_similarity import CELLS_AT_ONCE
from seealso.feedback.learning.user_items import Array, UserHistory, UserItems
from seealso.feedback.records import Mix
from seealso.generation.parts import Generation

NEIGHBOURS = 200
MEAN_DAMPING = 5
# There are fewer neighbours where the filled matrix could otherwise pass this many entries.
MOST_FILLED = 30_000_000
MOST_ITEM_PAIRS = 5_000_000_000
PARTS, VALIDATION_RATINGS, MOST_VALIDATION_ITEMS = 10, 1_500, 2_000
DENSE_FROM = 0.2  # A matrix as full as this takes little more memory dense, and is much faster.

Matrix: TypeAlias = sparse.csr_array | Array


def content_neighbours(
    generation: Generation, catalogue: Catalogue, table: UserItems, mix: Mix, threshold: float
) -> sparse.csr_array:
    """[rated items, items]: how much each rating weighs in filling each gap."""
    rated, (users, items) = np.flatnonzero(table.item_counts), table.shape
    check_size(items, len(rated))
    count = NEIGHBOURS
    if users * items > MOST_FILLED:
        count = int(np.clip(MOST_FILLED * len(rated) / items / len(table), 1, NEIGHBOURS))
    return paper_similarity.neighbours(
        generation, catalogue.paper_features, mix, rated, count, threshold
    ).T.tocsr()


def check_size(items: int, rated: int) -> None:
    if items * rated > MOST_ITEM_PAIRS:
        raise TooLarge(
            f"filling weighs every item against every rated item, at most {MOST_ITEM_PAIRS:,} "
            f"pairs, and these are {items * rated:,}; the model blend has no such limit"
        )


def fill(table: UserItems, neighbours: sparse.csr_array) -> tuple[UserItems, Array]:
    """The enriched matrix, and which of its ratings are artificial."""
    # As the imaginary part, the weights stay beside their sums even where a sum is 0.
    real = table.matrix(np.ones(len(table))).astype(np.complex64)
    real.data = (table.values + 1j).astype(np.complex64)
    sums = (real @ neighbours).tocoo()
    width = np.int64(table.shape[1])
    cells = np.concatenate([table.users * width + table.items, sums.row * width + sums.col])
    values = np.concatenate([table.values, sums.data.real / sums.data.imag])
    cells, first = np.unique(cells, return_index=True)
    users, items = (part.astype(np.int32) for part in np.divmod(cells, width))
    return UserItems(users, items, values[first], table.shape), first >= len(table)


class AdjustedCosine:
    """Between items, over the users who have rated both, less each user's mean."""

    def __init__(self, table: UserItems) -> None:
        centred = table.values - table.user_means(table.values)[table.users]
        centred[np.abs(centred) < 1e-5 * np.abs(table.values)] = 0  # Rounding, not taste.
        self._matrices = [
            _fastest(table.matrix(part).T) for part in (centred, centred**2, np.ones(len(table)))
        ]
        self._step = max(1, CELLS_AT_ONCE // max(table.shape))

    def positive(self, items: Array) -> Iterator[tuple[Array, Array]]:
        """Some of the items at a time, and their similarities [some, all items]."""
        values, squares, ones = self._matrices
        for start in range(0, len(items), self._step):
            some = items[start : start + self._step]
            own_values, own_squares, own_ones = (_dense(m[some].T) for m in self._matrices)
            lengths = np.sqrt(squares @ own_ones) * np.sqrt(ones @ own_squares)
            found = np.maximum(values @ own_values, 0) / np.where(lengths > 0, lengths, 1)
            found[found < 1e-6] = 0
            found[some, np.arange(len(some))] = 0
            yield some, found.T


class Neighbourhood:
    """`item-knn`; or, given content neighbours, `filled`.

    The filled matrix serves users with fewer than `enough` ratings, and items with none.
    """

    def __init__(
        self, table: UserItems, neighbours: sparse.csr_array | None = None, enough: float = np.inf
    ) -> None:
        table = table.within_shared_scale()
        self.table, self._neighbours = table, neighbours
        self._enough = enough
        self.counts, self.mean = table.item_counts, float(table.values.mean())
        offsets = np.bincount(table.items, table.values - self.mean, table.shape[1])
        self._item_means = self.mean + offsets / (self.counts + MEAN_DAMPING)

    def predict(
        self, histories: list[UserHistory], users: Array, items: Array
    ) -> tuple[Array, Array]:
        """For pairs of a place in `histories` and an item: the rating, and if it had neighbours.

        Without neighbours it is the user's mean, and without ratings of the user the item's mean.
        An item of -1 is unknown.
        """
        sizes = np.array([len(history) for history in histories])[users]
        known_user = sizes > 0
        means = np.array([h.values.mean() if len(h) else self.mean for h in histories])
        informed = ~known_user & (items >= 0) & (self.counts[items] > 0)
        ratings = np.where(informed, self._item_means[items], means[users])
        filling = self._uses_fill(sizes, items)
        for fills in (False, True):
            asked = np.flatnonzero((filling == fills) & known_user & (items >= 0))
            if not len(asked):
                continue
            known = self._known(histories, fills)
            asked = asked[np.argsort(items[asked], kind="stable")]
            for some, similar in self._cosine(fills).positive(np.unique(items[asked])):
                pairs = asked[slice(*np.searchsorted(items[asked], [some[0], some[-1] + 1]))]
                who, place = np.unique(users[pairs], return_inverse=True)
                cell = place, np.searchsorted(some, items[pairs])
                sums, weights = ((matrix[who] @ similar.T)[cell] for matrix in known)
                informed[pairs] = weights > 0
                ratings[pairs[weights > 0]] = sums[weights > 0] / weights[weights > 0]
        return ratings, informed

    def influences(self, history: UserHistory, item: int) -> Array:
        """How far each real rating moves the prediction from the user's mean."""
        fills = bool(self._uses_fill(len(history), item))
        ((_, (similar,)),) = self._cosine(fills).positive(np.array([item]))
        weights = similar[history.items]
        if fills and self._neighbours is not None:
            gives = self._neighbours[history.items]
            totals = gives.sum(axis=0)
            totals[history.items] = 0
            weights = weights + gives @ np.divide(
                similar, totals, out=np.zeros_like(similar), where=totals > 0
            )
        return weights / (weights.sum() or 1) * (history.values - history.values.mean())

    def _uses_fill(self, user_counts: Array | int, items: Array | int) -> Array:
        lacking = (user_counts < self._enough) | (self.counts[items] == 0)
        return lacking & (self._neighbours is not None)

    def _known(self, histories: list[UserHistory], fills: bool) -> tuple[Matrix, Matrix]:
        table = UserItems(
            np.repeat(np.arange(len(histories)), [len(history) for history in histories]),
            np.concatenate([history.items for history in histories]).astype(np.int32),
            np.concatenate([history.values for history in histories]),
            (len(histories), self.table.shape[1]),
        )
        if fills:
            table, _ = fill(table, self._neighbours)
        return _fastest(table.matrix(table.values)), _fastest(table.matrix(np.ones(len(table))))

    def _cosine(self, fills: bool) -> AdjustedCosine:
        return self._filled_cosine if fills else self._real_cosine

    @cached_property
    def _real_cosine(self) -> AdjustedCosine:
        return AdjustedCosine(self.table)

    @cached_property
    def _filled_cosine(self) -> AdjustedCosine:
        return AdjustedCosine(fill(self.table, self._neighbours)[0])


def _fastest(matrix: sparse.sparray) -> Matrix:
    full = matrix.nnz > DENSE_FROM * matrix.shape[0] * matrix.shape[1]
    return matrix.toarray() if full else matrix.tocsr()


def _dense(matrix: Matrix) -> Array:
    return matrix if isinstance(matrix, np.ndarray) else matrix.toarray()


def choose_enough(table: UserItems, neighbours: sparse.csr_array) -> float:
    """The number of ratings from which real ones alone predict better, on validation parts."""
    rng = np.random.default_rng(0)
    items = rng.permutation(np.flatnonzero(table.item_counts))[:MOST_VALIDATION_ITEMS]
    parts = np.where(np.isin(table.items, items), rng.integers(PARTS, size=len(table)), -1)
    counts, savings = np.zeros(0), np.zeros(0)
    for part in range(PARTS):
        held = (parts == part) & (table.subset(parts != part).user_counts[table.users] > 0)
        if not held.any() or len(counts) >= VALIDATION_RATINGS:
            continue
        kept, test = table.subset(~held), table.subset(held)
        who, users = np.unique(test.users, return_inverse=True)
        histories = [kept.history(user) for user in who]
        real, filled = (
            (Neighbourhood(kept, given).predict(histories, users, test.items)[0] - test.values) ** 2
            for given in (None, neighbours)
        )
        counts = np.append(counts, table.user_counts[test.users])
        savings = np.append(savings, filled - real)

    def sure_saving(enough: float) -> float:
        """Less two standard errors, so that chance does not switch the fill off."""
        some = savings[counts >= enough]
        return float(some.sum() - 2 * np.linalg.norm(some))

    return max([np.inf, *2.0 ** np.arange(12, -1, -1)], key=sure_saving)
