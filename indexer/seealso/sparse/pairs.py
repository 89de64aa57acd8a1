"""What pairs of rows have in common. The pairs of one own row stand together."""

import numpy as np

from seealso.sparse.kernels import Array, kernel, leaf, prefetch, scratch, variable
from seealso.sparse.rows import Rows


def products(own: Rows, numbers: Array, theirs: Rows, others: Array, width: int) -> Array:
    """[(inner product, largest term of it), pair]. Ids are below `width`."""
    return _products(own, numbers, theirs, others, scratch("dense", width))


@leaf
def scatter(rows: Rows, number: int, weight: float, dense: Array) -> None:
    """Add a row to a dense vector; weight 0 clears its places instead."""
    for cell in range(np.uint64(rows.bounds[number, 0]), np.uint64(rows.bounds[number, 1])):
        at = np.uint32(rows.cells[cell]["id"])
        dense[at] = dense[at] + np.float32(weight) * rows.cells[cell]["value"] if weight else 0


@kernel
def _products(own: Rows, numbers: Array, theirs: Rows, others: Array, dense: Array) -> Array:
    bounds, cells = theirs
    found = np.empty((2, len(others)), np.float32)
    start = 0
    while start < len(others):
        end = start + 1
        while end < len(others) and numbers[end] == numbers[start]:
            end += 1
        prefetch(bounds, cells, others[start:end], variable(128))
        scatter(own, numbers[start], 1.0, dense)
        for at in range(start, end):
            total = top = np.float32(0)
            for cell in range(np.uint64(bounds[others[at], 0]), np.uint64(bounds[others[at], 1])):
                product = cells[cell]["value"] * dense[np.uint32(cells[cell]["id"])]
                total += product
                top = product if product > top else top
            found[0, at], found[1, at] = total, top
        scatter(own, numbers[start], 0.0, dense)
        start = end
    return found


def values_at(own: Rows, numbers: Array, ids: Array, width: int) -> Array:
    """The value that each own row has under an id, or 0."""
    return _values_at(own, numbers, ids, scratch("dense", width))


@kernel
def _values_at(own: Rows, numbers: Array, ids: Array, dense: Array) -> Array:
    found = np.empty(len(ids), np.float32)
    for at in range(len(ids)):
        if at == 0 or numbers[at] != numbers[at - 1]:
            scatter(own, numbers[at], 1.0, dense)
        found[at] = dense[ids[at]]
        if at + 1 == len(ids) or numbers[at] != numbers[at + 1]:
            scatter(own, numbers[at], 0.0, dense)
    return found


@kernel
def cosines(own: Array, numbers: Array, theirs: Array, others: Array, weights: Array) -> Array:
    """Of dense rows, whose products count by these weights. A negative cosine is given as 0."""
    found = np.empty(len(others), np.float32)
    for at in range(len(others)):
        mine, its = own[numbers[at]], theirs[others[at]]
        product = left = right = np.float32(0)
        for place in range(len(weights)):
            a, b = np.float32(mine[place]), np.float32(its[place])
            product += weights[place] * a * b
            left += weights[place] * a * a
            right += weights[place] * b * b
        found[at] = product / np.sqrt(left * right) if product > 0 else 0
    return found
