"""The second stage: the shipped network, which says how related a pair is.

`python -m scripts.relatedness` trains it. Its output is the logit of a pair's expected gain, where
the same subject gains 1, a good suggestion 0.6, a loosely related page 0.15 and another nothing.
"""

from functools import cache
from pathlib import Path

import numpy as np

from seealso import learned_arrays
from seealso.generation.parts import Generation
from seealso.models.blend.features import features_of, rows_of
from seealso.models.blend.inputs import INPUTS, inputs_of
from seealso.models.network import Network, logits
from seealso.signals.base import Pairs
from seealso.sparse.kernels import Array, kernel

WEIGHTS = Path(__file__).with_name("weights.npz")
LOWEST_LOGIT = -1.5
# Lists go by whole steps of the logit, so that a stored score and a computed one are the same.
STEP = 1 / 1_024
LOWEST_STEPS, HIGHEST_STEPS = int(LOWEST_LOGIT / STEP), int(7 / STEP)
NOTHING_IN_COMMON = -20_000  # Its score is 0, whatever is added to it.

# The network adds up many signals, and so underrates a pair on a site that has only one. This much
# of either is enough for a list, and the least logit rises from there with this slope.
_SUFFICIENT = {"body_cosine": (0.2, 2.0), "meaning": (0.65, 6.0)}
# With less than this of each, a pair has nothing in common, however little else a page has. The
# other strengths can come from a template alone, or from chance on a small site.
_EVIDENCE = {"text": 0.01, "meaning": 0.25, "linked": 0.01, "named": 0.01, "rarest_group": 0.02}
_SUFFICIENT_ROWS, _EVIDENCE_ROWS = rows_of(list(_SUFFICIENT)), rows_of(list(_EVIDENCE))
_ENOUGH, _SLOPES = np.array(list(_SUFFICIENT.values()), np.float32).T.copy()
_LEAST = np.array(list(_EVIDENCE.values()), np.float32)
_PAIRS_AT_ONCE = 6_000  # Their inputs stay in the processor's cache.


@cache
def shipped_network() -> Network:
    """Inputs are matched by name, so that weights that do not know a new one leave it out."""
    stored = learned_arrays.read(WEIGHTS)
    known, outputs = stored["weights"], stored["outputs"]
    weights = np.zeros((len(INPUTS) + 1, known.shape[1]), np.float32)
    weights[[*map(INPUTS.index, stored["inputs"].tolist()), -1]] = known
    return [weights, outputs]


def as_scores(steps: Array) -> Array:
    return _scores().take(steps)


@cache
def _scores() -> Array:
    """Of every int16. Negative ones count from the end."""
    steps = np.arange(2**16).astype(np.int16)
    return (0.5 + 0.5 * np.tanh(steps * np.float32(STEP / 2))) * (steps > -2 * HIGHEST_STEPS)


def ranked(features: Array, inputs: Array) -> tuple[Array, Array]:
    """Logits, and the same in steps, where a pair may have `NOTHING_IN_COMMON`."""
    found, steps = logits(shipped_network(), inputs), np.empty(len(inputs), np.int16)
    _bound(features, found, steps)
    return found, steps


@kernel
def _bound(features: Array, found: Array, steps: Array) -> None:
    for pair in range(len(found)):
        for at in range(len(_ENOUGH)):
            excess = features[_SUFFICIENT_ROWS[at], pair] - _ENOUGH[at]
            if excess > 0 and found[pair] < LOWEST_LOGIT + _SLOPES[at] * excess:
                found[pair] = LOWEST_LOGIT + _SLOPES[at] * excess
        in_common = False
        for at in range(len(_LEAST)):
            in_common |= features[_EVIDENCE_ROWS[at], pair] >= _LEAST[at]
        rounded = max(min(np.rint(found[pair] / STEP), HIGHEST_STEPS), NOTHING_IN_COMMON)
        steps[pair] = rounded if in_common else NOTHING_IN_COMMON


def relatedness(generation: Generation, pairs: Pairs, features: Array | None = None) -> Array:
    """Each pair's logit, in steps."""
    if features is None and len(pairs.others) > _PAIRS_AT_ONCE:
        cuts = (
            slice(at, at + _PAIRS_AT_ONCE) for at in range(0, len(pairs.others), _PAIRS_AT_ONCE)
        )
        pieces = (Pairs(pairs.asking.some(cut), pairs.others[cut]) for cut in cuts)
        return np.concatenate([relatedness(generation, piece) for piece in pieces])
    features = features_of(generation, pairs) if features is None else features
    return ranked(features, inputs_of(generation, pairs, features))[1]
