"""A table's rows against one dense vector."""

import numpy as np

from seealso.sparse.kernels import Array, kernel, leaf, variable
from seealso.sparse.tables import Table, cell, prefetch_row, span

_AHEAD = 6


def dots(table: Table, numbers: Array, dense: Array) -> Array:
    """[(sum, sum of squares), row] of the products of each row's cells with the vector.

    Cells in a row that have one id are squared as one.
    """
    found = np.empty((2, len(numbers)), np.float32)
    fill_dots(table, numbers.astype(np.int32, copy=False), dense, found)
    return found


@kernel
def fill_dots(table: Table, numbers: Array, dense: Array, found: Array) -> None:
    for at in range(-_AHEAD, len(numbers)):
        if at + _AHEAD < len(numbers):
            prefetch_row(table, variable(numbers[at + _AHEAD]))
        if at >= 0:
            total = squares = run = np.float32(0)
            last = -1
            for place in range(*span(table, variable(numbers[at]))):
                number, value = cell(table, place)
                product, run = value * dense[number], run * (number == last)
                total += product
                squares += product * (product + run + run)
                run, last = run + product, variable(number)
            found[0, at], found[1, at] = total, squares


@leaf
def scatter(table: Table, number: int, weight: float, dense: Array) -> None:
    """Add a row to a dense vector; weight 0 clears its places instead."""
    for at in range(*span(table, number)):
        place, value = cell(table, at)
        dense[place] = dense[place] + np.float32(weight) * value if weight else 0
