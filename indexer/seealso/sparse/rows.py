"""Sparse rows as NumPy can work on them. `tables` packs them for keeping."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from seealso.sparse.kernels import Array, kernel, scratch
from seealso.sparse.top_k import clear_heap, key_of, sift_down

if TYPE_CHECKING:
    from scipy.sparse import csr_array

CELL = np.dtype([("id", "<i4"), ("value", "<f4")])
NO_VALUES = np.empty(0, np.float32)


class Rows(NamedTuple):
    """Row i is cells[starts[i]:ends[i]]. Packed rows lie end to end, and fill `cells`."""

    starts: Array
    ends: Array
    cells: Array


def row(rows: Rows, number: int) -> Array:
    return rows.cells[rows.starts[number] : rows.ends[number]]


def lengths(rows: Rows, numbers: Array | slice = slice(None)) -> Array:
    return rows.ends[numbers] - rows.starts[numbers]


def packed(sizes: Array, cells: Array) -> Rows:
    ends = sizes.cumsum(dtype=np.int64)
    return Rows(ends - sizes, ends, cells)


def cells_of(ids: Array, values: Array | float) -> Array:
    cells = np.empty(len(ids), CELL)
    cells["id"], cells["value"] = ids, values
    return cells


def positions(starts: Array, sizes: Array) -> Array:
    """Join the ranges that begin at `starts`."""
    shifts = (starts - (sizes.cumsum() - sizes)).repeat(sizes)
    return shifts + np.arange(len(shifts))


def take(rows: Rows, numbers: Array | slice = slice(None)) -> Rows:
    """A packed copy of some rows."""
    sizes = lengths(rows, numbers)
    return packed(sizes, rows.cells[positions(rows.starts[numbers], sizes)])


def between(rows: Rows, first: int, last: int) -> Rows:
    """Packed rows from the first up to the last, without a copy of their cells."""
    sizes = lengths(rows, slice(first, last))
    start = rows.starts[first] if len(sizes) else 0
    return packed(sizes, rows.cells[start : start + sizes.sum()])


def owners(rows: Rows) -> Array:
    """The row of each cell of packed rows."""
    return np.arange(len(rows.starts), dtype=np.int32).repeat(rows.ends - rows.starts)


def where(rows: Rows, keep: Array) -> Rows:
    """Packed rows with only the cells marked in `keep`."""
    kept = keep.nonzero()[0]
    return Rows(kept.searchsorted(rows.starts), kept.searchsorted(rows.ends), rows.cells[kept])


def joined(parts: list[Rows]) -> Rows:
    """One list of rows from several packed ones."""
    sizes = np.concatenate([lengths(part) for part in parts])
    return packed(sizes, np.concatenate([part.cells for part in parts]))


def tally(numbers: Array, ids: Array, count: int, values: Array | None = None) -> Rows:
    """Rows, sorted by id, from (row, id) pairs. Repeats are counted, or their values summed."""
    pairs = numbers.astype(np.int64) << 32 | ids
    if values is None:
        distinct, sums = np.unique(pairs, return_counts=True)
    else:
        distinct, places = np.unique(pairs, return_inverse=True)
        sums = np.bincount(places, values, len(distinct))
    sizes = np.bincount(distinct >> 32, minlength=count)
    return packed(sizes, cells_of(distinct & 0xFFFFFFFF, sums))


def shared_out(rows: Rows, most: int) -> Rows:
    """Packed counts, of which each over `most` takes as many cells as it needs."""
    counts = rows.cells["value"]
    if counts.max(initial=0) <= most:
        return rows
    shares = np.ceil(counts / most).astype(np.int64)
    before, cells = np.append(0, shares.cumsum()), rows.cells.repeat(shares)
    cells["value"] = most
    cells["value"][before[:-1]] = counts - most * (shares - 1)
    return Rows(before[rows.starts], before[rows.ends], cells)


def summed(rows: Rows) -> Rows:
    """The reverse: cells in a row that have one id become one."""
    first = np.ones(len(rows.cells) + 1, bool)
    first[1:-1] = rows.cells["id"][1:] != rows.cells["id"][:-1]
    first[rows.starts] = True
    found = where(rows, first[:-1])
    found.cells["value"] = np.add.reduceat(rows.cells["value"], first[:-1].nonzero()[0])
    return found


def room(like: Rows, cells: int) -> Rows:
    """As many rows, for a kernel to fill."""
    count = len(like.ends)
    return Rows(np.empty(count, np.int64), np.empty(count, np.int64), np.empty(cells, CELL))


def counted(rows: Rows, width: int) -> Rows:
    """From rows of int32 ids: each that is not negative with its count, as they first come."""
    found = room(rows, len(rows.cells))
    size = count_ids(
        rows, NO_VALUES, NO_VALUES, scratch("places", width, np.int64), found, NO_VALUES
    )
    return Rows(found.starts, found.ends, found.cells[:size])


@kernel
def count_ids(
    rows: Rows, times: Array, weights: Array, places: Array, found: Rows, first_weights: Array
) -> int:
    """`times` and `weights` are of each cell, or empty."""
    cells, size = found.cells, 0
    for number in range(len(rows.starts)):
        found.starts[number] = size
        for at in range(rows.starts[number], rows.ends[number]):
            each = rows.cells[at]
            if each >= 0:
                if not places[each]:
                    cells[size]["id"], cells[size]["value"] = each, 0
                    if len(weights):
                        first_weights[size] = weights[at]
                    size += 1
                    places[each] = size
                cells[places[each] - 1]["value"] += times[at] if len(times) else 1
        for at in range(found.starts[number], size):
            places[cells[at]["id"]] = 0
        found.ends[number] = size
    return size


def heaviest(rows: Rows, most: int, weights: Array) -> Rows:
    """Keep, in their order, the cells of highest positive weight of each packed row."""
    return _kept(rows, weights, most, NO_VALUES)


def unit_vectors(rows: Rows, weights: Array, most: int = 0) -> tuple[Rows, Array]:
    """The same, with the weights as values, scaled to length 1; and their lengths before."""
    norms = np.zeros(len(rows.starts), np.float32)
    return _kept(rows, weights, most, norms), norms


def _kept(rows: Rows, weights: Array, most: int, norms: Array) -> Rows:
    found = room(rows, len(rows.cells))
    weights = np.ascontiguousarray(weights, np.float32)
    size = keep_heaviest(rows, weights, np.empty(most + 1, np.int64), found, norms)
    return Rows(found.starts, found.ends, found.cells[:size])


@kernel
def keep_heaviest(rows: Rows, weights: Array, heap: Array, found: Rows, norms: Array) -> int:
    """`found` may be `rows`. Any `norms` hold the lengths of what the rows leave out."""
    cells, most, size = found.cells, len(heap) - 1, 0
    for number in range(len(rows.starts)):
        start, end = rows.starts[number], rows.ends[number]
        heap[0] = 0
        if 0 < most < end - start:
            clear_heap(heap, most)
            for at in range(start, end):
                key = key_of(weights[at], at - start)
                if key > heap[0]:
                    sift_down(heap, most, key)
        found.starts[number], squares = size, 0.0
        for at in range(start, end):
            if weights[at] > 0 and key_of(weights[at], at - start) >= heap[0]:
                cells[size]["id"] = rows.cells[at]["id"]
                cells[size]["value"] = weights[at] if len(norms) else rows.cells[at]["value"]
                squares += weights[at] * weights[at]
                size += 1
        found.ends[number] = size
        if len(norms):
            norms[number] = np.sqrt(squares + norms[number] * norms[number])
            for at in range(found.starts[number], size):
                cells[at]["value"] /= norms[number]
    return size


def norms(rows: Rows, values: Array) -> Array:
    return np.sqrt(np.bincount(owners(rows), values * values, len(rows.starts)))


def counts(ids: Array, size: int) -> Array:
    """Count the ids from 0 up, a piece at a time, since NumPy widens what it counts."""
    found = np.zeros(size, np.int64)
    for piece in np.array_split(ids, 1 + len(ids) // (1 << 22)):
        found += np.bincount(piece.clip(-1) + 1, minlength=size + 1)[1:]
    return found


def as_matrix(rows: Rows, width: int) -> "csr_array":
    """Packed rows as SciPy's matrix."""
    from scipy.sparse import csr_array

    starts = np.append(0, rows.ends).astype(np.int32 if len(rows.cells) < 2**31 else np.int64)
    values, ids = (np.ascontiguousarray(rows.cells[field]) for field in ("value", "id"))
    return csr_array((values, ids, starts), shape=(len(rows.ends), width))
