"""A ranker: a small network, kept as plain arrays."""

import numpy as np

from seealso.sparse.kernels import Array, kernel

Network = list[Array]  # For each layer [input, unit], and then a row of biases.
_AT_ONCE = 4


def logits(network: Network, inputs: Array) -> Array:
    """Of a network with one hidden layer."""
    (weights, outputs), found = network, np.empty(len(inputs), np.float32)
    used = np.zeros(len(weights) + _AT_ONCE, np.uint32)
    _forward(inputs, weights, outputs, used, np.empty(weights.shape[1], np.float32), found)
    return found


@kernel
def _forward(
    inputs: Array, weights: Array, outputs: Array, used: Array, hidden: Array, found: Array
) -> None:
    """Unlike BLAS, this gives a row the same sums whatever other rows there are."""
    width, units = inputs.shape[1], len(hidden)
    for row in range(len(inputs)):
        count = 0
        for at in range(width):  # Half of the inputs are 0.
            used[np.uint32(count)] = at
            count += inputs[row, at] != 0
        for unit in range(units):
            hidden[unit] = weights[width, unit]
        for at in range(0, count, _AT_ONCE):  # Several at once, since the stores are what costs.
            i, j, k, m = used[at], used[at + 1], used[at + 2], used[at + 3]
            a, b = inputs[row, i], inputs[row, j] * (at + 1 < count)
            c, d = inputs[row, k] * (at + 2 < count), inputs[row, m] * (at + 3 < count)
            for unit in range(units):
                pair = a * weights[i, unit] + b * weights[j, unit]
                hidden[unit] += pair + c * weights[k, unit] + d * weights[m, unit]
        total = outputs[units, 0]
        for unit in range(units):
            total += max(hidden[unit], np.float32(0)) * outputs[unit, 0]
        found[row] = total
