"""What an import reads, and how an index knows a source again and reads it as before."""

import os
import shutil
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, fields, replace
from hashlib import blake2b
from itertools import chain, islice
from pathlib import Path
from typing import Any

import msgspec

from seealso.errors import BadInput
from seealso.indexing.scratch import unfinished_folder
from seealso.pages import Page
from seealso.progress import Progress, silent
from seealso.sources.databases.names import is_database, located
from seealso.sources.io.pipes import is_pipe
from seealso.sources.live import live_source
from seealso.sources.live.base import Checkpoint
from seealso.sources.options import DEFAULTS, ReadOptions, Warn
from seealso.sources.python_values import is_table, pages_in
from seealso.storage.failures import explained
from seealso.storage.provenance import (
    KnownSource,
    imported_ids,
    known_sources,
    notes_of,
    shared_ids,
)
from seealso.storage.snapshot import Snapshot
from seealso.storage.store import Store
from seealso.storage.writes.spool import RecordSpool
from seealso.workers import Workers

PathLike = str | os.PathLike[str]
Sources = PathLike | Iterable[PathLike] | Iterable[Page] | Any  # Or a frame, dicts or tuples.
PYTHON = "python"  # The key of the source of pages that are handed over in Python.
PIPED = "piped"  # And that of pages from standard input or another pipe.
NO_SOURCES = object()
PARSED = "parsed"  # The folder, in an index, of the caches of parsed files.


@dataclass(frozen=True, slots=True)
class Source:
    key: str
    path: Path | None  # As the user wrote it. None for an address, or for pages given in Python.
    given: ReadOptions = DEFAULTS
    remembered: str | None = None  # Options of an earlier reading, on which `given` builds.
    pages: Any = ()  # What was handed over in Python.
    only: tuple[Path, ...] = ()  # The parts of the folder `path` that the user named.
    address: str | None = field(default=None, repr=False)  # As written, perhaps with a password.
    pipe: str | None = None  # It cannot be read again, so the index does not remember it.

    def records(
        self,
        workers: Workers,
        warn: Warn,
        index: Path | None = None,
        checkpoint: Checkpoint | None = None,
        progress: Progress = silent,
    ) -> Iterable[Page]:
        """The `index` folder, if one is given, keeps what is parsed of a folder's files."""
        from seealso.sources.reading import joined_with_links, live_pages, piped_pages, raw_pages

        if self.pipe:
            return piped_pages(self.pipe, self.given, workers, warn)
        if not (self.path or self.address):
            return joined_with_links(lambda read: _given(self.pages, read, warn), self.given, warn)
        home = (self.path or Path()).resolve().parent
        options = msgspec.json.decode(
            self.options, type=ReadOptions, dec_hook=lambda _, path: (home / path).resolve()
        )
        if self.path is None:
            return live_pages(
                self.address or "", options, workers, warn, checkpoint or Checkpoint(), progress
            )
        if index and self.path.is_dir():
            options = replace(options, cache=index / PARSED / f"{self.cache_name}.cache")
        return raw_pages(self.path, options, workers, warn, self.only, checkpoint)

    def checkpoint(self, index: Path) -> Checkpoint:
        """For a reading from the start."""
        key = _key(f"{self.key} {self.options}")
        return Checkpoint(unfinished=unfinished_folder(index, key))

    @property
    def cache_name(self) -> str:
        """It stays the same when the source is checked out elsewhere."""
        return _key((self.path or Path()).resolve().name)

    @property
    def options(self) -> str:
        """As JSON, without those at their default. Paths start at the source, so it can move."""
        home = (self.path or Path()).resolve().parent
        options = msgspec.json.decode(self.remembered or "{}")
        for name in (option.name for option in fields(ReadOptions)):
            if (value := getattr(self.given, name)) != getattr(DEFAULTS, name):
                # What hides pages or keeps them out is added to, and never replaced by the way.
                if name == "columns":
                    value = options.get(name, {}) | dict(value)
                elif name == "exclude_paths":
                    value = list(dict.fromkeys([*options.get(name, ()), *value]))
                options[name] = value
        return msgspec.json.encode(
            options, order="sorted", enc_hook=lambda path: os.path.relpath(path.resolve(), home)
        ).decode()

    def known_as(self, key: str, index: Path) -> KnownSource | None:
        if self.address:
            return KnownSource(key, None, None, self.options, public_name(self.address))
        if self.path is None:
            return None
        path = self.path.resolve()
        return KnownSource(key, path, Path(os.path.relpath(path, index.resolve())), self.options)


def open_sources(sources: Sources, read: ReadOptions) -> list[Source]:
    """Check that every path is there. Nothing is read until `records` are asked for."""
    from seealso.sources.reading import is_part_of, separate_links

    if sources is NO_SOURCES:
        return []
    if not isinstance(sources, Iterable | os.PathLike) or is_table(sources):
        return [Source(PYTHON, None, read, pages=sources)]
    given: Iterator[Any] = iter([sources] if isinstance(sources, str | os.PathLike) else sources)
    start = list(islice(given, 1))
    if not start or not isinstance(start[0], str | os.PathLike):
        return [Source(PYTHON, None, read, pages=chain(start, given))]
    paths: dict[Path, Path] = {}
    others: dict[str, Source] = {}
    for name in (*start, *given):
        if not isinstance(name, str | os.PathLike):
            raise BadInput(f"give either paths or pages, not a {type(name).__name__} among paths")
        if isinstance(path := located(name), str):
            key = _key(public_name(name))
            others.setdefault(key, Source(key, None, address=path))
        elif is_pipe(name):
            if others.setdefault(PIPED, Source(PIPED, None, pipe=str(name))).pipe != str(name):
                raise BadInput("give one pipe at a time")
        elif path.exists():
            paths.setdefault(path.resolve(), path)
        else:
            raise BadInput(f"{path}: no such file or folder")
    folders = [path for path in paths if path.is_dir()]
    whole = [path for path in paths.values() if not any(is_part_of(path, f) for f in folders)]
    content, read = separate_links(whole, read)
    if read.links and len(content) + len(others) > 1:
        raise BadInput("a table of links goes with one source at a time")
    read = replace(read, links=read.links and Path(read.links))
    opened = [*(Source(_key(path.resolve()), path) for path in content), *others.values()]
    if not (read.query or read.change_column):
        return [replace(one, given=read) for one in opened]
    databases = [one for one in opened if is_database(one.path or one.address or "")]
    if not databases:
        raise BadInput("--query and --change-column go only with a database")
    plain = replace(read, query=None, change_column=None)
    return [replace(one, given=read if one in databases else plain) for one in opened]


def public_name(source: PathLike) -> str:
    """The `name` that the source has once it is known."""
    if isinstance(place := located(source), str):
        return live_source(place).public_address(place)
    return str(place.resolve())


def finish_reading(checkpoints: Iterable[Checkpoint]) -> None:
    for folder in filter(None, (checkpoint.unfinished for checkpoint in checkpoints)):
        if folder.exists():
            shutil.rmtree(folder, ignore_errors=True)


def _given(pages: Any, options: ReadOptions, warn: Warn) -> Iterator[Page]:
    found = pages_in(pages, options, warn)
    if not (start := list(islice(found, 1))):
        raise BadInput("there are no pages to index")
    return chain(start, found)


def _key(name: PathLike, attempt: int = 0) -> str:
    return blake2b(os.fsencode(name) + bytes(attempt), digest_size=4).hexdigest()


def places_of(source: KnownSource, index: Path) -> tuple[Path, ...]:
    """Where its file or folder was, and where it is if it has moved along with the index."""
    return (source.path, index / source.relative) if source.path and source.relative else ()


def _with_their_folders(
    sources: list[Source], known: Sequence[KnownSource], index: Path
) -> list[Source]:
    """Documents in a known folder are read with that folder, so that they are the same pages."""
    from seealso.sources.reading import is_part_of

    places = {place.resolve() for old in known for place in places_of(old, index)}
    joined: dict[object, Source] = {}
    for one in sources:
        path = one.path and one.path.resolve()
        folder = path and next((above for above in (path, *path.parents) if above in places), None)
        if one.path and folder and is_part_of(one.path, folder):
            first = joined.get(folder, one)
            joined[folder] = replace(first, path=folder, only=(*first.only, one.path))
        else:
            joined[one.key] = one
    return list(joined.values())


def _refuse_copies(source: Source, known: Iterable[KnownSource]) -> None:
    """A new folder would bring a part that the index has once more, under other ids."""
    from seealso.sources.reading import is_part_of

    for path in filter(None, (old.path for old in known)):
        # A file at the top of a folder has the same id either way.
        at_top = source.path and path.is_file() and path.parent == source.path.resolve()
        if source.path and not at_top and is_part_of(path, source.path):
            raise BadInput(
                f"{source.path} holds {path}, which the index has read alone, under other "
                f"ids. To put the folder in its place, sync it with --was {path}, or index "
                "it with --replace"
            )


def as_read_before(source: Source, known: Sequence[KnownSource], index: Path) -> Source:
    """With the options of the known source at its place, or of a known folder that it lies in."""
    if now := source.known_as("", index):
        known = [old for old in known if now.query in (None, old.query)]
        for fitting in (
            (old for old in known if old.name == now.name),
            (old for old in known if now.path and old.relative == now.relative),
            (old for old in reversed(known) if now.path and old.path in now.path.parents),
        ):
            for old in fitting:
                return replace(source, remembered=old.options)
    return source


def known_by_name(source: Source, known: Iterable[KnownSource], index: Path) -> KnownSource | None:
    """The source at the same path or address, and with the same query if one is given."""
    now = source.known_as("", index)
    same = [old for old in known if now and old.name == now.name and now.query in (None, old.query)]
    if len(same) > 1:
        raise BadInput(f"{same[0].name} is read with several queries; name one with --query")
    return same[0] if same else None


def doubt_about(earlier: Iterable[KnownSource], options: Collection[str | None]) -> str:
    """Why pages that these sources hid may appear by mistake, when they are read with `options`."""
    for old in earlier:
        if old.options is None:
            return (
                f"An earlier release read {old.name}, and did not record how. Give the options "
                "that it was indexed with, such as --column hidden=NAME, and they are remembered."
            )
        if old.options not in ("{}", *options):
            return f"Until now, {old.name} was read with the options {old.options}."
    return ""


@dataclass(frozen=True, slots=True)
class Arrival:
    """A source that has been read for a live index."""

    now: KnownSource | None  # None for pages handed over in Python.
    before: KnownSource | None
    whole: bool  # False if only some of a folder's files were read.
    checkpoint: Checkpoint


@contextmanager
def spooled(
    store: Store,
    sources: list[Source],
    workers: Workers,
    progress: Progress,
    warn: Warn,
    forget_options: bool,
    was: KnownSource | None = None,
    syncing: bool = False,
    full: bool = False,
) -> Iterator[tuple[RecordSpool, dict[str, Arrival]]]:
    """Read everything before anything is changed. The arrivals go by their keys in the spool.

    When `syncing`, a path inside a known folder stands for that whole folder, and a source gives
    only its changes if it can, unless it is to be read in `full`.
    """
    with store.read() as snapshot:
        known = known_sources(snapshot)
    # Another sync may have changed its options while this one waited.
    was = next((old for old in known if was and old.key == was.key), was)
    sources = sources if was else _with_their_folders(sources, known, store.folder)
    if syncing:
        sources = [replace(one, only=()) for one in sources]
    for one in sources:
        if one.path and one.path.is_dir() and one.path.resolve() not in (old.path for old in known):
            _refuse_copies(one, (old for old in known if old != was))
    named = [was or known_by_name(one, known, store.folder) for one in sources]
    if not forget_options:
        sources = [
            replace(one, remembered=was.options)
            if was
            else as_read_before(one, known, store.folder)
            for one in sources
        ]
    while True:
        with explained(store.folder), RecordSpool(store.folder) as spool:
            checkpoints = {
                one.key: _checkpoint(store, one, old, full or not syncing)
                for one, old in zip(sources, named, strict=True)
            }
            for one in sources:
                records = one.records(workers, warn, store.folder, checkpoints[one.key], progress)
                spool.load(records, one.key, progress)
            finish_reading(checkpoints.values())
            with store.read() as snapshot:
                earlier = [
                    old or _recognise(snapshot, one, spool, known, syncing)
                    for one, old in zip(sources, named, strict=True)
                ]
            # A source that has moved is known only by its pages, and then read again as it was.
            again = [
                replace(one, remembered=old.options) if old and not forget_options else one
                for one, old in zip(sources, earlier, strict=True)
            ]
            if [one.options for one in again] == [one.options for one in sources]:
                arrivals = {
                    one.key: Arrival(
                        one.known_as(old.key if old else _free_key(one, known), store.folder),
                        old,
                        not one.only,
                        checkpoints[one.key],
                    )
                    for one, old in zip(sources, earlier, strict=True)
                }
                yield spool, arrivals
                return
        sources, forget_options = again, True


def _checkpoint(store: Store, source: Source, old: KnownSource | None, full: bool) -> Checkpoint:
    checkpoint, now = source.checkpoint(store.folder), source.known_as("", store.folder)
    if not (old and now):
        return checkpoint

    def known_ids() -> set[str]:
        with store.read() as snapshot:
            return imported_ids(snapshot, old.key)

    checkpoint.known_ids = known_ids
    # Notes hold only for the same place and options, and say nothing of a table of links.
    same = (old.name, old.options) == (now.name, now.options)
    if same and not full and "links" not in msgspec.json.decode(source.options):
        with store.read() as snapshot:
            checkpoint.notes = notes_of(snapshot, old.key)
    return checkpoint


def _recognise(
    snapshot: Snapshot,
    source: Source,
    spool: RecordSpool,
    known: Sequence[KnownSource],
    syncing: bool,
) -> KnownSource | None:
    """A source that has moved is known by its pages: most of those of a source that is no longer
    there, or any of one that lay at the same place relative to the index. A sync also knows so
    which of a database's queries has been edited.
    """
    if not (now := source.known_as("", snapshot.folder)):
        return None
    moved = []
    for old in known:
        beside = bool(old.path) and old.relative == now.relative and old.query == now.query
        if beside and source.only:
            return old
        in_place = beside or (syncing and old.name == now.name)
        if in_place or (old.path and not old.path.exists()):
            share = shared_ids(snapshot, old.key, spool.digests[source.key])
            if share > (0 if in_place else 0.5):
                moved.append((share, old))
    return max(moved)[1] if moved else None


def _free_key(source: Source, known: Sequence[KnownSource]) -> str:
    keys = {_key(source.key, attempt) for attempt in range(len(known) + 1)}
    return min(keys.difference(old.key for old in known))
