"""What all charts share. Import this only to draw one, since matplotlib is slow to load."""

import io

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#D55E00", "#56B4E9", "#0072B2", "#009E73", "#CC79A7", "#E69F00", "#888888", "#9A8F00")

_PANEL_INCHES = 4.8
_NO_METADATA = dict.fromkeys(("Creator", "Date", "Format", "Type"))


def new_figure(panels: int = 1, width: float = _PANEL_INCHES) -> tuple[Figure, list[Axes]]:
    """Panels side by side. It needs no display, and leaves the state of pyplot alone."""
    figure = Figure((panels * width, _PANEL_INCHES), dpi=150, layout="constrained")
    all_axes = list(figure.subplots(1, panels, squeeze=False)[0])
    for axes in all_axes:
        axes.spines[["top", "right"]].set_visible(False)
        axes.set_axisbelow(True)
        axes.grid(axis="y", color="#888888", alpha=0.25)
    return figure, all_axes


def inline_svg(figure: Figure) -> str:
    """An `<svg>` element whose text stays text, and which takes its ink from the page around it."""
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "seealso"}):
        figure.savefig(file := io.StringIO(), format="svg", transparent=True, metadata=_NO_METADATA)
    svg = file.getvalue()
    return svg[svg.index("<svg") :].replace("#000000", "currentColor")
