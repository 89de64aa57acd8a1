"""What the ranker is told about a pair: the signals' features, and those beside their contexts."""

import numpy as np

from seealso.generation.parts import Generation
from seealso.models.blend.neighbours import NEAREST, PROMISE, Neighbours, promise_weights, traits_of
from seealso.signals.base import Features, Pairs
from seealso.signals.meaning import Meaning
from seealso.sparse.kernels import Array, kernel, scratch

_NEARNESS = 1 / np.sqrt(np.arange(NEAREST, dtype=np.float32) + 2)
_NEARNESS /= np.linalg.norm(_NEARNESS)
# A long or much linked page tends to be a better answer, up to e² times the usual. Beyond that it
# tends to be a digest or an index, so the advantage fades again.
_FARTHEST_TRAIT = 2.0
_SLACK = np.float32(0.02)  # So that a share of almost nothing is small.
_SHARES = [
    f"{strength} by {side} {level}"
    for side in ("own", "its")
    for level in ("best", "typical")
    for strength in PROMISE
]


def inputs_of(generation: Generation, pairs: Pairs, features: Features) -> Features:
    """By name, so that weights that do not know a new feature simply leave it out."""
    (query, others), site = pairs, generation[Neighbours]
    own = query.source[Neighbours]
    inputs = dict(zip(features, np.sqrt(np.array(list(features.values()), "f4")), strict=True))
    strengths = np.column_stack([features[name] for name in PROMISE]).astype(np.float32)
    sides = own.levels[query.rows], site.levels[others]
    levels = np.hstack(sides).astype(np.float32)
    shares = strengths[:, None] / (strengths[:, None] + levels + _SLACK)
    inputs.update(zip(_SHARES, shares.reshape(len(others), len(_SHARES)).T, strict=True))

    ends = (("own", query, own), ("its", generation.query(others), site))
    for (side, pages, neighbours), level in zip(ends, sides, strict=True):
        # The place that the pair would have among this page's nearest, whether or not it is there.
        promise = (strengths * promise_weights(level)).sum(axis=1)
        ahead = neighbours.promises[pages.rows].astype(np.float32) > 1.002 * promise[:, None]
        inputs[f"{side} promise"] = promise
        inputs[f"{side} place"] = 1 / np.sqrt(1 + ahead.sum(axis=1, dtype=np.float32))
        traits = traits_of(generation, pages).items()
        for (name, values), usual in zip(traits, site.usual_traits, strict=True):
            beyond = np.clip(values - usual - _FARTHEST_TRAIT, 0, None)
            turned = np.minimum(values - usual, _FARTHEST_TRAIT) - np.minimum(
                beyond, _FARTHEST_TRAIT
            )
            inputs[f"{side} trait {name}"] = turned
    inputs["trait encoded"] = generation[Meaning].covers(pairs)
    inputs["same_neighbours"] = shared_nearest(generation, pairs)
    return inputs


def shared_nearest(generation: Generation, pairs: Pairs) -> Array:
    """The cosine of the two pages' nearest, of which the first count most."""
    (query, others), pools = pairs, generation[Neighbours].pools
    dense = scratch("nearness", len(pools) + 1)
    return _shared(query.source[Neighbours].pools, query.rows, pools, others, dense)


@kernel
def _shared(own: Array, numbers: Array, pools: Array, others: Array, dense: Array) -> Array:
    found = np.zeros(len(others), np.float32)
    for at in range(len(others)):
        for place in range(NEAREST):
            dense[own[numbers[at], place]] = _NEARNESS[place]
        dense[0] = 0
        for place in range(NEAREST):
            found[at] += _NEARNESS[place] * dense[pools[others[at], place]]
        for place in range(NEAREST):
            dense[own[numbers[at], place]] = 0
    return found
