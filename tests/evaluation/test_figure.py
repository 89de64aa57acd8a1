import io
from xml.etree import ElementTree

import pytest
from PIL import Image

from seealso.errors import BadInput
from seealso.evaluation.figure import Axis, Figure, Panel, Series

BARS = Series("bars", [(0, 3), (1, 6)], "#ff0000", "<a & b>")
FIGURE = Figure([Panel("", Axis.of_names("x", ["a", "b"]), Axis.around("y", [0, 6]), [BARS])])


@pytest.mark.parametrize(
    ("name", "start"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")]
)
def test_the_ending_or_the_argument_chooses_the_format(tmp_path, name, start):
    FIGURE.savefig(tmp_path / f"chart.{name.upper()}")
    FIGURE.savefig(buffer := io.BytesIO(), format=name)
    assert (tmp_path / f"chart.{name.upper()}").read_bytes().startswith(start)
    assert buffer.getvalue().startswith(start)
    with pytest.raises(BadInput, match="png, svg, pdf"):
        FIGURE.savefig(tmp_path / "chart.doc")


def test_a_bar_of_twice_the_value_is_twice_as_tall_and_labels_stay_text():
    FIGURE.savefig(buffer := io.BytesIO())
    image = Image.open(buffer)
    short, tall = (
        sum(image.getpixel((x, y)) == (255, 0, 0) for y in range(image.height - 60))
        for x in (int(0.36 * image.width), int(0.74 * image.width))
    )
    assert tall == pytest.approx(2 * short, abs=4) and short > 100
    assert "<a & b>" in ElementTree.fromstring(FIGURE.svg()).itertext()


@pytest.mark.parametrize("values", [[0], [0.91, 0.97], [0, 1_250_000], [-3, 3]])
def test_an_axis_holds_its_values(values):
    axis = Axis.around("", values)
    assert axis.low <= min(values) and max(values) < axis.high and 2 <= len(axis.ticks) <= 8
