"""Editors' choices about pages and pairs of pages."""

from seealso.queries import Title
from seealso.storage.snapshot import Snapshot

_CHOICES = """
    SELECT kind, key FROM (
        SELECT kind, other_id AS partner, rowid AS turn FROM pair_marks WHERE page_id = ?1
        UNION ALL
        SELECT 'from ' || kind, page_id, rowid FROM pair_marks WHERE other_id = ?1
    ) CROSS JOIN pages ON id = partner ORDER BY turn
"""
_ALL_CHOICES = """
    SELECT kind, page_id, coalesce(page.title, ''), page.url,
           other_id, coalesce(other.title, ''), other.url
    FROM (
        SELECT 0 AS age, kind, page_id, NULL AS other_id FROM marks
        UNION ALL SELECT rowid, kind, page_id, other_id FROM pair_marks
    )
    LEFT JOIN pages AS page ON page.id = page_id
    LEFT JOIN pages AS other ON other.id = other_id
    WHERE ?1 IN ('', kind) AND ?2 IN ('', page_id, other_id)
    ORDER BY age, page_id, kind LIMIT ?3 OFFSET ?4
"""


def pair_choices(snapshot: Snapshot, page_id: str) -> list[tuple[str, int]]:
    """Each choice's kind and other page, oldest first. "from pin" is a pin on that other page."""
    return snapshot.db.execute(_CHOICES, (page_id,)).fetchall()


def editors_choices(
    snapshot: Snapshot, kind: str, page_id: str, most: int, offset: int
) -> list[tuple[str, Title, Title | None]]:
    """Each choice's kind and pages, hidden ones too. An empty `kind` or `page_id` means all."""
    rows = snapshot.db.execute(_ALL_CHOICES, (kind, page_id, most, offset))
    return [(row[0], Title(*row[1:4]), Title(*row[4:]) if row[4] else None) for row in rows]
