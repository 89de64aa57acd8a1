"""Personal lists from events: the ratings' model of choice, with more signals.

Those are EASE among the most taken items, a walk through the present baskets, the nearest words,
and the demand around the time of the visitor's last event. A visitor's own events and the walk
count at once, and the rest waits for the next fit.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

import numpy as np
from scipy import sparse

from seealso.errors import NotReady, SeealsoError
from seealso.feedback.catalogue.catalogue_cache import CatalogueCache
from seealso.feedback.catalogue.items import Catalogue, aligned
from seealso.feedback.catalogue.shortlist import Shortlist, shortlist, suits
from seealso.feedback.events.baskets import FIT_EVENTS, Baskets, BasketTable, Entries
from seealso.feedback.events.event_log import EventLog, LoggedEvents
from seealso.feedback.events.visitors import visitor_hashes
from seealso.feedback.learning import choice, ease
from seealso.feedback.learning.item_factors import RANK, Spectrum
from seealso.feedback.learning.user_items import Array, UserHistory, UserItems
from seealso.feedback.open_index import OpenIndex
from seealso.feedback.records import ListedItem
from seealso.query.reader import Reader
from seealso.sources.options import Warn
from seealso.storage.feedback import subjects
from seealso.storage.feedback.arrays import load_fit, new_name, put_fit
from seealso.storage.feedback.state import EventState, changing

HISTORY_ITEMS = 1_000  # A list reads this many of its visitor's latest items.
CLOCK_ITEMS = 50  # A visitor with more items than this moves the clock no further.
QUICK_FIT_EVENTS = 5_000  # With no more than these, a call fits anew when a tenth of them is new.
ERAS = 32
RECENT_SHARE = 0.15  # Events as recent as this take the part that good ratings have.


Walk = Callable[[Array, Array], Array]  # From items and their weights to a share for every item.


class PersonalLists:
    """One process's fit and catalogue, which every call brings up to date. For one thread."""

    def __init__(self, index: OpenIndex, log: EventLog) -> None:
        self._index, self._log, self._catalogues = index, log, CatalogueCache()
        self._fit: dict[str, Array] | None = None
        self._fit_of: tuple[object, ...] = ()
        self._places: tuple[object, Array] = (None, np.zeros(0, int))
        self._chooser: tuple[object, Chooser | None] = (None, None)

    def recommend(
        self,
        user: str,
        recent: list[str],
        exclude: list[str],
        genres: list[str],
        wanted: slice,
        warn: Warn,
    ) -> list[ListedItem]:
        answer = partial(self._recommend, user, recent, exclude, genres, wanted, warn)
        return self._catalogues.with_needed_pages(answer)

    def _recommend(
        self,
        user: str,
        recent: list[str],
        exclude: list[str],
        genres: list[str],
        wanted: slice,
        warn: Warn,
    ) -> list[ListedItem]:
        with self._index.reading() as reader:
            snapshot = reader.snapshot
            state, logged, catalogue, places = self._material(reader, whole=False)
            catalogue.need_named(snapshot, [*recent, *exclude])
            fit = self._current_fit(reader, state, logged)
            (name,) = visitor_hashes(state.secret, [user or "\0"])
            own = logged.baskets.events(name)
            if ((own.visitors == name) & (own.sessions != name)).any():
                own = own.where(own.visitors == name)  # Not somebody's session of the same name.
            own = own.where(np.argsort(-own.times))
            own, sent = own.where(places[own.items] >= 0), catalogue.find_all(snapshot, recent)
            taken, times = np.append(sent, places[own.items]), np.append(sent + np.inf, own.times)
            latest = np.sort(np.unique(taken, return_index=True)[1])[:HISTORY_ITEMS]
            history, short = taken[latest], None
            walk = _live_walk(logged, places, len(catalogue))
            if suits(catalogue, exclude, genres, wanted):
                fitted = places[
                    fit["keys"][np.argsort(-fit["item_eras"].sum(axis=1), kind="stable")]
                ]
                reached = np.flatnonzero(walk(history, np.ones(len(history))) > 0)
                short = shortlist(
                    reader, catalogue, history, np.append(fitted[fitted >= 0], reached)
                )
            if short:
                history, places = short.places(history), short.places(places)
                chooser = Chooser(fit, places, catalogue, short)
                walk = _live_walk(logged, places, len(short.items))
            else:
                catalogue.need()
                chooser = self._chooser_of_all(fit, places, catalogue)
            chances = chooser.chances(history, times[latest], walk)
            items = catalogue.offered(
                snapshot, taken, exclude, genres, short.items if short else None
            )
            chances = chances[short.places(items) if short else items]
        if user and not len(own.items):
            warn(f"user {user!r} has no events")
        if missing := len(recent) - len(sent):
            warn(f"{missing:,} of the recent items are unknown")
        return [
            ListedItem(row.id, row.title, float(f"{chances[at]:.6g}"), row.page, row.url)
            for at in catalogue.best(items, chances, wanted)
            if (row := catalogue.rows[items[at]])
        ]

    def refit(self) -> None:
        with self._index.reading() as reader:
            self._make_fit(reader)

    def _chooser_of_all(
        self, fit: dict[str, Array], places: Array, catalogue: Catalogue
    ) -> "Chooser":
        made_of, chooser = self._chooser
        if chooser is None or made_of != (self._fit_of, catalogue):
            chooser = Chooser(fit, places, catalogue)
            self._chooser = (self._fit_of, catalogue), chooser
        return chooser

    def _material(
        self, reader: Reader, whole: bool = True
    ) -> tuple[EventState, LoggedEvents, Catalogue, Array]:
        snapshot = reader.snapshot
        logged, catalogue = self._log.at(snapshot), self._catalogues.at(reader, whole)
        made_of = (catalogue, subjects.count(snapshot))
        if self._places[0] != made_of:
            catalogue.need(np.array(subjects.page_keys(snapshot), int))
            found = [catalogue.place_of(*ids) for ids in subjects.all_ids(snapshot)]
            self._places = made_of, np.array([-1, *found], np.int32)
        # Another thread may have taken in events that are newer than this snapshot.
        places = np.append(self._places[1], np.full(len(logged.pages), -1, np.int32))
        return EventState.read(snapshot), logged, catalogue, places

    def _current_fit(
        self, reader: Reader, state: EventState, logged: LoggedEvents
    ) -> dict[str, Array]:
        snapshot = reader.snapshot
        if self._fit_of[:3] != (snapshot.epoch, state.resets, state.fit):
            self._fit = load_fit(snapshot, state)
            self._fit_of = (snapshot.epoch, state.resets, state.fit)
        size = len(logged.baskets.settled.items)
        quick = size <= QUICK_FIT_EVENTS
        if self._fit is None or (quick and state.last - self._fit["last"] > size / 10):
            return self._make_fit(reader)
        return self._fit

    def _make_fit(self, reader: Reader) -> dict[str, Array]:
        then, logged, catalogue, places = self._material(reader)
        events = logged.baskets.latest_events(FIT_EVENTS)
        if not (places[events.items] >= 0).any():
            raise NotReady("the index has no events yet; give it some with `seealso events add`")
        self._fit = fit(events, places, catalogue) | {"last": np.array(then.last)}
        name = new_name()
        self._fit_of = (reader.snapshot.epoch, then.resets, then.fit, name)
        # A store that is read-only, full or busy still gives answers.
        with suppress(SeealsoError), changing(self._index.store, EventState) as (now, state):
            if (now.epoch, state.resets) == self._fit_of[:2]:  # Nobody was erased meanwhile.
                put_fit(now, state, name, self._fit)
                self._fit_of = (now.epoch, state.resets, name)
        return self._fit


class Chooser:
    """Scores all items of a catalogue for a visitor. With a shortlist, places are those in it."""

    def __init__(
        self,
        fit: dict[str, Array],
        places: Array,
        catalogue: Catalogue,
        short: Shortlist | None = None,
    ) -> None:
        arrays = aligned(fit, places[fit["keys"]], len(short.items if short else catalogue))
        self._eras, self._clock = arrays["item_eras"], arrays["clock"]
        self._counts = self._eras.sum(axis=1), arrays["item_recent"]
        others = places[fit["keys"]][arrays["item_others"]]
        self._ease = ease.as_matrix(others, arrays["item_ease"])
        spectrum = Spectrum(arrays["item_basis"], arrays["strengths"])
        signals = short.signals if short else choice.ChoiceSignals
        self._signals = signals(catalogue.features, spectrum, self._counts[0])
        self._weights, self._log_chances = arrays["weights"], (short or choice).log_chances

    def chances(self, items: Array, times: Array, walk: Walk) -> Array:
        """Each item's chance to be the next for a visitor who took these at these times."""
        recency = _recency(self._clock, times)
        others = _collaborative(self._ease, self._eras, walk)
        signals = self._signals.of([UserHistory(items, recency, recency)], *self._counts, others)
        return np.exp(self._log_chances(self._weights @ signals[:, 0]))


def _live_walk(logged: LoggedEvents, places: Array, size: int) -> Walk:
    """`Baskets.walk` over the places of a catalogue."""
    known = np.flatnonzero(places[: len(logged.items)] >= 0)
    items = np.zeros(size, int)
    items[places[known]] = logged.items[known]
    return lambda some, weights: logged.baskets.walk(items[some], weights, 2)[0, items]


def fit(events: Entries, places: Array, catalogue: Catalogue) -> dict[str, Array]:
    """Learn the arrays that a `Chooser` needs. They are about items, and none about a visitor."""
    events = events.where(places[events.items] >= 0)
    events = events.where(np.argsort(-events.times, kind="stable"))
    people, users = np.unique(events.visitors, return_inverse=True)
    cells, latest = np.unique(users * len(catalogue) + places[events.items], return_index=True)
    users, items = cells // len(catalogue), (cells % len(catalogue)).astype(np.int32)
    clock = _clock(users, events.times[latest])
    recency = _recency(clock, events.times[latest])
    table = UserItems(users, items, recency, (len(people), len(catalogue)))

    def others(kept: UserItems) -> choice.Others:
        nothing, who = np.zeros(len(kept), np.uint8), kept.users.astype(np.uint64)
        entries = Entries(who, who, kept.items, nothing, kept.values)
        baskets = Baskets(BasketTable(entries, kept.shape[1]))
        matrix = ease.as_matrix(*ease.item_weights(kept))
        return _collaborative(matrix, _by_era(kept), lambda a, b: baskets.walk(a, b, 2)[0])

    spectrum = Spectrum.of(table, np.ones(len(table)), RANK)
    neighbours, weights = ease.item_weights(table)
    taken, keys = np.flatnonzero(table.item_counts), np.zeros(len(catalogue), int)
    keys[places[events.items]] = events.items
    return {
        "keys": keys[taken],
        "weights": choice.learn_choice_weights(table, catalogue.features, others),
        "strengths": spectrum.strengths,
        "item_basis": spectrum.basis[taken],
        "clock": clock,
        "item_eras": _by_era(table)[taken],
        "item_recent": choice.count_likes(table)[taken],
        "item_others": np.searchsorted(taken, neighbours[taken]).astype(np.int32),
        "item_ease": weights[taken],
    }


def _clock(users: Array, times: Array) -> Array:
    """Times that cut the events into equal parts."""
    order, parts = np.argsort(times), 4 * ERAS
    passed = np.minimum(1, CLOCK_ITEMS / np.bincount(users))[users[order]].cumsum()
    return times[order[np.searchsorted(passed, passed[-1] * (np.arange(parts) + 0.5) / parts)]]


def _recency(clock: Array, times: Array) -> Array:
    """`RECENT_SHARE`, less the share of the events that came after each time."""
    return RECENT_SHARE - 1 + np.searchsorted(clock, times, "right") / len(clock)


def _eras_of(recency: Array) -> Array:
    """Each event's era, of which 0 is the latest."""
    return ((RECENT_SHARE - recency) * ERAS).astype(int).clip(0, ERAS - 1)


def _by_era(table: UserItems) -> Array:
    """[item, era]: how many visitors took it."""
    cells = table.items * np.int64(ERAS) + _eras_of(table.values)
    return np.bincount(cells, minlength=table.shape[1] * ERAS).reshape(-1, ERAS).astype(np.int32)


def _collaborative(weights: sparse.csr_array, eras: Array, walk: Walk) -> choice.Others:
    counts, totals = eras.sum(axis=1), eras.sum(axis=0)

    def timely(history: UserHistory) -> Array:
        era = int(_eras_of(history.values).min(initial=ERAS)) % ERAS
        near = slice(max(era - 1, 0), era + 2)
        expected = counts * totals[near].sum() / max(totals.sum(), 1)
        return (eras[:, near].sum(axis=1).clip(1) + 1) / (expected.clip(1) + 1)

    def of(histories: Sequence[UserHistory]) -> tuple[Array, Array, Array]:
        walked = [walk(each.items, (counts[each.items] + 5.0) ** -0.5) for each in histories]
        regressed = [weights[each.items].sum(axis=0) for each in histories]
        return np.array(walked), np.array(regressed), np.array(list(map(timely, histories)))

    return of
