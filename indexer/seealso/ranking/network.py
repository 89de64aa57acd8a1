"""The ranker: a network with one hidden layer, kept as plain arrays."""

from typing import NamedTuple

import numpy as np

from seealso.sparse.kernels import Array, kernel

HIDDEN = 48
_ROWS_AT_ONCE = 160
_BATCH = 1_024
_BATCHES_A_ROUND = 50
_LEARNING_RATE = 0.008
# Links are drawn this many times too often, which moves the learner's care to the odds at which
# a list ends. The bias then takes it back.
_LINK_EMPHASIS = 20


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
        for unit in range(HIDDEN):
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
            result[start + row] = totals[row] + outputs[HIDDEN]
    return result


def fit(features: Array, labels: Array, weights: Array, rounds: int, seed: int = 0) -> Network:
    """Weighted logistic loss. The result is the mean of the later rounds, which steadies it."""
    from sklearn.neural_network import MLPClassifier
    from threadpoolctl import threadpool_limits

    rng = np.random.default_rng(seed)
    mean, spread = features.mean(axis=0), features.std(axis=0)
    # A feature that never varies gets no weight, rather than a random one.
    scale = (spread > 1e-4) / (spread + np.float32(0.05))
    learner = MLPClassifier(
        (HIDDEN,),
        batch_size=_BATCH,
        learning_rate_init=_LEARNING_RATE,
        alpha=0.02,
        shuffle=False,
        random_state=seed,
    )
    chances = np.cumsum(weights * np.where(labels, _LINK_EMPHASIS, 1.0))
    kept = []
    with threadpool_limits(1):
        for number in range(rounds):
            rows = np.searchsorted(chances, rng.random(_BATCH * _BATCHES_A_ROUND) * chances[-1])
            learner.partial_fit(
                (features[rows] - mean) * scale, labels[rows], classes=[False, True]
            )
            if number >= rounds // 2:
                kept.append([part.copy() for part in (*learner.coefs_, *learner.intercepts_)])
    first, second, first_bias, second_bias = (np.mean(p, axis=0) for p in zip(*kept, strict=True))
    first *= scale[:, None]
    return Network(
        np.vstack([first, first_bias - mean @ first]).astype(np.float32),
        np.append(second, second_bias - np.log(_LINK_EMPHASIS)).astype(np.float32),
    )
