"""The public face of ratings. NumPy, SciPy and Polars are imported by the calls that use them."""

import dataclasses
import os
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol

from seealso.errors import BadInput, TooLarge
from seealso.progress import Progress, silent
from seealso.queries import MAX_K, check_page_size
from seealso.ratings.checks import check_because, checked_id, checked_number, several
from seealso.ratings.page_names import NameCache
from seealso.ratings.shapes import (
    EQUAL_MIX,
    MAX_RATINGS_SENT_ALONG,
    RATING_MODELS,
    Id,
    Item,
    Match,
    Mix,
    Prediction,
    Rating,
    RatingModel,
    RatingsStatus,
    Recommendation,
    SimilarItem,
)
from seealso.ratings.state import State
from seealso.sources.options import DEFAULTS, ReadOptions, Warn, ignore
from seealso.storage.snapshot import Snapshot
from seealso.storage.store import Store

if TYPE_CHECKING:
    from seealso.ratings.answers import Answers
    from seealso.ratings.current import Current

Source = str | os.PathLike[str]
# A new fit is due when this share of the ratings has changed, and at least this many.
REFIT_SHARE, REFIT_CHANGES = 0.1, 20


class HasStore(Protocol):
    @property
    def store(self) -> Store: ...


class Ratings:
    """The ratings of an index. Thread-safe; each call sees every committed write."""

    def __init__(self, index: HasStore | Store) -> None:
        self._index = index
        self.store = index if isinstance(index, Store) else index.store
        self._lock = threading.Lock()
        self._names = NameCache()

    def fit(
        self,
        ratings: Source | Iterable[Rating] | None = None,
        *,
        items: Source | Iterable[Item] | None = None,
        corrections: Source | None = None,
        model: RatingModel | None = None,
        replace: bool = False,
        kind: str | None = None,
        mix: Mix | None = None,
        threshold: float | None = None,
        read: ReadOptions = DEFAULTS,
        progress: Progress = silent,
        warn: Warn = ignore,
    ) -> RatingsStatus:
        """Add ratings and items to the stored ones, or `replace` those, and fit on them all.

        `kind` is the word that marks the items' pages, such as "film". `mix` and `threshold` are
        for the model `filled`. These three and `model` stay as they are unless given.
        """
        from seealso.ratings import current, importing

        if model not in (None, *RATING_MODELS):
            raise BadInput(f"model must be one of {', '.join(RATING_MODELS)}, not {model!r}")
        if replace and ratings is None:
            raise BadInput("replace needs the ratings that take the place of the stored ones")
        settings: dict[str, object] = dataclasses.asdict(mix) if mix else {}
        if model:
            settings["model"] = model
        if threshold is not None:
            settings["threshold"] = _checked_threshold(threshold)
        progress("Reading", 0, None)
        given = None if ratings is None else importing.ratings_from(ratings, read, warn)
        listed = None if items is None else importing.items_from(items, read, warn)
        fixes = importing.corrections_from(corrections, read)
        progress("Matching", 0, None)
        matches, settings["kind"] = importing.match(
            self.store,
            listed,
            fixes,
            kind,
            everything=kind is not None,
            also=given.item_ids if given else (),
        )
        progress("Storing", 0, None)
        importing.take_in(self.store, given, listed, matches, settings, replace)
        del given
        with self.store.read() as snapshot:
            importing.warn_of_gaps(snapshot.db, matches, warn)
        current.refit(self.store, progress)
        return self.status()

    def predict(self, pairs: Iterable[tuple[Id, Id]], *, because: int = 0) -> list[Prediction]:
        """A rating for each (user, item), with the `because` ratings that moved it most."""
        check_because(because)
        asked = _checked_pairs(pairs)
        with self._answers() as answers:
            return answers.predict(asked, because)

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
        pairs = ratings.items() if isinstance(ratings, Mapping) else ratings
        sent = {checked_id(item, "item"): checked_number(value, "rating") for item, value in pairs}
        if len(sent) > MAX_RATINGS_SENT_ALONG:
            raise TooLarge(f"at most {MAX_RATINGS_SENT_ALONG:,} ratings may be sent along")
        name = None if user is None else checked_id(user, "user")
        left_out, kinds = _checked_ids(exclude, "item"), _checked_ids(genres, "genre")
        with self._answers() as answers:
            return answers.recommend(
                name, sent, left_out, kinds, slice(offset, offset + k), because
            )

    def similar_items(
        self, item: Id, *, k: int = 10, offset: int = 0, mix: Mix = EQUAL_MIX
    ) -> list[SimilarItem]:
        """The items whose pages are most like that of an item, or like a page. Needs no ratings."""
        from seealso.ratings.similar import similar_items

        check_page_size(k, offset)
        name = checked_id(item, "item")
        near = self._near_by_text if hasattr(self._index, "related") else None
        with self._lock, self.store.read() as snapshot:
            return similar_items(
                snapshot, self._current, name, mix, slice(offset, offset + k), near
            )

    def match(
        self,
        items: Source | Iterable[Item] | None = None,
        *,
        corrections: Source | None = None,
        kind: str | None = None,
        read: ReadOptions = DEFAULTS,
        warn: Warn = ignore,
    ) -> list[Match]:
        """Match these items to pages and store nothing; or match the stored ones anew."""
        from seealso.ratings import importing, item_writes, rating_writes

        listed = None if items is None else importing.items_from(items, read, warn)
        fixes = importing.corrections_from(corrections, read)
        matches, kind = importing.match(self.store, listed, fixes, kind, everything=True)
        if listed is None:
            with rating_writes.changing(self.store) as (db, state):
                item_writes.put_matches(db, state, matches)
                state.kind = kind
        return matches

    def fill(
        self, mix: Mix | None = None, threshold: float | None = None
    ) -> Iterator[tuple[str, str, float, bool]]:
        """The enriched matrix, by user: (user, item, rating, whether it is artificial)."""
        from seealso.ratings.filling import filled_rows

        with self._lock, self.store.read() as snapshot:
            state = State.read(snapshot.db)
            least = state.threshold if threshold is None else _checked_threshold(threshold)
            return filled_rows(
                snapshot, state, self._current.catalogue(snapshot, state), mix or state.mix, least
            )

    def add_ratings(self, ratings: Iterable[Rating]) -> int:
        """Store all or none. The count leaves out those for which a later rating is stored."""
        from seealso.ratings import files, rating_writes

        given = files.gather_ratings(ratings)
        with rating_writes.changing(self.store) as (db, state):
            return rating_writes.add_ratings(
                db, state, given, Snapshot(db, self.store.folder).language
            )

    def delete_ratings(self, pairs: Iterable[tuple[Id, Id]]) -> int:
        from seealso.ratings import rating_writes

        checked = _checked_pairs(pairs)
        with rating_writes.changing(self.store) as (db, state):
            return rating_writes.delete_ratings(
                db, state, checked, Snapshot(db, self.store.folder).language
            )

    def add_items(self, items: Iterable[Item]) -> list[Match]:
        """Add or replace items, and match them to pages."""
        from seealso.ratings import importing, item_writes, rating_writes

        listed = importing.items_from(items, DEFAULTS, ignore)
        matches, kind = importing.match(
            self.store, listed, {}, None, everything=False, names=self._names
        )
        with rating_writes.changing(self.store) as (db, state):
            item_writes.put_items(db, state, listed)
            item_writes.put_matches(db, state, matches)
            state.kind = kind
        return matches

    def delete_items(self, items: Iterable[Id]) -> int:
        """Delete items with their ratings."""
        from seealso.ratings import item_writes, rating_writes

        names = _checked_ids(items, "item")
        with rating_writes.changing(self.store) as (db, state):
            keys = item_writes.item_keys(db, names, Snapshot(db, self.store.folder).language)
            return item_writes.delete_items(db, state, [key for key in keys if key is not None])

    def erase_user(self, user: Id) -> int:
        """Remove the user's id and ratings from every file of the index, and the fit with them."""
        from seealso.ratings import rating_writes

        return rating_writes.erase_user(self.store, checked_id(user, "user"))

    def ratings_of(self, user: Id) -> list[Rating]:
        """Everything that is stored about the user."""
        name = checked_id(user, "user")
        with self.store.read() as snapshot:
            rows = snapshot.db.execute(
                "SELECT items.id, rating, time FROM raters JOIN ratings ON rater = raters.key"
                " JOIN items ON items.key = item WHERE raters.id = ? ORDER BY items.id",
                (name,),
            )
            return [Rating(name, *row) for row in rows]

    def unknown_items(self, items: Iterable[Id]) -> list[str]:
        """Those that `recommend` would ignore."""
        with self._lock, self.store.read() as snapshot:
            catalogue = self._current.catalogue(snapshot, State.read(snapshot.db))
            names = _checked_ids(items, "item")
            return [name for name in names if catalogue.find(snapshot, name, loosely=True) is None]

    def status(self) -> RatingsStatus:
        with self.store.read() as snapshot:
            state = State.read(snapshot.db)
            counts = snapshot.db.execute(
                "SELECT (SELECT count(*) FROM raters WHERE EXISTS"
                " (SELECT 1 FROM ratings WHERE rater = key)), count(*), count(pages.id)"
                " FROM items LEFT JOIN pages ON pages.id = page_id"
            ).fetchone()
        users, items, with_page = counts
        changes = None if state.changes_at_fit is None else state.changes - state.changes_at_fit
        scale = state.scale if state.ratings else None
        return RatingsStatus(state.ratings, users, items, with_page, state.model, scale, changes)

    def refit_due(self) -> bool:
        """Whether there is no fit, or much has changed since it. `fit()` then makes a new one."""
        with self.store.read() as snapshot:
            state = State.read(snapshot.db)
        changes = state.changes - (state.changes_at_fit or 0)
        return state.ratings > 0 and (
            not state.fit or changes >= max(REFIT_SHARE * state.ratings, REFIT_CHANGES)
        )

    def warm_up(self) -> None:
        """Load what the first call would."""
        if self.status().ratings:
            self.recommend(k=1)

    @cached_property
    def _current(self) -> "Current":
        from seealso.ratings.current import Current

        return Current(self.store)

    @contextmanager
    def _answers(self) -> Iterator["Answers"]:
        from seealso.ratings.answers import Answers

        with self._lock, self._current.fitted() as parts:
            yield Answers(*parts)

    def _near_by_text(self, page: str, count: int) -> list[str]:
        found = self._index.related(page, k=min(count, MAX_K), model="trm", keep_copies=True)  # type: ignore[union-attr]
        return [each.id for each in found.related]


def _checked_pairs(pairs: Iterable[tuple[Id, Id]]) -> list[tuple[str, str]]:
    return [(checked_id(user, "user"), checked_id(item, "item")) for user, item in pairs]


def _checked_ids(names: Iterable[Id], field: str) -> list[str]:
    return [checked_id(name, field) for name in several(names)]


def _checked_threshold(threshold: float) -> float:
    if not 0 <= checked_number(threshold, "threshold") < 5:
        raise BadInput(f"the threshold must be at least 0 and below 5, not {threshold}")
    return float(threshold)
