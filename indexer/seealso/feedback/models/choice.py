"""Which items a user is likely to choose at all: a softmax over the catalogue.

Its signals are popularity, what people with the same items chose, and likeness of content. Their
weights are learned by hiding some of the ratings and finding them again.
"""

from collections.abc import Callable, Sequence

import numpy as np
from scipy import sparse
from scipy.special import ndtr

from seealso.behaviour.softmax import learn_softmax
from seealso.feedback.models.features import Features
from seealso.feedback.models.item_factors import DAMPING, Spectrum
from seealso.feedback.models.table import Array, History, Table
from seealso.feedback.models.user_kernel import RANK

LIKED = 0.0  # A rating above the mean is a liking.
COARSE_RANK = 8
# In the order of `Signals.of`: popularity and liked popularity; the coarse and the fine filter,
# each also times the user's activity; for page, genres and year, everybody's and the user's.
DEFAULT_WEIGHTS = np.array([0.6, 0.3, 0.1, 0, 0.3, 0, 0, 1.0, 0, 0.5, 0, 0.4])
# Whatever the data says, a list never shuns what is popular or what is like the user's favourites.
LEAST_WEIGHTS: tuple[float | None, ...] = (
    0,
    0,
    None,
    None,
    None,
    None,
    None,
    0.5,
    None,
    0.25,
    None,
    0,
)
OTHER_WEIGHTS = (0.5, 0, 0.2, 0, 0.2, 0)  # Of `Others`, each also times the user's activity.
PRIOR_STRENGTH = 10.0
HIDDEN_SHARE = 0.2
SAMPLE_USERS, SAMPLE_ITEMS = 800, 1_200
USERS_AT_ONCE = 32
SMOOTHING = 5.0  # A user's profile starts as this many of everybody's ratings.

# For events, each [users, all items]: a walk from the users' items through baskets, and EASE.
Others = Callable[[Sequence[History]], tuple[Array, Array]]


class Signals:
    """The signals for `items`, or for all of them."""

    def __init__(
        self, features: Features, spectrum: Spectrum, counts: Array, items: Array | None = None
    ) -> None:
        self._items = slice(None) if items is None else items
        self._basis = spectrum.basis
        self._scale = ((counts + 1.0) ** -DAMPING).astype(np.float32)
        self._share = ((counts + 1.0) / (counts + 1.0).sum()).astype(np.float32)
        # Ridge regression of each item on the others, as in EASE, but of low rank.
        squares = spectrum.strengths**2
        fine = squares / (squares + squares[COARSE_RANK])
        self._filters = []
        for gains in (fine[:COARSE_RANK], fine):
            own = np.square(self._basis[:, : len(gains)]) @ gains
            self._filters.append((gains, 1 / (self._scale * np.maximum(1 - own, 0.05))))
        self._subjects = []
        for rows in features.subjects:
            some = rows if items is None else rows[items]
            own = counts[self._items] * some.multiply(some).sum(axis=1)
            everybody = (some @ (rows.T @ counts) - own) / max(counts.sum(), 1)
            self._subjects.append((rows, some, np.maximum(everybody, 0).astype(np.float32) + 0.01))

    def of(
        self,
        histories: Sequence[History],
        counts: Array,
        likes: Array,
        others: Others | None = None,
    ) -> Array:
        """[signals, users, items]. The histories' values are standardised."""
        starts = np.cumsum([0, *map(len, histories)], dtype=np.int32)
        items = np.concatenate([history.items for history in histories]).astype(np.int32)
        values = np.concatenate([history.values for history in histories])

        def matrix(entries: Array) -> sparse.csr_array:
            shape = (len(histories), len(self._scale))
            return sparse.csr_array((entries.astype(np.float32), items, starts), shape=shape)

        # With events, what a single visitor did has no say.
        walked, regressed = others(histories) if others else (np.ones(1), np.zeros(1))
        signals = [np.log(np.maximum(n[self._items] + (not others), 1)) for n in (counts, likes)]
        activity = (np.log(np.maximum(np.diff(starts), 1))[:, None] - 2.5) / 2
        profile = matrix(self._scale[items]) @ self._basis

        def lifts(scores: Array) -> list[Array]:
            scores = np.where(walked > 0, scores, np.minimum(scores, 0)) if others else scores
            totals = np.maximum(np.maximum(scores, 0).sum(axis=1, keepdims=True), 1e-9)
            lift = np.arcsinh(scores[:, self._items] / totals / self._share[self._items])
            return [lift, lift * activity]

        for gains, factors in self._filters:
            basis = self._basis[:, : len(gains)]
            signals += lifts((profile[:, : len(gains)] * gains) @ basis.T * factors)
        # An item that the user disliked hardly speaks for items like it.
        chosen = matrix(2 * ndtr(values - LIKED))
        sizes = chosen.sum(axis=1)[:, None]
        for rows, some, everybody in self._subjects:
            likeness = (some @ (chosen @ rows).T.toarray()).T + 0.01 * sizes
            lift = (likeness / everybody + SMOOTHING) / (sizes + SMOOTHING)
            signals += [np.log(everybody), np.log(lift)]
        if others:
            regressed = regressed * (walked > 0)
            chance = np.log1p(regressed[:, self._items].clip(0) / 0.02)
            signals += [*lifts(walked), *lifts(regressed), chance, chance * activity]
        return np.stack(np.broadcast_arrays(*signals), dtype=np.float32, casting="unsafe")


def count_likes(table: Table) -> Array:
    return np.bincount(table.items[table.values > LIKED], minlength=table.shape[1])


def learn_choice_weights(
    table: Table, features: Features, others: Callable[[Table], Others] | None = None
) -> Array:
    """`table` holds standardised ratings. `others` makes the further signals of a part of it."""
    defaults, least = DEFAULT_WEIGHTS, LEAST_WEIGHTS
    if others:
        defaults, least = np.append(defaults, OTHER_WEIGHTS), least + (None,) * len(OTHER_WEIGHTS)
    rng = np.random.default_rng(0)
    users = rng.permutation(np.flatnonzero(table.user_counts))[:SAMPLE_USERS]
    hidden = np.isin(table.users, users) & (rng.random(len(table)) < HIDDEN_SHARE)
    kept = table.subset(~hidden)
    # A softmax over some of the items has the same weights as one over all, if the choice of
    # items ignores what is hidden.
    chances = kept.item_counts + 0.5
    size = min(SAMPLE_ITEMS, table.shape[1])
    items = rng.choice(table.shape[1], size, replace=False, p=chances / chances.sum())
    wanted = table.subset(hidden).matrix(np.ones(hidden.sum()))[users][:, items].toarray()
    users, wanted = users[wanted.any(axis=1)], wanted[wanted.any(axis=1)]
    if not len(users):
        return defaults
    wanted /= np.sqrt(wanted.sum(axis=1, keepdims=True))  # Heavy users must not rule.
    barred = kept.matrix(np.ones(len(kept)))[users][:, items].toarray() > 0

    spectrum = Spectrum.of(kept, np.ones(len(kept)), RANK)
    source, likes = Signals(features, spectrum, kept.item_counts, items), count_likes(kept)
    more = others and others(kept)
    parts = [
        source.of([kept.history(user) for user in some], kept.item_counts, likes, more)
        for some in np.array_split(users, -(-len(users) // USERS_AT_ONCE))
    ]
    return learn_softmax(np.concatenate(parts, 1), wanted, barred, defaults, PRIOR_STRENGTH, least)
