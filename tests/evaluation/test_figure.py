import io
import subprocess
import sys
from xml.etree import ElementTree

from seealso.evaluation.charts import in_links_figure
from seealso.evaluation.figure import inline_svg
from seealso.evaluation.report import Health, InLinkBand

HEALTH = Health((InLinkBand(0, 0, 3), InLinkBand(1, 1, 6)), 9, (), 0, ())


def test_a_pdf_is_drawn_with_vectors():
    figure = in_links_figure(HEALTH)
    assert [bar.get_height() for bar in figure.axes[0].patches] == [3, 6]
    figure.savefig(pdf := io.BytesIO(), format="pdf")
    assert b"/Font" in pdf.getvalue()
    assert b"/Subtype /Image" not in pdf.getvalue()


def test_an_inline_picture_keeps_its_text_takes_the_pages_ink_and_is_the_same_each_time():
    svg = inline_svg(in_links_figure(HEALTH))
    assert "In-links" in ElementTree.fromstring(svg).itertext()
    assert "currentColor" in svg and "#ffffff" not in svg
    assert svg == inline_svg(in_links_figure(HEALTH))


def test_only_drawing_loads_matplotlib():
    code = """
import sys, seealso.study, seealso_cli.commands.evaluate
from seealso.evaluation import draw_rating_curves, evaluate, evaluate_ratings
assert "matplotlib" not in sys.modules"""
    subprocess.run([sys.executable, "-c", code], check=True)
