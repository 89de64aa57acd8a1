"""Which items a user is likely to choose at all: a softmax over the catalogue.

Its signals are popularity, what people with the same items chose, and likeness of content. Their
weights are learned by hiding some of the ratings and finding them again.
"""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.special import ndtr

from seealso.feedback.catalogue.features import ItemFeatures
from seealso.feedback.learning.item_factors import DAMPING, RANK, Spectrum
from seealso.feedback.learning.user_items import Array, UserHistory, UserItems
from seealso.models.softmax import learn_softmax

LIKED = 0.0  # A rating above the mean is a liking.
COARSE_RANK = 8
# In the order of `ChoiceSignals.of`: popularity and liked popularity; the coarse and the fine
# filter, each also times the user's activity; for page, genres and year, everyone's and the user's.
DEFAULT_WEIGHTS = np.array([0.6, 0.3, 0.1, 0, 0.3, 0, 0, 1.0, 0, 0.5, 0, 0.4])
# Whatever the data says, a list never shuns what is popular or what is like the user's favourites.
LEAST_WEIGHTS = (0, 0, None, None, None, None, None, 0.5, None, 0.25, None, 0)
# With events: the walk and EASE in two ways, each also times the activity; the time; the
# nearness in words to any one of the latest items, also times the activity.
OTHER_WEIGHTS = (0.3, 0, 0.2, 0, 0.2, 0, 0.3, 0.4, -0.1)
LATEST_ITEMS = 20
PRIOR_STRENGTH = 10.0
HIDDEN_SHARE = 0.2
SAMPLE, EVENTS_SAMPLE = (700, 900), (1_500, 4_000)  # The most users and items to learn on.
RIVALS = 500
USERS_AT_ONCE = 32
SMOOTHING = 5.0  # A user's profile starts as this many of everybody's ratings.

# For events, each [users, all items]: a walk from the users' items through baskets; EASE; and how
# much more each item was taken around the time of the user's last event than at other times.
Others = Callable[[Sequence[UserHistory]], tuple[Array, Array, Array]]


class ChoiceSignals:
    """The signals for `items`, or for all of them. The arrays lack `unlisted` unrated items."""

    def __init__(
        self,
        features: ItemFeatures,
        spectrum: Spectrum,
        counts: Array,
        items: Array | None = None,
        unlisted: int = 0,
    ) -> None:
        self._items = slice(None) if items is None else items
        self._basis = spectrum.basis
        self._scale = ((counts + 1.0) ** -DAMPING).astype(np.float32)
        self._share = ((counts + 1.0) / ((counts + 1.0).sum() + unlisted)).astype(np.float32)
        # Ridge regression of each item on the others, as in EASE, but of low rank.
        squares = spectrum.strengths**2
        fine = squares / (squares + squares[COARSE_RANK])
        self._filters = []
        for gains in (fine[:COARSE_RANK], fine):
            own = np.square(self._basis[:, : len(gains)]) @ gains
            self._filters.append((gains, 1 / (self._scale * np.maximum(1 - own, 0.05))))
        self._text, self._subjects = features.blocks["text"], []
        for rows in features.subjects:
            some = rows if items is None else rows[items]
            own = counts[self._items] * some.multiply(some).sum(axis=1)
            everybody = (some @ (rows.T @ counts) - own) / max(counts.sum(), 1)
            self._subjects.append((rows, some, np.maximum(everybody, 0).astype(np.float32) + 0.01))

    def of(
        self,
        histories: Sequence[UserHistory],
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
        walked, regressed, timely = others(histories) if others else np.ones((3, 1))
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
            nearest = np.log([self._nearness(history) + 0.02 for history in histories])
            signals += [np.log(timely[:, self._items]), nearest, nearest * activity]
        return np.stack(np.broadcast_arrays(*signals), dtype=np.float32, casting="unsafe")

    def _nearness(self, history: UserHistory) -> Array:
        latest = history.items[np.argsort(-history.values, kind="stable")[:LATEST_ITEMS]]
        cosines = self._text[latest] @ self._postings  # Its `power` would sort it first.
        powers = np.square(np.square(cosines.data))
        return np.bincount(cosines.indices, powers, cosines.shape[1])[self._items]

    @cached_property
    def _postings(self) -> sparse.csr_array:
        return self._text.T.tocsr()


def log_chances(logits: Array) -> Array:
    """The log of the softmax."""
    logits = logits - logits.max()
    return logits - np.log(np.exp(logits).sum())


def count_likes(table: UserItems) -> Array:
    return np.bincount(table.items[table.values > LIKED], minlength=table.shape[1])


def learn_choice_weights(
    table: UserItems, features: ItemFeatures, others: Callable[[UserItems], Others] | None = None
) -> Array:
    """`table` holds standardised ratings. `others` makes the further signals of a part of it."""
    added = OTHER_WEIGHTS if others else ()
    defaults, least = np.append(DEFAULT_WEIGHTS, added), LEAST_WEIGHTS + (None,) * len(added)
    rng, (most_users, most_items) = np.random.default_rng(0), EVENTS_SAMPLE if others else SAMPLE
    users = rng.permutation(np.flatnonzero(table.user_counts))[:most_users]
    hidden = np.isin(table.users, users) & (rng.random(len(table)) < HIDDEN_SHARE)
    kept = table.subset(~hidden)
    # A softmax over some of the items has the same weights as one over all, if the choice of
    # items ignores what is hidden.
    chances = kept.item_counts + 0.5
    size = min(most_items, table.shape[1])
    items = rng.choice(table.shape[1], size, replace=False, p=chances / chances.sum())
    wanted = table.subset(hidden).matrix(np.ones(hidden.sum()))[users][:, items].toarray()
    users, wanted = users[wanted.any(axis=1)], wanted[wanted.any(axis=1)]
    if not len(users):
        return defaults
    seen = kept.matrix(np.ones(len(kept)))[users][:, items].toarray() > 0

    # The other items count only by their number, and may be a hundred times as many.
    listed = np.union1d(items, kept.items)
    items, places_of_kept = listed.searchsorted(items), listed.searchsorted(kept.items)
    kept = UserItems(
        kept.users, places_of_kept.astype(np.int32), kept.values, (kept.shape[0], len(listed))
    )
    features = ItemFeatures({kind: rows[listed] for kind, rows in features.blocks.items()})
    spectrum, more = Spectrum.of(kept, np.ones(len(kept)), RANK), others and others(kept)
    source = ChoiceSignals(
        features, spectrum, kept.item_counts, items, table.shape[1] - len(listed)
    )
    likes, parts, places = count_likes(kept), [], []
    for start in range(0, len(users), USERS_AT_ONCE):
        some = slice(start, start + USERS_AT_ONCE)
        found = source.of([kept.history(u) for u in users[some]], kept.item_counts, likes, more)
        # Only the order at the top of a list matters, so the weights are learned there.
        rough = np.where(seen[some], np.inf, -np.tensordot(defaults.astype("f"), found, 1))
        places.append(np.argpartition(rough, min(RIVALS, size) - 1, axis=1)[:, :RIVALS])
        parts.append(np.take_along_axis(found, places[-1][None], 2))
    wanted, seen = (np.take_along_axis(each, np.vstack(places), 1) for each in (wanted, seen))
    wanted /= np.sqrt(wanted.sum(axis=1, keepdims=True).clip(1))  # Heavy users must not rule.
    return learn_softmax(np.hstack(parts), wanted, seen, defaults, PRIOR_STRENGTH, least)
