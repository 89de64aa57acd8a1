"""What lists were shown, and what was clicked. For a change, the caller holds the transaction."""

from collections.abc import Iterable

from seealso.storage.connections import LISTED, as_list
from seealso.storage.feedback.state import EventState
from seealso.storage.snapshot import Snapshot

Row = tuple[int, str, int, int, int, bool, int, bool]  # As the table `impressions` has them.

# A visitor's further answers, and further clicks under one page, are not stored.
MOST_IMPRESSIONS, MOST_CLICKS = 5_000, 3

_ADD = "INSERT OR IGNORE INTO impressions VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
_SHOWN = "SELECT count(*) FROM impressions WHERE visitor = ?"
_CLICKS = "SELECT total(clicked) FROM impressions WHERE (visitor, model, page) = (?, ?, ?)"
_FORGET_SIGHT = """
    DELETE FROM impressions WHERE (visitor, model, page, other) = (?, ?, ?, ?) AND NOT clicked
"""
# A visitor who saw an answer before a comparison, or in another box, may see it again within it.
_JOIN_COMPARISON = """
    UPDATE impressions SET (fixed, day) = (0, ?)
    WHERE (visitor, model, page, other) = (?, ?, ?, ?) AND fixed AND clicked <= ?
"""
_WITHOUT_BUSIEST = """
    WITH totals AS (
        SELECT visitor, count(*) AS seen, sum(clicked) AS clicks FROM impressions
        WHERE model = 'blend' GROUP BY visitor
    ), quota AS (
        SELECT 1 + CAST(count(*) * ? AS INTEGER) FROM totals
    ), busiest AS (
        SELECT visitor FROM totals
        WHERE seen > (SELECT seen FROM totals ORDER BY 1 DESC LIMIT (SELECT * FROM quota), 1)
            OR clicks > (SELECT clicks FROM totals ORDER BY 1 DESC LIMIT (SELECT * FROM quota), 1)
    )
    SELECT page, other, position, sum(shown), sum(clicked) FROM (
        SELECT * FROM click_counts UNION ALL
        SELECT page, other, position, -1, -clicked FROM busiest CROSS JOIN impressions
        USING (visitor) WHERE model = 'blend'
    ) GROUP BY page, other, position HAVING sum(shown) > 0
"""


def add(snapshot: Snapshot, state: EventState, rows: Iterable[Row]) -> int:
    """Store each first sight of an answer and each first click on it. Return their number."""
    db, news = snapshot._db, 0
    room: dict[int, int] = {}
    for visitor, model, page, other, position, clicked, day, fixed in rows:
        answer = visitor, model, page, other
        if visitor not in room:
            room[visitor] = MOST_IMPRESSIONS - db.execute(_SHOWN, (visitor,)).fetchone()[0]
        if clicked := clicked and db.execute(_CLICKS, answer[:3]).fetchone()[0] < MOST_CLICKS:
            replaced = db.execute(_FORGET_SIGHT, answer).rowcount
            state.impressions -= replaced
            room[visitor] += replaced
        row = (*answer, position, clicked, day, fixed)
        if room[visitor] > 0 and db.execute(_ADD, row).rowcount:
            room[visitor] -= 1
            news += 1
        elif not fixed:
            db.execute(_JOIN_COMPARISON, (day, *answer, clicked))
    state.impressions += news
    state.uncalibrated += news
    return news


def erase_visitor(snapshot: Snapshot, state: EventState, visitor: int) -> int:
    return _delete(snapshot, state, "visitor = ?", visitor)


def erase_about(snapshot: Snapshot, state: EventState, visitor: int, subjects: list[int]) -> int:
    """Delete the lists that a visitor saw under these subjects, and their clicks on these."""
    where = f"visitor = ? AND (page IN {LISTED} OR clicked AND other IN {LISTED})"
    return _delete(snapshot, state, where, visitor, as_list(subjects), as_list(subjects))


def expire(snapshot: Snapshot, state: EventState, before_day: int) -> int:
    return _delete(snapshot, state, "day < ?", before_day)


def counts_without_busiest(
    snapshot: Snapshot, share: float
) -> list[tuple[int, int, int, int, int]]:
    """Page, answer, position, and how many visitors saw and clicked it there.

    This `share` of the visitors and one more are left out: those who saw most, and likewise those
    who clicked most.
    """
    return snapshot._db.execute(_WITHOUT_BUSIEST, (share,)).fetchall()


def is_calibrated(snapshot: Snapshot) -> bool:
    query = "SELECT 1 FROM event_state WHERE name = 'calibration' AND value != ''"
    return bool(snapshot._db.execute(query).fetchone())


def counts_under(snapshot: Snapshot, page: int) -> list[tuple[str, int, int, int, int]]:
    """For one page: the calibration, an answer's page key, a position, its views and its clicks.

    There are no rows while there is no calibration.
    """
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


def by_visitor(snapshot: Snapshot, model: str, compared_from: int | None) -> list[tuple[int, int]]:
    """For each visitor, how many of a model's lists they saw, and in how many they clicked.

    Given a day, only the lists that have counted in a comparison since then.
    """
    return snapshot._db.execute(
        "SELECT count(DISTINCT page), count(DISTINCT iif(clicked, page, NULL)) FROM impressions"
        " WHERE model = ?1 AND (?2 IS NULL OR NOT fixed AND day >= ?2) GROUP BY visitor",
        (model, compared_from),
    ).fetchall()


def _delete(snapshot: Snapshot, state: EventState, where: str, *values: object) -> int:
    gone = snapshot._db.execute(f"DELETE FROM impressions WHERE {where}", values).rowcount
    state.impressions -= gone
    state.uncalibrated += gone
    return gone
