"""The scores of the rating experiment as curves."""

from collections.abc import Sequence
from itertools import cycle
from pathlib import Path

from seealso.feedback.ratings.experiment import MODELS, Score
from seealso.feedback.ratings.splits import COLD

_PANELS = {
    "rmse": "RMSE (lower is better)",
    "mae": "MAE (lower is better)",
    "ndcg": "nDCG@10 (higher is better)",
}


def draw_rating_curves(scores: Sequence[Score], path: Path, ending: str = "png") -> None:
    """A panel for each measure. Cold items stand apart, at the right."""
    from seealso.evaluation.figure import COLOURS, new_figure

    splits = sorted({score.split for score in scores}, key=lambda s: 100 if s == COLD else int(s))
    figure, panels = new_figure(len(_PANELS))
    for axes, (measure, title) in zip(panels, _PANELS.items(), strict=True):
        for model, colour in zip(MODELS, cycle(COLOURS)):
            own = (s for s in scores if s.model == model and getattr(s, measure) is not None)
            if points := sorted((splits.index(s.split), getattr(s, measure)) for s in own):
                curve = [(at, value) for at, value in points if splits[at] != COLD]
                axes.plot(*zip(*curve, strict=True), color=colour)
                axes.plot(*zip(*points, strict=True), "o", color=colour, label=model)
        axes.set_xticks(range(len(splits)), splits)
        axes.set(title=title, xlabel="Each user's ratings kept for training (%)")
    dots = {line.get_label(): line for axes in panels for line in axes.lines}
    drawn = [dots[model] for model in MODELS if model in dots]
    figure.legend(handles=drawn, loc="outside lower center", ncols=len(MODELS), frameon=False)
    figure.savefig(path, format=ending)
