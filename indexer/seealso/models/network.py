"""A ranker: a small network, kept as plain arrays."""

import numpy as np

from seealso.sparse.kernels import Array, kernel

Network = list[Array]  # For each layer [input, unit], and then a row of biases.


def logits(network: Network, inputs: Array) -> Array:
    for layer in network:
        inputs = _layer(inputs, layer, np.float32(-np.inf if layer is network[-1] else 0))
    return inputs[:, 0]


@kernel
def _layer(inputs: Array, weights: Array, lowest: np.float32) -> Array:
    """Unlike BLAS, this gives a row the same sums whatever other rows there are."""
    count, width = inputs.shape
    units = weights.shape[1]
    found = np.empty((count, units), np.float32)
    for row in range(count):
        for unit in range(units):
            found[row, unit] = weights[width, unit]
        for at in range(0, width - 3, 4):  # Four at once, since the stores are what costs.
            a, b = inputs[row, at], inputs[row, at + 1]
            c, d = inputs[row, at + 2], inputs[row, at + 3]
            for unit in range(units):
                pair = a * weights[at, unit] + b * weights[at + 1, unit]
                found[row, unit] += pair + c * weights[at + 2, unit] + d * weights[at + 3, unit]
        for at in range(width - width % 4, width):
            for unit in range(units):
                found[row, unit] += inputs[row, at] * weights[at, unit]
        for unit in range(units):
            found[row, unit] = max(found[row, unit], lowest)
    return found
