"""Line and bar charts, laid out once as strokes and labels, and saved as SVG, PNG or PDF."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape
from itertools import pairwise
from math import floor, log10
from pathlib import Path
from typing import BinaryIO, Literal, NamedTuple, Self

from seealso.errors import BadInput

FORMATS = ("png", "svg", "pdf")
# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#D55E00", "#56B4E9", "#0072B2", "#009E73", "#CC79A7", "#E69F00", "#888888", "#9A8F00")
INK = "currentColor"

Point = tuple[float, float]

_WIDTH, _HEIGHT = 460, 440  # Of a panel, in CSS pixels.
_LEFT, _TOP, _RIGHT, _BOTTOM = 66, 34, 18, 62
_LINE, _FONT = 17, 12
_PIXELS = 4  # To a CSS pixel, in a PDF. A PNG is scaled to half of that, which smooths its lines.
_GRID = "#88888840"


class Axis(NamedTuple):
    label: str
    low: float
    high: float
    ticks: dict[float, str]

    @classmethod
    def around(cls, label: str, values: Sequence[float], least_step: float = 1e-4) -> Self:
        """An axis that holds the values, with about five round ticks."""
        rough = max((max(values) - min(values)) / 5, least_step)
        unit = 10 ** floor(log10(rough))
        step = next(unit * times for times in (1, 2, 5, 10) if unit * times >= rough)
        first, last = floor(min(values) / step), floor(max(values) / step) + 1
        ticks = {n * step: f"{n * step:,.10g}" for n in range(first, last + 1)}
        return cls(label, first * step, last * step, ticks)

    @classmethod
    def of_names(cls, label: str, names: Sequence[str]) -> Self:
        """An axis with the names at 0, 1, 2 and so on."""
        return cls(label, -0.6, len(names) - 0.4, dict(enumerate(names)))


class Series(NamedTuple):
    kind: Literal["line", "dots", "bars"]
    points: Sequence[Point]
    colour: str = INK
    label: str = ""  # In the legend.


class Panel(NamedTuple):
    title: str
    x: Axis
    y: Axis
    series: Sequence[Series]
    notes: Sequence[tuple[Point, str]] = ()  # Texts, each above its point.


class _Stroke(NamedTuple):
    points: Sequence[Point]
    colour: str
    width: float


class _Label(NamedTuple):
    at: Point  # On the baseline.
    text: str
    anchor: Literal["start", "middle", "end"] = "middle"
    upright: bool = False


@dataclass(frozen=True)
class Figure:
    """Panels side by side, each with its legend below it."""

    panels: Sequence[Panel]

    def savefig(self, file: str | os.PathLike[str] | BinaryIO, format: str | None = None) -> None:
        """Write to a path or a binary file, as png, svg or pdf: by default, as the path ends."""
        path = Path(file) if isinstance(file, str | os.PathLike) else None
        format = format or (path and path.suffix[1:].lower()) or "png"
        if format not in FORMATS:
            raise BadInput(f"a chart is saved as {', '.join(FORMATS)}, not as {format!r}")
        if format != "svg":
            return self._paint(file, format)
        picture = f'<?xml version="1.0"?>\n{self.svg()}'.encode()
        if isinstance(file, str | os.PathLike):
            Path(file).write_bytes(picture)
        else:
            file.write(picture)

    def svg(self) -> str:
        """An `<svg>` element, which takes its ink from the page around it."""
        width, height = self._size()
        parts = [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
            f'viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="{_FONT}">'
        ]
        for shape in self._shapes():
            if isinstance(shape, _Stroke):
                points = " ".join(f"{x:.1f},{y:.1f}" for x, y in shape.points)
                look = f'fill="none" stroke="{shape.colour}" stroke-width="{shape.width:.3g}"'
                parts.append(f'<polyline points="{points}" {look} stroke-linejoin="round"/>')
            else:
                place = "translate({:.1f} {:.1f})".format(*shape.at)
                place += " rotate(-90)" * shape.upright
                look = f'transform="{place}" text-anchor="{shape.anchor}" fill="{INK}"'
                parts.append(f"<text {look}>{escape(shape.text)}</text>")
        return "\n".join([*parts, "</svg>"])

    _repr_svg_ = svg  # Notebooks show it.

    def _paint(self, file: str | os.PathLike[str] | BinaryIO, format: str) -> None:
        from PIL import Image, ImageDraw, ImageFont

        width, height = (_PIXELS * side for side in self._size())
        image, font = (
            Image.new("RGB", (width, height), "white"),
            ImageFont.load_default(_PIXELS * _FONT),
        )
        for shape in self._shapes():
            if isinstance(shape, _Stroke):
                points = [(_PIXELS * x, _PIXELS * y) for x, y in shape.points]
                colour = "black" if shape.colour == INK else shape.colour
                pen = ImageDraw.Draw(image, "RGBA")
                pen.line(points, colour, round(_PIXELS * shape.width), "curve")
                continue
            x, y = (_PIXELS * part for part in shape.at)
            anchor = {"start": "ls", "middle": "ms", "end": "rs"}[shape.anchor]
            if shape.upright:  # Pillow writes only across, so the picture is turned meanwhile.
                image, x, y = image.rotate(-90, expand=True), height - y, x
            ImageDraw.Draw(image).text((x, y), shape.text, "black", font, anchor)
            image = image.rotate(90, expand=True) if shape.upright else image
        if format == "pdf":
            image.save(file, "pdf", resolution=96 * _PIXELS, quality=95)
        else:
            image.reduce(2).save(file, "png")

    def _size(self) -> tuple[int, int]:
        labels = max(sum(bool(series.label) for series in panel.series) for panel in self.panels)
        return _WIDTH * len(self.panels), _HEIGHT + _LINE * ((labels + 1) // 2)

    def _shapes(self) -> Iterator[_Stroke | _Label]:
        for number, panel in enumerate(self.panels):
            yield from _panel_shapes(panel, _WIDTH * number + _LEFT)


def _panel_shapes(panel: Panel, left: float) -> Iterator[_Stroke | _Label]:
    width, bottom = _WIDTH - _LEFT - _RIGHT, _HEIGHT - _BOTTOM
    across = width / (panel.x.high - panel.x.low)
    up = (bottom - _TOP) / (panel.y.high - panel.y.low)

    def place(point: Point) -> Point:
        return left + across * (point[0] - panel.x.low), bottom - up * (point[1] - panel.y.low)

    yield _Label((left + width / 2, _TOP - 14), panel.title)
    yield _Label((left + width / 2, _HEIGHT - 12), panel.x.label)
    yield _Label((left - 48, (_TOP + bottom) / 2), panel.y.label, upright=True)
    crowded = any(
        len(a + b) * _FONT / 3.5 > across * (there - here)
        for (here, a), (there, b) in pairwise(panel.x.ticks.items())
        if "\n" not in a
    )
    for number, (value, text) in enumerate(panel.x.ticks.items()):
        for line, part in enumerate(text.split("\n"), 1 + (crowded and number % 2)):
            yield _Label((place((value, 0))[0], bottom + 15 * line), part)
    for value, text in panel.y.ticks.items():
        y = place((0, value))[1]
        yield _Stroke([(left, y), (left + width, y)], _GRID, 1)
        yield _Label((left - 6, y + 4), text, "end")
    for series in panel.series:
        points = list(map(place, series.points))
        if series.kind == "bars":
            yield from (
                _Stroke([(x, bottom), (x, y)], series.colour, 0.6 * across) for x, y in points
            )
        elif series.kind == "dots":
            yield from (_Stroke([(x - 3, y), (x + 3, y)], series.colour, 6) for x, y in points)
        elif len(points) > 1:
            yield _Stroke(points, series.colour, 1.75)
    yield _Stroke([(left, _TOP), (left, bottom), (left + width, bottom)], INK, 1)
    for point, text in panel.notes:
        x, y = place(point)
        yield _Label((x, y - 6), text)
    for number, series in enumerate(series for series in panel.series if series.label):
        x, y = left + width / 2 * (number % 2), _HEIGHT + 8 + _LINE * (number // 2)
        yield _Stroke([(x, y - 4), (x + 16, y - 4)], series.colour, 4)
        yield _Label((x + 22, y), series.label, "start")
