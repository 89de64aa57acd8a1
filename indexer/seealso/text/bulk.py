"""Splitting many texts into words at once.

Polars cuts the texts at spaces and normalises the simple chunks, each distinct one once. Only the
few others go through `words.forms`, which remains the definition.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from seealso.text.folding import DOTLESS_I_LANGUAGES
from seealso.text.words import MAX_FORM_LENGTH, forms

if TYPE_CHECKING:
    import polars as pl

_WORTH_IMPORTING_POLARS = 500_000  # Characters.
_PUNCTUATION = ".,;:!?()[]*\"'“”‘’«»…-\r\t"
# Letters that need nothing but lowering. The circumflex and ß are not among them.
_LETTER = "[0-9A-Za-zÀÁÃ-ÍÏ-ÖØ-ÚÜ-Þàáã-íï-öø-úü-ÿĞğİıŞşЀ-џ]"


@dataclass(frozen=True, slots=True)
class Tokens:
    """The words of text i are `forms[c] for c in codes[offsets[i] : offsets[i + 1]]`."""

    forms: list[str]  # Distinct.
    codes: NDArray[np.int32]
    offsets: NDArray[np.int64]


def split_texts(texts: Sequence[str], language: str) -> Tokens:
    """What `words.forms` gives for each text. A word costs less in a larger batch."""
    if sum(map(len, texts)) >= _WORTH_IMPORTING_POLARS:
        with suppress(UnicodeEncodeError):  # Polars cannot hold a lone surrogate.
            return split_vectorised(texts, language)
    found = [forms(text, language) for text in texts]
    code_of: dict[str, int] = {}
    codes = [code_of.setdefault(form, len(code_of)) for form in chain.from_iterable(found)]
    return Tokens(list(code_of), np.array(codes, np.int32), _offsets([len(f) for f in found]))


def split_vectorised(texts: Sequence[str], language: str) -> Tokens:
    """The way of `split_texts` with large batches."""
    import polars as pl

    cut = pl.Series(texts, dtype=pl.String).str.replace_all("\n", " ", literal=True).str.split(" ")
    chunks, chunk_codes = _factorise(cut.explode(empty_as_null=False))

    simple = _simple_forms(chunks, language)
    is_simple = simple.is_not_null().to_numpy()
    others = [forms(chunk, language) for chunk in chunks.filter(~is_simple).to_list()]
    other_forms = pl.Series(list(chain.from_iterable(others)), dtype=pl.String)
    distinct, form_codes = _factorise(pl.concat([simple.drop_nulls(), other_forms]))

    # Chunk c has the forms form_codes[starts[c] : starts[c] + sizes[c]].
    sizes = np.ones(len(chunks), np.int64)
    sizes[~is_simple] = [len(found) for found in others]
    starts = np.cumsum(is_simple) - 1
    starts[~is_simple] = is_simple.sum() + _offsets(sizes[~is_simple])[:-1]

    repeats = sizes[chunk_codes]
    before = _offsets(repeats)
    places = np.repeat(starts[chunk_codes] - before[:-1], repeats) + np.arange(before[-1])
    return Tokens(
        distinct.to_list(), form_codes[places], before[_offsets(cut.list.len().to_numpy())]
    )


def _simple_forms(chunks: "pl.Series", language: str) -> "pl.Series":
    """The form of each chunk that is one word amid punctuation; null for the others."""
    words = chunks.str.strip_chars(_PUNCTUATION)
    if language in DOTLESS_I_LANGUAGES:
        words = words.str.replace_all("I", "ı", literal=True)
        # Shorter heads may be part of a name: O'Reilly, Kur'an.
        words = words.str.replace(rf"^({_LETTER}{{4,48}})['’]{_LETTER}{{1,48}}$", "${1}")
    words = words.str.replace_all("İ", "i", literal=True)
    is_simple = words.str.contains(f"^{_LETTER}{{1,{MAX_FORM_LENGTH}}}$")
    return words.str.to_lowercase().set(~is_simple, None)


def _factorise(values: "pl.Series") -> tuple["pl.Series", NDArray[np.int32]]:
    """The distinct values in order of appearance, and the place of each value among them."""
    import polars as pl

    rows = values.to_frame("value").with_row_index()
    firsts = rows.select(pl.col("index").first().over("value")).to_series().to_numpy()
    is_first = firsts == np.arange(len(firsts))
    return values.filter(is_first), (np.cumsum(is_first, dtype=np.int32) - 1)[firsts]


def _offsets(sizes: Sequence[int] | NDArray[np.int64]) -> NDArray[np.int64]:
    return np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])
