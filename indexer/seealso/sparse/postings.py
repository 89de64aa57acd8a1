"""Top-k search in an inverted index whose postings are sorted by weight."""

from typing import NamedTuple

import numpy as np

from seealso.sparse import in_place, rows
from seealso.sparse.kernels import Array, inner, kernel, prefetch, scratch, variable
from seealso.sparse.rows import Rows
from seealso.sparse.top_k import emptied, id_of, key_of, new_heap, sift_down

EXHAUSTIVE = 2**62
_CELLS_A_PLACE = 16
_NO_ROWS = rows.empty(0)
_STRIDE = 32  # Postings read from a term before another may take its turn.


class Postings(NamedTuple):
    """For each term, the pages that hold it: as built, and among the pages changed since."""

    built: Rows
    fresh: Rows
    changed: Array  # bool a page: its postings in `built` are out of date.

    def holders(self, term: int) -> Array:
        """The pages that hold a term, or that did."""
        if term >= len(self.built.bounds):
            return np.empty(0, np.int32)
        return np.concatenate([rows.row(part, term)["id"] for part in (self.fresh, self.built)])


def new_postings(vectors: Rows, width: int, scales: Array | None = None) -> Postings:
    unchanged = np.zeros(len(vectors.bounds), bool)
    return Postings(rows.inverted(vectors, width, scales), rows.empty(width), unchanged)


def reposted(postings: Postings, pages: Array, vectors: Rows, width: int) -> Postings:
    """Give pages these packed rows. The built postings are too long to edit, so they stay."""
    changed = in_place.grown(postings.changed, int(pages.max()) + 1)
    fresh = in_place.with_rows(postings.fresh, width)
    if changed[pages].any():
        in_place.remove(fresh, np.flatnonzero(rows.lengths(fresh)), pages)
    changed[pages] = True
    fresh = in_place.mirrored(fresh, pages, _NO_ROWS, vectors)
    return Postings(in_place.with_rows(postings.built, width), fresh, changed)


class Tally(NamedTuple):
    """One thread's room for summing over pages. `sums` is zero between searches."""

    sums: Array
    touched: Array


def tally_for(pages: int) -> Tally:
    return Tally(scratch("sums", pages), scratch("touched", pages + 1, np.int32))


@inner
def _accumulate(postings: Rows, terms: Array, weights: Array, budget: int, tally: Tally) -> int:
    """Read postings in order of what they add to a score, until the budget is spent."""
    bounds, cells = postings
    sums, touched = tally
    size = len(terms)
    prefetch(bounds, cells, terms, variable(_STRIDE))
    cursors = np.empty(size, np.int64)
    turns = np.empty(size, np.int64)  # Keys of gains, negated so that the root is the largest.
    for at in range(size):
        turns[at] = -key_of(np.inf, at)
        cursors[at] = bounds[terms[at], 0]
    unweighed, count = size, 0
    while size > 0 and budget > 0 and -turns[0] >> 32 > 0:
        turn = id_of(-turns[0])
        weight, start, end = weights[turn], cursors[turn], bounds[terms[turn], 1]
        unweighed -= 1
        if unweighed < 0:  # Every term first takes its place in the heap.
            stop = min(end, start + max(_STRIDE, budget >> 9))
            for at in range(np.uint64(start), np.uint64(stop)):  # Unsigned: no check for < 0.
                page, gain = np.uint32(cells[at]["id"]), weight * cells[at]["value"]
                touched[np.uint64(count)] = page
                count += (sums[page] == 0) & (gain > 0)
                sums[page] += gain
            budget -= stop - start
            cursors[turn] = start = stop
        ahead = weight * cells[start]["value"] if start < end else np.float32(0)
        sift_down(turns, size, -key_of(ahead, turn))
    return count


@kernel
def search(
    postings: Postings,
    terms: Array,
    weights: Array,
    budget: int,
    k: int,
    allowed: Array,
    tally: Tally,
) -> Array:
    """Propose the k allowed pages with the best partial scores, to be scored in full.

    With an EXHAUSTIVE budget they are the exact top k.
    """
    (sums, touched), changed = tally, postings.changed
    size = min(k, len(sums))
    heap = new_heap(size)
    for fresh in (False, True):
        part = postings.fresh if fresh else postings.built
        if len(part.cells) == 0:
            continue
        for at in range(_accumulate(part, terms, weights, budget, tally)):
            page = np.uint32(touched[at])
            key = key_of(sums[page], touched[at])
            sums[page] = 0
            if key > heap[0] and allowed[page] and changed[page] == fresh:
                sift_down(heap, size, key)
    return emptied(heap)[0]


@kernel
def dots(table: Rows, pages: Array, dense: Array) -> Array:
    """The inner product of each page's row with a dense vector."""
    bounds, cells = table
    prefetch(bounds, cells, pages, variable(128))
    products = np.empty(len(pages), np.float32)
    for at in range(len(pages)):
        total = np.float32(0)
        for cell in range(np.uint64(bounds[pages[at], 0]), np.uint64(bounds[pages[at], 1])):
            total += cells[cell]["value"] * dense[np.uint32(cells[cell]["id"])]
        products[at] = total
    return products


@kernel
def add_rows(table: Rows, numbers: Array, weights: Array, dense: Array) -> None:
    """Add a weighted sum of rows to a dense vector."""
    bounds, cells = table
    for at in range(len(numbers)):
        for cell in range(bounds[numbers[at], 0], bounds[numbers[at], 1]):
            dense[cells[cell]["id"]] += weights[at] * cells[cell]["value"]


def nearest(
    postings: Postings, vectors: Rows, numbers: Array, budget: int, k: int, allowed: Array
) -> Array:
    """[number, place]: what `search` proposes for each of these rows, and then -1."""
    found = np.full((len(numbers), min(k, len(allowed))), -1, np.int32)
    if rows.lengths(vectors, numbers).any():
        _nearest(postings, vectors, numbers, budget, allowed, tally_for(len(allowed)), found)
    return found


def unchanging(inverted: Rows, pages: int) -> Postings:
    """Postings that are edited in place, and so have no fresh part."""
    return Postings(inverted, _NO_ROWS, scratch("unchanged", pages, bool))


@kernel
def _nearest(
    postings: Postings,
    vectors: Rows,
    numbers: Array,
    budget: int,
    allowed: Array,
    tally: Tally,
    found: Array,
) -> None:
    for at in range(len(numbers)):
        terms, weights = split(vectors, numbers[at], variable(EXHAUSTIVE))
        pages = search(postings, terms, weights, budget, found.shape[1], allowed, tally)
        for place in range(len(pages)):
            found[at, place] = pages[place]


def heaviest_ids(table: Rows, numbers: Array, k: int, allowed: Array) -> Array:
    """[number, place]: the k allowed ids of highest value in each of these rows, and then -1."""
    own = rows.packed(np.ones(len(numbers), np.int64), rows.cells_of(numbers, 1))
    postings = unchanging(table, len(allowed))
    return nearest(postings, own, np.arange(len(numbers)), _CELLS_A_PLACE * k, k, allowed)


@inner
def split(table: Rows, number: int, most: int) -> tuple[Array, Array]:
    """The ids and the values of a row's first cells."""
    start = table.bounds[number, 0]
    size = min(most, table.bounds[number, 1] - start)
    ids, values = np.empty(size, np.int32), np.empty(size, np.float32)
    for at in range(size):
        ids[at], values[at] = table.cells[start + at]["id"], table.cells[start + at]["value"]
    return ids, values
