"""From sources to a whole index."""

import shutil
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from seealso.errors import BadInput
from seealso.indexing import guard, inputs
from seealso.indexing.guard import Impact
from seealso.indexing.inputs import PathLike, Source, Sources
from seealso.indexing.rebuilds import complete, make_generation, with_encoder
from seealso.indexing.scratch import holds_store, new_index, scratch_in
from seealso.progress import Progress, silent
from seealso.settings import Settings
from seealso.sources.live.base import Checkpoint
from seealso.sources.options import DEFAULTS, ReadOptions, Warn, ignore
from seealso.storage import locks
from seealso.storage.generations import is_provisional
from seealso.storage.provenance import KnownSource, known_sources
from seealso.storage.reads import census
from seealso.storage.store import Store
from seealso.text.language import check_language
from seealso.workers import Workers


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
    impact: Impact | None = None  # Of a dry run.


def build_index(
    sources: Sources,
    out: PathLike,
    *,
    language: str | None = None,
    replace: bool = False,
    dry_run: bool = False,
    allow_deletes: bool = False,
    allow_unhide: bool = False,
    settings: Settings | None = None,
    read: ReadOptions = DEFAULTS,
    forget_options: bool = False,
    cluster: str | None = None,
    progress: Progress = silent,
    warn: Warn = ignore,
) -> Summary:
    """Index `sources` into the folder `out`.

    They are paths of files or folders and addresses of sites or databases, or else pages: `Page`s,
    a pandas or Polars frame, dicts, or (title, text) tuples. Columns and keys have the roles that
    they have in a file. "-" is standard input. `NO_SOURCES` makes an empty index, whose first pages
    show its language.

    If this fails or is interrupted, `out` stays as it was. But where encoding takes long, a new
    index answers without it first, and stays if it is interrupted then.

    `settings` are stored with the index,
    and `progress` is called with each step's name, the units done and their total.

    `language` is that of the pages that name none, and is detected unless given. `read` says how
    to read the files, `cluster` is a Dask scheduler's address, and `warn` gets readers' warnings.

    `replace` allows `out` to hold an index. Its imported pages are replaced; it keeps its
    ratings, editors' choices and what was written through the API, and its settings and a
    language that was named, unless new ones are given. `dry_run`, `allow_deletes`, `allow_unhide`
    and `forget_options` are as for `sync`.
    """
    out = Path(out).resolve()
    language = None if language is None else check_language(language)
    settings = settings and with_encoder(settings, settings.encoder)
    opened = inputs.open_sources(sources, read)
    with Workers(cluster) as workers:
        job = _Import(out, opened, language, workers, progress, warn)
        if not holds_store(out):
            return job.try_out() if dry_run else job.create(settings or Settings(), cluster)
        with Store.open(out) as live:
            if not replace:
                raise BadInput(
                    f"{out} already holds an index; `seealso add` and `seealso sync` change "
                    "it, and --replace replaces its pages"
                )
            allowed = None if dry_run else (allow_deletes, allow_unhide)
            return job.replace(live, settings, allowed, forget_options)


class _Import:
    def __init__(
        self,
        out: Path,
        sources: list[Source],
        language: str | None,
        workers: Workers,
        progress: Progress,
        warn: Warn,
    ) -> None:
        self._out, self._sources, self._language = out, sources, language
        self._workers, self._progress, self._warn = workers, progress, warn
        self._started = time.monotonic()
        self._checkpoints: list[Checkpoint] = []

    def create(self, settings: Settings, cluster: str | None) -> Summary:
        with new_index(self._out) as work, self._filled(work, settings) as store:
            make_generation(store, work, self._workers, self._progress, hurried=True)
            summary = self._summary(store)
            with store.read() as snapshot:
                provisional = is_provisional(snapshot)
        inputs.finish_reading(self._checkpoints)
        if provisional:
            complete(self._out, cluster, self._progress)
        return replace(summary, seconds=time.monotonic() - self._started)

    def try_out(self) -> Summary:
        with tempfile.TemporaryDirectory() as work, self._filled(Path(work), Settings()) as store:
            inputs.finish_reading(self._checkpoints)
            return self._summary(store, Impact())

    def replace(
        self,
        live: Store,
        settings: Settings | None,
        allowed: tuple[bool, bool] | None,
        forget: bool,
    ) -> Summary:
        """`allowed` holds `allow_deletes` and `allow_unhide`, or is None for a dry run."""
        from seealso.storage.writes.replacement import Replacement

        workers, progress = self._workers, self._progress
        with (
            locks.building(live.folder),
            scratch_in(live.folder) as work,
            Replacement(live) as swap,
        ):
            with live.read() as snapshot:
                settings = settings or snapshot.settings
                self._language = self._language or snapshot.named_language
                previous, known = snapshot.state().generation, known_sources(snapshot)
            if not forget:
                self._remember_options(known)
            doubt = inputs.doubt_about(known, [source.options for source in self._sources])
            with self._filled(work, settings) as staging:
                inputs.finish_reading(self._checkpoints)
                before = swap.carry_over(staging, workers, progress)
                with staging.read() as snapshot:
                    impact = guard.impact_on_pages(before, census.census(snapshot), doubt)
                del before
                if allowed is None:
                    return self._summary(staging, impact)
                impact.check(*allowed)
                generation = make_generation(staging, work, workers, progress, previous)
            progress("Replacing pages", 0, None)
            guard.warn_of_hides(swap.commit(staging, generation).also_hidden, self._warn)
            shutil.rmtree(live.folder / inputs.PARSED, ignore_errors=True)
            with suppress(OSError):
                (work / inputs.PARSED).rename(live.folder / inputs.PARSED)
        return self._summary(live)

    def _remember_options(self, known: list[KnownSource]) -> None:
        """A newer export under another name is read as the one that it replaces."""
        self._sources = [inputs.as_read_before(one, known, self._out) for one in self._sources]
        if len(known) == len(self._sources) == 1:
            (old,), (new,) = known, self._sources
            was_folder = old.path and (not old.path.suffix or old.path.is_dir())
            same_kind = new.path and new.path.is_dir() == was_folder
            if same_kind and not new.remembered and old.options not in (None, "{}"):
                self._warn(
                    f"{new.path} is read with the options of {old.path}, {old.options}; "
                    "--forget-options reads it without them"
                )
                self._sources = [replace(new, remembered=old.options)]

    def _filled(self, folder: Path, settings: Settings) -> Store:
        from seealso.storage.writes.bulk_import import import_pages

        self._checkpoints = [one.checkpoint(self._out) for one in self._sources]
        sources = [
            (
                one.key,
                one.known_as(one.key, self._out),
                one.records(self._workers, self._warn, folder, checkpoint, self._progress),
                checkpoint,
            )
            for one, checkpoint in zip(self._sources, self._checkpoints, strict=True)
        ]
        with Store.create(folder, settings) as store:
            import_pages(store, sources, self._language, self._workers, self._progress)
            store.seal()
        return Store(folder, durable=False)

    def _summary(self, store: Store, impact: Impact | None = None) -> Summary:
        with store.read() as snapshot:
            counts, seconds = census.totals(snapshot), time.monotonic() - self._started
            return Summary(*counts, snapshot.language, self._language is None, seconds, impact)
