"""Applying just what has changed in a source, in one transaction."""

import sqlite3
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from seealso.errors import BadInput, Busy
from seealso.indexing import inputs
from seealso.indexing.additions import Update, loaded, note_import, put_all, then_rebuilt
from seealso.indexing.inputs import PathLike, Source
from seealso.progress import Progress, silent
from seealso.sources.options import ReadOptions, Warn, ignore
from seealso.storage import locks, marks, page_rows
from seealso.storage.connections import read_meta
from seealso.storage.store import Store
from seealso.storage.writes import journal
from seealso.storage.writes.loader import Loaded, Loader
from seealso.storage.writes.page_writer import PageWriter
from seealso.storage.writes.preparation import prepared_writer
from seealso.storage.writes.steps import Put
from seealso.workers import Workers

_READ = ReadOptions()
_UNQUESTIONED_DELETES = 10


def sync(
    folder: PathLike,
    source: PathLike,
    *,
    was: PathLike | None = None,
    dry_run: bool = False,
    allow_deletes: bool = False,
    read: ReadOptions = _READ,
    progress: Progress = silent,
    warn: Warn = ignore,
) -> Update:
    """Apply what has changed in a source since the index last read it, deletions included.

    `was` is the source's earlier path, for when the index cannot tell that it is the same one.
    """
    with Store.open(folder) as store:
        with Workers() as workers:
            (opened,) = inputs.open_sources(source, read, workers, warn)
            with loaded(store, [opened], progress) as loader:
                plan = _Sync(store, loader, opened, was)
                if dry_run:
                    return plan.estimate()
                if not allow_deletes:
                    plan.refuse_to_empty()
                update = plan.run(workers, progress)
        return then_rebuilt(store, update, progress, warn)


class _Sync:
    """The difference between a source as it is and as the index last read it."""

    def __init__(self, store: Store, loader: Loader, source: Source, was: PathLike | None) -> None:
        self._store = store
        self._loader = loader
        self._digests = loader.digests[source.key]
        with store.read() as snapshot:
            self._epoch = snapshot.epoch
            self._source = self._identified(snapshot.db, source, was)
            query = "SELECT id, page, digest FROM imports WHERE source = ?"
            self._before = {row[0]: row[1:] for row in snapshot.db.execute(query, (self._key,))}
        self._differing = [
            loader.pages[page_id]
            for page_id, digest in self._digests.items()
            if self._before.get(page_id, (0, b""))[1] != digest
        ]
        self._vanished = [page_id for page_id in self._before if page_id not in self._digests]

    @property
    def _key(self) -> str:
        return self._source.key

    def _identified(self, db: sqlite3.Connection, source: Source, was: PathLike | None) -> Source:
        paths = inputs.known_paths(db)
        if was is not None:
            for key, path in paths.items():
                if path == Path(was).resolve():
                    return replace(source, key=key)
            known = ", ".join(map(str, paths.values())) or "none"
            raise BadInput(f"{was} is not a source of this index; its sources are: {known}")
        source, known_already = inputs.recognise(db, source, self._digests, self._store.folder)
        for key, path in () if known_already else paths.items():
            if inputs.shared_ids(db, key, self._digests) > 0.5:
                raise BadInput(
                    f"{source.path} is new to this index but holds most pages of {path}; if it "
                    f"takes that one's place, sync with --was {path}, or else use `seealso add`"
                )
        return source

    def estimate(self) -> Update:
        added = sum(page.head.id not in self._before for page in self._differing)
        unchanged = len(self._digests) - len(self._differing)
        return Update(added, len(self._differing) - added, len(self._vanished), unchanged)

    def refuse_to_empty(self) -> None:
        now, before = len(self._digests), len(self._before)
        if 2 * now < before and len(self._vanished) > _UNQUESTIONED_DELETES:
            raise BadInput(
                f"{self._source.path} had {before:,} pages and now has {now:,}; nothing was "
                "changed. If no part of it is missing, sync again with --allow-deletes"
            )

    def run(self, workers: Workers, progress: Progress) -> Update:
        store = self._store
        with store.read() as snapshot:
            journaled = journal.is_on(snapshot.db)
        if journaled:
            with locks.building(store.folder):
                journal.stop_abandoned(store)
        with prepared_writer(store, self._steps, workers, progress) as writer:
            db = writer.db
            if journal.is_on(db) or read_meta(db, "epoch") != self._epoch:
                raise Busy(f"the pages of {store.folder} are being replaced; sync again afterwards")
            keys, added = put_all(writer, self._steps(), len(self._differing), progress, True)
            changed = len(writer.changed.intersection(keys.values())) - len(added)
            note_import(db, self._source, self._digests, keys, store.folder)
            gone = self._withdraw(writer, keys)
            arrived = {page_id: _names(db, keys[page_id]) for page_id in added} if gone else {}
            for heir in marks.follow_moved(db, gone, arrived):
                writer.mark_changed(keys[heir])
            writer.finish()
        return Update(len(added), changed, len(gone), len(self._digests) - len(added) - changed)

    def _steps(self) -> Iterator[Put]:
        return map(self._step, self._differing)

    def _step(self, page: Loaded) -> Put:
        entries = (entry for entry, _ in self._loader.entries_of(page))
        return Put(page.head.page(entries), page.head.whole, self._key)

    def _withdraw(self, writer: PageWriter, keys: dict[str, int]) -> dict[str, marks.Names]:
        """Take back what the source no longer says. Returns the names of the pages deleted."""
        db = writer.db
        forgotten = [(self._key, page_id) for page_id in self._vanished]
        db.executemany("DELETE FROM imports WHERE source = ? AND id = ?", forgotten)
        before = {page_id: key for page_id, (key, _) in self._before.items()}
        claimed = {keys.get(page_id) or before[page_id] for page_id in self._digests}
        gone: dict[str, marks.Names] = {}
        for key in sorted(set(before.values()) - claimed):
            entries = db.execute(
                "SELECT key, source FROM entries WHERE page = ?", (key,)
            ).fetchall()
            writer.drop_entries(key, [entry for entry, source in entries if source == self._key])
            query = "SELECT id FROM pages WHERE key = ? AND source = ?"
            if not (own := db.execute(query, (key, self._key)).fetchone()):
                continue
            if others := [source for _, source in entries if source != self._key]:
                db.execute("UPDATE pages SET source = ? WHERE key = ?", (others[0], key))
                continue
            gone[own[0]] = _names(db, key)
            writer.delete(key)
            # If another source has the page too, its next sync brings it back.
            db.execute(
                """DELETE FROM imports
                WHERE source IN (SELECT key FROM sources) AND id = ? AND page = ?""",
                (own[0], key),
            )
        return gone


def _names(db: sqlite3.Connection, key: int) -> marks.Names:
    return [(row.kind, row.name) for row in page_rows.stored_names(db, key)]
