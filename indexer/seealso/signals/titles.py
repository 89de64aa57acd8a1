"""The shape of titles: "fread" is like "fwrite", and "Batman Forever" begins like "Batman"."""

import sys
from collections.abc import Iterator
from functools import cache

import numpy as np

from seealso.generation.page_text import PageText
from seealso.generation.parts import Batch
from seealso.queries import Reason
from seealso.signals.labels import Labels
from seealso.sparse import rows
from seealso.sparse.kernels import Array
from seealso.sparse.rows import Rows

_LONGEST = 80  # Characters of a title that are read.
_POWERS = np.cumprod(np.full(_LONGEST + 2, 0x9E3779B97F4A7C15, np.uint64))
_SIMILAR = 0.25


class _TitleShape(Labels):
    IN_DRAFTS = False

    def reasons(self, asked: PageText, other: int) -> Iterator[Reason]:
        if self.likeness(asked.query, other) >= _SIMILAR:
            yield Reason("similar_title", "similar title")


class TitleLetters(_TitleShape):
    """Each run of three letters."""

    NAME = "letters"
    MOST_MEMBERS = 512

    def labels(self, batch: Batch) -> Rows:
        titles = _spelled(batch.corpus.titles)
        first, second, third = (np.roll(titles.cells, -step).astype(np.int64) for step in range(3))
        whole = _places(titles) + 2 < np.repeat(rows.lengths(titles), rows.lengths(titles))
        runs = first << 42 | second << 21 | third
        return rows.where(titles._replace(cells=runs), whole & _is_letter(second))


class TitleStarts(_TitleShape):
    """The title up to the end of each word, which is how manuals name a page's family."""

    NAME = "start"
    FORGETS = True

    def labels(self, batch: Batch) -> Rows:
        return _up_to_each_word(_spelled(batch.corpus.titles))


class TitleEnds(_TitleShape):
    """The same from the other end, which is how shops name a kind of product."""

    NAME = "end"
    FORGETS = True

    def labels(self, batch: Batch) -> Rows:
        return _up_to_each_word(_spelled([title[::-1] for title in batch.corpus.titles]))


def _spelled(titles: list[str]) -> Rows:
    """Code points in lower case, with a space at either end."""
    padded = [f" {title.lower()[:_LONGEST]} " for title in titles]
    points = np.frombuffer("".join(padded).encode("utf-32-le", "replace"), "<u4")
    return rows.packed(np.fromiter(map(len, padded), np.int64, len(padded)), points)


def _places(titles: Rows) -> Array:
    return np.arange(len(titles.cells)) - np.repeat(titles.starts, rows.lengths(titles))


def _is_letter(points: Array) -> Array:
    return _letters(int(points.max(initial=0)).bit_length())[points]


@cache
def _letters(bits: int) -> Array:
    return np.strings.isalnum(
        np.arange(min(1 << bits, sys.maxunicode + 1), dtype="<u4").view("<U1")
    )


def _up_to_each_word(titles: Rows) -> Rows:
    sums = np.cumsum(titles.cells * _POWERS[_places(titles)])
    hashes = sums - np.repeat(sums[titles.starts], rows.lengths(titles))
    letter = _is_letter(titles.cells)
    return rows.where(titles._replace(cells=hashes.view(np.int64)), letter & ~np.roll(letter, -1))
