"""Groups of pages with nearly the same text, which take one slot in a list."""

import numpy as np

from seealso.generation.pages import Words
from seealso.generation.parts import Batch, Described, PageArray, Part, Query
from seealso.models.blend.neighbours import Neighbours
from seealso.signals.terms import Terms
from seealso.sparse.kernels import Array, kernel, leaf
from seealso.sparse.rows import Rows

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
        return {"originals": _first_copies(words, terms.titles, terms.idf, batch.pages, nearest)}

    def index(self, batch: Batch) -> None:
        self.update(batch.pages, {})
        self.store(originals=self.originals.copy())

    def update(self, pages: Array, described: Described) -> None:
        super().update(pages, described)
        while (self.originals[pages] != (further := self.originals[self.originals[pages]])).any():
            self.originals[pages] = further

    def firsts(self, pages: Array) -> Array:
        """The places of the pages that are no copy of an earlier one."""
        return np.sort(np.unique(self.originals[pages], return_index=True)[1])


@kernel
def _first_copies(words: Rows, titles: Rows, idf: Array, pages: Array, nearest: Array) -> Array:
    found = pages.astype(np.int32)
    for at in range(len(pages)):
        for other in nearest[at]:
            if 0 <= other < found[at] and _are_copies(words, titles, idf, pages[at], other):
                found[at] = other
    return found


@leaf
def _are_copies(words: Rows, titles: Rows, idf: Array, a: int, b: int) -> bool:
    """Compare the texts without the titles, which copies do not share."""
    bounds, cells = words
    i, j = bounds[a, 0], bounds[b, 0]
    sizes = bounds[a, 1] - i, bounds[b, 1] - j
    if abs(sizes[0] - sizes[1]) > 8 + max(sizes) // 10:
        return False
    product = left_square = right_square = 0.0
    shared = 0
    while i < bounds[a, 1] or j < bounds[b, 1]:
        left = cells[i]["id"] if i < bounds[a, 1] else len(idf)
        right = cells[j]["id"] if j < bounds[b, 1] else len(idf)
        term = min(left, right)
        x = cells[i]["value"] - _holds(titles, a, term) if left == term else 0.0
        y = cells[j]["value"] - _holds(titles, b, term) if right == term else 0.0
        # Pages made from one template differ in that each speaks of its own title.
        if (x > 0) != (y > 0) and (_holds(titles, a, term) or _holds(titles, b, term)):
            return False
        # The root, so that one changed word does not outweigh a text that several pages have.
        weight = idf[term] ** 0.5
        product += weight * x * y
        left_square += weight * x * x
        right_square += weight * y * y
        shared += weight * x * y > 0
        i += left == term
        j += right == term
    return shared >= _FEWEST_TERMS and product >= _COPY_COSINE * np.sqrt(left_square * right_square)


@leaf
def _holds(table: Rows, number: int, term: int) -> bool:
    for cell in range(table.bounds[number, 0], table.bounds[number, 1]):
        if table.cells[cell]["id"] == term:
            return True
    return False
