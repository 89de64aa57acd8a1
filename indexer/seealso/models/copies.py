"""Groups of pages with nearly the same text, which take one slot in a list."""

from functools import partial

import numpy as np

from seealso.cache import Lifetime, Slot
from seealso.generation.pages import PageTable, Words
from seealso.generation.parts import Batch, Described, PageArray, Part, Query
from seealso.models.blend.neighbours import Neighbours
from seealso.signals.terms import Terms
from seealso.sparse.dense import scatter
from seealso.sparse.kernels import Array, kernel, leaf, scratch, variable
from seealso.sparse.tables import Table, cell, span

_NEIGHBOURS_COMPARED = 8
_COPY_COSINE = 0.85
_FEWEST_TERMS = 3  # Pages with fewer differ by little more than their titles anyway.


_COPY = Slot[int](Lifetime.STATE, most=100_000)  # Of each changed page.


class Copies(Part):
    STEP = "Finding copies"
    ON_DEMAND = True

    originals: PageArray  # The first page of each unchanged page's group.

    def extend(self, batch: Batch) -> None:
        """Changed pages leave their groups."""
        self.originals[batch.pages] = -1
        for page in batch.pages[np.isin(batch.pages, self.originals)]:
            rest = np.flatnonzero(self.originals == page)
            self.originals[rest] = rest[0]

    def describe(self, batch: Query) -> Described:
        """For each page, an earlier copy or else itself. Changed pages come after all others."""
        terms, words = self.generation[Terms], self.generation[Words].counts
        nearest = self.generation[Neighbours].pools_of(batch)[:, :_NEIGHBOURS_COMPARED] - 1
        changed, pages = self.generation[PageTable].changed, batch.pages[:, None]
        nearest[(nearest > pages) & (changed[nearest] == changed[pages])] = -1
        found, dense = np.empty(len(pages), np.int32), scratch("copies", 4 * len(terms.idf))
        rows = dense.reshape(4, -1)
        _first_copies(words, terms.titles, terms.idf, batch.pages, nearest, rows, found)
        return {"originals": found}

    def index(self, batch: Batch) -> None:
        originals = self.originals.copy()
        while (originals != (further := originals[originals])).any():
            originals = further
        self.store(originals=originals)

    def firsts(self, pages: Array, most: int) -> list[int]:
        """The places of the first `most` pages that are no copy of an earlier one."""
        places: dict[int, int] = {}
        for place, group in enumerate(self.originals.take(pages).tolist()):
            if len(places) == most:
                break
            places.setdefault(group if group >= 0 else self._group_of(int(pages[place])), place)
        return list(places.values())

    def _group_of(self, page: int) -> int:
        while self.originals[page] < 0:
            copy = self.generation.cache.get(_COPY, partial(self._copy_of, page), page)
            if copy == page:
                return page
            page = copy
        return int(self.originals[page])

    def _copy_of(self, page: int) -> int:
        return int(self.describe(self.generation.query(page))["originals"][0])


@kernel
def _first_copies(
    words: Table,
    titles: Table,
    idf: Array,
    pages: Array,
    nearest: Array,
    dense: Array,
    found: Array,
) -> None:
    for at in range(len(found)):
        page = found[at] = pages[at]
        start, end = span(words, page)
        for place in range(nearest.shape[1]):
            other = variable(nearest[at, place])
            if other >= 0 and (found[at] == page or other < found[at]):
                first, last = span(words, other)
                if abs(end - start - last + first) <= 8 + max(end - start, last - first) // 10:
                    for weight in (1.0, 0.0):
                        for side in range(2):
                            scatter(words, other if side else page, weight, dense[side])
                            scatter(titles, other if side else page, weight, dense[2 + side])
                        if weight and _are_copies(words, idf, page, other, dense):
                            found[at] = other


@leaf
def _are_copies(words: Table, idf: Array, page: int, other: int, dense: Array) -> bool:
    """Compare the texts without the titles, which copies do not share."""
    product = left_square = right_square = 0.0
    shared = 0
    for side in range(2):
        start, end = span(words, other if side else page)
        for at in range(start, end):
            term = cell(words, at)[0]
            if (side and dense[0, term]) or (at > start and cell(words, at - 1)[0] == term):
                continue
            x, y = dense[0, term] - (dense[2, term] > 0), dense[1, term] - (dense[3, term] > 0)
            # Pages made from one template differ in that each speaks of its own title.
            if (x > 0) != (y > 0) and dense[2, term] + dense[3, term] > 0:
                return False
            # The root, so that one changed word does not outweigh a text that several pages have.
            weight = np.sqrt(idf[term])
            product += weight * x * y
            left_square += weight * x * x
            right_square += weight * y * y
            shared += weight * x * y > 0
    return shared >= _FEWEST_TERMS and product >= _COPY_COSINE * np.sqrt(left_square * right_square)
