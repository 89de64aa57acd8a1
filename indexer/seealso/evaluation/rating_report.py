"""The scores of the rating experiment as curves."""

from collections.abc import Sequence
from itertools import cycle
from pathlib import Path

from seealso.evaluation.figure import COLOURS, Axis, Figure, Panel, Series
from seealso.feedback.ratings.experiment import MODELS, Score
from seealso.feedback.ratings.splits import COLD

_PANELS = {
    "rmse": "RMSE (lower is better)",
    "mae": "MAE (lower is better)",
    "ndcg": "nDCG@10 (higher is better)",
}


def draw_rating_curves(scores: Sequence[Score], path: Path, ending: str = "png") -> None:
    """A panel for each measure. Cold items stand apart, at the right."""
    splits = sorted({score.split for score in scores}, key=lambda s: 100 if s == COLD else int(s))
    x = Axis.of_names("Each user's ratings kept for training (%)", splits)
    panels = []
    for measure, title in _PANELS.items():
        series = []
        for model, colour in zip(MODELS, cycle(COLOURS)):
            own = (s for s in scores if s.model == model and getattr(s, measure) is not None)
            points = sorted((splits.index(s.split), getattr(s, measure)) for s in own)
            curve = [(at, value) for at, value in points if splits[at] != COLD]
            if points:
                series += [Series("line", curve, colour), Series("dots", points, colour, model)]
        values = [value for one in series for _, value in one.points]
        panels.append(Panel(title, x, Axis.around("", values or [0]), series))
    Figure(panels).savefig(path, ending)
