"""Top-k search in an inverted index whose postings are sorted by weight."""

from typing import NamedTuple

import numpy as np

from seealso.sparse import in_place, tables
from seealso.sparse.kernels import Array, kernel, leaf, room_for, variable
from seealso.sparse.rows import Rows
from seealso.sparse.tables import Table, cell, prefetch_row, span
from seealso.sparse.top_k import clear_heap, id_of, key_of, sift_down, sort_heap

EXHAUSTIVE = 2**62
_FEWEST_CELLS_READ, _CELLS_A_PLACE = 256, 16
_NO_PAGES = np.zeros(0, bool)
_HEAD = 1_024  # A search with a budget seldom reads further than this in one term.
_STRIDE = 32  # Postings read from a term before another may take its turn.


class Postings(NamedTuple):
    """For each term, the pages that hold it: as built, and among the pages changed since."""

    built: Table
    fresh: Table
    changed: Array  # bool a page: its postings in `built` are out of date.


def new_postings(vectors: Table, width: int, heads_only: bool) -> Postings:
    built = tables.inverted(vectors, width, _HEAD if heads_only else None)
    unchanged = np.zeros(len(vectors.starts), bool)
    return Postings(built, tables.empty(width, vectors.step), unchanged)


def reposted(postings: Postings, pages: Array, new: Rows, width: int) -> Postings:
    """Give pages these packed rows. The built postings are too long to edit, so they stay."""
    changed = in_place.grown(postings.changed, int(pages.max()) + 1)
    fresh = in_place.with_rows(postings.fresh, width)
    old_ids = np.flatnonzero(tables.lengths(fresh) if changed[pages].any() else [])
    changed[pages] = True
    fresh = in_place.mirrored(fresh, pages, old_ids, new)
    return Postings(in_place.with_rows(postings.built, width), fresh, changed)


def unchanging(inverted: Table) -> Postings:
    """Postings that are edited in place, and so have no fresh part."""
    return Postings(inverted, tables.NO_ROWS, _NO_PAGES)


class Tally(NamedTuple):
    """One thread's room for a search. `sums` is zero between searches."""

    sums: Array
    touched: Array
    terms: Array  # [term, (id, cursor)] of what is asked,
    weights: Array
    turns: Array  # and keys of their gains, negated so that the root is the largest.
    heap: Array


def _tally(pages: int, terms: int, k: int) -> Tally:
    return Tally(
        np.zeros(pages, np.float32),
        np.empty(pages + 1, np.int32),
        np.empty((terms, 2), np.int64),
        np.empty(terms, np.float32),
        np.empty(terms, np.int64),
        np.empty(k + 1, np.int64),
    )


@leaf
def _accumulate(postings: Table, size: int, budget: int, tally: Tally) -> int:
    """Read postings in order of what they add to a score, until the budget is spent."""
    sums, touched, terms, weights, turns, _ = tally
    for at in range(size):
        turns[at] = -key_of(np.float32(np.inf), at)
        terms[at, 1] = postings.starts[terms[at, 0]]
        prefetch_row(postings, terms[at, 0])
    unweighed, count = size, 0
    while size > 0 and budget > 0 and -turns[0] >> 32 > 0:
        turn = id_of(-turns[0])
        weight, start, end = weights[turn], terms[turn, 1], variable(postings.ends[terms[turn, 0]])
        unweighed -= 1
        if unweighed < 0:  # Every term first takes its place in the heap.
            stop = min(end, start + max(_STRIDE, budget >> 9))
            for at in range(start, stop):
                page, value = cell(postings, at)
                touched[np.uint64(count)] = page
                count += sums[page] == 0
                sums[page] += weight * value
            budget -= stop - start
            terms[turn, 1] = start = stop
        ahead = weight * cell(postings, start)[1] if start < end else np.float32(0)
        sift_down(turns, size, -key_of(ahead, turn))
    return count


@leaf
def search(postings: Postings, size: int, budget: int, k: int, allowed: Array, tally: Tally) -> int:
    """Propose the k allowed pages with the best partial scores for the tally's first terms.

    Their keys are left in the heap, best first, and their count is returned. With an EXHAUSTIVE
    budget they are the exact top k.
    """
    sums, touched, heap = tally.sums, tally.touched, tally.heap
    k, changed, known = min(k, len(sums)), postings.changed, len(postings.changed)
    clear_heap(heap, k)
    for fresh in range(1 + (postings.fresh.size > 0)):
        for at in range(
            _accumulate(postings.fresh if fresh else postings.built, size, budget, tally)
        ):
            page = np.uint32(touched[at])
            key = key_of(sums[page], variable(page))
            sums[page] = 0
            if key > heap[0] and allowed[page] and (page < known and changed[page]) == fresh:
                sift_down(heap, k, key)
    return sort_heap(heap, k)


def nearest(
    postings: Postings, vectors: Table, numbers: Array, budget: int, k: int, allowed: Array
) -> Array:
    """[number, place]: what `search` proposes for each of these rows, and then -1."""
    found = np.empty((len(numbers), min(k, len(allowed))), np.int32)
    tally = room_for(_tally, len(allowed), len(postings.built.starts), found.shape[1])
    _nearest(postings, vectors, numbers, budget, allowed, tally, found)
    return found


@kernel
def _nearest(
    postings: Postings,
    vectors: Table,
    numbers: Array,
    budget: int,
    allowed: Array,
    tally: Tally,
    found: Array,
) -> None:
    for at in range(len(numbers)):
        start, end = span(vectors, numbers[at])
        size = 0
        for place in range(start, end):
            term, weight = cell(vectors, place)
            if term < len(postings.built.starts):  # It may be newer than the postings.
                tally.terms[size, 0], tally.weights[size] = term, weight
                size += 1
        _list(tally.heap, search(postings, size, budget, found.shape[1], allowed, tally), found[at])


def heaviest_ids(table: Table, numbers: Array, k: int, allowed: Array) -> Array:
    """[number, place]: the k allowed ids of highest value early in each row, and then -1."""
    found = np.empty((len(numbers), min(k, len(allowed))), np.int32)
    _heaviest_ids(table, numbers, allowed, np.empty(found.shape[1] + 1, np.int64), found)
    return found


@kernel
def _heaviest_ids(table: Table, numbers: Array, allowed: Array, heap: Array, found: Array) -> None:
    k = found.shape[1]
    for at in range(len(numbers)):
        start, end = span(table, numbers[at])
        clear_heap(heap, k)
        for place in range(start, min(end, start + max(_FEWEST_CELLS_READ, _CELLS_A_PLACE * k))):
            number, value = cell(table, place)
            key = key_of(value, variable(number))
            if key > heap[0] and allowed[number]:
                sift_down(heap, k, key)
        _list(heap, sort_heap(heap, k), found[at])


@leaf
def _list(keys: Array, count: int, ids: Array) -> None:
    for place in range(len(ids)):
        ids[place] = id_of(keys[place]) if place < count else -1
