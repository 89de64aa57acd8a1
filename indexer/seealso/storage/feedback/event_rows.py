"""The stored events. For a change, the caller holds the transaction and its state.

Events stand in segments of plain records, as a row each would make ten million of them take
minutes to write and to read. A small segment is merged with the one before it.
"""

import secrets
from collections.abc import Callable

import numpy as np

from seealso.storage.feedback.arrays import Array
from seealso.storage.feedback.state import EventState, changing
from seealso.storage.snapshot import Snapshot
from seealso.storage.store import Store

EVENT = np.dtype(
    [("visitor", "<u8"), ("session", "<u8"), ("subject", "<i4"), ("kind", "u1"), ("time", "<f8")]
)
MARK = np.dtype("<u8")
DAY = 86_400
SEGMENT_EVENTS = 50_000
RETRY_EVENTS = 200_000  # A repeat in a call is sought among this many of the latest events.

_PUT = "INSERT INTO event_segments VALUES (?, ?, ?, ?, ?, ?)"


def secret(store: Store) -> bytes:
    """The key of the visitors' hashes, which is drawn on first use."""
    with store.read() as snapshot:
        if known := EventState.read(snapshot).secret:
            return known
    with changing(store, EventState) as (_, state):
        state.secret = state.secret or secrets.token_bytes(32)
    return state.secret


def count(snapshot: Snapshot) -> int:
    return int(snapshot._db.execute("SELECT total(count) FROM event_segments").fetchone()[0])


def events_after(snapshot: Snapshot, last: int) -> Array:
    """The events after the one with this number, in the order in which they came."""
    query = "SELECT last, events FROM event_segments WHERE last > ? ORDER BY last"
    rows = snapshot._db.execute(query, (last,))
    parts = [np.frombuffer(blob, EVENT)[last - end :] for end, blob in rows]
    return np.concatenate([np.empty(0, EVENT), *parts])


def unseen(snapshot: Snapshot, state: EventState, marks: Array, everywhere: bool) -> Array:
    """The places of the marks that are neither stored nor given earlier, ascending."""
    distinct, places = np.unique(marks, return_index=True)
    after = 0 if everywhere else state.last - RETRY_EVENTS
    seen = np.zeros(len(distinct), bool)
    for (blob,) in snapshot._db.execute(
        "SELECT marks FROM event_segments WHERE last > ?", (after,)
    ):
        stored = np.frombuffer(blob, MARK)
        at = np.searchsorted(distinct[:-1], stored)
        seen[at[distinct[at] == stored]] = True
    return np.sort(places[~seen])


def append(
    snapshot: Snapshot, state: EventState, events: Array, marks: Array, archived: float | None
) -> None:
    """Store new events. Those of an archive count their days from the time `archived`."""
    state.last += len(events)
    archive, oldest = archived is not None, archived or events["time"].min()
    size, blobs = len(events), (marks.astype(MARK).tobytes(), events.tobytes())
    while before := snapshot._db.execute(
        "DELETE FROM event_segments WHERE last = (SELECT max(last) FROM event_segments)"
        " AND count <= ? AND archive = ? AND (NOT archive OR oldest > ?)"
        " RETURNING count, oldest, marks, events",
        (min(size, SEGMENT_EVENTS - size), archive, oldest - DAY),
    ).fetchall():
        ((earlier, since, *old),) = before
        size, oldest = size + earlier, min(oldest, since)
        blobs = (old[0] + blobs[0], old[1] + blobs[1])
    snapshot._db.execute(_PUT, (state.last, size, oldest, archive, *blobs))


def matching(snapshot: Snapshot, chosen: Callable[[Array], Array]) -> Array:
    """The events that `chosen` marks. It is given one segment at a time."""
    rows = snapshot._db.execute("SELECT events FROM event_segments")
    segments = (np.frombuffer(blob, EVENT) for (blob,) in rows)
    return np.concatenate([np.empty(0, EVENT), *(each[chosen(each)] for each in segments)])


def erase(snapshot: Snapshot, state: EventState, chosen: Callable[[Array], Array]) -> int:
    """Delete the events that `chosen` marks, and return their number."""
    return _delete(snapshot, state, np.inf, chosen)


def expire(snapshot: Snapshot, state: EventState, before: float, archives_too: bool) -> int:
    """Delete the events before this time.

    An archive goes whole, when the day that it was added is that old. With `archives_too`, its
    events count by their own times from now on.
    """
    db = snapshot._db
    archives = "SELECT last, events FROM event_segments WHERE archive"
    if archives_too:
        firsts = [(np.frombuffer(b, EVENT)["time"].min(), last) for last, b in db.execute(archives)]
        db.executemany("UPDATE event_segments SET archive = 0, oldest = ? WHERE last = ?", firsts)
    query = "DELETE FROM event_segments WHERE archive AND oldest < ? RETURNING count"
    gone = sum(size for (size,) in db.execute(query, (before,)).fetchall())
    return _delete(snapshot, state, before, lambda each: each["time"] < before, gone)


def _delete(
    snapshot: Snapshot,
    state: EventState,
    before: float,
    doomed: Callable[[Array], Array],
    gone: int = 0,
) -> int:
    db, query = snapshot._db, "SELECT last, oldest, archive FROM event_segments WHERE oldest < ?"
    for last, oldest, archive in db.execute(query, (before,)).fetchall():
        query = "SELECT marks, events FROM event_segments WHERE last = ?"
        row = db.execute(query, (last,)).fetchone()
        marks, events = np.frombuffer(row[0], MARK), np.frombuffer(row[1], EVENT)
        if not (kept := ~doomed(events)).all():
            db.execute("DELETE FROM event_segments WHERE last = ?", (last,))
            gone += len(events) - int(kept.sum())
            if len(events := events[kept]):
                oldest = oldest if archive else events["time"].min()
                blobs = marks[kept].tobytes(), events.tobytes()
                db.execute(_PUT, (last, len(events), oldest, archive, *blobs))
    if gone:
        state.resets += 1
        state.drop_fit(snapshot)
    return gone
