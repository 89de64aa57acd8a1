"""Sparse rows in the layout that kernels read, and that can change in place."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from seealso.sparse.kernels import Array

if TYPE_CHECKING:
    from scipy.sparse import csr_array

CELL = np.dtype([("id", "<i4"), ("value", "<f4")])


class Rows(NamedTuple):
    """Row i is cells[bounds[i, 0]:bounds[i, 1]], and may grow in place up to bounds[i, 2]."""

    bounds: Array
    cells: Array


def row(rows: Rows, number: int) -> Array:
    return rows.cells[rows.bounds[number, 0] : rows.bounds[number, 1]]


def lengths(rows: Rows, numbers: Array | slice = slice(None)) -> Array:
    return rows.bounds[numbers, 1] - rows.bounds[numbers, 0]


def packed(sizes: Array, cells: Array) -> Rows:
    """Rows of these sizes that lie end to end in `cells`."""
    bounds = np.empty((len(sizes), 3), np.int64)
    bounds[:, 1] = bounds[:, 2] = np.cumsum(sizes)
    bounds[:, 0] = bounds[:, 1] - sizes
    return Rows(bounds, cells)


def empty(count: int) -> Rows:
    return Rows(np.zeros((count, 3), np.int64), np.empty(0, CELL))


def cells_of(ids: Array, values: Array | float) -> Array:
    cells = np.empty(len(ids), CELL)
    cells["id"], cells["value"] = ids, values
    return cells


def positions(starts: Array, sizes: Array) -> Array:
    """Join the ranges that begin at `starts`."""
    return np.arange(sizes.sum()) + np.repeat(starts - (np.cumsum(sizes) - sizes), sizes)


def take(rows: Rows, numbers: Array) -> Rows:
    """A packed copy of some rows."""
    sizes = lengths(rows, numbers)
    return packed(sizes, rows.cells[positions(rows.bounds[numbers, 0], sizes)])


def owners(rows: Rows) -> Array:
    """The row of each cell of packed rows."""
    return np.repeat(np.arange(len(rows.bounds), dtype=np.int32), lengths(rows))


def where(rows: Rows, keep: Array) -> Rows:
    """Packed rows with only the cells marked in `keep`."""
    sizes = np.bincount(owners(rows)[keep], minlength=len(rows.bounds))
    return packed(sizes, rows.cells[keep])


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


def heaviest(rows: Rows, most: int, weights: Array) -> Rows:
    """Keep, in their order, the cells of highest positive weight of each packed row."""
    keep = weights > 0
    for start, end, _ in rows.bounds[lengths(rows) > most].tolist():
        keep[start + np.argsort(-weights[start:end], kind="stable")[most:]] = False
    return where(rows, keep)


def norms(rows: Rows, values: Array) -> Array:
    return np.sqrt(np.bincount(owners(rows), values * values, len(rows.bounds)))


def unit_vectors(rows: Rows, weights: Array, most: int | None = None) -> Rows:
    """Packed rows with these weights in their cells, the `most` heaviest kept, of length 1."""
    weighted = Rows(rows.bounds, cells_of(rows.cells["id"], weights))
    kept = where(weighted, weights > 0) if most is None else heaviest(weighted, most, weights)
    values = kept.cells["value"]
    values /= np.repeat(norms(kept, values), lengths(kept))
    return kept


def counts(ids: Array, size: int) -> Array:
    """Count the ids from 0 up, a piece at a time, since NumPy widens what it counts."""
    found = np.zeros(size, np.int64)
    for piece in np.array_split(ids, 1 + len(ids) // (1 << 23)):
        found += np.bincount(piece[piece >= 0], minlength=size)
    return found


def as_matrix(rows: Rows, width: int) -> "csr_array":
    """Packed rows as SciPy's matrix."""
    from scipy.sparse import csr_array

    ends = rows.bounds[:, 1]
    size = int(ends[-1]) if len(ends) else 0
    starts = np.concatenate([[0], ends]).astype(np.int32 if size < 2**31 else np.int64)
    values, ids = (np.ascontiguousarray(rows.cells[field][:size]) for field in ("value", "id"))
    return csr_array((values, ids, starts), shape=(len(ends), width))


def inverted(rows: Rows, width: int, scales: Array | None = None) -> Rows:
    """For each id, the packed rows that hold it, heaviest first; values times their row's scale."""
    columns = as_matrix(rows, width).tocsc()
    if scales is not None:
        columns.data *= scales[columns.indices]
    result = packed(np.diff(columns.indptr), cells_of(columns.indices, columns.data))
    # A cell with a value of 0 or more sorts as the integer that its bytes spell.
    as_integers = result.cells.view("<i8")
    for start, end, _ in result.bounds[lengths(result) > 1].tolist():
        as_integers[start:end] = np.sort(as_integers[start:end])[::-1]
    return result
