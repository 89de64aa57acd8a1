"""The paper's experiment 1: can a model tell linked pairs from random ones?"""

from typing import Literal, NamedTuple

import numpy as np
from scipy.stats import rankdata
from sklearn.metrics import roc_curve

from seealso.evaluation import intervals
from seealso.evaluation.held_out_links import HeldOut
from seealso.evaluation.model_lists import ModelLists
from seealso.evaluation.report import (
    LIST_LENGTH,
    PAPER_LIST_LENGTH,
    Estimate,
    Experiment,
    ModelOnPairs,
)
from seealso.evaluation.sampler import Sampler
from seealso.progress import Progress
from seealso.queries import MODELS, ListOptions, ModelName
from seealso.query.reader import Reader
from seealso.signals.links import Links
from seealso.sparse import rows
from seealso.sparse.kernels import Array

_SEES: dict[str, Literal["link", "words"]] = {"bck": "link", "trm": "words", "con": "words"}
_ONE_WAY = ("blend", "links", "bck")  # The others score a pair alike from both ends.
_CURVE_POINTS = 101


class Separation(NamedTuple):
    auc: Estimate | None = None
    roc: tuple[tuple[float, float], ...] = ()


class _Trial(NamedTuple):
    reader: Reader
    linked: Array
    unlinked: Array

    def run(self, model: str) -> Separation:
        if not (len(self.linked) and len(self.unlinked)):
            return Separation()
        scores = _scores(self.reader, model, np.concatenate([self.linked, self.unlinked]))
        return separation(*np.split(scores, [len(self.linked)]))


def run_experiment(
    live: Reader, held_out: HeldOut | None, targets: bool, sampler: Sampler, progress: Progress
) -> Experiment:
    """Runs the experiment among all pages, or among the targets."""

    def among(reader: Reader) -> Array:
        return reader.generation[Links].targets if targets else reader.table.shown

    def trial(reader: Reader, asked: Array, linked: Array) -> _Trial:
        inside = among(reader)
        asked, linked = (pairs[inside[pairs].all(axis=1)] for pairs in (asked, linked))
        asked = sampler.some(asked, sampler.pairs)
        unlinked = sampler.unlinked_pairs(np.flatnonzero(inside), linked, len(asked))
        return _Trial(reader, asked, unlinked)

    pages, pairs = np.flatnonzero(among(live)), live.generation[Links].pairs()
    written, hidden = trial(live, pairs, pairs), trial(*held_out) if held_out else None
    models = {}
    for done, model in enumerate(MODELS):
        progress(f"Scoring pairs of {'targets' if targets else 'pages'}", done, len(MODELS))
        unseen = hidden.run(model) if hidden else Separation()
        # These models read the written links, so only hidden ones can test them.
        seen = unseen if model in ("blend", "links") else written.run(model)
        models[str(model)] = ModelOnPairs(
            seen.auc,
            seen.roc,
            _SEES.get(model, "nothing"),
            unseen.auc,
            *_recommendations(live, model, targets, pages, sampler),
        )
    return Experiment(len(pages), int(among(live)[pairs].all(axis=1).sum()), models)


def separation(linked: Array, unlinked: Array) -> Separation:
    """The AUC of two sets of scores, a tie counting half, with DeLong's variance."""
    scores = np.concatenate([linked, unlinked])
    ranks, count = rankdata(scores), len(linked)
    above = (ranks[:count] - rankdata(linked)) / len(unlinked)
    below = (ranks[count:] - rankdata(unlinked)) / count
    variance = above.var() / count + below.var() / len(unlinked)
    auc = intervals.with_variance(float(above.mean()), float(variance), count)

    curve = np.column_stack(roc_curve(np.arange(len(scores)) < count, scores)[:2])
    # Spaced along the curve, since nearly all of its rise comes at the very start.
    kept = np.searchsorted(curve.sum(axis=1), np.linspace(0, 2, _CURVE_POINTS // 2))
    corners = curve[np.union1d(kept, np.maximum(kept - 1, 0))].round(4)
    return Separation(auc, tuple((x, y) for x, y in corners.tolist()))


def _scores(reader: Reader, model: str, pairs: Array) -> Array:
    """The pairs' scores, which are those of `Index.similarity` up to a factor."""
    scorer, scores = reader.model(model), np.zeros(len(pairs))
    for asking, others in (pairs.T, pairs.T[::-1])[: 1 + (model in _ONE_WAY)]:
        places = rows.tally(asking, np.arange(len(pairs)), len(reader.table.keys))
        for page in np.unique(asking).tolist():
            at = rows.row(places, page)["id"]
            scores[at] += scorer.similarity(
                reader.generation.query(page), others[at].astype(np.int32)
            )
    return scores


def _recommendations(
    reader: Reader, model: ModelName, targets: bool, pages: Array, sampler: Sampler
) -> tuple[Estimate | None, Estimate | None]:
    list_of = ModelLists(reader, ListOptions(k=LIST_LENGTH, model=model, targets=targets))
    # Only these two models leave many lists short, and their lists are cheap.
    most = sampler.lists if model in ("bck", "ref") else sampler.counted_lists
    asked = sampler.some(pages, most)
    sizes = np.array([len(list_of(page)) for page in asked.tolist()])
    complete = len(asked) == len(pages)
    return (
        intervals.mean(sizes, complete, LIST_LENGTH),
        intervals.mean(np.minimum(sizes, PAPER_LIST_LENGTH), complete, PAPER_LIST_LENGTH),
    )
