"""Which batches of changes a snapshot sees."""

from seealso.storage.connections import read_meta
from seealso.storage.snapshot import Snapshot


def batch_count(snapshot: Snapshot) -> int:
    """It grows by one with each transaction that changes pages or editors' choices."""
    return read_meta(snapshot._db, "batches") or 0


def knows_request(snapshot: Snapshot, request_id: str) -> bool:
    return bool(
        snapshot._db.execute("SELECT 1 FROM requests WHERE id = ?", (request_id,)).fetchone()
    )
