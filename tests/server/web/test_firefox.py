"""The web page in Firefox, at a phone's width: every view, and what rests on a browser's events."""

import re
import shutil

import pytest
from selenium.webdriver import ActionChains
from selenium.webdriver.common.by import By

from seealso import Index
from seealso.changes import JudgeLink, SetFields
from seealso.overview import mark_counts
from seealso_server.web.static_files import VIEWS
from support.browser import HIDDEN, LABELS_DRAWN, LONG
from support.running_server import serving
from support.server_sites import eventually

pytestmark = pytest.mark.integration


@pytest.fixture(scope="module")
def own(site, tmp_path_factory):
    folder = shutil.copytree(site, tmp_path_factory.mktemp("firefox") / "index")
    with Index(folder, keep_fresh=False) as index, serving(folder, auto_rebuild=False) as server:
        fields = {"Holt": {"price": 9.25}, "Salmon": {"price": 12, LONG: True}}
        index.apply([SetFields(*each) for each in fields.items()])
        index.apply([JudgeLink(LONG, "Lodge", "accepted")])
        yield server.url, index


def find(firefox, selector):
    return firefox.find_element(By.CSS_SELECTOR, selector)


def texts(firefox, selector):
    script = "return [...document.querySelectorAll(arguments[0])].map((one) => one.textContent)"
    return firefox.execute_script(script, selector)


def test_answers_are_marked_by_keyboard(own, firefox):
    firefox.get(f"{own[0]}/review?lang=en")
    find(firefox, ".suggestion:focus")
    ActionChains(firefox).send_keys("gbbu").perform()
    eventually(lambda: texts(firefox, ".judged .badge") == ["Good answer", "Bad answer"])
    eventually(lambda: mark_counts(own[1]) == {"good": 1, "bad": 1})


def test_a_condition_counts_as_it_is_typed_and_until_it_is_cleared(own, firefox):
    firefox.get(f"{own[0]}/page?title=Otter&lang=tr")
    box, before = find(firefox, "#where"), texts(firefox, ".related h3")
    box.send_keys("price<9,5")
    eventually(lambda: texts(firefox, ".related h3") == ["Holt"])
    box.clear()
    eventually(lambda: texts(firefox, ".related h3") == before)


def test_a_title_on_the_map_opens_its_page(own, firefox):
    firefox.get(f"{own[0]}/map?topic=1")
    canvas = find(firefox, "canvas")
    firefox.execute_script(LABELS_DRAWN)
    canvas.send_keys("+")
    text, x, y = eventually(lambda: firefox.execute_script("return window.labels"))[0]
    middle = canvas.size["width"] / 2, canvas.size["height"] / 2
    firefox.execute_script("arguments[0].scrollIntoView()", canvas)
    pointer = ActionChains(firefox).move_to_element_with_offset
    pointer(canvas, x - middle[0], y - middle[1]).click().perform()
    assert find(firefox, ".titled h1").text.startswith(text.removesuffix("…"))


def test_every_view_fits_in_turkish(own, firefox):
    for view in VIEWS:
        firefox.get(f"{own[0]}/{view}?lang=tr&title={LONG}&q=beaver&user=viewer1&kind=dead_links")
        find(firefox, "canvas" if view == "map" else "main h1")
        assert texts(firefox, ".trouble") == [], view
        fits = "const page = document.documentElement; return page.scrollWidth <= page.clientWidth"
        assert firefox.execute_script(fits), view
        assert not re.search(f"{HIDDEN}|undefined|NaN|\\[object", find(firefox, "body").text), view
