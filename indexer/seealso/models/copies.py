"""Groups of pages with nearly the same text, which take one slot in a list."""

import numpy as np

from seealso.generation.pages import Words
from seealso.generation.parts import Batch, Described, PageArray, Part, Query
from seealso.models.blend.neighbours import Neighbours
from seealso.signals.terms import Terms
from seealso.sparse.dense import scatter
from seealso.sparse.kernels import Array, kernel, leaf, scratch, variable
from seealso.sparse.tables import Table, cell, span

_NEIGHBOURS_COMPARED = 8
_COPY_COSINE = 0.85
_FEWEST_TERMS = 3  # Pages with fewer differ by little more than their titles anyway.


class Copies(Part):
    STEP = "Finding copies"

    originals: PageArray  # The first page of each page's group.

    def extend(self, batch: Batch) -> None:
        """Changed pages leave their groups."""
        self.originals[batch.pages] = batch.pages
        for page in batch.pages[np.isin(batch.pages, np.delete(self.originals, batch.pages))]:
            rest = np.setdiff1d(np.flatnonzero(self.originals == page), [page])
            self.originals[rest] = rest[0]

    def describe(self, batch: Query) -> Described:
        terms, words = self.generation[Terms], self.generation[Words].counts
        nearest = self.generation[Neighbours].pools[batch.pages, :_NEIGHBOURS_COMPARED] - 1
        found, dense = batch.pages.astype(np.int32), scratch("copies", 4 * len(terms.idf))
        _first_copies(words, terms.titles, terms.idf, nearest, dense.reshape(4, -1), found)
        return {"originals": found}

    def index(self, batch: Batch) -> None:
        self.update(batch.pages, {})
        self.store(originals=self.originals.copy())

    def update(self, pages: Array, described: Described) -> None:
        super().update(pages, described)
        while (self.originals[pages] != (further := self.originals[self.originals[pages]])).any():
            self.originals[pages] = further

    def firsts(self, pages: Array) -> list[int]:
        """The places of the pages that are no copy of an earlier one."""
        places: dict[int, int] = {}
        for place, original in enumerate(self.originals[pages].tolist()):
            places.setdefault(original, place)
        return list(places.values())


@kernel
def _first_copies(
    words: Table, titles: Table, idf: Array, nearest: Array, dense: Array, found: Array
) -> None:
    for at in range(len(found)):
        page = variable(found[at])
        start, end = span(words, page)
        for place in range(nearest.shape[1]):
            other = variable(nearest[at, place])
            if 0 <= other < found[at]:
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
