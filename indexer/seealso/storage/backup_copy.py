"""Checking a store, and copying it for a backup or a restore."""

import secrets
import sqlite3
from contextlib import closing
from pathlib import Path

from seealso.errors import DamagedIndex
from seealso.storage import blocks, identities
from seealso.storage.connections import LISTED, as_list, connect, read_meta, write_meta
from seealso.storage.failures import explained
from seealso.storage.link_resolver import TITLE
from seealso.storage.snapshot import Snapshot
from seealso.storage.store import FILE_NAME, Store
from seealso.storage.writes import journal

_NO_PAGE = "NOT IN (SELECT key FROM pages)"
_BROKEN_ROWS = {
    "pages lack a title": f"pages WHERE key NOT IN (SELECT page FROM names WHERE kind = {TITLE})",
    "names have no page": f"names WHERE page {_NO_PAGE}",
    "entries have no page": f"stored_entries WHERE page {_NO_PAGE}",
    "entries lack their text": "stored_entries WHERE block NOT IN (SELECT key FROM text_blocks)",
    "entries lack their terms": "stored_entries WHERE block NOT IN (SELECT key FROM term_blocks)",
    "links have no entry": "stored_links WHERE entry NOT IN (SELECT key FROM stored_entries)",
    "links lead to no page": f"stored_links WHERE resolved IS NOT NULL AND resolved {_NO_PAGE}",
    "rows refer to a page or subject that the store never had": "pragma_foreign_key_check",
    "lemmas have no term": "lemmas WHERE term NOT IN (SELECT id FROM terms)",
}


def store_faults(snapshot: Snapshot) -> list[str]:
    from seealso.storage.feedback import subjects

    db = snapshot._db
    found = [" ".join(line.split()) for (line,) in db.execute("PRAGMA integrity_check(10)")]
    if found != ["ok"]:
        return found
    counts = {
        fault: db.execute(f"SELECT count(*) FROM {rows}").fetchone()[0]
        for fault, rows in _BROKEN_ROWS.items()
    }
    (kept,) = db.execute("SELECT count(*) FROM subjects").fetchone()
    last = max(subjects.count(snapshot), subjects.last_in_use(db))
    counts["subjects of events are missing"] = last - kept
    counts["compressed blocks fail their checksum"] = blocks.count_damaged(db)
    return [f"{count:,} {fault}" for fault, count in counts.items() if count]


def copy_store(snapshot: Snapshot, work: Path, generation: str) -> bool:
    """Make `work` hold a sound copy, in the present format, without a trace of erased text.

    The copy names `generation`. Returns whether the snapshot's own generation has such a trace.
    """
    with explained(work), closing(connect(work / FILE_NAME, "mode=rwc")) as target:
        snapshot._db.backup(target)
    compact = work / "compact.sqlite"
    with Store.open(work) as copy:
        with copy.read() as copied:
            if faults := store_faults(copied):
                raise DamagedIndex(f"the store in {snapshot.folder} is damaged: {faults[0]}")
        with copy.write() as db:
            write_meta(db, generation=generation, epoch=secrets.token_hex(8))
            journal.stop(db)
            _forget_unused_words(db)
            identities.forget_deleted(db)
            db.execute("DELETE FROM spent_names")
            db.execute("DELETE FROM source_notes")  # They may name pages that have been erased.
        with copy.writer() as db:  # Free pages, and the gaps in used ones, hold old rows.
            db.execute("VACUUM INTO ?", (f"{compact.absolute().as_uri()}?mode=rwc",))
    compact.replace(work / FILE_NAME)
    Store(work).seal()
    return (read_meta(snapshot._db, "erased_at") or 0) > snapshot.state().built_at


def keep_hides(live: Snapshot, copy: Store) -> None:
    """Carry over the hides of pages that the copy does not show, lest the next import show them."""
    from seealso.storage.reads.moved_pages import sketch_of_hidden

    old = live._db
    hidden = "SELECT key, page_id FROM stored_marks JOIN identities ON key = identity"
    with copy.write() as db:
        known = {
            sketch
            for (sketch,) in db.execute(
                f"SELECT sketch FROM departures WHERE identity IN {identities.HIDDEN_BY_EDITORS}"
            )
        }
        for key, page_id in old.execute(f"{hidden} WHERE kind = 'hide'"):
            if db.execute("SELECT 1 FROM visible_pages WHERE id = ?", (page_id,)).fetchone():
                continue
            rows = old.execute("SELECT sketch FROM departures WHERE identity = ?", (key,))
            sketches = {sketch_of_hidden(old, page_id), *(sketch for (sketch,) in rows)} - known
            identity = identities.identify(db, page_id)
            db.execute("INSERT OR IGNORE INTO stored_marks VALUES (?, 'hide', 0)", (identity,))
            for sketch in sorted(filter(None, sketches)):
                identities.note_departure(db, identity, sketch)


def overwrite(live: Store, work: Path) -> None:
    """SQLite's backup is one transaction of the target, so open readers simply see a change."""
    with live.writer() as db, closing(connect(work / FILE_NAME)) as source:
        size = db.execute("PRAGMA page_size").fetchone()
        if source.execute("PRAGMA page_size").fetchone() != size:  # One was made in format 1.
            source.execute("PRAGMA journal_mode = OFF")
            source.execute(f"PRAGMA page_size = {size[0]}")
            source.execute("VACUUM")
        source.backup(db)


def _forget_unused_words(db: sqlite3.Connection) -> None:
    """Blank the terms that no page uses. They keep their ids, which the generation may know."""
    import numpy as np

    (last,) = db.execute("SELECT coalesce(max(id), 0) FROM terms").fetchone()
    used = np.zeros(last + 1, bool)
    for (data,) in db.execute("SELECT data FROM term_blocks"):
        used[np.frombuffer(blocks.unpack_terms(data)[1], "<i4")] = True
    in_names = b"".join(terms for (terms,) in db.execute("SELECT terms FROM names"))
    used[np.frombuffer(in_names, "<i4")] = True
    unused = (as_list(np.flatnonzero(~used).tolist()),)
    db.execute(f"DELETE FROM lemmas WHERE term IN {LISTED}", unused)
    db.execute(f"UPDATE terms SET text = ' ' || id WHERE id IN {LISTED}", unused)
