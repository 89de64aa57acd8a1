"""From rows of ids, such as a page's terms, to a table of vectors of length 1.

It counts, weighs, selects and packs in one call, since for a free text the calls are what costs.
"""

from typing import NamedTuple

import numpy as np

from seealso.sparse.kernels import Array, kernel, room_for, scratch
from seealso.sparse.rows import CELL, NO_VALUES, Rows, count_ids, keep_heaviest
from seealso.sparse.tables import UNIT, Table, bytes_for, pack

_MOST_CELLS_KEPT = 20_000  # A thread does not hold on to the room for more.


class _Room(NamedTuple):
    starts: Array
    ends: Array
    cells: Array
    weights: Array
    heap: Array
    data: Array


def _room(count: int, cells: int, most: int) -> _Room:
    return _Room(
        np.empty(count, np.int64),
        np.empty(count, np.int64),
        np.empty(cells, CELL),
        np.empty(cells, np.float32),
        np.empty(most + 1, np.int64),
        np.empty(bytes_for(cells, 32, 32), np.uint8),
    )


def vectors_of(
    ids: Rows,
    weights: Array,
    width: int,
    most: int = 0,
    damped: bool = False,
    times: Array = NO_VALUES,
    norms: Array | None = None,
) -> Table:
    """Each row's distinct ids, as they first come. Negative ones are skipped.

    Args:
        ids: Of int32.
        weights: Of each of their cells. An id's first one counts.
        width: Above every id.
        most: Only so many of the heaviest are kept, unless it is 0.
        damped: Whether a weight grows with the logarithm of its id's count.
        times: How often each cell counts, if not once.
        norms: The length of what the rows leave out, to which this adds that of the rest.
    """
    count = len(ids.starts)
    sizes, places = (count, len(ids.cells), most), scratch("places", width, np.int64)
    room = room_for(_room, *sizes) if len(ids.cells) <= _MOST_CELLS_KEPT else _room(*sizes)
    starts, ends = np.empty(count, np.uint32), np.empty(count, np.uint32)
    norms = np.zeros(count, np.float32) if norms is None else norms
    size, id_bits, code_bits = _fill(
        ids, weights, times, most, damped, places, room, starts, ends, norms
    )
    data = room.data[: bytes_for(size, id_bits, code_bits)].copy()
    return Table(starts, ends, data, id_bits, code_bits, UNIT, size, size)


@kernel
def _fill(
    ids: Rows,
    weights: Array,
    times: Array,
    most: int,
    damped: bool,
    places: Array,
    room: _Room,
    starts: Array,
    ends: Array,
    norms: Array,
) -> tuple[int, int, int]:
    found = Rows(room.starts[: len(starts)], room.ends[: len(starts)], room.cells)
    size = count_ids(ids, times, weights, places, found, room.weights)
    for at in range(size if damped else 0):
        count = room.cells[at]["value"]
        if count != 1:
            room.weights[at] *= 1 + np.log(count) if count else 0
    size = keep_heaviest(found, room.weights, room.heap[: most + 1], found, norms)
    for number in range(len(starts)):
        starts[number], ends[number] = found.starts[number], found.ends[number]
    id_bits, code_bits = pack(room.cells[:size], starts, room.data, UNIT)
    return size, id_bits, code_bits
