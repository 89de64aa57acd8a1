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

from seealso.text.folding import DOTLESS_I_LANGUAGES
from seealso.text.words import MAX_FORM_LENGTH, forms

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
    numbers: defaultdict[bytes, int] = defaultdict(count().__next__)
    number_of = numbers.__getitem__
    found: list[int] = []
    ends = [0]
    for text in texts:
        found += map(number_of, text.encode(errors="replace").split())
        ends.append(len(found))
    chunks = np.fromiter(found, np.int32, len(found))

    words = _simple_forms(numbers, language)
    odd = {at: forms(chunk.decode(), language) for at, chunk in enumerate(numbers) if not words[at]}
    # Chunk c has the forms words[starts[c] : starts[c] + sizes[c]].
    sizes, starts = np.ones(len(words), np.int32), np.arange(len(words))
    sizes[list(odd)] = odd_sizes = list(map(len, odd.values()))
    starts[list(odd)] = len(words) + _offsets(odd_sizes)[:-1]
    words += chain.from_iterable(odd.values())

    repeats = sizes[chunks]
    before = _offsets(repeats)
    places = np.repeat(starts[chunks] - before[:-1], repeats) + np.arange(before[-1])
    filled = np.cumsum(np.fromiter(map(bool, words), bool, len(words)), dtype=np.int32) - 1
    return Tokens(list(filter(None, words)), filled[places], before[ends])


def _simple_forms(chunks: Iterable[bytes], language: str) -> list[str]:
    """The form of each chunk that is one word amid punctuation; empty for the others."""
    turkish = language in DOTLESS_I_LANGUAGES
    lines = b"\n".join([*chunks, b""]).decode()
    words = "\n".join([*(_SIMPLE_TURKISH if turkish else _SIMPLE).findall(lines), ""])
    if turkish:
        words = words.replace("I", "ı")
    return words.replace("İ", "i").lower().split("\n")[:-1]


def _offsets(sizes: Sequence[int] | NDArray[np.int32]) -> NDArray[np.int64]:
    return np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])
