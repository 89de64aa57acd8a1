"""Writing what `add` and `sync` have read into a live store, in one transaction."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from seealso.errors import Busy
from seealso.progress import Progress
from seealso.sources.live.base import Checkpoint
from seealso.storage import locks, page_rows, provenance
from seealso.storage.connections import LISTED, as_list, read_meta
from seealso.storage.provenance import KnownSource
from seealso.storage.reads.census import Census, Sizes, census_of_source, sizes_in_source
from seealso.storage.store import Store
from seealso.storage.writes import journal
from seealso.storage.writes.moves import Followed, follow_moves
from seealso.storage.writes.page_writer import PageWriter
from seealso.storage.writes.preparation import prepared_writer
from seealso.storage.writes.spool import RecordSpool
from seealso.storage.writes.steps import Put

if TYPE_CHECKING:
    from seealso.workers import Workers

_PAGES_A_REPORT = 200


class Outcome(NamedTuple):
    added: int
    changed: int
    deleted: int
    unchanged: int
    followed: Followed
    kept: list[str]  # Pages that have left the source, and stay for entries from elsewhere.


def add_pages(
    store: Store,
    spool: RecordSpool,
    sources: Mapping[str, KnownSource | None],
    notes: Mapping[str, Mapping[str, bytes]],
    vanished: set[str],
    workers: "Workers",
    progress: Progress,
) -> Outcome:
    """`sources` says what each source in the spool is to the index; None stands for the API.

    `notes` go by the same names.
    The `vanished` ids have left these sources. Their pages stay, unless they have only moved.
    """
    source_keys = {
        name: source.key if source else page_rows.API for name, source in sources.items()
    }

    def steps() -> Iterator[Put]:
        return (spool.step(page_id, source_keys) for page_id in spool.pages)

    with prepared_writer(store, steps, workers, progress) as writer, store.read() as old:
        # A page that was renamed in the index moves back to the id that its source sends.
        gone = {
            page_id
            for source in filter(None, sources.values())
            for page_id in provenance.pages_from(old, source.key, vanished | spool.pages.keys())
            if page_id not in spool.pages
        }
        keys, added, changed = _put_all(writer, steps(), len(spool.pages), progress)
        for name, source in sources.items():
            if source:
                provenance.remember(writer.db, source)
                provenance.keep_notes(writer.db, source.key, notes.get(name, {}))
                _note_import(writer.db, source.key, spool.digests[name], keys)
        followed = follow_moves(old._db, writer, added + changed, gone)
        writer.finish()
    deleted, unchanged = len(gone & followed.new_ids.keys()), len(keys) - len(added + changed)
    return Outcome(len(added), len(changed), deleted, unchanged, followed, [])


class SourceDifference:
    """The difference between the one source in a spool and how the index last read it."""

    def __init__(
        self, store: Store, spool: RecordSpool, source: KnownSource | None, checkpoint: Checkpoint
    ) -> None:
        """Without a `source`, as for pages given in Python, its name in the spool is its key."""
        self._store, self._spool, self._source = store, spool, source
        ((self._name, self._digests),) = spool.digests.items()
        self._key = source.key if source else self._name
        self._notes = checkpoint.notes
        with store.read() as snapshot:
            self._epoch = snapshot.epoch
            query = "SELECT id, page, digest FROM imports WHERE source = ?"
            if checkpoint.deleted is None:
                rows = snapshot._db.execute(query, (self._key,))
            else:
                named = as_list([*checkpoint.deleted, *self._digests])
                rows = snapshot._db.execute(f"{query} AND id IN {LISTED}", (self._key, named))
            self._before = {row[0]: row[1:] for row in rows}
        self._differing = [
            page_id
            for page_id, digest in self._digests.items()
            if (old := self._before.get(page_id, (0, None))[1]) != digest
            and not (isinstance(old, bytes) and old == spool.digest_in_format_1(page_id))
        ]
        self._vanished = [page_id for page_id in self._before if page_id not in self._digests]

    @contextmanager
    def applied(
        self, workers: "Workers", progress: Progress
    ) -> Iterator[tuple[Outcome, Census, Census, Callable[[bool], Sizes]]]:
        """Yield the outcome before it is committed: an error in the block takes it all back.

        With it come the differing pages before and after, and `sizes_in_source` for the rest.
        """
        store, counted = self._store, self._differing + self._vanished
        if journal.is_on_in(store):
            with locks.building(store.folder):
                journal.stop_abandoned(store)
        with prepared_writer(store, self._steps, workers, progress) as writer, store.read() as old:
            db = writer.db
            if journal.is_on(db) or read_meta(db, "epoch") != self._epoch:
                raise Busy(f"the pages of {store.folder} are being replaced; sync again afterwards")
            before = census_of_source(db, self._key, counted)
            total = len(self._differing)
            keys, added, changed = _put_all(writer, self._steps(), total, progress, True)
            if self._source:
                provenance.remember(db, self._source)
                provenance.keep_notes(db, self._key, self._notes)
            _note_import(db, self._key, self._digests, keys)
            gone = self._withdraw(writer, keys)
            followed = follow_moves(old._db, writer, added + changed, gone)
            writer.finish()
            kept = sorted(page_id for page_id in gone if page_rows.key_of(db, page_id))
            counts = len(added), len(changed), len(gone) - len(kept)
            query = "SELECT count(*) FROM stored_imports WHERE source = ?"
            unchanged = db.execute(query, (self._key,)).fetchone()[0] - len(added + changed)
            yield (
                Outcome(*counts, unchanged, followed, kept),
                before,
                census_of_source(db, self._key, counted),
                partial(sizes_in_source, db, self._key),
            )

    def _steps(self) -> Iterator[Put]:
        keys = {self._name: self._key}
        return (self._spool.step(page_id, keys) for page_id in self._differing)

    def _withdraw(self, writer: PageWriter, keys: dict[str, int]) -> set[str]:
        """Take back what the source no longer says. Returns the ids of its pages that have gone."""
        db, own_key = writer.db, self._key
        provenance.forget_ids(db, own_key, self._vanished)
        before = {page_id: key for page_id, (key, _) in self._before.items()}
        claimed = {keys.get(page_id) or before[page_id] for page_id in self._digests}
        gone: set[str] = set()
        for key in sorted(set(before.values()) - claimed):
            query = "SELECT key, source FROM entries WHERE page = ?"
            entries = db.execute(query, (key,)).fetchall()
            writer.entries.drop(key, [entry for entry, source in entries if source == own_key])
            query = "SELECT id FROM pages WHERE key = ? AND source IN (?, ?)"
            if not (own := db.execute(query, (key, own_key, page_rows.API)).fetchone()):
                continue
            gone.add(own[0])
            if others := [source for _, source in entries if source != own_key]:
                db.execute("UPDATE pages SET source = ? WHERE key = ?", (others[0], key))
                continue
            writer.delete(key)
            # If another source has the page too, its next sync brings it back.
            statement = "DELETE FROM stored_imports WHERE id = ? AND page = ? RETURNING source"
            for (other,) in db.execute(statement, (own[0], key)).fetchall():
                provenance.keep_notes(db, other, {})
        return gone


def _put_all(
    writer: PageWriter,
    steps: Iterable[Put],
    total: int,
    progress: Progress,
    spare_others: bool = False,
) -> tuple[dict[str, int], list[str], list[str]]:
    """Returns each id's key, the ids that are new, and those of the other pages that changed."""
    keys: dict[str, int] = {}
    added = []
    for step in steps:
        if not page_rows.key_of(writer.db, step.page.id):
            added.append(step.page.id)
        keys[step.page.id] = writer.put(step, spare_others)
        if len(keys) % _PAGES_A_REPORT == 0:
            progress("Writing pages", len(keys), total)
    written = (writer.changed | writer.retouched) - {keys[page_id] for page_id in added}
    return keys, added, [page_id for page_id, key in keys.items() if key in written]


def _note_import(
    db: sqlite3.Connection, source: str, digests: dict[str, int], keys: dict[str, int]
) -> None:
    read = [(name, key, digests[name]) for name, key in keys.items() if name in digests]
    provenance.forget_ids(db, source, [name for name, _, _ in read])
    db.executemany(
        "INSERT INTO stored_imports VALUES (?, ?, '', ?)",
        ((key, source, digest) for _, key, digest in read),
    )
