"""Changes to arrays and tables in place.

A generation is mapped copy-on-write with spare room after each array, so a change costs a process
only the memory pages that it touches.
"""

import math

import numpy as np

from seealso.sparse import rows, tables
from seealso.sparse.kernels import Array, kernel
from seealso.sparse.rows import Rows
from seealso.sparse.tables import Table, coded, copy_rows, put, span


def grown(array: Array, size: int) -> Array:
    """The array with zeros added up to `size` rows; it is copied only when out of spare room."""
    if size <= len(array):
        return array
    shape = (size, *array.shape[1:])
    needed = math.prod(shape)
    room = array.base
    if not isinstance(room, np.ndarray) or room.size < needed:
        room = np.zeros(needed + needed // 4, array.dtype)
        room[: array.size] = array.reshape(-1)
    room[array.size : needed] = 0
    return room[:needed].reshape(shape)


def with_rows(table: Table, count: int) -> Table:
    if count <= len(table.starts):
        return table
    return table._replace(starts=grown(table.starts, count), ends=grown(table.ends, count))


def _fit_for(table: Table, new: Table) -> Table:
    """Pack the table anew if its cells are too narrow for the new ones."""
    if new.id_bits <= table.id_bits and new.code_bits <= table.code_bits:
        return table
    bits = max(table.id_bits, new.id_bits), max(table.code_bits, new.code_bits)
    wider = tables.blank(tables.lengths(table), *bits, new.step)
    copy_rows(table, table.starts.astype(np.int64), wider, np.arange(len(table.starts)))
    return wider


def _room_for(sizes: Array) -> Array:
    """The next power of two, so that a row's room need not be noted."""
    return (1 << np.frexp(sizes - 1)[1].astype(np.int64)) * (sizes > 0)


def _with_room(table: Table, numbers: Array, sizes: Array) -> Table:
    """Move those of the distinct rows that cannot grow to these sizes to the end of the cells."""
    starts, held = table.starts[numbers].astype(np.int64), tables.lengths(table, numbers)
    full = sizes > np.where(starts < table.tight, held, _room_for(held))
    if not full.any():
        return table
    numbers, room = numbers[full], _room_for(sizes[full])
    size = table.size + int(room.sum())
    data = grown(table.data, tables.bytes_for(size, table.id_bits, table.code_bits))
    table.starts[numbers] = moved = table.size + room.cumsum() - room
    table.ends[numbers] = moved + held[full]
    table = table._replace(data=data, size=size)
    copy_rows(table, starts[full], table, numbers.astype(np.int64))
    return table


def assigned(table: Table, numbers: Array, new: Table) -> Table:
    """Replace distinct rows."""
    sizes = tables.lengths(new)
    table = _with_room(_fit_for(table, new), numbers, sizes)
    table.ends[numbers] = table.starts[numbers] + sizes
    copy_rows(new, new.starts.astype(np.int64), table, numbers.astype(np.int64))
    return table


def inserted(table: Table, numbers: Array, cells: Array, by_weight: bool = True) -> Table:
    """Add each cell to its row. Rows stay sorted: heaviest first and then by id, or by id alone."""
    if not len(cells):
        return table
    order = np.lexsort((cells["id"], -cells["value"] * by_weight))  # Then a new row needs no shift.
    new = tables.of(rows.packed(np.array([len(cells)]), cells[order]), table.step)
    distinct, counts = np.unique(numbers, return_counts=True)
    table = _with_room(_fit_for(table, new), distinct, tables.lengths(table, distinct) + counts)
    _insert(table, numbers[order].astype(np.int64), new, int(by_weight))
    return table


def remove(table: Table, numbers: Array, ids: Array) -> None:
    """Take these ids out of these rows."""
    if len(numbers):
        gone = np.zeros(int(ids.max()) + 1, bool)
        gone[ids] = True
        _remove(table, np.unique(numbers).astype(np.int64), gone)


def mirrored(mirror: Table, pages: Array, old_ids: Array, new: Rows) -> Table:
    """Keep an inverted index up with pages that held `old_ids`, and now have these packed rows."""
    remove(mirror, old_ids, pages)
    cells = rows.cells_of(pages[rows.owners(new)], new.cells["value"])
    return inserted(mirror, new.cells["id"], cells)


@kernel
def _insert(table: Table, numbers: Array, new: Table, by_weight: int) -> None:
    for at in range(len(numbers)):
        start, place = span(table, numbers[at])
        table.ends[numbers[at]] += 1
        number, code = coded(new, at)
        while place > start:
            other, its_code = coded(table, place - 1)
            if (other - number) + (by_weight * (code - its_code) << 32) < 0:
                break
            put(table, place, other, its_code)
            place -= 1
        put(table, place, number, code)


@kernel
def _remove(table: Table, numbers: Array, gone: Array) -> None:
    for row in numbers:
        kept, end = span(table, row)
        for at in range(kept, end):
            number, code = coded(table, at)
            if number >= len(gone) or not gone[number]:
                if kept != at:
                    put(table, kept, number, code)
                kept += 1
        table.ends[row] = kept
