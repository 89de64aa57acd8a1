"""The part that learns the correction in a build, and applies it to pairs."""

import numpy as np

from seealso.generation.parts import Batch, Part
from seealso.models.teaching.fit import fit, ndcg
from seealso.models.teaching.lessons import clues_of, corrected, lessons_of
from seealso.models.teaching.lists import EditorsLists, Verdicts
from seealso.queries import FEWEST_LISTS_TO_LEARN_FROM, Teaching
from seealso.signals.base import Pairs
from seealso.sparse.kernels import Array
from seealso.storage.reads.editors_lists import listed_links

_MOST_LESSONS, _LISTS_SAMPLED = 1_500, 100
# Lists that agree less with the shipped ranker, by nDCG, are of something other than related pages,
# such as a sözlük's jokes. A manual's reach 0.5 or more.
_LEAST_AGREEMENT = 0.2


class Correction(Part):
    weights: Array  # For each clue, and then a bias. Empty unless it has won.
    labelled: Array  # One number: the pages with a list or a mark.
    ndcg: Array  # On those, held out: without it and with it. Empty if they were too few.

    def index(self, batch: Batch) -> None:
        listed = listed_links(batch.snapshot)
        verdicts, weights, figures = Verdicts.of(batch, listed), np.empty(0, np.float32), []
        self.generation[EditorsLists].store(**verdicts.tables(len(batch.pages)))
        self.store(labelled=np.array([len(verdicts.pages)]))
        if (agreement := _agreement(batch, verdicts, listed)) < _LEAST_AGREEMENT:
            verdicts, figures = verdicts._replace(written=verdicts.written[:0]), [agreement] * 2
            self.generation[EditorsLists].store(**verdicts.tables(len(batch.pages)))
        enough = len(verdicts.pages) >= FEWEST_LISTS_TO_LEARN_FROM
        if enough and (lessons := lessons_of(batch, verdicts, listed, _MOST_LESSONS)):
            found = fit(lessons)
            figures = [found.before.mean(), found.after.mean()]
            weights = found.weights if found.wins else weights
        self.store(weights=weights, ndcg=np.array(figures))

    @property
    def used(self) -> bool:
        return len(self.weights) > 0

    def corrected(self, pairs: Pairs, inputs: Array, logits: Array) -> Array:
        return corrected(clues_of(self.generation, pairs, inputs, logits), self.weights)

    def teaching(self) -> Teaching:
        before, after = self.ndcg.round(4).tolist() or (None, None)
        return Teaching(int(self.labelled[0]), before, after, self.used)


def _agreement(batch: Batch, verdicts: Verdicts, listed: Array) -> float:
    """Of the written lists, or 1 if they are too few to tell."""
    written = Verdicts(verdicts.written, verdicts.good[:0], verdicts.bad[:0])
    if len(written.pages) < FEWEST_LISTS_TO_LEARN_FROM:
        return 1
    lessons = lessons_of(batch, written, listed, _LISTS_SAMPLED)
    return float(ndcg(lessons, lessons.logits).mean()) if lessons else 0
