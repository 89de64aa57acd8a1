"""A table's rows against one dense vector."""

import numpy as np

from seealso.sparse.kernels import Array, kernel, leaf, variable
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
