"""The scores of the rating experiment as a table and as curves."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from seealso.evaluation.rating_experiment import BASELINE, MODELS, Score
from seealso.evaluation.rating_splits import COLD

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
    from matplotlib.figure import Figure

    splits = sorted({score.split for score in scores}, key=lambda s: 100 if s == COLD else int(s))
    figure = Figure(figsize=(14, 4.8), layout="constrained")
    legend = {}
    for axes, (measure, title) in zip(
        figure.subplots(1, len(_PANELS)), _PANELS.items(), strict=True
    ):
        for number, model in enumerate(MODELS):
            values = {s.split: getattr(s, measure) for s in scores if s.model == model}
            values = {split: value for split, value in values.items() if value is not None}
            curve = [split for split in splits if split in values and split != COLD]
            look = {"color": f"C{number}", "marker": "osv^<>DP"[number]}
            if values:
                (legend[model],) = axes.plot(
                    list(map(splits.index, curve)),
                    [values[split] for split in curve],
                    linestyle=":" if model.startswith("filled-") else "-",
                    **look,
                )
            if COLD in values:
                axes.plot(splits.index(COLD), values[COLD], **look)
        axes.set_xticks(range(len(splits)), splits)
        axes.set(title=title, xlabel="Each user's ratings kept for training (%)")
        axes.grid(alpha=0.3)
    figure.legend(legend.values(), legend.keys(), loc="outside lower center", ncols=len(MODELS))
    figure.savefig(path, format=ending, dpi=120)
