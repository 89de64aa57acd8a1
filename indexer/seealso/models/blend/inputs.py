"""What the ranker is told about a pair: the signals' features, and those beside their contexts."""

import numpy as np

from seealso.generation.drafts import Draft
from seealso.generation.parts import Generation
from seealso.models.blend.features import FEATURES, TRAITS
from seealso.models.blend.neighbours import (
    LEVELS,
    NEAREST,
    NEARNESS,
    PROMISE,
    STRENGTHS,
    TRAIT_STEP,
    Contexts,
    Neighbours,
    level_of,
    promise_of,
)
from seealso.signals.base import Pairs
from seealso.signals.meaning import Meaning
from seealso.sparse.kernels import Array, kernel, variable
from seealso.sparse.memory import address_of, prefetch

# A long or much linked page tends to be a better answer, up to e² times the usual. Beyond that it
# tends to be a digest or an index, so the advantage fades again.
_FARTHEST_TRAIT = np.float32(2)
_SLACK = np.float32(0.02)  # So that a share of almost nothing is small.
_AHEAD = 4


def _of_side(side: str) -> list[str]:
    shares = [f"{name} by {side} {level}" for level in ("best", "typical") for name in PROMISE]
    return [*shares, f"{side} promise", f"{side} place", *(f"{side} trait {t}" for t in TRAITS)]


INPUTS = [*FEATURES, *_of_side("own"), *_of_side("its"), "same_neighbours"]
INPUTS += ["trait has sense", "trait unknown words", "trait encoded"]
HAS_SENSE = INPUTS.index("trait has sense")


def inputs_of(generation: Generation, pairs: Pairs, features: Array) -> Array:
    """[pair, input]"""
    (query, others), site = pairs, generation[Neighbours]
    inputs = np.empty((len(others), len(INPUTS)), np.float32)
    own, theirs = site.contexts(query), site.contexts(generation.query(others))
    _fill_inputs(features, own, query.rows, theirs, others, site.usual_traits, inputs)
    inputs[:, -2] = query.source.unknown_share if isinstance(query.source, Draft) else 0
    inputs[:, -1] = generation[Meaning].covers(pairs)
    inputs[:, HAS_SENSE] = inputs[:, -1] * generation[Meaning].has_sense
    return inputs


@kernel
def _fill_inputs(
    features: Array,
    own: Contexts,
    numbers: Array,
    site: Contexts,
    others: Array,
    usual: Array,
    inputs: Array,
) -> None:
    count = len(STRENGTHS)
    for pair in range(len(others)):
        ahead = others[min(pair + _AHEAD, len(others) - 1)]
        prefetch(address_of(site.pools) + site.pools.strides[0] * ahead)
        prefetch(address_of(site.pools) + site.pools.strides[0] * ahead + 4 * NEAREST - 1)
        prefetch(address_of(site.promises) + site.promises.strides[0] * ahead)
        prefetch(address_of(site.levels) + site.levels.strides[0] * ahead)
        prefetch(address_of(site.traits) + site.traits.strides[0] * ahead)
        at = np.uint32(len(features))
        for feature in range(at):
            inputs[pair, feature] = np.sqrt(features[feature, pair])

        for side in range(2):
            _, promises, levels, traits = site if side else own
            row = variable(others[pair]) if side else numbers[pair]
            for strength in range(count):
                value = features[STRENGTHS[strength], pair]
                best = value / (value + LEVELS[levels[row, 0, strength]] + _SLACK)
                typical = value / (value + LEVELS[levels[row, 1, strength]] + _SLACK)
                inputs[pair, at + strength], inputs[pair, at + count + strength] = best, typical
            at += 2 * count
            # The place that the pair has among the page's nearest, or would have.
            promise, place = promise_of(features, pair, levels, row), np.float32(1)
            level = level_of(promise)
            for nearer in range(NEAREST):
                place += promises[row, nearer] > level
            inputs[pair, at], inputs[pair, at + 1] = promise, 1 / np.sqrt(place)
            at += 2
            for trait in range(len(usual)):
                above = traits[row, trait] * TRAIT_STEP - usual[trait]
                beyond = min(max(above - _FARTHEST_TRAIT, np.float32(0)), _FARTHEST_TRAIT)
                inputs[pair, at] = min(above, _FARTHEST_TRAIT) - beyond
                at += 1

        # The cosine of the two pages' nearest, of which the first count most.
        shared = np.float32(0)
        row, other = np.uint32(numbers[pair]), np.uint32(others[pair])
        for first in range(NEAREST):
            mine, found = own.pools[row, first], False
            for second in range(NEAREST):  # Few are found, and this loop is the quicker one.
                found |= site.pools[other, second] == mine
            for second in range(NEAREST if found and mine else 0):
                if site.pools[other, second] == mine:
                    shared += NEARNESS[first] * NEARNESS[second]
        inputs[pair, at] = shared
