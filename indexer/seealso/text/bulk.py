"""Splitting many texts into words at once.

The texts are cut at spaces, and each distinct chunk is looked at once. One search finds the chunks
that are a simple word amid punctuation. Only the few others go through `words.forms`, which
remains the definition.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, count

import numpy as np
from numpy.typing import NDArray

from seealso.sparse.kernels import Array, kernel, variable
from seealso.text.normal_forms import DOTLESS_I_LANGUAGES
from seealso.text.words import MAX_FORM_LENGTH, forms

_WORTH_COMPILING_BYTES = 10_000_000
_FIRST_SLOTS = 2**20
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


@dataclass(frozen=True, slots=True)
class Tokens:
    """The words of text i are `forms[c] for c in codes[offsets[i] : offsets[i + 1]]`."""

    forms: list[str]  # A form may stand here more than once.
    codes: NDArray[np.int32]
    offsets: NDArray[np.int64]


def split_texts(texts: Iterable[str], language: str) -> Tokens:
    """What `words.forms` gives for each text. A word costs less in a larger batch."""
    encoded = [text.encode(errors="replace") for text in texts]
    large = sum(map(len, encoded)) >= _WORTH_COMPILING_BYTES
    lines, chunks, ends = (_chunks_by_kernel if large else _chunks)(encoded)
    words, distinct = _simple_forms(lines, language), lines.split("\n")
    odd = {at: forms(distinct[at], language) for at, word in enumerate(words) if not word}
    # Chunk c has the forms words[starts[c] : starts[c] + sizes[c]].
    sizes, starts = np.ones(len(words), np.int32), np.arange(len(words))
    sizes[list(odd)] = odd_sizes = list(map(len, odd.values()))
    starts[list(odd)] = len(words) + _offsets(odd_sizes)[:-1]
    words += chain.from_iterable(odd.values())

    repeats = sizes[chunks]
    before = _offsets(repeats)
    filled = np.cumsum(np.fromiter(map(bool, words), bool, len(words)), dtype=np.int32) - 1
    places = np.repeat(starts[chunks] - before[:-1], repeats) + np.arange(before[-1])
    return Tokens(list(filter(None, words)), filled[places], before[ends])


def _chunks(texts: list[bytes]) -> tuple[str, Array, Array]:
    """The distinct chunks, a line each; the number of every chunk; and where each text's end."""
    numbers: defaultdict[bytes, int] = defaultdict(count().__next__)
    found: list[int] = []
    ends = [0]
    for text in texts:
        found += map(numbers.__getitem__, text.split())
        ends.append(len(found))
    return b"\n".join([*numbers, b""]).decode(), np.array(found, np.int32), np.array(ends)


def _chunks_by_kernel(texts: list[bytes]) -> tuple[str, Array, Array]:
    data = np.frombuffer(b" ".join([*texts, b""]), np.uint8)
    stops = np.cumsum([len(text) + 1 for text in texts], dtype=np.int64)
    # Only the pages of these that are written to take memory.
    lines, found = np.empty(len(data), np.uint8), np.empty(len(data) // 2, np.int32)
    ends, slots = np.zeros(len(texts) + 1, np.int64), _FIRST_SLOTS
    size = -1
    while size < 0:
        size = _number_chunks(data, stops, np.zeros((slots, 3), np.int32), lines, found, ends)
        slots *= 4
    return lines[:size].tobytes().decode(), found[: ends[-1]], ends


@kernel
def _number_chunks(
    data: Array, stops: Array, table: Array, lines: Array, found: Array, ends: Array
) -> int:
    """Fill the last three, and return the size of the lines; or -1 if the hash table is too small.

    A slot holds a chunk's hash, its number plus one, and its start in the lines.
    """
    start = at = size = chunks = distinct = variable(0)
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
                        return -1
                    table[slot, 0], table[slot, 1], table[slot, 2] = hashed, distinct, size
                    for offset in range(length):
                        lines[size + offset] = data[start + offset]
                    lines[size + length] = 10
                    size += length + 1
                found[chunks] = table[slot, 1] - 1
                chunks += 1
            start, hashed = at, _FNV_START
        ends[text + 1] = chunks
    return size


def _simple_forms(lines: str, language: str) -> list[str]:
    """The form of each chunk that is one word amid punctuation; empty for the others."""
    turkish = language in DOTLESS_I_LANGUAGES
    words = "\n".join([*(_SIMPLE_TURKISH if turkish else _SIMPLE).findall(lines), ""])
    if turkish:
        words = words.replace("I", "ı")
    return words.replace("İ", "i").lower().split("\n")[:-1]


def _offsets(sizes: Sequence[int] | NDArray[np.int32]) -> NDArray[np.int64]:
    return np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])
