"""Removing all that the index holds of one person, and keeping it so across a restore."""

import time

import numpy as np

from seealso.errors import Busy
from seealso.feedback.events import intake
from seealso.feedback.events.visitors import visitor_hashes
from seealso.sparse.kernels import Array
from seealso.storage.feedback import click_rows, erasure_rows, event_rows, rating_rows, subjects
from seealso.storage.feedback.state import EventState, RatingState, changing, changing_in
from seealso.storage.snapshot import Snapshot
from seealso.storage.store import Store


def erase_user(store: Store, user: str) -> int:
    """Erase a user or a session. Return how many ratings, events and impressions there were."""
    people = visitor_hashes(event_rows.secret(store), [user])
    with changing(store, EventState) as (snapshot, state):
        erasure_rows.add(snapshot, [(int(people.view(np.int64)[0]), time.time())])
        gone = _erase(snapshot, state, people[0], [user])
    if not store.clear_log():
        raise Busy(
            "the user is erased, but a long read keeps old copies in the write-ahead log; "
            "erase the user again to remove those"
        )
    return gone


def repeat_erasures(replaced: Snapshot, restored: Store) -> int:
    """Erase from a backup what has been erased or has expired since it was made.

    Return the number of people of whom it held something.
    """
    then, again = EventState.read(replaced), 0
    with changing(restored, EventState) as (snapshot, state):
        state.secret = state.secret or then.secret
        if state.secret != then.secret:  # The backup is of another index.
            return 0
        missed = erasure_rows.all_erasures(replaced) - erasure_rows.all_erasures(snapshot)
        erasure_rows.add(snapshot, missed)
        raters: dict[int, list[str]] = {person: [] for person, _ in missed}
        names = list(rating_rows.user_ids(snapshot).values()) if missed else []
        hashes = visitor_hashes(state.secret, names).view(np.int64).tolist()
        for person, name in zip(hashes, names, strict=True):
            raters.get(person, []).append(name)
        for person, own in raters.items():
            again += _erase(snapshot, state, np.int64(person).view(np.uint64), own) > 0
        if then.keep_days < state.keep_days:
            intake.expire(snapshot, state, then.keep_days)
        state.limit_applied |= then.limit_applied
    restored.clear_log()
    return again


def _erase(snapshot: Snapshot, state: EventState, person: np.uint64, names: list[str]) -> int:
    with changing_in(snapshot, RatingState) as rating_state:
        ratings = sum(rating_rows.erase_user(snapshot, rating_state, name) for name in names)
    found = event_rows.matching(
        snapshot, lambda e: (e["visitor"] == person) | (e["session"] == person)
    )
    own = found["visitor"] == person
    # User 7 must not take somebody else's order 7 along.
    is_user = bool(ratings or (own & (found["session"] != person)).any())
    visitors = np.append(person, _anonymous_sessions(snapshot, found["session"][own]))

    def left_by_them(events: Array) -> Array:
        return np.isin(events["visitor"], visitors) | (events["session"] == person) & (not is_user)

    gone = sum(
        click_rows.erase_visitor(snapshot, state, v) for v in visitors.view(np.int64).tolist()
    )
    if not is_user:
        gone += _erase_lists_seen_in(snapshot, state, found[~own])
    if gone:
        intake.recalibrate(snapshot, state)
    if events := event_rows.erase(snapshot, state, left_by_them):
        state.last_at_fit = 0  # The weights are due to be learned without them.
    return ratings + events + gone


def _anonymous_sessions(snapshot: Snapshot, sessions: Array) -> Array:
    """Those of a user's sessions under which they may have left events before logging in."""
    sessions = np.setdiff1d(sessions, np.zeros(1, np.uint64))
    found = event_rows.matching(snapshot, lambda events: np.isin(events["visitor"], sessions))
    return np.setdiff1d(sessions, found["visitor"][found["visitor"] != found["session"]])


def _erase_lists_seen_in(snapshot: Snapshot, state: EventState, session: Array) -> int:
    """Impressions are stored by visitor, so a session's are found by the pages of its events."""
    pages, gone = np.array([0, *subjects.pages_after(snapshot, 0)]), 0
    for visitor in np.unique(session["visitor"]):
        seen = session["subject"][session["visitor"] == visitor]
        about = np.union1d(seen, np.flatnonzero((pages > 0) & np.isin(pages, pages[seen])))
        gone += click_rows.erase_about(snapshot, state, int(visitor.view(np.int64)), about.tolist())
    return gone
