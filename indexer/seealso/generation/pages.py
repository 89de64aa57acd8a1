"""The parts that every signal reads: the pages, the terms and the counts of those."""

import zlib

import numpy as np

from seealso.cache import Lifetime, Slot
from seealso.generation.parts import Batch, Described, PageArray, PageRows, Part
from seealso.sparse import rows, tables
from seealso.sparse.in_place import grown
from seealso.sparse.kernels import Array
from seealso.sparse.rows import Rows
from seealso.storage.reads.corpus import read_corpus, stop_marks, terms_by_text
from seealso.storage.snapshot import Snapshot
from seealso.text.tokens import BREAK, by_token, renumber

_OFFERED = Slot[Array](Lifetime.STATE, most=16)
_MOST_A_CELL = 7  # Few counts are higher, and all cells are as wide as the highest needs.


class PageTable(Part):
    """A build numbers pages in the order of their ids. A page that is not shown has empty rows."""

    keys: PageArray  # The store's key of each page.
    numbers: Array  # The reverse, plus 1; 0 for a key without a number.
    shown: PageArray
    changed: PageArray  # Since the build.
    recommendable: PageArray
    scopes: PageArray  # The checksum of the scope's name.
    lengths: PageArray  # In words, without the page's names.
    days: PageArray  # [page, (first, last)], of its entries; NaN without dates.

    def numbers_of(self, keys: Array) -> Array:
        """-1 where a key has none."""
        return _looked_up(self.numbers, keys, 0) - 1

    def offered_in(self, scope: int) -> Array:
        """Mark the pages that may be recommended in the scope with this number."""
        return self.generation.cache.get(
            _OFFERED, lambda: self.recommendable & (self.scopes == scope), scope
        )

    def chances(self, pages: Array) -> Array:
        """Three rows of random numbers, in which a page's stay as other pages come and go."""
        keys = self.keys[pages]
        return np.random.default_rng(0).random((keys.max(initial=0) + 1, 3))[keys].T

    def sample(self, most: int) -> Array:
        """Pages that are shown, the same in every process."""
        pages = np.flatnonzero(self.shown)
        return pages[np.argsort(self.chances(pages)[0])[:most]]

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
            "changed": np.full(len(corpus.keys), batch.workers is None),
            "recommendable": corpus.recommendable,
            "scopes": np.array([scope_number(scope) for scope in corpus.scopes], np.uint32),
            "lengths": corpus.lengths,
            "days": corpus.days,
        }


def scope_number(name: str) -> int:
    return zlib.crc32(name.encode(errors="replace"))


class Tokens(Part):
    """Terms are numbered by falling frequency, then by text. Later ones follow as they come.

    The tokens themselves stay in the store. This turns those of each batch into these numbers.
    """

    numbers: Array  # The number of each of the store's term ids; -1 if no page has the term.
    stop: Array  # By number: whether the term is a stop word.
    count_at_build: Array  # One number.

    def numbers_of(self, ids: Array) -> Array:
        """-1, which is BREAK, where a term has none."""
        return _looked_up(self.numbers, ids, -1)

    def read(self, snapshot: Snapshot, pages: Array) -> Batch:
        """Those of these pages that the store shows, as it has them now."""
        table = self.generation[PageTable]
        corpus = read_corpus(snapshot, table.keys[pages].tolist())
        cells = corpus.tokens.cells
        cells[cells >= 0] = self.numbers_of(cells[cells >= 0])
        pages = table.numbers_of(corpus.keys).astype(np.int64)
        return Batch(self.generation, pages, pages, corpus, snapshot, np.ones(len(pages), bool))

    def fit(self, batch: Batch) -> None:
        ids, stop = terms_by_text(batch.snapshot)
        counts = rows.counts(batch.corpus.tokens.cells, int(ids.max(initial=0)) + 1)
        order = np.argsort(-counts[ids], kind="stable")[: np.count_nonzero(counts)]
        numbers = np.full(len(counts), -1, np.int32)
        numbers[ids[order]] = np.arange(len(order))
        self.store(numbers=numbers, stop=stop[order], count_at_build=np.array([len(order)]))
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


class Words(Part):
    STEP = "Counting terms"
    READS_TEXT = True

    # (term, count), without the commonest stop words, which no model reads. A high count is
    # shared by several cells in a row.
    counts: PageRows

    def describe(self, batch: Batch) -> Described:
        (starts, ends, tokens), stop = batch.corpus.tokens, self.generation[Tokens].stop
        unread = by_token(stop, batch.corpus.tokens)
        at_build = int(self.generation[Tokens].count_at_build[0])
        unread &= tokens < min(self.generation.facts.settings.skip_terms, at_build)
        counts = rows.counted(Rows(starts, ends, np.where(unread, BREAK, tokens)), len(stop))
        counts = rows.shared_out(counts, _MOST_A_CELL)
        return {"counts": tables.of(counts, tables.COUNTS)}

    def of(self, numbers: Array) -> Rows:
        """With one cell for each term."""
        return rows.summed(tables.take(self.counts, numbers))

    def pages_with_each(self) -> Array:
        found = np.zeros(len(self.generation[Tokens].stop), np.int32)
        tables.count_rows(self.counts, found)
        return found


def _looked_up(table: Array, places: Array, missing: int) -> Array:
    inside = (places >= 0) & (places < len(table))
    found = np.full(places.shape, missing, np.int32)
    found[inside] = table[places[inside]]
    return found
