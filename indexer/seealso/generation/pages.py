"""The parts that every signal reads: the pages, their tokens and their counts of terms."""

import zlib

import numpy as np

from seealso.generation.parts import Batch, Described, PageArray, PageRows, Part, Query
from seealso.sparse import rows
from seealso.sparse.in_place import grown
from seealso.sparse.kernels import Array
from seealso.storage.reads.corpus import stop_marks, terms_by_text
from seealso.text.tokens import count_terms, renumber


class PageTable(Part):
    """A build numbers pages in the order of their ids. A page that is not shown has empty rows."""

    keys: PageArray  # The store's key of each page.
    numbers: Array  # The reverse, plus 1; 0 for a key without a number.
    shown: PageArray
    recommendable: PageArray
    scopes: PageArray  # The checksum of the scope's name.
    lengths: PageArray  # In words, without the page's names.
    days: PageArray  # [page, (first, last)], of its entries; NaN without dates.

    def numbers_of(self, keys: Array) -> Array:
        """-1 where a key has none."""
        return _looked_up(self.numbers, keys, 0) - 1

    def fit(self, batch: Batch) -> None:
        numbers = np.zeros(batch.corpus.keys.max(initial=0) + 1, np.int32)
        numbers[batch.corpus.keys] = batch.pages + 1
        self.store(numbers=numbers)

    def extend(self, batch: Batch) -> None:
        self.numbers = grown(self.numbers, int(batch.corpus.keys.max()) + 1)
        self.numbers[batch.corpus.keys] = batch.pages + 1

    def describe(self, batch: Batch) -> Described:
        corpus = batch.corpus
        return {
            "keys": corpus.keys,
            "shown": batch.shown,
            "recommendable": corpus.recommendable,
            "scopes": np.array([scope_number(scope) for scope in corpus.scopes], np.uint32),
            "lengths": corpus.lengths,
            "days": corpus.days,
        }


def scope_number(name: str) -> int:
    return zlib.crc32(name.encode(errors="replace"))


class Tokens(Part):
    """Terms are numbered by falling frequency, then by text. Later ones follow as they come."""

    numbers: Array  # The number of each of the store's term ids; -1 if no page has the term.
    stop: Array  # By number: whether the term is a stop word.
    tokens: PageRows

    def numbers_of(self, ids: Array) -> Array:
        return _looked_up(self.numbers, ids, -1)

    def fit(self, batch: Batch) -> None:
        ids, stop = terms_by_text(batch.snapshot)
        counts = rows.counts(batch.corpus.tokens.cells, int(ids.max(initial=0)) + 1)
        order = np.argsort(-counts[ids], kind="stable")[: np.count_nonzero(counts)]
        numbers = np.full(len(counts), -1, np.int32)
        numbers[ids[order]] = np.arange(len(order))
        self.store(numbers=numbers, stop=stop[order])
        renumber(batch.corpus.tokens.cells, numbers)

    def extend(self, batch: Batch) -> None:
        cells = batch.corpus.tokens.cells
        ids = np.unique(cells[cells >= 0])
        ids = ids[self.numbers_of(ids) < 0]
        if len(ids):
            known, first = len(self.numbers), len(self.stop)
            self.numbers = grown(self.numbers, int(ids.max()) + 1)
            self.numbers[known:] = -1
            self.numbers[ids] = first + np.arange(len(ids))
            self.stop = grown(self.stop, first + len(ids))
            self.stop[first:] = stop_marks(batch.snapshot, ids)
        renumber(cells, self.numbers)

    def describe(self, batch: Batch) -> Described:
        return {"tokens": batch.corpus.tokens}

    def index(self, batch: Batch) -> None:
        batch.corpus = batch.corpus._replace(tokens=self.tokens)  # Frees the copy in memory.


class Words(Part):
    STEP = "Counting terms"

    counts: PageRows  # (term, count), by term.

    def describe(self, batch: Query) -> Described:
        return {"counts": count_terms(rows.take(batch.source[Tokens].tokens, batch.rows))}

    def pages_with_each(self) -> Array:
        """Of the packed rows of a build."""
        return rows.counts(self.counts.cells["id"], len(self.generation[Tokens].stop))


def _looked_up(table: Array, places: Array, missing: int) -> Array:
    inside = (places >= 0) & (places < len(table))
    found = np.full(places.shape, missing, np.int32)
    found[inside] = table[places[inside]]
    return found
