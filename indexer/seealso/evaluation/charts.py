"""A report's curves and bars. No title of a page enters them."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from seealso.evaluation.report import Experiment, Health, Report
from seealso.evaluation.sections import band_label

# Okabe and Ito's colours, which colour-blind readers can tell apart.
_STYLES = {
    "blend": ("#D55E00", "-"),
    "trm": ("#0072B2", "-"),
    "con": ("#009E73", "-"),
    "bck": ("#CC79A7", "--"),
    "ref": ("#E69F00", "-."),
    "rnd": ("#888888", ":"),
}
_REMARKS = {"blend": ", links hidden", "bck": ", sees the link"}
_ROC_INCHES = 4.6


def roc_figure(report: Report) -> Figure:
    """The ROC curves over all pages and over the targets, side by side."""
    figure = Figure((2 * _ROC_INCHES, _ROC_INCHES), dpi=150, layout="constrained")
    left, right = figure.subplots(1, 2)
    _draw_curves(left, report.all_pages)
    _draw_curves(right, report.targets)
    left.set_title("All pages")
    right.set_title("Targets")
    return figure


def curves_figure(experiment: Experiment) -> Figure:
    figure = Figure((_ROC_INCHES, _ROC_INCHES), layout="constrained")
    _draw_curves(figure.subplots(), experiment)
    return figure


def in_links_figure(health: Health) -> Figure:
    figure = Figure((_ROC_INCHES, 3), layout="constrained")
    axes = figure.subplots()
    places = range(len(health.in_links))
    axes.bar(places, [band.pages for band in health.in_links], color=_STYLES["trm"][0])
    axes.set_xticks(places, list(map(band_label, health.in_links)), rotation=45, ha="right")
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(xlabel="In-links", ylabel="Pages")
    axes.spines[["top", "right"]].set_visible(False)
    return figure


def _draw_curves(axes: Axes, experiment: Experiment) -> None:
    for name, model in experiment.models.items():
        if model.auc:
            colour, dashes = _STYLES[name]
            label = f"{name} {model.auc.value:.3f}{_REMARKS.get(name, '')}"
            axes.plot(*zip(*model.roc, strict=True), color=colour, linestyle=dashes, label=label)
    if axes.lines:
        axes.legend(title="AUC", loc="lower right", frameon=False, alignment="left", fontsize=9)
    else:
        axes.text(0.5, 0.5, "No linked and unlinked pairs to compare", ha="center")
    axes.set(xlim=(-0.02, 1), ylim=(0, 1.02), aspect="equal")
    axes.set(xlabel="Share of random pairs accepted", ylabel="Share of linked pairs accepted")
    axes.spines[["top", "right"]].set_visible(False)
