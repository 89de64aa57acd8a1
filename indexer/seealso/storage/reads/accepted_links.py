"""The link suggestions that editors have accepted, between pages that readers may see."""

from typing import NamedTuple

from seealso.storage.snapshot import Snapshot

_ACCEPTED = """
    SELECT pair_marks.rowid AS turn, source.key AS source, target.key AS target,
        EXISTS (SELECT 1 FROM links WHERE page = source.key AND resolved = target.key) AS made,
        sentence_hash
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
    sentence_hash: int | None


def accepted_pairs(
    snapshot: Snapshot, after: int = 0, most: int = -1, page_id: str = "", made: bool | None = None
) -> list[Accepted]:
    """With a `page_id`, only the links from and to that page."""
    query = f"""{_ACCEPTED} AND turn > ?1 AND ?3 IN ('', page_id, other_id)
                AND made = coalesce(?4, made) ORDER BY turn LIMIT ?2"""
    return list(map(Accepted._make, snapshot._db.execute(query, (after, most, page_id, made))))
