"""Changes to arrays and rows in place.

A generation is mapped copy-on-write with spare room after each array, so a change costs a process
only the memory pages that it touches.
"""

import math

import numpy as np

from seealso.sparse import rows
from seealso.sparse.kernels import Array, kernel
from seealso.sparse.rows import Rows


def grown(array: Array, size: int) -> Array:
    """The array with zeros added up to `size` rows; it is copied only when out of spare room."""
    if size <= len(array):
        return array
    shape = (size, *array.shape[1:])
    needed = math.prod(shape)
    room = array.base
    if not isinstance(room, np.ndarray) or room.size < needed:
        room = np.zeros(needed + needed // 2, array.dtype)
        room[: array.size] = array.reshape(-1)
    return room[:needed].reshape(shape)


def with_rows(table: Rows, count: int) -> Rows:
    return Rows(grown(table.bounds, count), table.cells)


def _with_room(table: Rows, numbers: Array, sizes: Array) -> Rows:
    """Move those of the distinct rows that cannot grow to these sizes to the end of the cells."""
    bounds = table.bounds
    tight = bounds[numbers, 0] + sizes > bounds[numbers, 2]
    if not tight.any():
        return table
    numbers, held = numbers[tight], rows.lengths(table, numbers[tight])
    room = sizes[tight] + held // 2
    starts = len(table.cells) + np.cumsum(room) - room
    cells = grown(table.cells, len(table.cells) + int(room.sum()))
    cells[rows.positions(starts, held)] = cells[rows.positions(bounds[numbers, 0], held)]
    bounds[numbers] = np.column_stack([starts, starts + held, starts + room])
    return Rows(bounds, cells)


def assigned(table: Rows, numbers: Array, new: Rows) -> Rows:
    """Replace distinct rows by packed ones."""
    sizes = rows.lengths(new)
    table = _with_room(table, numbers, sizes)
    starts = table.bounds[numbers, 0]
    table.cells[rows.positions(starts, sizes)] = new.cells
    table.bounds[numbers, 1] = starts + sizes
    return table


def inserted(table: Rows, numbers: Array, cells: Array) -> Rows:
    """Add each cell to its row, keeping rows that are heaviest first so."""
    distinct, counts = np.unique(numbers, return_counts=True)
    table = _with_room(table, distinct, rows.lengths(table, distinct) + counts)
    # Heaviest first, so that in a new row nothing has to shift.
    order = np.argsort(-cells["value"], kind="stable")
    _insert(table, numbers[order].astype(np.int64), cells[order])
    return table


def remove(table: Rows, numbers: Array, ids: Array) -> None:
    """Take these ids out of these rows."""
    if len(numbers):
        gone = np.zeros(int(ids.max()) + 1, bool)
        gone[ids] = True
        _remove(table, np.unique(numbers).astype(np.int64), gone)


def mirrored(mirror: Rows, pages: Array, old: Rows, new: Rows) -> Rows:
    """Keep an inverted index up with pages whose packed rows change from `old` to `new`."""
    remove(mirror, old.cells["id"], pages)
    cells = rows.cells_of(pages[rows.owners(new)], new.cells["value"])
    return inserted(mirror, new.cells["id"], cells)


@kernel
def _insert(table: Rows, numbers: Array, new: Array) -> None:
    bounds, cells = table
    for at in range(len(numbers)):
        place = bounds[numbers[at], 1]
        bounds[numbers[at], 1] += 1
        while place > bounds[numbers[at], 0] and cells[place - 1]["value"] < new[at]["value"]:
            cells[place] = cells[place - 1]
            place -= 1
        cells[place] = new[at]


@kernel
def _remove(table: Rows, numbers: Array, gone: Array) -> None:
    bounds, cells = table
    for number in numbers:
        kept = bounds[number, 0]
        for at in range(bounds[number, 0], bounds[number, 1]):
            if cells[at]["id"] >= len(gone) or not gone[cells[at]["id"]]:
                if kept != at:
                    cells[kept] = cells[at]
                kept += 1
        bounds[number, 1] = kept
