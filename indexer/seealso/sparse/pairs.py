"""What pairs of rows have in common. The pairs of one own row stand together.

Each function compares two kinds of own row at once, since fetching the other row is what costs.
"""

import numpy as np

from seealso.sparse.dense import prefetch_dense_row
from seealso.sparse.kernels import Array, kernel, leaf, room_for, variable
from seealso.sparse.memory import address_of, prefetch
from seealso.sparse.tables import NO_ROWS, Table, cell, prefetch_row, span

_MARKS = 1 << 14  # The own rows' ids modulo this, which stay in the nearest cache.
_AHEAD = 6  # Pairs for which memory is asked before they are reached.


def _room(width: int) -> tuple[Array, Array, Array]:
    return (
        np.zeros(2 * width, np.float32),
        np.zeros(_MARKS, np.uint8),
        np.empty(width + 1, np.int64),
    )


def products(
    own: Table, numbers: Array, theirs: Table, others: Array, width: int, also: Table = NO_ROWS
) -> Array:
    """[(inner product, its largest term, that of `also`, spare), pair].

    A row's ids are distinct, and below `width`.
    """
    found = np.zeros((4, len(others)), np.float32)
    _products(own, also, numbers, theirs, others, *room_for(_room, width), found)
    return found


@leaf
def _spread(own: Table, also: Table, number: int, mark: int, both: Array, marks: Array) -> int:
    """Write two rows into the lanes of a dense vector, or with mark 0 clear them. Count cells."""
    count = 0
    for lane in range(1 + (also.size > 0)):
        table = also if lane else own
        for at in range(*span(table, number)):
            place, value = cell(table, at)
            both[2 * place + lane], marks[place & _MARKS - 1] = value * mark, mark
            count += 1
    return count


@kernel
def _products(
    own: Table,
    also: Table,
    numbers: Array,
    theirs: Table,
    others: Array,
    both: Array,
    marks: Array,
    hits: Array,
    found: Array,
) -> None:
    count, cells = len(others), 0
    for pair in range(-2 * _AHEAD, count):
        if pair + 2 * _AHEAD < count:
            prefetch(address_of(theirs.starts) + 4 * others[pair + 2 * _AHEAD])
            prefetch(address_of(theirs.ends) + 4 * others[pair + 2 * _AHEAD])
        if 0 <= pair + _AHEAD < count:
            prefetch_row(theirs, variable(others[pair + _AHEAD]))
        if pair < 0:
            continue
        if pair == 0 or numbers[pair] != numbers[pair - 1]:
            cells = _spread(own, also, numbers[pair], variable(1), both, marks)
        if cells:
            total = top = second = np.float32(0)
            marked = 0
            for at in range(*span(theirs, variable(others[pair]))):  # No branch to mispredict.
                hits[np.uint64(marked)] = at
                marked += marks[np.uint64(cell(theirs, at)[0] & _MARKS - 1)]
            for hit in range(marked):
                place, value = cell(theirs, hits[hit])
                product = value * both[np.uint64(2 * place)]
                total, top = total + product, max(top, product)
                second += value * both[np.uint64(2 * place + 1)]
            found[0, pair], found[1, pair], found[2, pair] = total, top, second
        if pair + 1 == count or numbers[pair] != numbers[pair + 1]:
            _spread(own, also, numbers[pair], variable(0), both, marks)


def values_at(own: Table, numbers: Array, ids: Array, width: int, also: Table = NO_ROWS) -> Array:
    """[(own, also), pair]: the value that each own row has under an id, or 0."""
    found = np.zeros((2, len(ids)), np.float32)
    _values_at(own, also, numbers, ids, *room_for(_room, width)[:2], found)
    return found


@kernel
def _values_at(
    own: Table, also: Table, numbers: Array, ids: Array, both: Array, marks: Array, found: Array
) -> None:
    for pair in range(len(ids)):
        if pair == 0 or numbers[pair] != numbers[pair - 1]:
            _spread(own, also, numbers[pair], variable(1), both, marks)
        if marks[ids[pair] & _MARKS - 1]:
            found[0, pair], found[1, pair] = both[2 * ids[pair]], both[2 * ids[pair] + 1]
        if pair + 1 == len(ids) or numbers[pair] != numbers[pair + 1]:
            _spread(own, also, numbers[pair], variable(0), both, marks)


def cosines(
    own: Array,
    numbers: Array,
    theirs: Array,
    others: Array,
    scales: Array | None = None,
    centre: Array | None = None,
) -> Array:
    """[(plain, of the scaled rows), pair], of dense rows of int8 less the centre.

    A negative cosine is given as 0, and so is that of a row of zeros.
    """
    found, zeros = np.zeros((2, len(others)), np.float32), np.zeros(own.shape[1], np.float32)
    weights, centre = zeros if scales is None else scales**2, zeros if centre is None else centre
    _cosines(own, numbers, theirs, others, weights, centre, np.empty_like(zeros), found)
    return found


@kernel
def _cosines(
    own: Array,
    numbers: Array,
    theirs: Array,
    others: Array,
    weights: Array,
    centre: Array,
    mine: Array,
    found: Array,
) -> None:
    count, width = len(others), len(weights)
    left = weighted_left = own_size = np.float32(0)
    for pair in range(-_AHEAD, count):
        if pair + _AHEAD < count:
            prefetch_dense_row(theirs, others[pair + _AHEAD])
        if pair < 0:
            continue
        if pair == 0 or numbers[pair] != numbers[pair - 1]:
            left = weighted_left = own_size = np.float32(0)
            for place in range(width):
                own_size += abs(np.float32(own[numbers[pair], place]))
                mine[place] = own[numbers[pair], place] - centre[place]
                left += mine[place] * mine[place]
                weighted_left += weights[place] * mine[place] * mine[place]
        product = right = weighted = weighted_right = its_size = np.float32(0)
        other = np.uint32(others[pair])
        for place in range(width):
            its_size += abs(np.float32(theirs[other, place]))
            its = np.float32(theirs[other, place]) - centre[place]
            product += its * mine[place]
            right += its * its
            its_weighted = its * weights[place]
            weighted += its_weighted * mine[place]
            weighted_right += its_weighted * its
        if product > 0 and own_size and its_size:
            found[0, pair] = product / np.sqrt(left * right)
        if weighted > 0:
            found[1, pair] = weighted / np.sqrt(weighted_left * weighted_right)
