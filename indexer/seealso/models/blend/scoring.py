"""How related pairs are: by the shipped ranker, and then by what the site has taught it."""

import numpy as np

from seealso.generation.parts import Generation
from seealso.models.blend.features import features_of
from seealso.models.blend.inputs import inputs_of
from seealso.models.blend.ranker import for_a_text, in_steps, shipped_logits
from seealso.models.teaching.correction import Correction
from seealso.signals.base import Pairs
from seealso.sparse.kernels import Array

_PAIRS_AT_ONCE = 6_000  # Their inputs stay in the processor's cache.


def relatedness(generation: Generation, pairs: Pairs, features: Array | None = None) -> Array:
    """Each pair's logit, in steps."""
    if features is None and len(pairs.others) > _PAIRS_AT_ONCE:
        cuts = (
            slice(at, at + _PAIRS_AT_ONCE) for at in range(0, len(pairs.others), _PAIRS_AT_ONCE)
        )
        pieces = (Pairs(pairs.asking.some(cut), pairs.others[cut]) for cut in cuts)
        return np.concatenate([relatedness(generation, piece) for piece in pieces])
    features = features_of(generation, pairs) if features is None else features
    inputs = inputs_of(generation, pairs, features)
    logits = shipped_logits(features, inputs)
    if pairs.asking.is_draft:
        logits = for_a_text(inputs, logits)
    elif (correction := generation[Correction]).used:
        logits = correction.corrected(pairs, inputs, logits)
    return in_steps(features, logits)
