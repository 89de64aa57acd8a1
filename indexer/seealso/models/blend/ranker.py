"""The second stage: the shipped network, which says how related a pair is.

`python -m scripts.relatedness` trains it. Its output is the logit of a pair's expected gain, where
the same subject gains 1, a good suggestion 0.6, a loosely related page 0.15 and another nothing.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import msgspec
import numpy as np

from seealso.generation.parts import Generation
from seealso.models.blend.inputs import inputs_of
from seealso.models.blend.neighbours import features_of
from seealso.models.network import Network, logits
from seealso.signals.base import Features, Pairs
from seealso.sparse.kernels import Array

WEIGHTS = Path(__file__).with_name("weights.json")
LOWEST_LOGIT = -1.5

# The network adds up many signals, and so underrates a pair on a site that has only one. This much
# of either is enough for a list, and the least logit rises from there with this slope.
_SUFFICIENT = {"body_cosine": (0.2, 2.0), "meaning": (0.65, 6.0)}
# With less than this of each, a pair has nothing in common, however little else a page has. The
# other strengths can come from a template alone, or from chance on a small site.
_EVIDENCE = {"text": 0.01, "meaning": 0.25, "linked": 0.01, "named": 0.01, "rarest_group": 0.02}


@dataclass
class Ranker:
    names: list[str]  # Of the network's inputs.
    network: Network

    def __call__(self, inputs: Features) -> Array:
        columns = np.array([inputs[name] for name in self.names], np.float32)
        found = logits(self.network, np.ascontiguousarray(columns.T))
        for name, (enough, slope) in _SUFFICIENT.items():
            excess = inputs[name] ** 2 - enough
            found = np.where(excess > 0, np.maximum(found, LOWEST_LOGIT + slope * excess), found)
        return found


@cache
def shipped_ranker() -> Ranker:
    stored = msgspec.json.decode(WEIGHTS.read_bytes())
    return Ranker(stored["names"], [np.array(layer, np.float32) for layer in stored["layers"]])


def relatedness(generation: Generation, pairs: Pairs) -> Array:
    """Each pair's logit, rounded as it is stored; -inf for one with nothing in common."""
    features = features_of(generation, pairs)
    found = shipped_ranker()(inputs_of(generation, pairs, features))
    in_common = np.any([features[name] >= least for name, least in _EVIDENCE.items()], axis=0)
    return np.where(in_common, found, -np.inf).astype(np.float16)
