"""The stored ratings and their fit. For a change, the caller holds the transaction."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from seealso.storage.connections import LISTED, as_list
from seealso.storage.feedback.arrays import Array
from seealso.storage.feedback.item_rows import item_keys
from seealso.storage.feedback.state import RatingState
from seealso.storage.snapshot import Snapshot

ROWS_AT_ONCE = 100_000
# The later rating wins. A stored time after the present, which is the last parameter, is wrong.
_PUT = """
    INSERT INTO ratings VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE
    SET rating = excluded.rating, time = coalesce(excluded.time, time)
    WHERE coalesce(excluded.time >= time, 1) OR time > ?
"""
_RATER = "(SELECT key FROM raters WHERE id = ?)"
# The items that are nothing but a name which one user has rated.
_FORGET_OWN_ITEMS = """
    DELETE FROM items WHERE key IN (SELECT item FROM ratings WHERE rater = ?1)
    AND NOT listed AND identity IS NULL AND NOT EXISTS (SELECT 1 FROM subjects WHERE item_id = id)
    AND key NOT IN (SELECT item FROM ratings WHERE rater != ?1)
"""
_LOG = "INSERT INTO rating_log (rater, item, old, new) VALUES (?, ?, ?, ?)"


@dataclass(frozen=True)
class GivenRatings:
    """Ratings as they were given, in their order. `users` and `items` index the lists of ids."""

    user_ids: list[str]
    item_ids: list[str]
    users: Array
    items: Array
    values: Array
    times: Array  # NaN where there is none.
    place: str = ""  # In a file: what stands before a line's number in a message,
    lines: Array | None = None  # and each rating's line.


def all_ratings(snapshot: Snapshot) -> Array:
    """Records with the fields rater, item and rating, in the order of raters."""
    rows = snapshot._db.execute("SELECT rater, item, rating FROM ratings ORDER BY rater, item")
    return np.fromiter(rows, [("rater", np.int64), ("item", np.int64), ("rating", np.float64)])


def count_stored(snapshot: Snapshot, given: GivenRatings) -> int:
    """How many stored ratings are of a user and an item that are given too."""
    raters, stored = {user: key for key, user in user_ids(snapshot).items()}, all_ratings(snapshot)
    users = np.array([raters.get(user, 0) for user in given.user_ids], int)[given.users]
    items = np.array([key or 0 for key in item_keys(snapshot, given.item_ids)], int)[given.items]
    return int(np.isin(stored["rater"] << 32 | stored["item"], users << 32 | items).sum())


def user_ids(snapshot: Snapshot) -> dict[int, str]:
    return dict(snapshot._db.execute("SELECT key, id FROM raters"))


def count_users(snapshot: Snapshot) -> int:
    query = "SELECT count(*) FROM raters WHERE EXISTS (SELECT 1 FROM ratings WHERE rater = key)"
    return snapshot._db.execute(query).fetchone()[0]


def ratings_of(snapshot: Snapshot, user: str) -> list[tuple[str, float, float | None]]:
    """The item, the rating and the time of each of a user's ratings."""
    return snapshot._db.execute(
        "SELECT items.id, rating, time FROM ratings JOIN items ON items.key = item"
        f" WHERE rater = {_RATER} ORDER BY items.id",
        (user,),
    ).fetchall()


def history(snapshot: Snapshot, user: str | None) -> tuple[Array, Array, Array]:
    """The keys of a user's items, the ratings, and what those were at the fit, or NaN."""
    db = snapshot._db
    now = dict(db.execute(f"SELECT item, rating FROM ratings WHERE rater = {_RATER}", (user,)))
    query = f"SELECT item, old FROM rating_log WHERE rater = {_RATER} ORDER BY position DESC"
    at_fit = now | dict(db.execute(query, (user,)))
    fitted = np.array([at_fit[item] for item in now], float)
    return np.fromiter(now, np.int64), np.fromiter(now.values(), float), fitted


def log_head(snapshot: Snapshot) -> int:
    query = "SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'rating_log'"
    return snapshot._db.execute(query).fetchone()[0]


def changes_since(
    snapshot: Snapshot, position: int, liked: float, lowest: float, highest: float
) -> Array:
    """By item: its key, and the changes of its ratings' number, sum and number above `liked`.

    In the sum, each rating is held between `lowest` and `highest`.
    """
    rows = snapshot._db.execute(
        """SELECT item, count(new) - count(old),
            total(max(?3, min(?4, new))) - total(max(?3, min(?4, old))),
            total(new > ?1) - total(old > ?1)
        FROM rating_log WHERE position > ?2 GROUP BY item""",
        (liked, position, lowest, highest),
    )
    return np.array(rows.fetchall()).reshape(-1, 4)


def trim_log(snapshot: Snapshot, position: int) -> None:
    snapshot._db.execute("DELETE FROM rating_log WHERE position <= ?", (position,))


def import_ratings(snapshot: Snapshot, state: RatingState, given: GivenRatings) -> None:
    """Store many ratings, unlogged. The fit is dropped, as it can no longer follow them."""
    now = time.time()
    for rows in _rows(snapshot, state, given):
        state.changes += snapshot._db.executemany(_PUT, ((*row, now) for row in rows)).rowcount
    state.ratings = snapshot._db.execute("SELECT count(*) FROM ratings").fetchone()[0]
    state.drop_fit(snapshot)


def add_ratings(snapshot: Snapshot, state: RatingState, given: GivenRatings) -> int:
    now, stored = time.time(), 0
    for rows in _rows(snapshot, state, given):
        for rater, item, rating, when in rows:
            (old,) = snapshot._db.execute(
                "SELECT rating FROM ratings WHERE rater = ? AND item = ?", (rater, item)
            ).fetchone() or (None,)
            # With a time of its own, it is not undone by importing an older export again.
            when = now if np.isnan(when) else when
            if snapshot._db.execute(_PUT, (rater, item, rating, when, now)).rowcount:
                stored += 1
                if old != rating:
                    snapshot._db.execute(_LOG, (rater, item, old, rating))
                    state.changes += 1
                    state.ratings += old is None
    return stored


def delete_ratings(snapshot: Snapshot, state: RatingState, pairs: Sequence[tuple[str, str]]) -> int:
    gone = 0
    for (user, _), item in zip(
        pairs, item_keys(snapshot, [item for _, item in pairs]), strict=True
    ):
        for rater, old in snapshot._db.execute(
            f"DELETE FROM ratings WHERE rater = {_RATER} AND item = ? RETURNING rater, rating",
            (user, item),
        ).fetchall():
            snapshot._db.execute(_LOG, (rater, item, old, None))
            gone += 1
    _measure_scale(snapshot, state)
    state.ratings -= gone
    state.changes += gone
    return gone


def clear_ratings(snapshot: Snapshot, state: RatingState) -> None:
    for table in ("ratings", "raters", "rating_log", "items WHERE NOT listed"):
        snapshot._db.execute(f"DELETE FROM {table}")
    snapshot._db.execute("UPDATE items SET ratings_before = 0")
    state.ratings, state.lowest, state.highest = 0, None, None
    state.item_changes += 1
    state.clears += 1
    state.drop_fit(snapshot)


def erase_user(snapshot: Snapshot, state: RatingState, user: str) -> int:
    """Delete a user with their ratings, and return how many those were."""
    db = snapshot._db
    (rater,) = db.execute(f"SELECT {_RATER}", (user,)).fetchone()
    if rater is None:
        return 0
    state.item_changes += db.execute(_FORGET_OWN_ITEMS, (rater,)).rowcount > 0
    gone = db.execute("DELETE FROM ratings WHERE rater = ?", (rater,)).rowcount
    db.execute("DELETE FROM rating_log WHERE rater = ?", (rater,))
    # SQLite leaves old copies of a row where it has moved it from, so write all ids anew.
    others = db.execute("SELECT key, id FROM raters WHERE key != ?", (rater,)).fetchall()
    db.execute("DELETE FROM raters")
    db.executemany("INSERT INTO raters VALUES (?, ?)", others)
    _measure_scale(snapshot, state)
    state.ratings -= gone
    state.changes += gone
    state.drop_fit(snapshot)
    return gone


def shared_size(snapshot: Snapshot) -> float:
    """The largest size that the ratings of two users reach, or of the only one."""
    query = "SELECT max(abs(rating)) FROM ratings GROUP BY rater ORDER BY 1 DESC LIMIT 2"
    return min((size for (size,) in snapshot._db.execute(query)), default=0.0)


def _measure_scale(snapshot: Snapshot, state: RatingState) -> None:
    """Narrow the scale if one of its ends is gone. That may have been a slip, so drop the fit."""
    db, query = snapshot._db, "SELECT 1 FROM ratings WHERE rating = ?"
    if not all(db.execute(query, (end,)).fetchone() for end in state.scale or ()):
        query = "SELECT min(rating), max(rating) FROM ratings"
        state.lowest, state.highest = db.execute(query).fetchone()
        state.drop_fit(snapshot)


def _rows(
    snapshot: Snapshot, state: RatingState, given: GivenRatings
) -> Iterator[Iterator[tuple[int, int, float, float]]]:
    """Rows in the table's own order, with the latest of each pair. SQLite stores NaN as NULL."""
    if not len(given.values):
        return
    snapshot._db.executemany(
        "INSERT INTO raters (id) SELECT ?1 WHERE NOT EXISTS (SELECT 1 FROM raters WHERE id = ?1)",
        ((user,) for user in given.user_ids),
    )
    keys = dict(
        snapshot._db.execute(
            f"SELECT id, key FROM raters WHERE id IN {LISTED}", (as_list(given.user_ids),)
        )
    )
    raters = np.array([keys[user] for user in given.user_ids])[given.users]
    items = np.array(item_keys(snapshot, given.item_ids, state))[given.items]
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
