"""The report's bar chart."""

from typing import TYPE_CHECKING

from seealso.errors import NotReady
from seealso.study.report import StudyReport
from seealso.study.studies import HIGHEST_RATING, LOWEST_RATING

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_BAR_COLOUR = "#3f8f86"


def bar_chart(report: StudyReport) -> "Figure":
    """Each model's mean rating with its 95 % interval, and how many pages it lists for a title."""
    from seealso.evaluation.figure import new_figure

    if not report.ratings:
        raise NotReady(f"the study {report.study!r} has no ratings to chart yet")
    figure, (axes,) = new_figure(width=7)
    for at, result in enumerate(report.models):
        if result.mean is not None:
            axes.bar(at, result.mean - LOWEST_RATING, 0.6, LOWEST_RATING, color=_BAR_COLOUR)
        if result.low is not None and result.high is not None:
            axes.plot([at, at], [result.low, result.high], "_-", color="black", linewidth=1)
        note = "not rated" if result.mean is None else f"{result.mean:.2f}"
        axes.text(at, (result.high or result.mean or LOWEST_RATING) + 0.05, note, ha="center")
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
    return figure
