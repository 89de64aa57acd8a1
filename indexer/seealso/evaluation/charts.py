"""A report's curves and bars. No title of a page enters them."""

from itertools import cycle

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from seealso.evaluation.figure import COLOURS, new_figure
from seealso.evaluation.report import Experiment, Health, Report
from seealso.evaluation.report_tables import band_label

_REMARKS = {"blend": ", links hidden", "links": ", links hidden", "bck": ", sees the link"}


def roc_figure(report: Report) -> Figure:
    """The ROC curves over all pages and over the targets, side by side, as a matplotlib figure.

    `report` is what `evaluate` returns. Save the result with `.savefig("roc.pdf")`.
    """
    figure, (left, right) = new_figure(2)
    _draw_curves(left, report.all_pages, "All pages")
    _draw_curves(right, report.targets, "Targets")
    return figure


def curves_figure(experiment: Experiment) -> Figure:
    figure, (axes,) = new_figure()
    _draw_curves(axes, experiment, "")
    return figure


def in_links_figure(health: Health) -> Figure:
    figure, (axes,) = new_figure()
    places = range(len(health.in_links))
    axes.bar(places, [band.pages for band in health.in_links], color=COLOURS[2])
    axes.set_xticks(places, list(map(band_label, health.in_links)), rotation=45, ha="right")
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(xlabel="In-links", ylabel="Pages")
    return figure


def _draw_curves(axes: Axes, experiment: Experiment, title: str) -> None:
    for (name, model), colour in zip(experiment.models.items(), cycle(COLOURS)):
        if model.auc:
            label = f"{name} {model.auc.value:.3f}{_REMARKS.get(name, '')}"
            axes.plot(*zip(*model.roc, strict=True), color=colour, label=label)
    if axes.lines:
        axes.legend(title="AUC", loc="lower right", frameon=False, alignment="left", fontsize=9)
    else:
        axes.text(0.5, 0.5, "No linked and unlinked pairs to compare", ha="center")
    axes.set(title=title, xlim=(-0.02, 1), ylim=(0, 1.02))
    axes.set(xlabel="Share of random pairs accepted", ylabel="Share of linked pairs accepted")
