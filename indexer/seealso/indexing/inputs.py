"""What an import reads, and how an index knows a source again."""

import os
import sqlite3
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from hashlib import blake2b
from itertools import chain
from pathlib import Path
from typing import Any

from seealso.errors import BadInput
from seealso.pages import Page
from seealso.sources.options import ReadOptions, Warn
from seealso.storage.page_rows import API
from seealso.workers import Workers

PathLike = str | os.PathLike[str]
Sources = PathLike | Iterable[PathLike] | Iterable[Page]


@dataclass(frozen=True, slots=True)
class Source:
    key: str
    path: Path | None  # None for pages handed over in Python.
    records: Iterable[Page]


def open_sources(sources: Sources, read: ReadOptions, workers: Workers, warn: Warn) -> list[Source]:
    """Check that every path is there. Nothing is read until `records` are asked for."""
    from seealso.sources.reading import read_pages, separate_links

    given: Iterator[Any] = iter([sources] if isinstance(sources, str | os.PathLike) else sources)
    first = next(given, None)
    if first is None:
        raise BadInput("there are no pages to index")
    if isinstance(first, Page):
        return [Source("python", None, chain([first], given))]
    paths: dict[Path, Path] = {}
    for path in map(Path, (first, *given)):
        if not path.exists():
            raise BadInput(f"{path}: no such file or folder")
        paths.setdefault(path.resolve(), path)
    content, read = separate_links(list(paths.values()), read)
    if read.links and len(content) > 1:
        raise BadInput("a table of links goes with one source at a time")
    return [
        Source(_key(path.resolve()), path.resolve(), read_pages(path, read, workers, warn))
        for path in content
    ]


def _key(path: Path, attempt: int = 0) -> str:
    return blake2b(bytes(path) + bytes(attempt), digest_size=4).hexdigest()


def _places(path: Path, index: Path) -> tuple[bytes, bytes]:
    return bytes(path), os.fsencode(os.path.relpath(path, index.resolve()))


def remember(db: sqlite3.Connection, source: Source, index: Path) -> None:
    if source.path:
        values = (source.key, *_places(source.path, index))
        db.execute("INSERT OR REPLACE INTO sources VALUES (?, ?, ?)", values)


def recognise(
    db: sqlite3.Connection, source: Source, ids: Collection[str], index: Path
) -> tuple[Source, bool]:
    """The source under the key that the index knows it by, or under a free one; and which it is.

    A source is known by its path. One that has moved is known by its pages: most of those of a
    source that is no longer there, or any of one that lay at the same place relative to the index.
    """
    if source.path is None:
        return replace(source, key=API), False
    path, relative = _places(source.path, index)
    known = db.execute("SELECT key, path, relative FROM sources ORDER BY key").fetchall()
    for key, old_path, _ in known:
        if old_path == path:
            return replace(source, key=key), True
    moved = []
    for key, old_path, old_relative in known:
        if old_relative == relative or not Path(os.fsdecode(old_path)).exists():
            share = shared_ids(db, key, ids)
            if share > (0 if old_relative == relative else 0.5):
                moved.append((share, key))
    if moved:
        return replace(source, key=max(moved)[1]), True
    keys = {_key(source.path, attempt) for attempt in range(len(known) + 1)}
    return replace(source, key=min(keys.difference(row[0] for row in known))), False


def shared_ids(db: sqlite3.Connection, key: str, ids: Collection[str]) -> float:
    """The share of a known source's ids that are among these."""
    found = [row[0] in ids for row in db.execute("SELECT id FROM imports WHERE source = ?", (key,))]
    return sum(found) / max(1, len(found))


def known_paths(db: sqlite3.Connection) -> dict[str, Path]:
    rows = db.execute("SELECT key, path FROM sources ORDER BY path")
    return {key: Path(os.fsdecode(path)) for key, path in rows}
