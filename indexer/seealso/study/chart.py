"""The report's bar chart."""

from pathlib import Path

from matplotlib.figure import Figure

from seealso.errors import NotReady
from seealso.study.report import Report
from seealso.study.studies import HIGHEST_RATING, LOWEST_RATING

_BAR_COLOUR = "#3f8f86"


def bar_chart(report: Report) -> Figure:
    """Each model's mean rating with its 95 % interval, over its recommendations a title."""
    if not report.ratings:
        raise NotReady(f"the study {report.study!r} has no ratings to chart yet")
    figure = Figure(figsize=(7, 4.2), dpi=150, layout="constrained")
    axes = figure.subplots()
    for at, result in enumerate(report.models):
        if result.mean is None:
            axes.text(at, LOWEST_RATING + 0.05, "not rated", ha="center", color="dimgrey")
            continue
        axes.bar(at, result.mean - LOWEST_RATING, 0.6, LOWEST_RATING, color=_BAR_COLOUR)
        if result.low is not None and result.high is not None:
            spread = [[result.mean - result.low], [result.high - result.mean]]
            axes.errorbar(at, result.mean, spread, color="black", capsize=5, linewidth=1)
        axes.text(at, (result.high or result.mean) + 0.05, f"{result.mean:.2f}", ha="center")
    labels = [f"{result.model}\n{result.per_title:.2f}" for result in report.models]
    axes.set_xticks(range(len(labels)), labels)
    axes.set_yticks(range(LOWEST_RATING, HIGHEST_RATING + 1))
    axes.set(
        xlim=(-0.6, len(labels) - 0.4),
        ylim=(LOWEST_RATING, HIGHEST_RATING + 0.25),
        xlabel="Model, and its recommendations a title",
        ylabel="Mean rating (1: unrelated)",
        title=f"{report.ratings:,} ratings, with 95 % intervals",
    )
    axes.spines[["top", "right"]].set_visible(False)
    return figure


def save_chart(report: Report, path: Path, image_format: str) -> None:
    bar_chart(report).savefig(path, format=image_format)
