"""The sources that an index has read: where they are, how, and what they said."""

import json
import os
import sqlite3
import time
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple

from seealso.changes import SourceState
from seealso.storage.connections import LISTED, as_list
from seealso.storage.snapshot import Snapshot
from seealso.storage.store import Store


class KnownSource(NamedTuple):
    key: str
    path: Path | None  # None for a site, or for a database on a server.
    relative: Path | None  # As seen from the index.
    options: str | None  # As JSON. None: an index of format 1 did not record them.
    address: str | None = None  # Without a password.
    succeeded_at: float | None = None  # The last reading that was stored, in seconds since 1970.
    failed_at: float | None = None  # The last sync that failed, also if one has succeeded since.
    error: str | None = None  # Why it failed.
    followed: bool = True  # Whether a sync of all sources takes it.

    @property
    def name(self) -> str:
        return self.address or str(self.path)

    @property
    def query(self) -> str | None:
        """One database may be several sources, each with its own query."""
        return json.loads(self.options or "{}").get("query")

    def state(self, for_editors: bool = True) -> SourceState:
        """Readers get no path of this machine, and no error, which may name a hidden page."""
        name = self.path.name if self.path and not for_editors else self.name
        succeeded_at, failed_at = self.succeeded_at or 0, self.failed_at or 0
        return SourceState(
            self.key,
            _as_text(name),
            succeeded_at,
            failed_at,
            failed_at > succeeded_at and bool(self.followed),
            (self.error or "") if for_editors else "",
        )


def _as_text(text: str) -> str:
    """A path may hold bytes that are no text."""
    return text.encode(errors="replace").decode()


def known_sources(snapshot: Snapshot) -> list[KnownSource]:
    query = f"SELECT {', '.join(KnownSource._fields)} FROM sources ORDER BY address, path, key"
    return [
        KnownSource(key, _path(path), _path(relative), *rest)
        for key, path, relative, *rest in snapshot._db.execute(query)
    ]


def _path(stored: bytes) -> Path | None:
    return Path(os.fsdecode(stored)) if stored else None


def remember(db: sqlite3.Connection, source: KnownSource) -> None:
    """Record that the source has been read just now."""
    paths = (os.fsencode(path or "") for path in (source.path, source.relative))
    db.execute(
        """INSERT INTO sources VALUES (?1, ?2, ?3, ?4, ?5, ?6, NULL, NULL, ?7) ON CONFLICT DO UPDATE
        SET (path, relative, options, address, succeeded_at, followed)
            = (?2, ?3, ?4, ?5, ?6, ?7)""",
        (source.key, *paths, source.options, source.address, time.time(), source.followed),
    )


def stop_following(store: Store, key: str) -> None:
    with store.write() as db:
        db.execute("UPDATE sources SET followed = 0 WHERE key = ?", (key,))


def note_failure(store: Store, key: str, error: str) -> None:
    statement = "UPDATE sources SET failed_at = ?, error = ? WHERE key = ?"
    with store.write() as db:
        db.execute(statement, (time.time(), _as_text(error), key))


def notes_of(snapshot: Snapshot, key: str) -> dict[str, bytes]:
    return _notes(snapshot._db, key)


def _notes(db: sqlite3.Connection, key: str) -> dict[str, bytes]:
    return dict(db.execute("SELECT name, value FROM source_notes WHERE source = ?", (key,)))


def keep_notes(db: sqlite3.Connection, key: str, notes: Mapping[str, bytes]) -> None:
    """Put these in the place of the source's notes. Only those that differ are written."""
    old = _notes(db, key)
    gone = ((key, name) for name in old if name not in notes)
    db.executemany("DELETE FROM source_notes WHERE source = ? AND name = ?", gone)
    new = ((key, name, value) for name, value in notes.items() if old.get(name) != value)
    db.executemany("REPLACE INTO source_notes VALUES (?, ?, ?)", new)


def forget_ids(db: sqlite3.Connection, key: str, ids: Collection[str]) -> None:
    """Drop what a source said about these ids."""
    own = "id = '' AND page = (SELECT key FROM pages WHERE id = ?)"
    for named in (own, "id != '' AND id = ?"):
        statement = f"DELETE FROM stored_imports WHERE source = ? AND {named}"
        db.executemany(statement, ((key, page_id) for page_id in ids))


def imported_ids(snapshot: Snapshot, key: str) -> set[str]:
    rows = snapshot._db.execute("SELECT id FROM imports WHERE source = ?", (key,))
    return {page_id for (page_id,) in rows}


def pages_from(snapshot: Snapshot, key: str, ids: Collection[str]) -> list[str]:
    """The present ids of a source's pages that it knows by these ids."""
    query = f"""SELECT pages.id FROM imports CROSS JOIN pages ON key = page
        WHERE imports.source = ? AND pages.source = imports.source AND imports.id IN {LISTED}"""
    return [page_id for (page_id,) in snapshot._db.execute(query, (key, as_list(list(ids))))]


def shared_ids(snapshot: Snapshot, key: str, ids: Collection[str]) -> float:
    """The share of a known source's ids that are among these."""
    known = imported_ids(snapshot, key)
    return sum(page_id in ids for page_id in known) / max(1, len(known))
