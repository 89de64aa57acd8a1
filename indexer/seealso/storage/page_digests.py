"""Pages' digests, by which a back end sees what it has to send again."""

import sqlite3
from typing import NamedTuple

import msgspec
from xxhash import xxh3_64_hexdigest

from seealso.storage import page_rows
from seealso.storage.snapshot import Snapshot


class PageDigest(NamedTuple):
    id: str
    digest: str  # The sender's own while the page is as it was sent, or else a hash of the page.
    entry_ids: list[str]


def note_sent_digest(db: sqlite3.Connection, page_id: str, digest: str) -> None:
    if key := page_rows.key_of(db, page_id):
        stored = _as_stored(db, key).digest
        db.execute("REPLACE INTO sent_digests VALUES (?, ?, ?)", (key, stored, digest))


def page_digests(snapshot: Snapshot, after: str, most: int) -> list[PageDigest]:
    """In the order of the ids, hidden pages too."""
    query = """SELECT key, stored, sent FROM pages LEFT JOIN sent_digests ON page = key
        WHERE id > ? ORDER BY id LIMIT ?"""
    found = []
    for key, stored, sent in snapshot._db.execute(query, (after, most)).fetchall():
        page = _as_stored(snapshot._db, key)
        found.append(page._replace(digest=sent) if page.digest == stored else page)
    return found


def _as_stored(db: sqlite3.Connection, key: int) -> PageDigest:
    head, _ = page_rows.stored_head(db, key)
    entries = [stored.entry for stored in page_rows.stored_entries(db, key)]
    digest = xxh3_64_hexdigest(msgspec.msgpack.encode((head, entries), order="deterministic"))
    return PageDigest(head.id, digest, [entry.id for entry in entries if entry.id])
