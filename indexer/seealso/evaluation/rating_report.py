"""The scores of the rating experiment as a table and as curves."""

from collections.abc import Iterator, Sequence
from itertools import cycle
from pathlib import Path

from seealso.evaluation.figure import COLOURS, Axis, Figure, Panel, Series
from seealso.feedback.ratings.experiment import BASELINE, MODELS, Score
from seealso.feedback.ratings.splits import COLD

HEADERS = ("training", "model", "RMSE", "MAE", "nDCG@10", f"gain over {BASELINE}", "p")
_PANELS = {
    "rmse": "RMSE (lower is better)",
    "mae": "MAE (lower is better)",
    "ndcg": "nDCG@10 (higher is better)",
}


def table_rows(scores: Sequence[Score]) -> Iterator[tuple[object, ...]]:
    for score in scores:
        split = "cold items" if score.split == COLD else f"{score.split} %"
        gain = None if score.gain is None else f"{100 * score.gain:+5.1f} %"
        p = score.p_value
        shown = None if p is None else "<0.001" if p < 0.001 else f"{p:.3f}"
        yield split, score.model, score.rmse, score.mae, score.ndcg, gain, shown


def draw_curves(scores: Sequence[Score], path: Path, ending: str = "png") -> None:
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
