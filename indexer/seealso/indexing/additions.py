"""Adding files to an index that exists, in one transaction of any size."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from seealso.errors import SeealsoError
from seealso.indexing import inputs
from seealso.indexing.inputs import PathLike, Source, Sources
from seealso.indexing.rebuilds import rebuild_if_due
from seealso.indexing.scratch import scratch_in
from seealso.progress import Progress, silent
from seealso.settings import Settings
from seealso.sources.options import ReadOptions, Warn, ignore
from seealso.storage import page_rows
from seealso.storage.store import Store, transaction
from seealso.storage.writes.loader import Loader
from seealso.storage.writes.page_writer import PageWriter
from seealso.storage.writes.preparation import prepared_writer
from seealso.storage.writes.steps import Put
from seealso.workers import Workers

_READ = ReadOptions()
_PAGES_A_REPORT = 200


@dataclass(frozen=True, slots=True)
class Update:
    """Counts of pages."""

    added: int
    changed: int
    deleted: int
    unchanged: int
    rebuilt: bool = False


def add(
    folder: PathLike,
    sources: Sources,
    *,
    read: ReadOptions = _READ,
    progress: Progress = silent,
    warn: Warn = ignore,
) -> Update:
    """Add or replace pages. Pages that are handed over in Python count as written by the API."""
    with Store.open(folder) as store:
        with Workers() as workers:
            opened = inputs.open_sources(sources, read, workers, warn)
            with loaded(store, opened, progress) as loader:
                update = _add(store, loader, opened, workers, progress)
        return then_rebuilt(store, update, progress, warn)


def _add(
    store: Store, loader: Loader, opened: list[Source], workers: Workers, progress: Progress
) -> Update:
    with store.read() as snapshot:
        sources = {
            one.key: inputs.recognise(snapshot.db, one, loader.digests[one.key], store.folder)[0]
            for one in opened
        }

    def steps() -> Iterator[Put]:
        for page in loader.pages.values():
            entries = list(loader.entries_of(page))
            yield Put(
                page.head.page(entry for entry, _ in entries),
                page.head.whole,
                sources[page.source].key,
                tuple(sources[source].key for _, source in entries),
            )

    with prepared_writer(store, steps, workers, progress) as writer:
        keys, added = put_all(writer, steps(), len(loader.pages), progress)
        for loaded_as, source in sources.items():
            note_import(writer.db, source, loader.digests[loaded_as], keys, store.folder)
        changed = len(writer.changed.intersection(keys.values())) - len(added)
        writer.finish()
    return Update(len(added), changed, 0, len(keys) - len(added) - changed)


@contextmanager
def loaded(store: Store, sources: list[Source], progress: Progress) -> Iterator[Loader]:
    """Read everything before anything is changed."""
    with (
        scratch_in(store.folder) as folder,
        Store.create(folder, Settings()) as scratch,
        scratch.writer() as db,
    ):
        with transaction(db):
            loader = Loader(db, progress)
            for source in sources:
                loader.load(source.records, source.key)
        yield loader


def put_all(
    writer: PageWriter,
    steps: Iterator[Put],
    total: int,
    progress: Progress,
    spare_others: bool = False,
) -> tuple[dict[str, int], list[str]]:
    """Returns each id's key, and the ids that are new."""
    keys: dict[str, int] = {}
    added = []
    for step in steps:
        if not page_rows.key_of(writer.db, step.page.id):
            added.append(step.page.id)
        keys[step.page.id] = writer.put(step, spare_others)
        if len(keys) % _PAGES_A_REPORT == 0:
            progress("Writing pages", len(keys), total)
    return keys, added


def note_import(
    db: sqlite3.Connection,
    source: Source,
    digests: dict[str, bytes],
    keys: dict[str, int],
    index: Path,
) -> None:
    if source.path:
        inputs.remember(db, source, index)
        db.executemany(
            "INSERT OR REPLACE INTO imports VALUES (?, ?, ?, ?)",
            (
                (source.key, name, key, digests[name])
                for name, key in keys.items()
                if name in digests
            ),
        )


def then_rebuilt(store: Store, update: Update, progress: Progress, warn: Warn) -> Update:
    try:
        return replace(update, rebuilt=rebuild_if_due(store, progress))
    except SeealsoError as error:
        warn(f"the pages are stored, but the rebuild that was due failed: {error}")
        return update
