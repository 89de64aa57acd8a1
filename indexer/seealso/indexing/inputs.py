"""What an import reads, and how an index knows a source again."""

import os
import sqlite3
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from hashlib import blake2b
from itertools import chain
from pathlib import Path
from typing import Any

from seealso.errors import BadInput
from seealso.pages import Page
from seealso.sources.options import ReadOptions, Warn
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
    if read.links and len(paths) > 1:
        raise BadInput("a table of links goes with one source at a time")
    return [
        Source(_key(place), place, _records(path, read, workers, warn))
        for place, path in paths.items()
    ]


def _records(path: Path, read: ReadOptions, workers: Workers, warn: Warn) -> Iterator[Page]:
    from seealso.sources.reading import read_pages

    yield from read_pages(path, read, workers, warn)


def _key(path: Path, attempt: int = 0) -> str:
    return blake2b(bytes(path) + bytes(attempt), digest_size=4).hexdigest()


def _places(path: Path, index: Path) -> tuple[bytes, bytes]:
    return bytes(path), os.fsencode(os.path.relpath(path, index.resolve()))


def remember(db: sqlite3.Connection, source: Source, index: Path) -> None:
    if source.path:
        values = (source.key, *_places(source.path, index))
        db.execute("INSERT OR REPLACE INTO sources VALUES (?, ?, ?)", values)


def known_key(db: sqlite3.Connection, path: Path, index: Path) -> str | None:
    """The source last seen at this path or, if index and site moved together, as far from it."""
    row = db.execute(
        "SELECT key FROM sources WHERE path = ?1 OR relative = ?2 ORDER BY path != ?1, key",
        _places(path, index),
    ).fetchall()
    return row[0][0] if row else None


def recognised(db: sqlite3.Connection, source: Source, index: Path) -> Source:
    """The source under the key that the index knows it by, or under one that is free."""
    if source.path is None:
        return source
    key = known_key(db, source.path, index)
    if key is None:
        taken = known_paths(db)
        keys = (_key(source.path, attempt) for attempt in range(len(taken) + 1))
        key = next(free for free in keys if free not in taken)
    return replace(source, key=key)


def known_paths(db: sqlite3.Connection) -> dict[str, Path]:
    rows = db.execute("SELECT key, path FROM sources ORDER BY path")
    return {key: Path(os.fsdecode(path)) for key, path in rows}
