"""Splitting many texts into words at once."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, count

import numpy as np
from numpy.typing import NDArray

from seealso.text.words import chunk_forms


@dataclass(frozen=True, slots=True)
class Tokens:
    """The words of text i are `forms[c] for c in codes[offsets[i] : offsets[i + 1]]`."""

    forms: list[str]  # Distinct.
    codes: NDArray[np.int32]
    offsets: NDArray[np.int64]


def split_texts(texts: Sequence[str], language: str) -> Tokens:
    """What `words.forms` gives for each text. Each distinct chunk is normalised once."""
    chunks: defaultdict[str, int] = defaultdict(count().__next__)
    chunk_codes: list[int] = []
    ends = [0]
    for text in texts:
        chunk_codes += map(chunks.__getitem__, text.split())
        ends.append(len(chunk_codes))
    forms: defaultdict[str, int] = defaultdict(count().__next__)
    parts = [chunk_forms(chunk, language) for chunk in chunks]
    flat = np.fromiter(map(forms.__getitem__, chain.from_iterable(parts)), np.int32)
    sizes = np.fromiter(map(len, parts), np.int64)
    used = np.array(chunk_codes, np.int64)
    repeats = sizes[used]
    before = np.concatenate([[0], np.cumsum(repeats)])
    shift = (np.cumsum(sizes) - sizes)[used] - before[:-1]
    codes = flat[np.repeat(shift, repeats) + np.arange(before[-1])]
    return Tokens(list(forms), codes, before[ends])
