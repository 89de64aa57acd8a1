"""`add` and `sync`: bringing sources into an index that exists, in one transaction of any size."""

from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from threading import Event
from typing import Any

from seealso.errors import BadInput, SeealsoError
from seealso.indexing import guard, inputs
from seealso.indexing.descriptions import sources_of
from seealso.indexing.freshness import finish_write
from seealso.indexing.guard import Impact
from seealso.indexing.inputs import Arrival, PathLike, Sources
from seealso.progress import Progress, silent
from seealso.sources.databases.names import located
from seealso.sources.io.pipes import is_pipe
from seealso.sources.options import DEFAULTS, ReadOptions, Warn, ignore
from seealso.storage import locks
from seealso.storage.provenance import (
    KnownSource,
    imported_ids,
    known_sources,
    note_failure,
    shared_ids,
    stop_following,
)
from seealso.storage.store import Store
from seealso.storage.writes.source_updates import Outcome, SourceDifference, add_pages
from seealso.storage.writes.spool import RecordSpool
from seealso.workers import Workers

_WATCH_TIMEOUT_MS = 250


@dataclass(frozen=True, slots=True)
class Update:
    """Counts of pages."""

    added: int
    changed: int
    deleted: int
    unchanged: int
    rebuilt: bool = False
    impact: Impact | None = field(default=None, compare=False)  # Of a dry run.
    moved: int = field(default=0, compare=False)  # Found under new ids; the counts above hold them.


class _DryRunError(Exception):
    """Takes the transaction back."""


def add(
    folder: PathLike,
    sources: Sources,
    *,
    read: ReadOptions = DEFAULTS,
    forget_options: bool = False,
    progress: Progress = silent,
    warn: Warn = ignore,
) -> Update:
    """Add or replace the pages in `sources`, which are as for `build_index`.

    Pages given in Python count as sent to the API, so no sync deletes them.
    A path that the index knows is read with the options that it had, and `read` on top of them,
    unless `forget_options` is set. `warn` is called with each warning of a reader.
    """
    with Store.open(folder) as store, locks.encoding(store.folder):
        opened = inputs.open_sources(sources, read)
        with (
            Workers() as workers,
            inputs.spooled(store, opened, workers, progress, warn, forget_options) as (spool, came),
        ):
            known = {key: _as_added(store, one, spool.digests[key]) for key, one in came.items()}
            vanished = {
                page_id
                for key, arrival in came.items()
                for page_id in _left_the_folder(store, arrival, spool.digests[key], workers)
            }
            # A known source keeps its deleted pages here, so its next sync has to read it whole.
            notes = {key: one.checkpoint.notes for key, one in came.items() if not one.before}
            outcome = add_pages(store, spool, known, notes, vanished, workers, progress)
        return replace(_reported(outcome, warn), rebuilt=finish_write(store, progress, warn))


def _left_the_folder(
    store: Store, arrival: Arrival, added: Collection[str], workers: Workers
) -> set[str]:
    """The ids that a known folder no longer has, as far as their pages may have moved."""
    if not (arrival.before and arrival.now and arrival.now.path and arrival.now.path.is_dir()):
        return set()
    with store.read() as snapshot:
        known = imported_ids(snapshot, arrival.before.key)
    if arrival.whole:
        return known.difference(added)
    if known.issuperset(added):  # Adding an edited file does not wait for the whole folder.
        return set()
    whole = inputs.Source(arrival.now.key, arrival.now.path, remembered=arrival.now.options)
    with suppress(BadInput):  # A broken file elsewhere in the folder does not stop the others.
        return known.difference(page.id for page in whole.records(workers, ignore, store.folder))
    return set()


def _reported(outcome: Outcome, warn: Warn, impact: Impact | None = None) -> Update:
    guard.warn_of_hides(outcome.followed.also_hidden, warn)
    if outcome.kept:
        warn(
            "gone from the source, but kept for entries from the API or another source: "
            f"{guard.some_of(outcome.kept)}; `seealso remove` deletes a page whole"
        )
    counts = outcome.added, outcome.changed, outcome.deleted, outcome.unchanged
    return Update(*counts, impact=impact, moved=len(outcome.followed.new_ids))


def _as_added(store: Store, arrival: Arrival, added: Collection[str]) -> KnownSource | None:
    now, before = arrival.now, arrival.before
    if not (now and before):
        return now
    followed = before.followed
    if followed and now.path and now.path.is_file() and not now.query:
        # A file that is filled anew for each `add` is a batch. A sync would undo the earlier ones.
        with store.read() as snapshot:
            followed = imported_ids(snapshot, before.key).issubset(added)
    # Options that release 0.1.0 did not record stay unknown, until a sync has tested them.
    return now._replace(followed=followed, options=before.options and now.options)


def sync(
    folder: PathLike,
    source: Sources,
    *,
    was: PathLike | KnownSource | None = None,
    full: bool = False,
    dry_run: bool = False,
    allow_deletes: bool = False,
    allow_unhide: bool = False,
    read: ReadOptions = DEFAULTS,
    forget_options: bool = False,
    progress: Progress = silent,
    warn: Warn = ignore,
) -> Update:
    """Apply what has changed in a source since the index last read it, deletions included.

    A file or folder inside a known folder stands for that whole folder. Pages given in Python, in
    any form, are one source: that of earlier such calls of `sync` and `build_index`.
    `was` is its earlier path or address, for when the index cannot tell that it is the same one.
    A site or a database is asked only for its changes, unless it is to be read in `full`.
    BadInput stops a sync that would lose a large share of the source, unless `allow_deletes`, or
    show a large share of its hidden pages, unless `allow_unhide`. With `dry_run`, nothing changes
    and the update has the `impact`. The other arguments are those of `add`.
    """
    with Store.open(folder) as store, locks.encoding(store.folder):
        with ExitStack() as stack:
            one, earlier, named = _to_sync(store, source, was, read, dry_run)
            if named and not dry_run:
                stack.enter_context(locks.syncing(store.folder, named.key))
                stack.enter_context(_noting_failure(store, named))
            workers = stack.enter_context(Workers())
            reading = (progress, warn, forget_options, earlier, True, full)
            spool, came = stack.enter_context(inputs.spooled(store, [one], workers, *reading))
            (arrival,) = came.values()
            if arrival.before is None:
                _refuse_a_twin(store, arrival.now.name if arrival.now else "the table", spool)
            doubt = inputs.doubt_about(
                filter(None, [arrival.before]), [arrival.now and arrival.now.options]
            )
            difference = SourceDifference(store, spool, arrival.now, arrival.checkpoint)
            applied = difference.applied(workers, progress)
            with suppress(_DryRunError), applied as (outcome, before, after, rest):
                impact = guard.impact_on_source(before, after, rest, doubt, exact=dry_run)
                if dry_run:
                    raise _DryRunError
                impact.check(allow_deletes, allow_unhide)
        if dry_run:
            return _reported(outcome, warn, impact)
        return replace(_reported(outcome, warn), rebuilt=finish_write(store, progress, warn))


def _to_sync(
    store: Store,
    source: Sources,
    was: PathLike | KnownSource | None,
    read: ReadOptions,
    dry_run: bool,
) -> tuple[inputs.Source, KnownSource | None, KnownSource | None]:
    """The source, the known one whose place it takes, and the known one that its name tells."""
    known = sources_of(store.folder)
    earlier = was if isinstance(was, KnownSource | None) else _source_at(known, was)
    with _noting_failure(store, None if dry_run else earlier):
        one, *others = inputs.open_sources(source, read)
    place = one.path or one.address
    if others or (earlier and not place):
        raise BadInput("a sync takes one source, and `was` goes only with a path or an address")
    if place and read.query and not earlier:
        # A new query replaces a database's only one. It is `add` that makes a second.
        same = [old for old in known if old.name == inputs.public_name(place)]
        earlier = same[0] if len(same) == 1 else None
    return one, earlier, earlier or inputs.known_by_name(one, known, store.folder)


def sync_all(
    folder: PathLike, **options: Any
) -> Iterator[tuple[KnownSource, Update | SeealsoError | OSError]]:
    """Sync each source that the index follows, with `sync`'s options.

    One that fails yields its error, and the others are still synced.
    """
    for source in (one for one in sources_of(folder) if one.followed):
        there = (path for path in inputs.places_of(source, Path(folder)) if path.exists())
        try:
            yield source, sync(folder, next(there, source.name), was=source, **options)
        except (SeealsoError, OSError) as error:
            yield source, error


def unfollow(folder: PathLike, source: PathLike, query: str | None = None) -> None:
    """Leave a source out of `sync_all` until it is next synced by name. Its pages stay."""
    known = [one for one in sources_of(folder) if query in (None, one.query)]
    with Store.open(folder) as store:
        name = _source_at(known, source).name
        for one in known:
            if one.name == name:
                stop_following(store, one.key)


@contextmanager
def _noting_failure(store: Store, source: KnownSource | None) -> Iterator[None]:
    try:
        yield
    except (SeealsoError, OSError) as error:
        if source:
            with suppress(SeealsoError):
                note_failure(store, source.key, str(error))
        raise


def watch(
    folder: PathLike, source: PathLike, *, stop: Event | None = None, **options: Any
) -> Iterator[Update | SeealsoError]:
    """Sync now and after every change to the source, with `sync`'s options, until `stop` is set.

    A later sync that fails, as on a half-written file, yields its error, and the watch goes on.
    """
    import watchfiles

    if isinstance(place := located(source), str) or is_pipe(place):
        raise BadInput("only a file or a folder can be watched; use `seealso serve --follow`")
    path, index = place.resolve(), Path(folder).resolve()
    inputs.open_sources(source, DEFAULTS)
    # Editors save a file by putting another in its place, so a file is watched through its folder.
    root = path if path.is_dir() else path.parent

    def matters(change: watchfiles.Change, name: str) -> bool:
        if name == f"{path}-wal":  # SQLite writes there first. A reader only makes and removes it.
            return change == watchfiles.Change.modified
        changed = Path(name)
        return changed.is_relative_to(path) and not (
            changed.is_relative_to(index) or ".git" in changed.relative_to(root).parts
        )

    changes = watchfiles.watch(
        root,
        watch_filter=matters,
        recursive=root == path,
        stop_event=stop,
        rust_timeout=_WATCH_TIMEOUT_MS,
        yield_on_timeout=True,
    )
    next(changes, None)  # Watching begins before the first reading, so no change is missed.
    yield sync(folder, source, **options)
    options.pop("was", None)
    for _ in filter(None, changes):
        try:
            yield sync(folder, source, **options)
        except SeealsoError as error:
            yield error


def _source_at(known: list[KnownSource], was: PathLike) -> KnownSource:
    name = inputs.public_name(was)
    for source in known:
        if source.name == name:
            return source
    names = ", ".join(source.name for source in known) or "none"
    raise BadInput(f"{name} is not a source of this index; its sources are: {names}")


def _refuse_a_twin(store: Store, new: object, spool: RecordSpool) -> None:
    with store.read() as snapshot:
        for old in known_sources(snapshot):
            if shared_ids(snapshot, old.key, spool.pages) > 0.5:
                raise BadInput(
                    f"{new} is new to this index but holds most pages of {old.name}; if it "
                    f"takes that one's place, sync with --was {old.name}, or else use `seealso add`"
                )
