"""The report's bar chart."""

from seealso.errors import NotReady
from seealso.evaluation.figure import Axis, Figure, Panel, Series
from seealso.study.report import Report
from seealso.study.studies import HIGHEST_RATING, LOWEST_RATING

_BAR_COLOUR = "#3f8f86"


def bar_chart(report: Report) -> Figure:
    """Each model's mean rating with its 95 % interval, over its recommendations a title."""
    if not report.ratings:
        raise NotReady(f"the study {report.study!r} has no ratings to chart yet")
    results = list(enumerate(report.models))
    bars = Series("bars", [(at, one.mean) for at, one in results if one.mean], _BAR_COLOUR)
    intervals = [
        Series("line", [(at, one.low), (at, one.high)])
        for at, one in results
        if one.low and one.high
    ]
    notes = [
        (
            (at, one.high or one.mean or LOWEST_RATING),
            f"{one.mean:.2f}" if one.mean else "not rated",
        )
        for at, one in results
    ]
    names = [f"{one.model}\n{one.per_title:.2f}" for one in report.models]
    x = Axis.of_names("Model, and its recommendations a title", names)
    scale = {float(rating): str(rating) for rating in range(LOWEST_RATING, HIGHEST_RATING + 1)}
    y = Axis("Mean rating (1: unrelated)", LOWEST_RATING, HIGHEST_RATING + 0.25, scale)
    title = f"{report.ratings:,} ratings, with 95 % intervals"
    return Figure([Panel(title, x, y, [bars, *intervals], notes)])
