"""Predictions and personal lists, from whichever model was fitted."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from seealso.feedback.catalogue.items import Catalogue
from seealso.feedback.catalogue.shortlist import shortlist, suits
from seealso.feedback.learning.user_items import Array, UserHistory
from seealso.feedback.ratings.live_model import FittedModel
from seealso.feedback.ratings.models.rating_blend import RatingBlend, Viewer
from seealso.feedback.records import Basis, Influence, Prediction, Recommendation
from seealso.query.reader import Reader
from seealso.storage.feedback.state import RatingState

USERS_AT_ONCE = 5_000
UNKNOWN = -1
# The key says whether the user has ratings. The three values are for an item of which nothing is
# known, one with content, and one with ratings.
_BASES: dict[bool, tuple[Basis, Basis, Basis]] = {
    False: ("global_mean", "item_content", "item_ratings"),
    True: ("user_mean", "content", "ratings"),
}


@dataclass(frozen=True)
class _Predicted:
    """One user's predicted ratings of some items."""

    history: UserHistory
    items: Array
    ratings: Array
    informed: Array  # Whether anything about the item went into its rating.
    influences: Callable[[int], Array]


class Predictor:
    def __init__(
        self, reader: Reader, state: RatingState, catalogue: Catalogue, model: FittedModel
    ) -> None:
        self._reader, self._snapshot = reader, reader.snapshot
        self._catalogue, self._model = catalogue, model
        self._lowest, self._highest = state.scale or (-np.inf, np.inf)
        self._solved: tuple[UserHistory, Viewer] | None = None

    def predict(self, pairs: Sequence[tuple[str, str]], because: int) -> list[Prediction]:
        names = {item for _, item in pairs}
        self._catalogue.need_named(self._snapshot, names)
        places = {item: self._find(item) for item in names}
        by_user = defaultdict(list)
        for at, (user, _) in enumerate(pairs):
            by_user[user].append(at)
        users, answers = list(by_user), {}
        for start in range(0, len(users), USERS_AT_ONCE):
            some = users[start : start + USERS_AT_ONCE]
            histories = [self._catalogue.history(self._snapshot, user) for user in some]
            items = [np.array([places[pairs[at][1]] for at in by_user[user]]) for user in some]
            for user, found in zip(some, self._rate(histories, items), strict=True):
                for at, (rating, basis, moved) in zip(
                    by_user[user], self._told(found, because), strict=True
                ):
                    answers[at] = Prediction(*pairs[at], rating, basis, moved)
        return [answers[at] for at in range(len(pairs))]

    def recommend(
        self,
        user: str | None,
        sent: Mapping[str, float],
        exclude: list[str],
        genres: list[str],
        wanted: slice,
        because: int,
    ) -> list[Recommendation]:
        catalogue = self._catalogue
        catalogue.need_named(self._snapshot, [*sent, *exclude])
        history = self._with_sent(catalogue.history(self._snapshot, user), sent)
        short = None
        if isinstance(self._model, RatingBlend) and suits(catalogue, exclude, genres, wanted):
            short = shortlist(self._reader, catalogue, history.items, self._model.taken())
        if not short:
            catalogue.need()
        among = short.items if short else None
        items = catalogue.offered(self._snapshot, history.items, exclude, genres, among)
        if isinstance(self._model, RatingBlend):
            scores = self._viewer(self._model, history).scores(short)
            scores = np.exp(scores[short.places(items) if short else items])
        else:
            everything = next(self._rate([history], [items]))
            scores = np.where(everything.informed, everything.ratings, self._lowest)
        order = catalogue.best(items, scores, wanted, self._model.counts[items])
        scores = scores.astype(np.float32)
        told = self._told(next(self._rate([history], [items[order]])), because)
        rows = [catalogue.rows[item] for item in items[order]]
        return [
            Recommendation(row.id, row.title, float(score), rating, basis, row.page, row.url, moved)
            for row, score, (rating, basis, moved) in zip(rows, scores[order], told, strict=True)
        ]

    def _viewer(self, blend: RatingBlend, history: UserHistory) -> Viewer:
        """A list and its predictions share one solve."""
        if self._solved is None or self._solved[0] is not history:
            self._solved = history, blend.for_user(history)
        return self._solved[1]

    def _find(self, name: str, loosely: bool = False) -> int:
        place = self._catalogue.find(self._snapshot, name, loosely=loosely)
        return UNKNOWN if place is None else place

    def _with_sent(self, history: UserHistory, sent: Mapping[str, float]) -> UserHistory:
        if not sent:
            return history
        values = dict(zip(history.items.tolist(), history.values.tolist(), strict=True))
        fitted = dict(zip(values, history.fitted.tolist(), strict=True))
        values |= {self._find(name, loosely=True): rating for name, rating in sent.items()}
        values.pop(UNKNOWN, None)
        then = np.array([fitted.get(item, np.nan) for item in values])
        return UserHistory(np.array(list(values), np.int32), np.array(list(values.values())), then)

    def _rate(self, histories: list[UserHistory], asked: list[Array]) -> Iterator[_Predicted]:
        model = self._model
        if isinstance(model, RatingBlend):
            for history, items in zip(histories, asked, strict=True):
                viewer = self._viewer(model, history)
                informed = (items != UNKNOWN) & (
                    (model.counts[items] > 0) | self._catalogue.described[items]
                )
                ratings = np.where(informed, viewer.ratings(items), viewer.usual_rating())
                yield _Predicted(history, items, ratings, informed, viewer.influences)
            return
        sizes = [len(items) for items in asked]
        users = np.repeat(np.arange(len(asked)), sizes)
        found = model.predict(histories, users, np.concatenate(asked))
        parts = (np.split(column, np.cumsum(sizes)[:-1]) for column in found)
        for history, items, ratings, informed in zip(histories, asked, *parts, strict=True):
            yield _Predicted(history, items, ratings, informed, partial(model.influences, history))

    def _told(
        self, found: _Predicted, because: int
    ) -> Iterator[tuple[float, Basis, tuple[Influence, ...]]]:
        bases = _BASES[bool(len(found.history))]
        kinds = found.informed * (1 + (self._model.counts[found.items] > 0))
        ratings = np.clip(found.ratings, self._lowest, self._highest)
        for item, rating, kind in zip(
            found.items.tolist(), ratings.tolist(), kinds.tolist(), strict=True
        ):
            explained = because and kind and len(found.history)
            yield rating, bases[kind], self._strongest(found, item, because) if explained else ()

    def _strongest(self, found: _Predicted, item: int, count: int) -> tuple[Influence, ...]:
        items, values = found.history.items, found.history.values
        effects = np.where(self._catalogue.hidden[items], 0, found.influences(item))
        strongest = [
            at for at in np.argsort(-np.abs(effects), kind="stable")[:count] if effects[at]
        ]
        rows = [self._catalogue.rows[items[at]] for at in strongest]
        return tuple(
            Influence(row.id, row.title, float(values[at]), float(effects[at]))
            for row, at in zip(rows, strongest, strict=True)
        )
