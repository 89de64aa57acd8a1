"""The link suggestions that editors have accepted, between pages that readers may see."""

from typing import NamedTuple

from seealso.storage.snapshot import Snapshot

_ACCEPTED = """
    SELECT pair_marks.rowid AS turn, source.key AS source, target.key AS target,
        EXISTS (SELECT 1 FROM links WHERE page = source.key AND resolved = target.key) AS made
    FROM pair_marks
    CROSS JOIN visible_pages AS source ON source.id = page_id
    CROSS JOIN visible_pages AS target ON target.id = other_id
    WHERE kind = 'accepted'
"""


class Accepted(NamedTuple):
    turn: int  # Later ones have higher turns.
    source: int
    target: int
    made: bool  # The index has seen the link.


def accepted_pairs(snapshot: Snapshot, after: int = 0, most: int = -1) -> list[Accepted]:
    query = f"{_ACCEPTED} AND turn > ? ORDER BY turn LIMIT ?"
    return list(map(Accepted._make, snapshot._db.execute(query, (after, most))))


def progress(snapshot: Snapshot) -> dict[str, int]:
    """How many are `made` and how many `waiting`, and how many pages have no other links:
    `adopted` ones have one of those made, and `promised` ones are orphans until theirs is.
    """
    row = snapshot._db.execute(
        f"""WITH accepted AS ({_ACCEPTED}), targets AS (
            SELECT sum(made) AS made, sum(NOT made) AS waiting, (
                SELECT count(DISTINCT page) FROM links CROSS JOIN visible_pages ON key = page
                WHERE resolved = target AND page != target
            ) AS in_links FROM accepted GROUP BY target
        )
        SELECT total(made), total(waiting), total(made AND in_links = made), total(in_links = 0)
        FROM targets"""
    ).fetchone()
    return dict(zip(("made", "waiting", "adopted", "promised"), map(int, row), strict=True))
