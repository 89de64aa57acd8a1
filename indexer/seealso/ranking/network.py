"""The ranker: a network with one hidden layer, kept as plain arrays."""

from typing import NamedTuple

import numpy as np

from seealso.vectors.kernels import Array, kernel

HIDDEN = 48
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
    result = np.empty(len(features), np.float32)
    units = np.empty(HIDDEN, np.float32)
    for number in range(len(features)):
        for unit in range(HIDDEN):
            units[unit] = weights[-1, unit]
        for feature in range(features.shape[1]):
            value = features[number, feature]
            if value != 0:
                for unit in range(HIDDEN):
                    units[unit] += value * weights[feature, unit]
        total = outputs[HIDDEN]
        for unit in range(HIDDEN):
            total += max(units[unit], np.float32(0)) * outputs[unit]
        result[number] = total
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
