"""The part that learns the correction in a build, and applies it to pairs."""

import numpy as np

from seealso.generation.parts import Batch, Part
from seealso.models.teaching.fit import fit
from seealso.models.teaching.lessons import clues_of, lessons_of
from seealso.models.teaching.lists import EditorsLists, Verdicts
from seealso.queries import FEWEST_LISTS_TO_LEARN_FROM, Teaching
from seealso.signals.base import Pairs
from seealso.sparse.kernels import Array


class Correction(Part):
    weights: Array  # For each clue, and then a bias. Empty unless it has won.
    labelled: Array  # One number: the pages with a list or a mark.
    ndcg: Array  # On those, held out: without it and with it. Empty if they were too few.

    def index(self, batch: Batch) -> None:
        verdicts, weights, ndcg = Verdicts.of(batch), np.empty(0, np.float32), []
        self.generation[EditorsLists].store(**verdicts.tables(len(batch.pages)))
        enough = len(verdicts.pages) >= FEWEST_LISTS_TO_LEARN_FROM
        if enough and (lessons := lessons_of(batch, verdicts)):
            found = fit(lessons)
            ndcg = [found.before.mean(), found.after.mean()]
            weights = found.weights if found.wins else weights
        self.store(weights=weights, labelled=np.array([len(verdicts.pages)]), ndcg=np.array(ndcg))

    @property
    def used(self) -> bool:
        return len(self.weights) > 0

    def corrected(self, pairs: Pairs, inputs: Array, logits: Array) -> Array:
        clues = clues_of(self.generation, pairs, inputs, logits)
        return np.vecdot(clues, self.weights[:-1]) + self.weights[-1]

    def teaching(self) -> Teaching:
        before, after = self.ndcg.round(4).tolist() or (None, None)
        return Teaching(int(self.labelled[0]), before, after, self.used)
