"""The tags that the guide gives, in both browsers at a phone's width."""

import json
import socket

import pytest

from seealso import Index
from seealso.changes import Pin
from seealso.indexing import build_index
from seealso.pages import Entry, Page
from support.doc_examples import examples
from support.running_server import serving
from support.server_sites import eventually

pytestmark = pytest.mark.integration

LIST, CARDS = (
    one.text for one in examples("docs/guides/see-also-box.md") if one.language == "html"
)
LONG = "Canvas tent for a whole family, with a porch, two bedrooms and a sewn-in groundsheet"
GOODS = {
    "tent": ("Canvas tent", 80),
    "family": (LONG, 1249.9),
    "red/peg": ("Tent peg", 5.5),
    "blue/peg": ("Tent peg", 12),
}
TOP_OF_FOOTER = "document.querySelector('footer').offsetTop"


@pytest.fixture(scope="module")
def shop(host, tmp_path_factory):
    texts = ("pitch it", "sleep six in it", "hammer it into sand", "rocky ground needs steel")
    pages = [
        Page(
            title,
            (Entry(f"Canvas tent: {text}."),),
            name,
            url=f"/{name}/",
            summary=text,
            fields={"price": price, "in_stock": True},
        )
        for (name, (title, price)), text in zip(GOODS.items(), texts, strict=True)
    ]
    build_index(pages, folder := tmp_path_factory.mktemp("tents") / "index", language="en")
    with Index(folder) as index:
        index.apply([Pin("tent", other) for other in GOODS if other != "tent"])
    with serving(folder, embed_origins=[host[0]], auto_rebuild=False) as server:
        yield server.url


@pytest.fixture(params=["chromium", "firefox"])
def show(request, host):
    """`show(tag, language)` opens a page with that tag, and gives a way to evaluate JavaScript."""

    def opened(tag, language="en"):
        host[1]["/layout"] = (
            f'<!doctype html><html lang="{language}"><body style="font: 17px/1.6 sans-serif">'
            f'<h1>Canvas tent</h1>{tag}<footer style="height: 300vh">Footer</footer>'
            f"<script>window.firstTop = {TOP_OF_FOOTER}</script>"
        )
        url = f"{host[0]}/layout"
        if request.param == "chromium":
            phone = {"width": 340, "height": 720}
            return request.getfixturevalue("visit")(url, viewport=phone).evaluate
        (firefox := request.getfixturevalue("firefox")).get(url)
        return lambda script: firefox.execute_script(f"return {script}")

    return opened


def served_by(url, tag, patience="60s"):
    return tag.replace("https://seealso.example", url).replace(" 3s ", f" {patience} ")


def texts(run, selector):
    return run(f"[...document.querySelectorAll('{selector}')].map((one) => one.textContent)")


@pytest.mark.parametrize("tag", [LIST, CARDS], ids=["list", "cards"])
def test_the_box_moves_nothing_and_tells_namesakes_apart(shop, show, tag):
    run = show(served_by(shop, tag), "sv")
    titles = eventually(lambda: texts(run, ".seealso a"))
    assert set(titles) == {LONG, "Tent peg (red)", "Tent peg (blue)"}
    assert texts(run, ".seealso h2") == ["Se även"]
    assert run(TOP_OF_FOOTER) == run("window.firstTop")
    assert run("document.documentElement.scrollWidth <= innerWidth")
    assert run("(room => room.scrollHeight <= room.clientHeight)(document.querySelector('div'))")


@pytest.mark.parametrize(
    ("language", "prices"),
    [
        ("", {"12.00 €", "5.50 €", "1,249.90 €"}),
        ("tr_TR", {"12,00 €", "5,50 €", "1.249,90 €"}),
    ],
)
def test_cards_write_prices_alike_and_cut_titles_visibly(shop, show, language, prices):
    run = show(served_by(shop, CARDS), language)
    assert set(eventually(lambda: texts(run, ".seealso-fields"))) == prices
    title = f"document.querySelector('[title=\"{LONG}\"]')"
    assert run(f"{title}.scrollHeight > {title}.clientHeight")
    assert run(f"getComputedStyle({title}).webkitLineClamp") == "3"


def test_a_section_can_be_left_out(shop, show):
    run = show(served_by(shop, LIST).replace(" async", ' data-exclude-section="/red/" async'))
    assert eventually(lambda: texts(run, ".seealso a")) == [LONG, "Tent peg"]


def test_a_server_that_hangs_blocks_nothing_and_leaves_no_gap(show):
    """The page is in a frame, since the drivers would wait for its script."""
    run, page = show(""), "frames[0].document"
    with socket.create_server(("127.0.0.1", 0)) as deaf:
        tag = served_by(f"http://127.0.0.1:{deaf.getsockname()[1]}", LIST, "0.2s")
        frame = json.dumps({"srcdoc": f"{tag}<footer>Footer</footer>"})
        run(f"document.body.prepend(Object.assign(document.createElement('iframe'), {frame}))")
        eventually(lambda: run(f"{page}.querySelector('.seealso-room')?.offsetHeight") == 0)
        assert run(f"{page}.querySelector('footer').textContent") == "Footer"
        assert run(f"{page}.readyState") == "interactive"


def test_a_late_answer_waits_until_its_room_is_out_of_sight(shop, show):
    run = show(served_by(shop, LIST, "0s"))
    asked = "performance.getEntriesByType('resource').some(({ name }) => name.includes('box.json'))"
    eventually(lambda: run(asked))
    assert run(TOP_OF_FOOTER) == run("window.firstTop")
    run("scrollTo(0, 600)")
    assert len(eventually(lambda: texts(run, ".seealso a"))) == 3
