"""From lessons to the weights of a correction, and whether those win on lessons held out."""

from typing import NamedTuple

import numpy as np

from seealso.models.softmax import learn_softmax
from seealso.models.teaching.lessons import FOLDS, LIST_CLUES, Lessons, corrected
from seealso.sparse.kernels import Array

_SHOWN = 10
_DISCOUNTS = 1 / np.log2(np.arange(_SHOWN) + 2)
# How hard the weights are drawn to those of the shipped ranker, for clues of a spread of 1. The
# few clues from the site's lists are much likelier to matter than any one of the ranker's inputs.
_STRENGTH, _FREEDOM_OF_LIST_CLUES = 100, 3


class Fit(NamedTuple):
    weights: Array  # For each clue, and then a bias.
    before: Array  # Each lesson's nDCG under the shipped ranker,
    after: Array  # and under weights that were fitted without it.

    @property
    def wins(self) -> bool:
        """By more than a standard error."""
        gains = self.after - self.before
        return bool(gains.mean() > gains.std() / len(gains) ** 0.5)


def fit(lessons: Lessons) -> Fit:
    real, folds = np.isfinite(lessons.logits), np.arange(len(lessons.logits)) % FOLDS
    spreads = lessons.clues[real].std(axis=0) + 0.05
    spreads[: 1 + LIST_CLUES] /= _FREEDOM_OF_LIST_CLUES
    held_out = np.empty_like(lessons.logits)
    for fold in range(FOLDS):
        others = Lessons(*(each[folds != fold] for each in lessons))
        weights = _on_the_scale(others, _weights(others, spreads))
        held_out[folds == fold] = corrected(lessons.clues[folds == fold], weights)
    weights = _on_the_scale(lessons, _weights(lessons, spreads))
    return Fit(weights, ndcg(lessons, lessons.logits), ndcg(lessons, held_out))


def _weights(lessons: Lessons, spreads: Array) -> Array:
    """A listed page was chosen among all candidates, and a marked one among those shown.

    A bad one is chosen for what it lacks.
    """
    empty = ~np.isfinite(lessons.logits)
    unseen = empty | (np.arange(empty.shape[1]) >= _SHOWN)
    kinds = (lessons.written, empty, 1), (lessons.good, unseen, 1), (lessons.bad, unseen, -1)
    questions = [
        (sign * lessons.clues[kept] / spreads, chosen[kept], (barred & ~chosen)[kept])
        for chosen, barred, sign in kinds
        for kept in [chosen.any(axis=1)]
    ]
    clues, chosen, barred = map(np.concatenate, zip(*questions, strict=True))
    shares = chosen / np.sqrt(chosen.sum(axis=1, keepdims=True), dtype="f4")
    shipped = np.append(spreads[0], np.zeros(len(spreads) - 1))  # The first clue is its logit.
    signals = np.ascontiguousarray(clues.transpose(2, 0, 1))
    found = learn_softmax(signals, shares, barred, shipped, _STRENGTH, [None] * len(spreads))
    return found / spreads


def _on_the_scale(lessons: Lessons, weights: Array) -> Array:
    """Lists teach an order. Their scores keep the mean and spread that they had."""
    real = np.isfinite(lessons.logits)
    corrected = -np.sort(np.where(real, -lessons.clues @ weights, np.inf), axis=1)
    old, new = (each[:, :_SHOWN][real[:, :_SHOWN]] for each in (lessons.logits, corrected))
    factor = old.std() / max(new.std(), 1e-6)
    return np.append(factor * weights, old.mean() - factor * new.mean()).astype(np.float32)


def ndcg(lessons: Lessons, scores: Array) -> Array:
    """A bad page counts against its list."""
    best = np.argsort(np.where(np.isfinite(lessons.logits), -scores, np.inf), kind="stable")
    gains = (lessons.written | lessons.good).astype(float) - lessons.bad
    ideal = _DISCOUNTS.cumsum()[lessons.wanted.clip(1, _SHOWN) - 1]
    return np.take_along_axis(gains, best[:, :_SHOWN], axis=1) @ _DISCOUNTS / ideal
