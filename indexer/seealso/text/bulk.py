"""Splitting many texts into words at once.

The texts are cut at spaces, and each distinct chunk is looked at once. One search finds the chunks
that are a simple word amid punctuation. Only the few others go through `words.forms`, which
remains the definition.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain, count, islice
from typing import TYPE_CHECKING

import numpy as np

from seealso.sparse.kernels import Array, kernel, variable
from seealso.text.normal_forms import DOTLESS_I_LANGUAGES
from seealso.text.words import MAX_FORM_LENGTH, forms

if TYPE_CHECKING:
    from seealso.workers import Workers

_WORTH_COMPILING_BYTES = 20_000_000
_FIRST_SLOTS, _MOST_SLOTS = 2**21, 2**23
_LINES_BYTES = 2**26
_ODD_CHARACTERS_A_JOB = 200_000
_FNV_START, _FNV_PRIME = 0x011C9DC5, 0x01000193
_PUNCTUATION = r"""[.,;:!?()\[\]*"'“”‘’«»…-]*+"""
# Letters that need nothing but lowering. The circumflex and ß are not among them.
_LETTER = "[0-9A-Za-zÀÁÃ-ÍÏ-ÖØ-ÚÜ-Þàáã-íï-öø-úü-ÿĞğİıŞşЀ-џ]"
_WORD = f"({_LETTER}{{1,{MAX_FORM_LENGTH}}}+)"
# A Turkish suffix after an apostrophe. Shorter heads may be part of a name: O'Reilly, Kur'an.
_SUFFIX = f"(?:(?<={_LETTER}{{4}})['’]{_LETTER}{{1,{MAX_FORM_LENGTH}}}+)?"
_SIMPLE, _SIMPLE_TURKISH = (
    re.compile(f"{_PUNCTUATION}{_WORD}{suffix}{_PUNCTUATION}\n|.*\n") for suffix in ("", _SUFFIX)
)


class Splitter:
    """Gives what `words.forms` does, as numbers. It remembers chunks from one batch to the next."""

    def __init__(
        self, language: str, next_code: Callable[[], int], workers: "Workers | None" = None
    ) -> None:
        self.codes: defaultdict[str, int] = defaultdict(next_code)  # Of the forms so far.
        self._language, self._workers = language, workers
        self._bytes, self._slots = 0, _FIRST_SLOTS
        self._start_anew(_Chunks())

    def split(self, texts: Sequence[str]) -> tuple[Array, Array]:
        """The codes of all the texts' forms, end to end, and how many each text has."""
        encoded = [text.encode(errors="replace") for text in texts]
        self._bytes += (size := sum(map(len, encoded)) + len(encoded))
        if self._bytes >= _WORTH_COMPILING_BYTES and isinstance(self._chunks, _Chunks):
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
        words, distinct = _simple_forms(lines, self._language), lines.split("\n")
        odd = [at for at, word in enumerate(words) if not word]
        of_odd = self._odd_forms([distinct[at] for at in odd])
        sizes, starts = np.ones(len(words), np.int32), np.empty(len(words), np.int32)
        sizes[odd] = 0
        starts[:] = len(self._forms) + np.cumsum(sizes) - sizes
        sizes[odd] = list(map(len, of_odd))
        starts[odd] = len(self._forms) + len(words) - len(odd) + np.cumsum(sizes[odd]) - sizes[odd]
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
    return [forms(chunk, language) for chunk in chunks]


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
        self._table = np.zeros((slots, 3), np.int32)
        self._lines = np.empty(_LINES_BYTES + least_bytes, np.uint8)
        self._used = np.zeros(2, np.int64)  # Chunks, and bytes of lines.

    def number(self, texts: list[bytes]) -> tuple[str, Array, Array] | None:
        """None once it is full."""
        data, known = np.frombuffer(b" ".join([*texts, b""]), np.uint8), self._used[1]
        stops = np.cumsum(np.fromiter(map(len, texts), np.int64, len(texts)) + 1)
        found, ends = np.empty(len(data) // 2, np.int32), np.zeros(len(texts) + 1, np.int64)
        fits = known + len(data) <= len(self._lines)
        if fits and _number_chunks(data, stops, self._table, self._lines, self._used, found, ends):
            return self._lines[known : self._used[1]].tobytes().decode(), found[: ends[-1]], ends
        return None


@kernel
def _number_chunks(
    data: Array, stops: Array, table: Array, lines: Array, used: Array, found: Array, ends: Array
) -> bool:
    """Add to the table and the lines, and fill the last two. False if the table is too small.

    A slot holds a chunk's hash, its number plus one, and its start in the lines.
    """
    start = at = chunks = variable(0)
    distinct, size = used[0], used[1]
    hashed = _FNV_START
    for text in range(len(stops)):
        while at < stops[text]:
            byte = data[at]
            at += 1
            if byte != 32 and not 9 <= byte <= 13:
                hashed = (hashed ^ byte) * _FNV_PRIME & 0x7FFFFFFF
                continue
            length = at - 1 - start
            if length > 0:
                slot = (hashed ^ hashed >> 15) & (len(table) - 1)
                while table[slot, 1]:
                    if table[slot, 0] == hashed:
                        line, same = table[slot, 2], variable(0)
                        while same < length and lines[line + same] == data[start + same]:
                            same += 1
                        if same == length and lines[line + same] == 10:
                            break
                    slot = (slot + 1) & (len(table) - 1)
                if not table[slot, 1]:
                    distinct += 1
                    if 2 * distinct > len(table):
                        return False
                    table[slot, 0], table[slot, 1], table[slot, 2] = hashed, distinct, size
                    for offset in range(length):
                        lines[size + offset] = data[start + offset]
                    lines[size + length] = 10
                    size += length + 1
                found[chunks] = table[slot, 1] - 1
                chunks += 1
            start, hashed = at, _FNV_START
        ends[text + 1] = chunks
    used[0], used[1] = distinct, size
    return True


def _simple_forms(lines: str, language: str) -> list[str]:
    """The form of each chunk that is one word amid punctuation; empty for the others."""
    turkish = language in DOTLESS_I_LANGUAGES
    words = "\n".join([*(_SIMPLE_TURKISH if turkish else _SIMPLE).findall(lines), ""])
    if turkish:
        words = words.replace("I", "ı")
    return words.replace("İ", "i").lower().split("\n")[:-1]
