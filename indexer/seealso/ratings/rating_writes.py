"""Changes to the stored ratings. The caller holds the transaction and writes the state."""

import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

import numpy as np

from seealso.errors import Busy
from seealso.ratings.item_writes import item_keys
from seealso.ratings.state import State
from seealso.storage.connections import LISTED, as_list
from seealso.storage.store import Store

if TYPE_CHECKING:
    from seealso.ratings.files import Given

ROWS_AT_ONCE = 100_000
_PUT = """
    INSERT INTO ratings VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE
    SET rating = excluded.rating, time = coalesce(excluded.time, time)
    WHERE coalesce(excluded.time >= time, 1)
"""
_LOG = "INSERT INTO rating_log (rater, item, old, new) VALUES (?, ?, ?, ?)"


@contextmanager
def changing(store: Store) -> Iterator[tuple[sqlite3.Connection, State]]:
    """A transaction that leaves no copy of what it deletes in the file's free pages."""
    with store.write() as db:
        before = db.execute("PRAGMA secure_delete").fetchone()[0]
        db.execute("PRAGMA secure_delete = ON")
        try:
            state = State.read(db)
            yield db, state
            state.write(db)
        finally:
            db.execute(f"PRAGMA secure_delete = {('OFF', 'ON', 'FAST')[before]}")


def import_ratings(db: sqlite3.Connection, state: State, given: "Given", language: str) -> None:
    """Store many ratings, unlogged. The fit is dropped, as it can no longer follow them."""
    for rows in _rows(db, state, given, language):
        state.changes += db.executemany(_PUT, rows).rowcount
    state.ratings = db.execute("SELECT count(*) FROM ratings").fetchone()[0]
    state.drop_fit(db)


def add_ratings(db: sqlite3.Connection, state: State, given: "Given", language: str) -> int:
    now, stored = time.time(), 0
    for rows in _rows(db, state, given, language):
        for rater, item, rating, when in rows:
            old, old_time = db.execute(
                "SELECT rating, time FROM ratings WHERE rater = ? AND item = ?", (rater, item)
            ).fetchone() or (None, None)
            # With a time of its own, it is not undone by importing an older export again.
            when = max(now, old_time or now) if np.isnan(when) else when
            if db.execute(_PUT, (rater, item, rating, when)).rowcount:
                stored += 1
                if old != rating:
                    db.execute(_LOG, (rater, item, old, rating))
                    state.changes += 1
                    state.ratings += old is None
    return stored


def delete_ratings(
    db: sqlite3.Connection, state: State, pairs: Sequence[tuple[str, str]], language: str
) -> int:
    gone = 0
    for (user, _), item in zip(
        pairs, item_keys(db, [item for _, item in pairs], language), strict=True
    ):
        for rater, old in db.execute(
            "DELETE FROM ratings WHERE rater = (SELECT key FROM raters WHERE id = ?) AND item = ?"
            " RETURNING rater, rating",
            (user, item),
        ).fetchall():
            db.execute(_LOG, (rater, item, old, None))
            gone += 1
    state.ratings -= gone
    state.changes += gone
    return gone


def clear_ratings(db: sqlite3.Connection, state: State) -> None:
    for table in ("ratings", "raters", "rating_log", "items WHERE NOT listed"):
        db.execute(f"DELETE FROM {table}")
    db.execute("UPDATE items SET ratings_before = 0")
    state.ratings, state.lowest, state.highest = 0, None, None
    state.item_changes += 1
    state.clears += 1
    state.drop_fit(db)


def erase_user(store: Store, user: str) -> int:
    gone = 0
    with changing(store) as (db, state):
        for (rater,) in db.execute("SELECT key FROM raters WHERE id = ?", (user,)).fetchall():
            gone = db.execute("DELETE FROM ratings WHERE rater = ?", (rater,)).rowcount
            db.execute("DELETE FROM rating_log WHERE rater = ?", (rater,))
            # SQLite leaves old copies of a row where it has moved it from, so write all ids anew.
            others = db.execute("SELECT key, id FROM raters WHERE key != ?", (rater,)).fetchall()
            db.execute("DELETE FROM raters")
            db.executemany("INSERT INTO raters VALUES (?, ?)", others)
            state.ratings -= gone
            state.changes += gone
            state.drop_fit(db)
    with store.writer() as db:
        if db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
            raise Busy(
                "the user is erased, but a long read keeps old copies in the write-ahead log; "
                "erase the user again to remove those"
            )
    return gone


def _rows(
    db: sqlite3.Connection, state: State, given: "Given", language: str
) -> Iterator[Iterator[tuple[int, int, float, float]]]:
    """Rows in the table's own order, with the latest of each pair. SQLite stores NaN as NULL."""
    if not len(given.values):
        return
    db.executemany(
        "INSERT INTO raters (id) SELECT ?1 WHERE NOT EXISTS (SELECT 1 FROM raters WHERE id = ?1)",
        ((user,) for user in given.user_ids),
    )
    keys = dict(
        db.execute(f"SELECT id, key FROM raters WHERE id IN {LISTED}", (as_list(given.user_ids),))
    )
    raters = np.array([keys[user] for user in given.user_ids])[given.users]
    items = np.array(item_keys(db, given.item_ids, language, state))[given.items]
    pairs = raters << 32 | items
    order = np.argsort(pairs, kind="stable")
    if (repeated := np.diff(pairs[order]) == 0).any():
        order = np.lexsort((given.times, pairs))  # No time sorts last.
        order = order[np.append(~repeated, True)]
    state.widen(float(given.values[order].min()), float(given.values[order].max()))
    for start in range(0, len(order), ROWS_AT_ONCE):
        some = order[start : start + ROWS_AT_ONCE]
        yield zip(
            *(column[some].tolist() for column in (raters, items, given.values, given.times)),
            strict=True,
        )
