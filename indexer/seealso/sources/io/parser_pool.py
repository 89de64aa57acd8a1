"""Running a parser over many texts, and keeping its results out of memory."""

import pickle
import tempfile
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Generic, Self, TypeVar

from seealso.workers import Workers

Item = TypeVar("Item")
Result = TypeVar("Result")

_PART_SIZE = 2**19
_CHARACTERS_UNPICKLED = 2**25
_PARTS_BEFORE_POOL = 2  # A small source is read before a pool would have started.


def parse_all(
    parse: Callable[[Item], Result],
    items: Iterable[Item],
    size: Callable[[Item], int],
    workers: Workers | None,
) -> Iterator[Result]:
    """`map(parse, items)`, on every core once there is enough to share."""
    parts, step = _parts(items, size), partial(_parse_part, parse)
    for part in islice(parts, _PARTS_BEFORE_POOL):
        yield from step(part)
    if first := next(parts, None):
        rest = chain([first], parts)
        if workers is not None and (workers.count > 1 or workers.remote):
            yield from chain.from_iterable(workers.map(workers.processes, step, rest))
        else:
            yield from chain.from_iterable(map(step, rest))


def _parts(items: Iterable[Item], size: Callable[[Item], int]) -> Iterator[list[Item]]:
    part, filled = [], 0
    for item in items:
        part.append(item)
        filled += size(item) + 200
        if filled >= _PART_SIZE:
            yield part
            part, filled = [], 0
    if part:
        yield part


def _parse_part(parse: Callable[[Item], Result], part: list[Item]) -> list[Result]:
    return list(map(parse, part))


class Spool(Generic[Item]):
    """Records that wait in a temporary file, to be read again in their order."""

    def __init__(self, folder: Path | None = None) -> None:
        place = str(folder) if folder else None
        self._file = tempfile.SpooledTemporaryFile(2**24, dir=place)  # noqa: SIM115
        self._first: list[Item] = []
        self._room, self._count = _CHARACTERS_UNPICKLED, 0

    def append(self, item: Item, characters: int = _CHARACTERS_UNPICKLED) -> None:
        """Where the caller tells about how long they are, the first ones stay in memory."""
        self._room -= characters
        if self._room > 0:
            self._first.append(item)
        else:
            pickle.dump(item, self._file)
            self._count += 1

    def __iter__(self) -> Iterator[Item]:
        self._file.seek(0)
        return chain(self._first, (pickle.load(self._file) for _ in range(self._count)))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exc_info: object) -> None:
        self._file.close()
