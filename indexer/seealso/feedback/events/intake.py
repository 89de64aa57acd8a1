"""Storing events and impressions, and deleting them again. A write is all or nothing."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from seealso.errors import BadInput, TooLarge
from seealso.feedback.checks import checked_id, checked_ids
from seealso.feedback.events import clicks
from seealso.feedback.events.visitors import hashes, visitor_hashes
from seealso.feedback.records import MAX_SHOWN, EventReceipt, Impression
from seealso.progress import Progress
from seealso.queries import ListOptions
from seealso.sparse.kernels import Array
from seealso.storage.feedback import click_rows, event_rows, subjects
from seealso.storage.feedback.event_rows import DAY, EVENT, SEGMENT_EVENTS
from seealso.storage.feedback.state import EventState, changing
from seealso.storage.feedback.subjects import Subject
from seealso.storage.snapshot import Snapshot
from seealso.storage.store import Store

if TYPE_CHECKING:
    import polars as pl

UNKNOWN_NAMED = 5
FEW_EVENTS = 20  # A file with more, and none of them about anything known, is a mistake.
RECALIBRATION_SHARE = 0.02  # Of the impressions: so many changes, and all are summed anew.
_FEW_CELLS = 100  # Finding the distinct ones would cost more than it saves.
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class _Names:
    """Numbers the subjects that names stand for, from 1; 0 is for a name of nothing."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._numbers = {"": 0}
        self.subjects: dict[Subject, int] = {}

    def numbers(self, names: list[str]) -> Array:
        if new := [name for name in names if name not in self._numbers]:
            with self._store.read() as snapshot:
                found = subjects.named(snapshot, new)
            self._numbers |= dict.fromkeys(new, 0)
            for name, subject in found.items():
                self._numbers[name] = self.subjects.setdefault(subject, len(self.subjects) + 1)
        return np.array([self._numbers[name] for name in names], np.int32)


def add_events(
    store: Store, frames: Iterable["pl.DataFrame"], from_file: bool, progress: Progress
) -> EventReceipt:
    secret, names, now = event_rows.secret(store), _Names(store), time.time()
    unknown: Counter[str] = Counter()
    parts, marks, count = [np.empty(0, EVENT)], [np.empty(0, np.uint64)], 0
    for frame in frames:
        events = np.empty(len(frame), EVENT)
        users = _mapped(frame["user"], lambda each: visitor_hashes(secret, each))
        events["session"] = _mapped(frame["session"], lambda each: visitor_hashes(secret, each))
        events["visitor"] = np.where(users > 0, users, events["session"])
        items, titles = (_mapped(frame[role], names.numbers) for role in ("item", "title"))
        events["subject"], events["kind"] = np.where(items > 0, items, titles), frame["kind"]
        given = frame["time"].to_numpy()
        # Events without a time are of now, in the order in which they are given.
        arrival = now + 1e-6 * (count + np.arange(len(frame)))
        events["time"] = np.fmin(given, arrival)
        ids = _mapped(frame["id"], lambda each: hashes(secret, each))
        when = np.where(np.isnan(given), 0 if from_file else arrival, given).view(np.uint64)
        known = events["subject"] > 0
        parts.append(events[known])
        marks.append(np.where(ids > 0, ids, _mixed(events["session"], when))[known])
        missing = frame.filter(~known)
        unknown.update(item or title for item, title in missing["item", "title"].iter_rows())
        progress("Reading events", count := count + len(frame), None)
    events, mark = np.concatenate(parts), np.concatenate(marks)
    del parts, marks
    if from_file and not len(events) and unknown.total() > FEW_EVENTS:
        raise BadInput(
            f"none of the {unknown.total():,} events names a page or an item, such as "
            f"{next(iter(unknown))!r}; give --items with a catalogue, or --column item=NAME"
        )
    stored = expired = 0
    if len(events):
        with changing(store, EventState) as (snapshot, state):
            keys = np.array([0, *subjects.keys_of(snapshot, names.subjects).values()], np.int32)
            events["subject"] = keys[events["subject"]]
            mark = _mixed(mark, events["visitor"], events["subject"], events["kind"])
            new = event_rows.unseen(snapshot, state, mark, from_file)
            limit = now - state.keep_days * DAY
            archived = now if np.quantile(events["time"], 0.99) < limit else None
            kept = new if archived else new[events["time"][new] >= limit]
            for start in range(0, len(kept), SEGMENT_EVENTS):
                some = kept[start : start + SEGMENT_EVENTS]
                event_rows.append(snapshot, state, events[some], mark[some], archived)
            stored, expired = len(kept), len(new) - len(kept)
            expire(snapshot, state)
    return _receipt(stored, len(events) - stored - expired, unknown, expired)


def add_impressions(store: Store, given: Iterable[Impression]) -> EventReceipt:
    lists = [_checked(impression, place) for place, impression in enumerate(given)]
    if not lists:
        return EventReceipt(0, 0, 0)
    visitors = visitor_hashes(event_rows.secret(store), (str(each.user) for each in lists))
    named = [name for each in lists for name in (each.page, *each.shown)]
    with changing(store, EventState) as (snapshot, state):
        pages = {name: key for name in set(named) if (key := snapshot.find(name))}
        titles = snapshot.titles(pages.values())
        by_subject = subjects.keys_of(snapshot, [(None, title.id) for title in titles.values()])
        keys = {name: by_subject[None, titles[key].id] for name, key in pages.items()}
        rows = [
            (visitor, each.model, keys[each.page], keys[name], at, name in each.clicked, today())
            for visitor, each in zip(visitors.view(np.int64).tolist(), lists, strict=True)
            for at, name in enumerate(each.shown)
            if each.page in keys and name in keys
        ]
        stored = click_rows.add(snapshot, state, rows)
        expire(snapshot, state)
    return _receipt(stored, len(rows) - stored, Counter(n for n in named if n not in keys))


def expire(snapshot: Snapshot, state: EventState, days: int | None = None) -> int:
    """Delete what is past its time, once a day; or, given `days`, all that is older, at once."""
    gone = 0
    if days or state.expired_on != today():
        state.keep_days, state.expired_on = days or state.keep_days, today()
        gone += event_rows.expire(snapshot, state, time.time() - state.keep_days * DAY, bool(days))
        gone += click_rows.expire(snapshot, state, today() - state.keep_days)
    _recalibrate(snapshot, state)
    return gone


def erase(store: Store, user: str) -> int:
    """Delete a user's or a session's events and impressions, and say how many there were."""
    with changing(store, EventState) as (snapshot, state):
        (visitor,) = visitor_hashes(state.secret, [user])
        gone = click_rows.erase_visitor(snapshot, state, int(visitor.view(np.int64)))
        _recalibrate(snapshot, state)
        return gone + event_rows.erase_visitor(snapshot, state, int(visitor))


def today() -> int:
    return int(time.time() // DAY)


def _recalibrate(snapshot: Snapshot, state: EventState) -> None:
    if state.uncalibrated > RECALIBRATION_SHARE * state.impressions:
        state.calibration = clicks.calibrate(click_rows.all_counts(snapshot))
        state.uncalibrated = 0


def _checked(given: Impression, place: int) -> Impression:
    try:
        shown, clicked = checked_ids(given.shown, "page"), checked_ids(given.clicked, "page")
        if len(shown) > MAX_SHOWN:
            raise TooLarge(f"at most {MAX_SHOWN} pages can be shown")
        if not set(clicked) <= set(shown):
            raise BadInput("a page that was clicked must be among those shown")
        names = checked_id(given.user, "user"), checked_id(given.page, "page")
        return Impression(*names, shown, clicked, ListOptions(model=given.model).model)
    except BadInput as error:
        raise type(error)(f"impressions[{place}]: {error}") from None


def _mapped(cells: "pl.Series", values_of: Callable[[list[str]], Array]) -> Array:
    """Of many cells, each distinct one is worked out once."""
    import polars as pl

    if len(cells) <= _FEW_CELLS:
        return values_of(cells.to_list())
    distinct = cells.unique(maintain_order=True)
    places = cells.replace_strict(distinct, np.arange(len(distinct)), return_dtype=pl.Int64)
    return values_of(distinct.to_list())[places.to_numpy()]


def _mixed(*columns: Sequence[int] | Array) -> Array:
    """One number for each row, which two different rows all but never share."""
    mixed = np.zeros(len(columns[0]), np.uint64)
    for column in columns:
        mixed += np.asarray(column).astype(np.uint64)
        mixed *= _MIXER
        mixed ^= mixed >> np.uint64(29)
    return mixed


def _receipt(stored: int, repeated: int, unknown: Counter[str], expired: int = 0) -> EventReceipt:
    names = tuple(name for name, _ in unknown.most_common(UNKNOWN_NAMED))
    return EventReceipt(stored, repeated, unknown.total(), names, expired)
