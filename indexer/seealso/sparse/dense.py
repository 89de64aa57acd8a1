"""Dense vectors, and their products with rows."""

import numpy as np

from seealso.sparse.kernels import Array, kernel, leaf, variable
from seealso.sparse.memory import address_of, prefetch
from seealso.sparse.tables import Table, cell, prefetch_row, span

_AHEAD = 6


def dots(table: Table, numbers: Array, dense: Array, squared: bool = False) -> Array:
    """For each row, the sum of its cells' products with the vector, or of their squares.

    Cells in a row that have one id are squared as one.
    """
    found = np.empty(len(numbers), np.float32)
    fill_dots(table, numbers.astype(np.int32, copy=False), dense, squared, found)
    return found


@kernel
def fill_dots(table: Table, numbers: Array, dense: Array, squared: bool, found: Array) -> None:
    for at in range(-_AHEAD, len(numbers)):
        if at + _AHEAD < len(numbers):
            prefetch_row(table, variable(numbers[at + _AHEAD]))
        if at >= 0:
            total, run, last = np.float32(0), np.float32(0), -1
            for place in range(*span(table, variable(numbers[at]))):
                number, value = cell(table, place)
                product = value * dense[number]
                if squared:
                    before = run * (number == last)
                    run, last = before + product, variable(number)
                    product *= before + run
                total += product
            found[at] = total


@leaf
def scatter(table: Table, number: int, weight: float, dense: Array) -> None:
    """Add a row to a dense vector; weight 0 clears its places instead."""
    for at in range(*span(table, number)):
        place, value = cell(table, at)
        dense[place] = dense[place] + np.float32(weight) * value if weight else 0


def unit(vectors: Array, length: int = 1) -> Array:
    """Scale dense vectors to this length; zero vectors stay zero."""
    squares = np.vecdot(vectors, vectors, dtype="f4")
    return vectors * (length / np.sqrt(squares + 1e-24))[..., None]


def quantised(vectors: Array) -> Array:
    """As int8, of length 127."""
    return np.rint(unit(vectors, 127)).astype(np.int8)


def cosines_with(vector: Array, rows: Array, scales: Array, numbers: Array) -> Array:
    """Of a unit vector with each of these rows of int8 times the scales; 0 for a row of zeros."""
    found = np.empty(len(numbers), np.float32)
    _cosines_with(vector, rows, scales, numbers.astype(np.int32, copy=False), found)
    return found


@kernel
def _cosines_with(vector: Array, rows: Array, scales: Array, numbers: Array, found: Array) -> None:
    for at in range(len(numbers)):
        prefetch_dense_row(rows, numbers[min(at + _AHEAD, len(numbers) - 1)])
        number, product, square = np.uint32(numbers[at]), np.float32(0), np.float32(1e-24)
        for place in range(len(vector)):
            value = np.float32(rows[number, place]) * scales[place]
            product += value * vector[place]
            square += value * value
        found[at] = product / np.sqrt(square)


@leaf
def prefetch_dense_row(rows: Array, number: int) -> None:
    first = address_of(rows) + rows.strides[0] * number
    for line in range(first & -64, first + rows.strides[0], 64):
        prefetch(line)
