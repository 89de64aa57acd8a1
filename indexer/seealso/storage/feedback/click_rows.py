"""What lists were shown, and what was clicked. For a change, the caller holds the transaction."""

from collections.abc import Iterable

from seealso.storage.feedback.state import EventState
from seealso.storage.snapshot import Snapshot

Row = tuple[int, str, int, int, int, bool, int]  # As the table `impressions` has them.


def add(snapshot: Snapshot, state: EventState, rows: Iterable[Row]) -> int:
    """Return how many were news: a first sight of an answer, or a first click on it."""
    db, news = snapshot._db, 0
    for row in rows:
        if row[5]:
            state.impressions -= db.execute(
                "DELETE FROM impressions WHERE (visitor, model, page, other) = (?, ?, ?, ?)"
                " AND NOT clicked",
                row[:4],
            ).rowcount
        news += db.execute("INSERT OR IGNORE INTO impressions VALUES (?,?,?,?,?,?,?)", row).rowcount
    state.impressions += news
    state.uncalibrated += news
    return news


def erase_visitor(snapshot: Snapshot, state: EventState, visitor: int) -> int:
    return _delete(snapshot, state, "visitor = ?", visitor)


def expire(snapshot: Snapshot, state: EventState, before_day: int) -> int:
    return _delete(snapshot, state, "day < ?", before_day)


def all_counts(snapshot: Snapshot) -> list[tuple[int, int, int, int, int]]:
    """Page, answer, position, and how many visitors saw and clicked it there."""
    return snapshot._db.execute("SELECT * FROM click_counts").fetchall()


def counts_under(snapshot: Snapshot, page: int) -> list[tuple[str, int, int, int, int]]:
    """The same under one page, by pages' keys and after the calibration; none without one."""
    return snapshot._db.execute(
        """SELECT value, shown.key, position, c.shown, clicked FROM event_state, pages asked
        CROSS JOIN identities d ON d.page_id = asked.id CROSS JOIN subjects s ON s.identity = d.key
        CROSS JOIN click_counts c ON c.page = s.key CROSS JOIN subjects o ON o.key = other
        CROSS JOIN identities e ON e.key = o.identity CROSS JOIN pages shown ON shown.id = e.page_id
        WHERE name = 'calibration' AND value != '' AND asked.key = ?""",
        (page,),
    ).fetchall()


def times_shown(snapshot: Snapshot, page_id: str) -> dict[str, int]:
    """To how many visitors each answer was shown under a page, by ids."""
    rows = snapshot._db.execute(
        """SELECT e.page_id, sum(shown) FROM identities d
        CROSS JOIN subjects s ON s.identity = d.key CROSS JOIN click_counts ON page = s.key
        CROSS JOIN subjects o ON o.key = other CROSS JOIN identities e ON e.key = o.identity
        WHERE d.page_id = ? GROUP BY other""",
        (page_id,),
    )
    return dict(rows)


def by_position(snapshot: Snapshot) -> list[tuple[str, int, int, int]]:
    """Model, position, and how many answers were shown and clicked."""
    query = "SELECT model, position, count(*), sum(clicked) FROM impressions GROUP BY 1, 2"
    return snapshot._db.execute(query).fetchall()


def by_visitor(snapshot: Snapshot, model: str, from_day: int = 0) -> list[tuple[int, int]]:
    """For each visitor, how many of a model's lists they saw, and in how many they clicked."""
    return snapshot._db.execute(
        "SELECT count(DISTINCT page), count(DISTINCT iif(clicked, page, NULL)) FROM impressions"
        " WHERE model = ? AND day >= ? GROUP BY visitor",
        (model, from_day),
    ).fetchall()


def _delete(snapshot: Snapshot, state: EventState, where: str, value: int) -> int:
    gone = snapshot._db.execute(f"DELETE FROM impressions WHERE {where}", (value,)).rowcount
    state.impressions -= gone
    state.uncalibrated += gone
    return gone
