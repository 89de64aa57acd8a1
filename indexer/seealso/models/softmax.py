"""Learning the weights of signals from what was chosen among some candidates.

This is a conditional logit: candidates compete within a question, and the weights are bounded and
drawn towards defaults. scikit-learn's logistic regression does none of the three.
"""

from collections.abc import Sequence

import numpy as np

from seealso.sparse.kernels import Array


def learn_softmax(
    signals: Array,
    chosen: Array,
    barred: Array,
    defaults: Array,
    strength: float,
    least: Sequence[float | None],
) -> Array:
    """The weights that make the choices likeliest, drawn to `defaults` with this `strength`.

    `signals` is [signal, question, candidate]. `chosen` weighs each question's choices, and
    `barred` marks the candidates that it could not choose. `least` bounds the weights.
    """
    from scipy.optimize import minimize

    flat, masses = signals.reshape(len(defaults), -1), chosen.sum(axis=1, keepdims=True)
    penalty = np.float32(-1e4) * barred

    def loss(weights: Array) -> tuple[float, Array]:
        logits = (weights.astype(np.float32) @ flat).reshape(chosen.shape) + penalty
        logits -= logits.max(axis=1, keepdims=True)
        odds = np.exp(logits)
        totals = odds.sum(axis=1, keepdims=True)
        pull = strength * (weights - defaults)
        value = -(chosen * (logits - np.log(totals))).sum(dtype=np.float64)
        gradient = flat @ (odds * (masses / totals) - chosen).ravel()
        return value + pull @ (weights - defaults) / 2, gradient + pull

    bounds = [(each, None) for each in least]
    return minimize(loss, defaults, jac=True, bounds=bounds, options={"maxiter": 40}).x
