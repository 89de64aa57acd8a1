"""The files and folders that an index has read: where they are, how, and what they said."""

import os
import sqlite3
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from seealso.storage.connections import LISTED, as_list
from seealso.storage.snapshot import Snapshot


class KnownSource(NamedTuple):
    key: str
    path: Path
    relative: Path  # As seen from the index.
    options: str | None  # As JSON. None: an index of format 1 did not record them.


def known_sources(snapshot: Snapshot) -> list[KnownSource]:
    rows = snapshot._db.execute("SELECT key, path, relative, options FROM sources ORDER BY path")
    return [
        KnownSource(key, Path(os.fsdecode(path)), Path(os.fsdecode(relative)), options)
        for key, path, relative, options in rows
    ]


def remember(db: sqlite3.Connection, source: KnownSource) -> None:
    values = (source.key, bytes(source.path), bytes(source.relative), source.options)
    db.execute("REPLACE INTO sources VALUES (?, ?, ?, ?)", values)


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
