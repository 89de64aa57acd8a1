"""What kinds of things an index holds, so that the web page offers only views that show some."""

from typing import Literal

from seealso.storage.snapshot import Snapshot


def has_rows(snapshot: Snapshot, table: Literal["ratings", "event_segments"]) -> bool:
    return snapshot._db.execute(f"SELECT 1 FROM {table} LIMIT 1").fetchone() is not None


def has_fields(snapshot: Snapshot) -> bool:
    query = "SELECT 1 FROM visible_pages WHERE fields IS NOT NULL LIMIT 1"
    return snapshot._db.execute(query).fetchone() is not None
