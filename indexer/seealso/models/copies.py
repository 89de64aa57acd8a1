"""Groups of pages with nearly the same text, which take one slot in a list."""

import numpy as np

from seealso.generation.pages import PageTable, Words
from seealso.generation.partitions import over_partitions
from seealso.generation.parts import Batch, Described, Generation, PageArray, Part, Query
from seealso.models.blend.neighbours import Neighbours
from seealso.signals.terms import Terms
from seealso.sparse.dense import scatter
from seealso.sparse.kernels import Array, kernel, leaf, scratch, variable
from seealso.sparse.tables import Table, cell, span

_NEIGHBOURS_COMPARED = 8
_COPY_COSINE = 0.85
_FEWEST_TERMS = 3  # Pages with fewer differ by little more than their titles anyway.


class Copies(Part):
    """A build joins each page with the copies among its nearest.

    That says nothing of a changed page, and a crowd of copies may fall into several groups. So
    those pages are compared with the others of their list.
    """

    originals: PageArray  # The first page of each page's group, at the build.
    crowded: PageArray

    def index(self, batch: Batch) -> None:
        from scipy.sparse import coo_array, csgraph

        pages, others = over_partitions(batch, "Finding copies", _pairs).values()
        graph = coo_array((np.ones(len(pages), bool), (pages, others)), (len(batch.pages),) * 2)
        groups = csgraph.connected_components(graph, directed=False)[1]
        _, firsts, sizes = np.unique(groups, return_index=True, return_counts=True)
        self.store(originals=firsts[groups].astype(np.int32))
        self.store(crowded=sizes[groups] > _NEIGHBOURS_COMPARED)

    def firsts(self, pages: Array, most: int) -> list[int]:
        """The places of the first `most` pages that are no copy of an earlier one."""
        changed = self.generation[PageTable].changed.take(pages)
        groups = np.where(changed, ~pages, self.originals.take(pages)).tolist()
        unsure = (changed | self.crowded.take(pages)).tolist()
        seen, places, unsure_places = set(), list[int](), list[int]()
        for place, group in enumerate(groups):
            if len(places) == most:
                break
            if group in seen:
                continue
            seen.add(group)
            others = places if unsure[place] else unsure_places
            own = [place] * len(others)
            if others and _copies(self.generation, pages[own], pages[others]).any():
                continue
            places.append(place)
            unsure_places += [place] * unsure[place]
        return places


def _pairs(partition: Query) -> Described:
    nearest = partition.source[Neighbours].pools_of(partition)[:, :_NEIGHBOURS_COMPARED] - 1
    pages, others = partition.pages[(nearest >= 0).nonzero()[0]], nearest[nearest >= 0]
    found = _copies(partition.source, pages, others)
    return {"pages": pages[found], "others": others[found]}


def _copies(generation: Generation, pages: Array, others: Array) -> Array:
    """Whether each page is a copy of the other in its place."""
    terms, found = generation[Terms], np.zeros(len(pages), bool)
    dense = scratch("copies", 4 * len(terms.idf)).reshape(4, -1)
    pairs = np.column_stack([pages, others]).astype(np.int64)
    _compare(generation[Words].counts, terms.names, terms.idf, pairs, dense, found)
    return found


@kernel
def _compare(
    words: Table, names: Table, idf: Array, pairs: Array, dense: Array, found: Array
) -> None:
    for at in range(len(found)):
        page, other = variable(pairs[at, 0]), variable(pairs[at, 1])
        (start, end), (first, last) = span(words, page), span(words, other)
        if abs(end - start - last + first) <= 8 + max(end - start, last - first) // 10:
            for weight in (1.0, 0.0):
                for side in range(2):
                    scatter(words, other if side else page, weight, dense[side])
                    scatter(names, other if side else page, weight, dense[2 + side])
                if weight:
                    found[at] = _are_copies(words, idf, page, other, dense)


@leaf
def _are_copies(words: Table, idf: Array, page: int, other: int, dense: Array) -> bool:
    """Compare the texts without the pages' names, which copies do not share."""
    product = left_square = right_square = 0.0
    shared = 0
    for side in range(2):
        start, end = span(words, other if side else page)
        for at in range(start, end):
            term = cell(words, at)[0]
            if (side and dense[0, term]) or (at > start and cell(words, at - 1)[0] == term):
                continue
            x, y = dense[0, term] - dense[2, term], dense[1, term] - dense[3, term]
            # Pages made from one template differ in that each speaks more of its own name.
            if (x > y and dense[2, term] > dense[3, term] == 0) or (
                y > x and dense[3, term] > dense[2, term] == 0
            ):
                return False
            # The root, so that one changed word does not outweigh a text that several pages have.
            weight = np.sqrt(idf[term])
            product += weight * x * y
            left_square += weight * x * x
            right_square += weight * y * y
            shared += weight * x * y > 0
    return shared >= _FEWEST_TERMS and product >= _COPY_COSINE * np.sqrt(left_square * right_square)
