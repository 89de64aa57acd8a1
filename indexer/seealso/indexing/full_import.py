"""From sources to a whole index."""

import time
from dataclasses import dataclass
from pathlib import Path

from seealso.errors import BadInput
from seealso.indexing import inputs
from seealso.indexing.inputs import PathLike, Source, Sources
from seealso.indexing.rebuilds import make_generation
from seealso.indexing.replacement import Replacement
from seealso.indexing.scratch import holds_store, new_index, scratch_in
from seealso.progress import Progress, silent
from seealso.settings import Settings
from seealso.sources.options import ReadOptions, Warn, ignore
from seealso.storage import locks
from seealso.storage.connections import read_meta, write_meta
from seealso.storage.store import Store
from seealso.storage.writes.bulk_import import import_pages
from seealso.text.language import check_language
from seealso.workers import Workers

_READ = ReadOptions()


@dataclass(frozen=True, slots=True)
class Summary:
    pages: int  # Hidden ones included.
    hidden: int
    entries: int
    links_resolved: int
    links_dangling: int
    language: str
    language_detected: bool
    seconds: float


def build_index(
    sources: Sources,
    out: PathLike,
    *,
    language: str | None = None,
    replace: bool = False,
    settings: Settings | None = None,
    read: ReadOptions = _READ,
    cluster: str | None = None,
    progress: Progress = silent,
    warn: Warn = ignore,
) -> Summary:
    """Index files, folders or pages. If it fails or is interrupted, `out` stays as it was.

    `replace` allows `out` to hold an index. Its imported pages are replaced; it keeps its
    ratings, editors' choices and what was written through the API, and its settings and a
    language that was named, unless new ones are given.
    """
    started = time.monotonic()
    out = Path(out).resolve()
    language = None if language is None else check_language(language)
    with Workers(cluster) as workers:
        opened = inputs.open_sources(sources, read, workers, warn)
        if not holds_store(out):
            with new_index(out) as work, Store.create(work, settings or Settings()) as store:
                _fill(store, opened, out, language, workers, progress)
                make_generation(store, work, workers, progress)
                store.seal()
        else:
            with Store.open(out) as live:
                if not replace:
                    raise BadInput(
                        f"{out} already holds an index; `seealso add` and `seealso sync` change "
                        "it, and --replace replaces its pages"
                    )
                language = _replace(live, opened, language, settings, workers, progress)
    return _summary(out, language is None, time.monotonic() - started)


def _replace(
    live: Store,
    sources: list[Source],
    language: str | None,
    settings: Settings | None,
    workers: Workers,
    progress: Progress,
) -> str | None:
    """Returns the language, if it was named now or before."""
    with locks.building(live.folder), scratch_in(live.folder) as work, Replacement(live) as change:
        with live.read() as snapshot:
            settings = settings or snapshot.settings
            language = language or read_meta(snapshot.db, "named_language")
            previous = snapshot.state().generation
        with Store.create(work, settings) as staging:
            _fill(staging, sources, live.folder, language, workers, progress)
            change.carry_over(staging, workers, progress)
            generation = make_generation(staging, work, workers, progress, previous)
        progress("Replacing pages", 0, None)
        change.swap(staging, generation)
    return language


def _fill(
    store: Store,
    sources: list[Source],
    index: Path,
    language: str | None,
    workers: Workers,
    progress: Progress,
) -> None:
    with store.write() as db:
        records = [(source.key, source.records) for source in sources]
        import_pages(db, store.folder, records, language, workers, progress)
        for source in sources:
            inputs.remember(db, source, index)
        if language:
            write_meta(db, named_language=language)


def _summary(folder: Path, detected: bool, seconds: float) -> Summary:
    with Store.open(folder) as store, store.read() as snapshot:
        pages, visible, entries, links, dangling = snapshot.db.execute(
            """SELECT (SELECT count(*) FROM pages), (SELECT count(*) FROM visible_pages),
            (SELECT count(*) FROM entries), (SELECT count(*) FROM links),
            (SELECT count(*) FROM links WHERE resolved IS NULL)"""
        ).fetchone()
        hidden, resolved = pages - visible, links - dangling
        language = snapshot.language
    return Summary(pages, hidden, entries, resolved, dangling, language, detected, seconds)
