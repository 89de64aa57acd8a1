"""The second stage: the shipped networks, which say how related a pair is.

`python -m scripts.relatedness` trains them. An output is the logit of a pair's expected gain, where
the same subject gains 1, a good suggestion 0.6, a loosely related page 0.15 and another nothing.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from seealso import learned_arrays
from seealso.models.blend.features import rows_of
from seealso.models.blend.inputs import HAS_SENSE, INPUTS
from seealso.models.network import Network, logits
from seealso.sparse.kernels import Array, kernel

WEIGHTS = Path(__file__).with_name("weights.npz")
LOWEST_LOGIT = -1.5
# Lists go by whole steps of the logit, so that a stored score and a computed one are the same.
STEP = 1 / 1_024
LOWEST_STEPS, HIGHEST_STEPS = int(LOWEST_LOGIT / STEP), int(7 / STEP)
NOTHING_IN_COMMON = -20_000  # Its score is 0, whatever is added to it.

# The network adds up many signals, and so underrates a pair on a site that has only one. This much
# of either is enough for a list, and the least logit rises from there with this slope.
_SUFFICIENT = {"body_cosine": (0.2, 2.0), "sense": (0.3, 5.0)}
# With less than this of each, a pair has nothing in common, however little else a page has. The
# other strengths can come from a template alone, or from chance on a small site.
_EVIDENCE = {"text": 0.01, "meaning": 0.25, "sense": 0.25, "linked": 0.01, "named": 0.01}
_EVIDENCE |= {"rarest_group": 0.02}
_SUFFICIENT_ROWS, _EVIDENCE_ROWS = rows_of(list(_SUFFICIENT)), rows_of(list(_EVIDENCE))
_ENOUGH, _SLOPES = np.array(list(_SUFFICIENT.values()), np.float32).T.copy()
_LEAST = np.array(list(_EVIDENCE.values()), np.float32)
# Too few labelled sites have a series for the network to learn this from.
_SERIES, _NEXT_IN_A_SERIES = int(rows_of(["rarest_series"])[0]), np.float32(2.5)
_UNRELATED = np.float32(2 * LOWEST_LOGIT)
SENSE = INPUTS.index("sense")  # The root of the cosine, like every feature among the inputs.
# Manuals' lists go by shared names so much that a network left to itself all but ignores meaning.
LEAST_WORTH_OF_SENSE = np.float32(3)
_ABOUT_MOST_BY_WORDS = np.float32(-1)  # The logit of a page whose meaning is far from a text's.


class Shipped(NamedTuple):
    without_sense: Network  # For a pair that has no vectors, or those of the static encoder.
    with_sense: Network
    text_mix: Array  # The weights of a text's sense and of the network's logit, and a bias.

    def write(self, path: Path) -> None:
        arrays = {"inputs": np.array(INPUTS), "text_mix": self.text_mix}
        for name, (weights, outputs) in zip(self._fields, self[:2], strict=False):
            arrays |= {name: weights, f"{name}_outputs": outputs}
        learned_arrays.write(path, arrays)


@cache
def shipped() -> Shipped:
    """Inputs are matched by name, so that weights that do not know a new one leave it out."""
    stored = learned_arrays.read(WEIGHTS)

    def network(name: str) -> Network:
        weights = np.zeros((len(INPUTS) + 1, stored[name].shape[1]), np.float32)
        weights[[*map(INPUTS.index, stored["inputs"].tolist()), -1]] = stored[name]
        return [weights, stored[f"{name}_outputs"]]

    return Shipped(network("without_sense"), network("with_sense"), stored["text_mix"])


def as_scores(steps: Array) -> Array:
    return _scores().take(steps)


@cache
def _scores() -> Array:
    """Of every int16. Negative ones count from the end."""
    steps = np.arange(2**16).astype(np.int16)
    return (0.5 + 0.5 * np.tanh(steps * np.float32(STEP / 2))) * (steps > -2 * HIGHEST_STEPS)


def shipped_logits(features: Array, inputs: Array) -> Array:
    has_sense = inputs[:, HAS_SENSE] > 0
    found = by_network(shipped().with_sense if has_sense.any() else shipped().without_sense, inputs)
    if has_sense.any() and not has_sense.all():
        found[~has_sense] = by_network(shipped().without_sense, inputs[~has_sense])
    _raise(features, found)
    return found


def by_network(network: Network, inputs: Array) -> Array:
    return logits(network, inputs) + LEAST_WORTH_OF_SENSE * inputs[:, SENSE] ** 2


@kernel
def _raise(features: Array, found: Array) -> None:
    for pair in range(len(found)):
        for at in range(len(_ENOUGH)):
            excess = features[_SUFFICIENT_ROWS[at], pair] - _ENOUGH[at]
            if excess > 0 and found[pair] < LOWEST_LOGIT + _SLOPES[at] * excess:
                found[pair] = LOWEST_LOGIT + _SLOPES[at] * excess
        if features[_SERIES, pair] > 0:  # Numbers alone relate nothing.
            found[pair] += _NEXT_IN_A_SERIES * min(max(1 - found[pair] / _UNRELATED, 0) * 2, 1)


def for_a_text(inputs: Array, found: Array) -> Array:
    """A text has few words, and nothing else but its sense, so that decides where there is any.

    The encoder reads only a page's start, so words still bring a page to the end of the list.
    """
    has_sense, (of_sense, of_network, bias) = inputs[:, HAS_SENSE] > 0, shipped().text_mix
    if not has_sense.any():
        return found
    by_sense = of_sense * inputs[:, SENSE] + of_network * found + bias
    by_words = np.minimum(found, _ABOUT_MOST_BY_WORDS + np.tanh(found) / 4)
    return np.where(has_sense, np.maximum(by_sense, by_words), found)


def in_steps(features: Array, found: Array) -> Array:
    """The logits as they are stored, where a pair may have `NOTHING_IN_COMMON`."""
    in_common = (features[_EVIDENCE_ROWS] >= _LEAST[:, None]).any(axis=0)
    steps = np.rint(found * np.float32(1 / STEP)).clip(NOTHING_IN_COMMON, HIGHEST_STEPS)
    return np.where(in_common, steps, NOTHING_IN_COMMON).astype(np.int16)
