"""Rating predictions and personal lists, helped by the pages about the rated items.

SciPy and Polars are imported by the calls that use them.
"""

import dataclasses
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from seealso.engine import retried_after_repair
from seealso.errors import BadInput, TooLarge
from seealso.feedback.catalogue.item_matches import find_pages
from seealso.feedback.catalogue.page_names import NameCache
from seealso.feedback.checks import check_because, checked_id, checked_ids, checked_number
from seealso.feedback.erasure import erase_user
from seealso.feedback.records import (
    MAX_RATINGS_SENT_ALONG,
    Given,
    Id,
    Influence,
    Item,
    Match,
    Mix,
    Prediction,
    Rating,
    RatingsStatus,
    Recommendation,
    SimilarItem,
)
from seealso.index import Index, engine_of
from seealso.progress import Progress, silent
from seealso.queries import check_page_size
from seealso.settings import RATING_MODELS, RatingModel
from seealso.sources.options import DEFAULTS, ReadOptions, Warn, ignore
from seealso.storage.feedback import event_rows, item_rows, rating_rows
from seealso.storage.feedback.state import RatingState, changing

if TYPE_CHECKING:
    from seealso.feedback.catalogue.items import Catalogue
    from seealso.feedback.ratings.live_model import LiveModel
    from seealso.feedback.ratings.predictions import Predictor
    from seealso.indexing.guard import Impact
    from seealso.query.reader import Reader

__all__ = [
    "Influence", "Item", "Match", "Mix", "Prediction", "Rating", "Ratings", "RatingsStatus",
    "Recommendation", "SimilarItem", "lacks_ratings",
]  # fmt: skip

# A new fit is due when this share of the ratings has changed, and at least this many.
REFIT_SHARE, REFIT_CHANGES = 0.1, 20
Result = TypeVar("Result")


class Ratings:
    """The ratings of an index. Thread-safe; each call sees every committed write."""

    def __init__(self, index: Index) -> None:
        self.index, self._engine = index, engine_of(index)
        self.store = self._engine.store
        self._lock = threading.Lock()
        self._names = NameCache()

    def fit(
        self,
        ratings: Given | None = None,
        *,
        items: Given | None = None,
        corrections: Given | None = None,
        model: RatingModel | None = None,
        replace: bool = False,
        allow_deletes: bool = False,
        kind: str | None = None,
        mix: Mix | None = None,
        threshold: float | None = None,
        read: ReadOptions = DEFAULTS,
        progress: Progress = silent,
        warn: Warn = ignore,
    ) -> RatingsStatus:
        """Add ratings and items to the stored ones, and fit on them all.

        Args:
            ratings: `Rating`s or dicts or tuples of their fields, a data frame, or the path of a
                table of users, items and ratings.
            items: The catalogue, in the same forms. Without one, ratings name pages.
            corrections: A table of items and their pages, which overrules the matching.
            model: "blend", "filled" or "item-knn". It stays for later fits, like the next three.
            kind: The word that marks the items' pages, such as "film".
            mix: The weights of the similarities, for the model "filled".
            threshold: The similarity that a neighbour has to pass, for the model "filled".
            replace: Drop the stored ratings first, and with `items` the stored items.
            allow_deletes: Replace them even if a large share would go.
            read: How to read the tables: their encoding, sheet and columns.
            progress: Is told of each step.
            warn: Is told of doubtful matches, and of rows that were left out.
        """
        from seealso.feedback.imports import rating_import, tables
        from seealso.feedback.ratings import live_model

        if model not in (None, *RATING_MODELS):
            raise BadInput(f"model must be one of {', '.join(RATING_MODELS)}, not {model!r}")
        if replace and ratings is None:
            raise BadInput("replace needs the ratings that take the place of the stored ones")
        settings: dict[str, object] = dataclasses.asdict(mix) if mix else {}
        if threshold is not None:
            settings["threshold"] = _checked_threshold(threshold)
        progress("Reading", 0, None)
        given, listed = tables.ratings_and_items(ratings, items, read, warn)
        fixes = tables.read_corrections(corrections, read)
        progress("Matching", 0, None)
        with self.store.read() as snapshot:
            if replace:
                _impact(rating_import.losses(snapshot, given, listed)).check(allow_deletes)
            settings["model"] = model or RatingState.read(snapshot).model
            rated, anew = given.item_ids if given else (), kind is not None
            matches, settings["kind"] = find_pages(
                snapshot, self._names, listed, fixes, kind, everything=anew, also=rated
            )
        progress("Storing", 0, None)
        rating_import.take_in(self.store, given, listed, matches, settings, replace)
        del given
        with self.store.read() as snapshot:
            rating_import.warn_of_gaps(snapshot, matches, warn)
        live_model.refit(self._engine, progress)
        return self.status()

    def impact(
        self,
        ratings: Given | None = None,
        *,
        items: Given | None = None,
        replace: bool = True,
        read: ReadOptions = DEFAULTS,
        warn: Warn = ignore,
    ) -> "Impact":
        """What `fit` would take away with these arguments. Nothing is changed."""
        from seealso.feedback.imports import rating_import, tables

        given = tables.ratings_and_items(ratings, items, read, warn)
        with self.store.read() as snapshot:
            return _impact(rating_import.losses(snapshot, *given) if replace else ())

    def predict(
        self, pairs: Given, *, because: int = 0, read: ReadOptions = DEFAULTS
    ) -> list[Prediction]:
        """A rating for each (user, item), with the `because` ratings that moved it most."""
        check_because(because)
        asked = _pairs(pairs, read)
        return self._predicted(lambda predictor: predictor.predict(asked, because))

    def recommend(
        self,
        user: Id | None = None,
        *,
        ratings: Mapping[Any, float] | Iterable[tuple[Id, float]] = (),
        k: int = 10,
        offset: int = 0,
        exclude: Iterable[Id] = (),
        genres: Iterable[str] = (),
        because: int = 0,
    ) -> list[Recommendation]:
        """The best items that the user has not rated, of any of the `genres` if some are given.

        `ratings` count on top of the user's own, and are not stored; unknown items are ignored.
        """
        check_page_size(k, offset)
        check_because(because)
        pairs = ratings.items() if hasattr(ratings, "items") else ratings  # A Series has them too.
        sent = {checked_id(item, "item"): checked_number(value, "rating") for item, value in pairs}
        if len(sent) > MAX_RATINGS_SENT_ALONG:
            raise TooLarge(f"at most {MAX_RATINGS_SENT_ALONG:,} ratings may be sent along")
        name = None if user is None else checked_id(user, "user")
        left_out, kinds = checked_ids(exclude, "item"), checked_ids(genres, "genre")
        asked = name, sent, left_out, kinds, slice(offset, offset + k), because
        return self._predicted(lambda predictor: predictor.recommend(*asked))

    @retried_after_repair
    def similar_items(
        self, item: Id, *, k: int = 10, offset: int = 0, mix: Mix | None = None
    ) -> list[SimilarItem]:
        """The items most like an item, or like a page.

        They are ranked by the relatedness of their pages and, where there are ratings, by who
        rated and liked them. With a `mix`, they are ranked by its three similarities instead.
        """
        from seealso.feedback.ratings.similar_items import similar_items

        check_page_size(k, offset)
        asked = checked_id(item, "item"), mix, slice(offset, offset + k)
        with self.store.read() as snapshot:
            state = RatingState.read(snapshot)

        def answer() -> list[SimilarItem]:
            if mix or not state.ratings or state.model != "blend":
                with self._engine.reading() as reader:
                    catalogue = self._cache.catalogues.at(reader, whole=bool(mix))
                    return similar_items(reader, catalogue, None, *asked)
            with self._cache.fitted() as (reader, _, catalogue, model):
                return similar_items(reader, catalogue, model, *asked)

        return self._with_needed_pages(answer)

    def match(
        self,
        items: Given | None = None,
        *,
        corrections: Given | None = None,
        kind: str | None = None,
        read: ReadOptions = DEFAULTS,
        warn: Warn = ignore,
    ) -> list[Match]:
        """Match these items to pages and store nothing; or match the stored ones anew."""

        from seealso.feedback.imports import rating_import, tables

        listed = None if items is None else tables.items_from(items, read, warn)
        fixes = tables.read_corrections(corrections, read)
        with self.store.read() as snapshot:
            matches, kind = find_pages(snapshot, self._names, listed, fixes, kind, everything=True)
        if listed is None:
            rating_import.take_in(self.store, None, None, matches, {"kind": kind})
        return matches

    @retried_after_repair
    def fill(
        self, mix: Mix | None = None, threshold: float | None = None
    ) -> Iterator[tuple[str, str, float, bool]]:
        """The enriched matrix, by user: (user, item, rating, whether it is artificial)."""
        from seealso.feedback.ratings.filled_matrix import filled_rows

        with self._catalogue() as (reader, catalogue):
            state = RatingState.read(reader.snapshot)
            least = state.threshold if threshold is None else _checked_threshold(threshold)
            return filled_rows(reader, state, catalogue, mix or Mix(*state.mix), least)

    def add_ratings(self, ratings: Given) -> int:
        """Store all or none. The count leaves out those for which a later rating is stored."""
        from seealso.feedback.imports.tables import ratings_from
        from seealso.feedback.ratings.scale import check_scale

        given = ratings_from(ratings)
        with changing(self.store, RatingState) as (snapshot, state):
            check_scale(snapshot, state, given)
            return rating_rows.add_ratings(snapshot, state, given)

    def delete_ratings(self, pairs: Given) -> int:
        """Delete the rating of each (user, item), and return how many there were."""
        checked = _pairs(pairs, DEFAULTS)
        with changing(self.store, RatingState) as (snapshot, state):
            return rating_rows.delete_ratings(snapshot, state, checked)

    def add_items(self, items: Given) -> list[Match]:
        """Add or replace items, and match them to pages."""
        from seealso.feedback.imports import rating_import, tables

        listed = tables.items_from(items, DEFAULTS, ignore)
        with self.store.read() as snapshot:
            matches, kind = find_pages(snapshot, self._names, listed, {})
        rating_import.take_in(self.store, None, listed, matches, {"kind": kind})
        return matches

    def delete_items(self, items: Iterable[Id]) -> int:
        """Delete items with their ratings, and return how many items there were."""
        names = checked_ids(items, "item")
        with changing(self.store, RatingState) as (snapshot, state):
            return item_rows.delete_items(snapshot, state, names)

    def erase_user(self, user: Id) -> int:
        """Remove a user's ratings and events from every file, and return how many there were."""
        return erase_user(self.store, checked_id(user, "user"))

    def ratings_of(self, user: Id) -> list[Rating]:
        """The user's stored ratings, in the order of their items' ids."""
        name = checked_id(user, "user")
        with self.store.read() as snapshot:
            return [Rating(name, *row) for row in rating_rows.ratings_of(snapshot, name)]

    @retried_after_repair
    def search_items(self, text: str, k: int = 10) -> list[tuple[str, str]]:
        """The id and title of up to `k` items, whose id is `text` or whose title holds it."""
        with self._catalogue() as (reader, catalogue):
            return catalogue.search(reader.snapshot, text, k)

    def unknown_items(self, items: Iterable[Id]) -> list[str]:
        """Those that `recommend` would ignore."""
        names = checked_ids(items, "item")

        def answer() -> list[str]:
            with self._engine.reading() as reader:
                catalogue = self._cache.catalogues.at(reader, whole=False)
                catalogue.need_named(reader.snapshot, names)
                return [
                    each for each in names if not len(catalogue.find_all(reader.snapshot, [each]))
                ]

        return self._with_needed_pages(answer)

    def status(self) -> RatingsStatus:
        with self.store.read() as snapshot:
            state = RatingState.read(snapshot)
            users, (items, with_page) = (
                rating_rows.count_users(snapshot),
                item_rows.counts(snapshot),
            )
        changes = None if state.changes_at_fit is None else state.changes - state.changes_at_fit
        scale = state.scale if state.ratings else None
        return RatingsStatus(state.ratings, users, items, with_page, state.model, scale, changes)

    def has_events(self) -> bool:
        with self.store.read() as snapshot:
            return event_rows.count(snapshot) > 0

    def refit_due(self) -> bool:
        """Whether there is no fit, or much has changed since it. `fit()` then makes a new one."""
        with self.store.read() as snapshot:
            state = RatingState.read(snapshot)
        changes = state.changes - (state.changes_at_fit or 0)
        return state.ratings > 0 and (
            not state.fit or changes >= max(REFIT_SHARE * state.ratings, REFIT_CHANGES)
        )

    def warm_up(self) -> None:
        """Load what the first call would."""
        if self.status().ratings:
            with self._lock:
                self._cache.catalogues.widen()
            self.recommend(k=1)

    @cached_property
    def _cache(self) -> "LiveModel":
        from seealso.feedback.ratings.live_model import LiveModel

        return LiveModel(self._engine)

    @contextmanager
    def _catalogue(self) -> Iterator[tuple["Reader", "Catalogue"]]:
        with self._lock, self._engine.reading() as reader:
            yield reader, self._cache.catalogues.at(reader)

    def _predicted(self, question: Callable[["Predictor"], Result]) -> Result:
        from seealso.feedback.ratings.predictions import Predictor

        def answer() -> Result:
            with self._cache.fitted() as fitted:
                return question(Predictor(*fitted))

        return self._with_needed_pages(answer)

    def _with_needed_pages(self, answer: Callable[[], Result]) -> Result:
        with self._lock:
            return self._cache.catalogues.with_needed_pages(answer)


def lacks_ratings(path: Given, read: ReadOptions = DEFAULTS) -> bool:
    """Whether a table names items but has no column of ratings, and so is one of events."""
    from seealso.feedback.imports import tables
    from seealso.feedback.imports.given import as_table

    return tables.lacks_ratings(as_table(path, "ratings", read.query), read)


def _impact(losses: Iterable[tuple[str, int, int]]) -> "Impact":
    from seealso.indexing.guard import Impact, loss

    return Impact(tuple(loss(*each) for each in losses))


def _pairs(pairs: Given, read: ReadOptions) -> list[tuple[str, str]]:
    from seealso.feedback.imports.tables import pairs_from

    return pairs_from(pairs, read)


def _checked_threshold(threshold: float) -> float:
    if not 0 <= checked_number(threshold, "threshold") < 5:
        raise BadInput(f"the threshold must be at least 0 and below 5, not {threshold}")
    return float(threshold)
