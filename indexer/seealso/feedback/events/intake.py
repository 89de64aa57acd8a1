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
from seealso.feedback.times import is_odd, mended
from seealso.progress import Progress
from seealso.queries import ListOptions
from seealso.sources.options import Warn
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
# An archive may hold 1 % of recent events and this many more, but never this share of them.
STRAYS, STRAY_SHARE = 3, 0.1
FEW_EVENTS = 20  # A table with more, and none of them about anything known, is a mistake.
RECALIBRATION_SHARE = 0.02  # When this share of the impressions has changed, calibrate anew.
_FEW_CELLS = 100  # Among so few, finding the distinct ones costs more than it saves.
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
    store: Store, frames: Iterable["pl.DataFrame"], from_table: bool, progress: Progress, warn: Warn
) -> EventReceipt:
    secret, names, now = event_rows.secret(store), _Names(store), time.time()
    unknown: Counter[str] = Counter()
    parts, marks, count = [np.empty(0, EVENT)], [np.empty(0, np.uint64)], 0
    for frame in frames:
        events = np.empty(len(frame), EVENT)
        users = _mapped(frame["user"], lambda each: visitor_hashes(secret, each))
        events["session"] = _mapped(frame["session"], lambda each: visitor_hashes(secret, each))
        events["visitor"] = np.where(users > 0, users, events["session"])
        events["subject"], events["kind"] = 0, frame["kind"]
        for role in ("item", "title", "last_resort"):
            if (sought := events["subject"] == 0).any():
                events["subject"][sought] = _mapped(frame[role].filter(sought), names.numbers)
        given = events["time"] = frame["time"].to_numpy()
        ids = _mapped(frame["id"], lambda each: hashes(secret, each))
        # Without an id or a time, a table's row is a repeat when it comes again, and a call's not.
        when = np.where(np.isnan(given), 0 if from_table else _arrivals(now, len(frame)), given)
        known = events["subject"] > 0
        parts.append(events[known])
        marks.append(np.where(ids > 0, ids, _mixed(events["session"], when.view(np.uint64)))[known])
        missing = frame.filter(~known)
        unknown.update(item or title for item, title in missing["item", "title"].iter_rows())
        progress("Reading events", count := count + len(frame), None)
    events, mark = np.concatenate(parts), np.concatenate(marks)
    del parts, marks
    if from_table and not len(events) and unknown.total() > FEW_EVENTS:
        raise nothing_known(unknown.total(), next(iter(unknown)))
    own_times = _settle_times(events, from_table, now, warn)
    stored = expired = 0
    if len(events):
        with changing(store, EventState) as (snapshot, state):
            keys = np.array([0, *subjects.keys_of(snapshot, names.subjects).values()], np.int32)
            events["subject"] = keys[events["subject"]]
            mark = _mixed(mark, events["visitor"], events["subject"], events["kind"])
            new = event_rows.unseen(snapshot, state, mark, from_table)
            limit = now - state.keep_days * DAY
            archived = now if not state.keeps_no_archive and _is_archive(own_times, limit) else None
            kept = new if archived else new[events["time"][new] >= limit]
            for start in range(0, len(kept), SEGMENT_EVENTS):
                some = kept[start : start + SEGMENT_EVENTS]
                event_rows.append(snapshot, state, events[some], mark[some], archived)
            stored, expired = len(kept), len(new) - len(kept)
            expire(snapshot, state)
    return _receipt(stored, len(events) - stored - expired, unknown, expired)


def nothing_known(count: int, example: str) -> BadInput:
    return BadInput(
        f"none of the {count:,} events names a page or an item, such as {example!r}; "
        "give --items with a catalogue, or --column item=NAME"
    )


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
        day = today()
        rows = [
            (who, one.model, keys[one.page], keys[name], at, name in one.clicked, day, one.fixed)
            for who, one in zip(visitors.view(np.int64).tolist(), lists, strict=True)
            for at, name in enumerate(one.shown)
            if one.page in keys and name in keys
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
        state.limit_applied |= bool(days or gone)
    recalibrate(snapshot, state)
    return gone


def today() -> int:
    return int(time.time() // DAY)


def recalibrate(snapshot: Snapshot, state: EventState) -> None:
    """Measure anew how much clicks tell, if enough impressions have changed."""
    if state.uncalibrated > RECALIBRATION_SHARE * state.impressions:
        counts = click_rows.counts_without_busiest(snapshot, clicks.BUSIEST_LEFT_OUT)
        state.calibration, state.uncalibrated = clicks.calibrate(counts), 0


def _settle_times(events: Array, from_table: bool, now: float, warn: Warn) -> Array:
    """Give every event a time. Return the times of those that did not just get the present."""
    given = events["time"]
    doubted = is_odd(given, now)
    if from_table and not np.isnan(given).all():
        doubted |= np.isnan(given)
    times = mended(given, doubted, now)
    undated = np.isnan(times)
    if doubted.any():
        instead = "now" if undated[doubted].all() else "the events next to them"
        warn(f"{doubted.sum():,} events have a blank or impossible time, and count as of {instead}")
    events["time"] = np.where(undated, _arrivals(now, len(times)), times)
    return times[~undated]


def _arrivals(now: float, count: int) -> Array:
    """Times of now, which keep the order in which the events were given."""
    return now + 1e-6 * np.arange(count)


def _is_archive(times: Array, limit: float) -> bool:
    """Whether all but a few strays are past the limit, so that the events would be of no use."""
    recent = int(np.count_nonzero(times >= limit))
    return recent < min(STRAY_SHARE * len(times), STRAYS + len(times) / 100)


def _checked(given: Impression, place: int) -> Impression:
    try:
        shown, clicked = checked_ids(given.shown, "page"), checked_ids(given.clicked, "page")
        if len(shown) > MAX_SHOWN:
            raise TooLarge(f"at most {MAX_SHOWN} pages can be shown")
        if not set(clicked) <= set(shown):
            raise BadInput("a page that was clicked must be among those shown")
        names = checked_id(given.user, "user"), checked_id(given.page, "page")
        if given.fixed not in (True, False):
            raise BadInput(f"fixed must be true or false, not {given.fixed!r:.60}")
        model = ListOptions(model=given.model).model
        return Impression(*names, shown, clicked, model, bool(given.fixed))
    except BadInput as error:
        raise type(error)(f"impressions[{place}]: {error}") from None


def _mapped(cells: "pl.Series", values_of: Callable[[list[str]], Array]) -> Array:
    """The value of each cell. `values_of` sees each distinct one only once."""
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
