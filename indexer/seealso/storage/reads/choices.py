"""Editors' choices about pairs of pages."""

from seealso.storage.snapshot import Snapshot

_CHOICES = """
    SELECT kind, key FROM (
        SELECT kind, other_id AS partner, rowid AS turn FROM pair_marks WHERE page_id = ?1
        UNION ALL
        SELECT 'from ' || kind, page_id, rowid FROM pair_marks WHERE other_id = ?1
    ) CROSS JOIN pages ON id = partner ORDER BY turn
"""


def pair_choices(snapshot: Snapshot, page_id: str) -> list[tuple[str, int]]:
    """Each choice's kind and other page, oldest first. "from pin" is a pin on that other page."""
    return snapshot.db.execute(_CHOICES, (page_id,)).fetchall()
