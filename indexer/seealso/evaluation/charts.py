"""A report's curves and bars. No title of a page enters them."""

from itertools import cycle

from seealso.evaluation.figure import COLOURS, Axis, Figure, Panel, Series
from seealso.evaluation.report import Experiment, Health, Report
from seealso.evaluation.report_tables import band_label

_REMARKS = {"blend": ", links hidden", "links": ", links hidden", "bck": ", sees the link"}
_SHARES = {n / 5: f"{n / 5:.1f}" for n in range(6)}


def roc_figure(report: Report) -> Figure:
    """The ROC curves over all pages and over the targets, side by side.

    `report` is what `evaluate` returns. Save the result with `.savefig("roc.png")`.
    """
    return Figure([_curves(report.all_pages, "All pages"), _curves(report.targets, "Targets")])


def curves_figure(experiment: Experiment) -> Figure:
    return Figure([_curves(experiment, "")])


def in_links_figure(health: Health) -> Figure:
    pages = [band.pages for band in health.in_links]
    x = Axis.of_names("In-links", list(map(band_label, health.in_links)))
    y = Axis.around("Pages", [0, *pages], least_step=1)
    return Figure([Panel("", x, y, [Series("bars", list(enumerate(pages)), COLOURS[2])])])


def _curves(experiment: Experiment, title: str) -> Panel:
    curves = [
        Series(
            "line", model.roc, colour, f"{name} AUC {model.auc.value:.3f}{_REMARKS.get(name, '')}"
        )
        for (name, model), colour in zip(experiment.models.items(), cycle(COLOURS))
        if model.auc
    ]
    x = Axis("Share of random pairs accepted", -0.02, 1, _SHARES)
    y = Axis("Share of linked pairs accepted", 0, 1.02, _SHARES)
    notes = [] if curves else [((0.5, 0.5), "No linked and unlinked pairs to compare")]
    return Panel(title, x, y, curves, notes)
