"""The ranker: a network with one hidden layer, kept as plain arrays."""

from typing import NamedTuple

import numpy as np

from seealso.sparse.kernels import Array, kernel

_ROWS_AT_ONCE = 160


class Network(NamedTuple):
    weights: Array  # [feature, unit], then a row of biases.
    outputs: Array  # [unit], then the bias.


@kernel
def logits(network: Network, features: Array) -> Array:
    """Compiled, because at this size BLAS spends longer waking its threads."""
    weights, outputs = network
    count, width = features.shape
    result = np.empty(count, np.float32)
    for start in range(0, count, _ROWS_AT_ONCE):
        size = min(_ROWS_AT_ONCE, count - start)
        # Rows lie side by side in whole vectors, so that equal rows get equal sums.
        lanes = (size + 31) // 32 * 32
        columns = np.zeros((width + 3, lanes), np.float32)
        units, totals = np.zeros(lanes, np.float32), np.zeros(lanes, np.float32)
        for row in range(size):
            for at in range(width):
                columns[at, row] = features[start + row, at]
        for unit in range(len(outputs) - 1):
            for at in range(0, width, 4):  # Four at once, since the stores are what costs.
                a, b = weights[at, unit], weights[at + 1, unit]
                c, d = weights[min(at + 2, width), unit], weights[min(at + 3, width), unit]
                for row in range(lanes):
                    pair = a * columns[at, row] + b * columns[at + 1, row]
                    units[row] += pair + c * columns[at + 2, row] + d * columns[at + 3, row]
            bias, output = weights[width, unit], outputs[unit]
            for row in range(lanes):
                totals[row] += max(units[row] + bias, np.float32(0)) * output
                units[row] = 0
        for row in range(size):
            result[start + row] = totals[row] + outputs[-1]
    return result
