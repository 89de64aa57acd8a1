"""Splitting many texts into words at once.

The texts are cut at spaces, and each distinct chunk is looked at once.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain, count, islice
from typing import TYPE_CHECKING

import numpy as np

from seealso.sparse.kernels import Array, allocating_kernel, leaf, variable
from seealso.text.words import odd_forms, simple_forms

if TYPE_CHECKING:
    from seealso.workers import Workers

_WORTH_COMPILING_BYTES = 20_000_000
_FIRST_SLOTS, _MOST_SLOTS = 2**21, 2**22
_LINES_BYTES = 2**26
_ODD_CHARACTERS_A_JOB = 200_000
_AHEAD = 128
_MIX = 0x2545F4914F6CDD1D
_PADDING = b" " * 16  # The kernel reads so many bytes of every chunk.


class Splitter:
    """Gives what `words.forms` does, as numbers. It remembers chunks from one batch to the next."""

    def __init__(
        self, language: str, next_code: Callable[[], int], workers: "Workers | None" = None
    ) -> None:
        self.codes: defaultdict[str, int] = defaultdict(next_code)  # Of the forms so far.
        self._language, self._workers = language, workers
        self._bytes, self._slots = 0, _FIRST_SLOTS
        self._start_anew(_Chunks())

    @property
    def is_compiled(self) -> bool:
        return isinstance(self._chunks, _CompiledChunks)

    def split(self, texts: Sequence[str]) -> tuple[Array, Array]:
        """The codes of all the texts' forms, end to end, and how many each text has."""
        encoded = [text.encode(errors="replace") for text in texts]
        self._bytes += (size := sum(map(len, encoded)) + len(encoded))
        if self._bytes >= _WORTH_COMPILING_BYTES and not self.is_compiled:
            self._start_anew(_CompiledChunks(self._slots, size))
        while not (numbered := self._chunks.number(encoded)):
            if self._slots < _MOST_SLOTS or not len(self._sizes):
                self._slots *= 2
            self._start_anew(_CompiledChunks(self._slots, size))
        lines, chunks, ends = numbered
        self._learn(lines)
        repeats = self._sizes.take(chunks)
        before = np.zeros(len(chunks) + 1, np.int32)
        np.cumsum(repeats, out=before[1:])
        places = np.repeat(self._starts.take(chunks) - before[:-1], repeats)
        places += np.arange(len(places), dtype=np.int32)
        return self._forms.take(places), np.diff(before[ends])

    def _start_anew(self, chunks: "_Chunks | _CompiledChunks") -> None:
        self._chunks = chunks
        # Chunk c has the codes forms[starts[c] : starts[c] + sizes[c]].
        self._forms = self._starts = self._sizes = np.zeros(0, np.int32)

    def _learn(self, lines: str) -> None:
        words, distinct = simple_forms(lines, self._language), lines.split("\n")
        odd = [at for at, word in enumerate(words) if not word]
        of_odd = self._odd_forms([distinct[at] for at in odd])
        sizes = np.ones(len(words), np.int32)
        sizes[odd] = list(map(len, of_odd))
        order = np.concatenate([np.delete(np.arange(len(words)), odd), odd]).astype(np.int64)
        starts = np.empty_like(sizes)
        starts[order] = len(self._forms) + sizes[order].cumsum() - sizes[order]
        found = map(self.codes.__getitem__, chain(filter(None, words), *of_odd))
        self._forms = np.concatenate([self._forms, np.fromiter(found, np.int32)])
        self._starts = np.concatenate([self._starts, starts])
        self._sizes = np.concatenate([self._sizes, sizes])

    def _odd_forms(self, chunks: list[str]) -> list[list[str]]:
        """In a script without spaces, this is nearly all the work."""
        step, workers = partial(_forms_of_each, self._language), self._workers
        jobs = sum(map(len, chunks)) // _ODD_CHARACTERS_A_JOB
        if jobs < 2 or not workers or workers.count < 2:
            return step(chunks)
        size = -(-len(chunks) // jobs)
        shares = (chunks[start : start + size] for start in range(0, len(chunks), size))
        return list(chain.from_iterable(workers.map(workers.processes, step, shares)))


def _forms_of_each(language: str, chunks: list[str]) -> list[list[str]]:
    return [odd_forms(chunk, language) for chunk in chunks]


class _Chunks:
    def __init__(self) -> None:
        self._numbers: defaultdict[bytes, int] = defaultdict(count().__next__)

    def number(self, texts: list[bytes]) -> tuple[str, Array, Array]:
        """The new chunks, a line each; the number of every chunk; and where each text's end."""
        numbers, known = self._numbers, len(self._numbers)
        found: list[int] = []
        ends = [0]
        for text in texts:
            found += map(numbers.__getitem__, text.split())
            ends.append(len(found))
        lines = b"\n".join([*islice(numbers, known, None), b""])
        return lines.decode(), np.array(found, np.int32), np.array(ends)


class _CompiledChunks:
    """`_Chunks` in bounded memory and without the GIL."""

    def __init__(self, slots: int, least_bytes: int) -> None:
        # Only the pages of these that are written to take memory.
        self._table = np.zeros((slots, 4), np.int64)
        self._lines = np.empty(_LINES_BYTES + least_bytes + len(_PADDING), np.uint8)
        self._used = np.zeros(2, np.int64)  # Chunks, and bytes of lines.

    def number(self, texts: list[bytes]) -> tuple[str, Array, Array] | None:
        """None once it is full."""
        data, known = np.frombuffer(b" ".join([*texts, _PADDING]), np.uint8), self._used[1]
        if known + len(data) > len(self._lines):
            return None
        edges = np.empty(len(data) + 1, np.int32)
        edges = edges[: _find_edges(data, edges)]
        found = np.empty(len(edges) // 2, np.int32)
        memory = (self._table, self._lines, self._used)
        if not _number_chunks(data, _eights(data), edges, *memory, found):
            return None
        stops = np.cumsum([0, *(len(text) + 1 for text in texts)], dtype=np.int32)
        lines = self._lines[known : self._used[1]].tobytes().decode()
        return lines, found, edges.searchsorted(stops) // 2


def _eights(data: Array) -> Array:
    """The eight bytes from each place on, as one number."""
    return np.ndarray(len(data) - 7, "<i8", data, strides=1)


@allocating_kernel
def _find_edges(data: Array, edges: Array) -> int:
    """Note where each chunk starts and ends, with no branch to mispredict. Returns how many."""
    found, before = variable(0), True
    for at in range(len(data)):
        space = (data[at] == 32) | ((data[at] >= 9) & (data[at] <= 13))
        edges[np.uint64(found)] = at
        found += space != before
        before = space
    return found


@allocating_kernel
def _number_chunks(
    data: Array, eights: Array, edges: Array, table: Array, lines: Array, used: Array, found: Array
) -> bool:
    """Fill `found`, and add to the table and the lines. False if the table is too small.

    A slot holds a chunk's first 16 bytes, its number plus one, and its place in the lines.
    """
    keys, last = np.empty((_AHEAD, 3), np.int64), len(table) - 1
    for first in range(0, len(found), _AHEAD):
        count = min(_AHEAD, len(found) - first)
        for at in range(count):
            start = np.uint64(edges[2 * (first + at)])
            length = edges[2 * (first + at) + 1] - np.int64(start)
            one, two = (
                _first(eights[start], length),
                _first(eights[start + np.uint64(8)], length - 8),
            )
            hashed = one * _MIX
            hashed = (hashed ^ hashed >> 32 ^ two) * _MIX
            for rest in range(16, length):
                hashed = (hashed ^ hashed >> 32 ^ data[np.int64(start) + rest]) * _MIX
            keys[at, 0], keys[at, 1], keys[at, 2] = one, two, hashed >> 32 & last
        for at in range(count):  # These reads wait for memory side by side, and fill the cache.
            found[first + at] = table[np.uint64(keys[at, 2]), 2]
        for at in range(count):
            start, slot = edges[2 * (first + at)], keys[at, 2]
            length = edges[2 * (first + at) + 1] - start
            while table[slot, 2]:
                if table[slot, 0] == keys[at, 0] and table[slot, 1] == keys[at, 1]:
                    line, same = table[slot, 3] >> 32, variable(16)
                    if table[slot, 3] & 0xFFFFFFFF == length:
                        while same < length and lines[line + same] == data[start + same]:
                            same += 1
                        if same >= length:
                            break
                slot = (slot + 1) & last
            if not table[slot, 2]:
                used[0] += 1
                if 2 * used[0] > len(table):
                    return False
                table[slot, 0], table[slot, 1] = keys[at, 0], keys[at, 1]
                table[slot, 2], table[slot, 3] = used[0], used[1] << 32 | length
                for offset in range(length):
                    lines[used[1] + offset] = data[start + offset]
                lines[used[1] + length] = 10
                used[1] += length + 1
            found[first + at] = table[slot, 2] - 1
    return True


@leaf
def _first(eight: int, count: int) -> int:
    """Of eight bytes, so many or all."""
    half = 4 * min(max(count, 0), 8)  # A shift by all 64 bits is not defined.
    return eight & ~(-1 << half << half)
