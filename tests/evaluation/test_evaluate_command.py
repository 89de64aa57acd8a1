import json
import shutil

import pytest
from click.testing import CliRunner

from seealso import build_index
from seealso.queries import MODELS
from seealso_cli.main import main
from support.invented_sites import page

AWKWARD = ["<script>document.title='run'</script>", '"><img src=x>', "$\\frac$ &amp;", "\x1b[2Jx"]


def seealso(*arguments, code=0):
    result = CliRunner().invoke(main, ["evaluate", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    out = tmp_path_factory.mktemp("awkward") / "index"
    pages = [
        page(title, f"otter river [[p{(n + 1) % 3}|holt]]", id=f"p{n}", url="javascript:alert(1)")
        for n, title in enumerate(AWKWARD)
    ]
    build_index([*pages, page("<b>kiln</b>", "clay")], out, language="en")
    return out


def test_tables_for_people_and_json_for_programs(awkward):
    tables = seealso(awkward).stdout
    assert all(tables.count(f"\n{model} ") >= 3 for model in MODELS)
    assert "\x1b" not in tables
    assert tables.startswith("WHAT TO DO\n1. Orphans, which nothing links to: 2.")
    report = json.loads(seealso(awkward, "--json", "--seed", 3).stdout)
    assert (report["pages"], report["links"], report["seed"]) == (5, 4, 3)
    assert list(report["hidden_links"]["models"]) == list(MODELS)


@pytest.mark.parametrize(("name", "start"), [("roc.PNG", b"\x89PNG"), ("roc.svg", b"<?xml")])
def test_the_curves_are_a_picture(awkward, tmp_path, name, start):
    json.loads(seealso(awkward, "--json", "--roc", tmp_path / name).stdout)
    assert (tmp_path / name).read_bytes().startswith(start)


def test_damaged_files_are_rebuilt_first(awkward, tmp_path):
    damaged = shutil.copytree(awkward, tmp_path / "index")
    next(damaged.rglob("*.npy")).unlink()
    assert json.loads(seealso(damaged, "--json").stdout)["pages"] == 5


def test_a_wrong_path_is_refused_before_any_work(awkward, tmp_path):
    for arguments, message in (
        ([tmp_path], "index"),
        ([awkward, "--roc", tmp_path / "roc.csv"], ".png"),
        ([awkward, "--html", tmp_path / "missing" / "a.html"], "no folder"),
        ([awkward, "--html", awkward / "a.html"], "inside the index"),
        ([awkward, "--html", tmp_path / "a.svg", "--roc", tmp_path / "a.svg"], "both"),
    ):
        result = seealso(*arguments, code=1)
        assert result.stderr.startswith("Error: ")
        assert message in result.stderr
    assert not list(tmp_path.iterdir())


def test_the_web_page_stands_alone_and_titles_stay_text(awkward, browser, tmp_path):
    out, requests = tmp_path / "report.html", []
    seealso(awkward, "--html", out)
    with browser.new_page(viewport={"width": 375, "height": 700}) as tab:
        tab.on("request", lambda request: requests.append(request.url))
        tab.goto(out.as_uri())
        text = tab.text_content("main")
        assert all(title in text for title in [*AWKWARD, "<b>kiln</b>"])
        assert tab.locator("script, img, a, b").count() == 0
        assert tab.locator("figure svg").count() == 3
        assert tab.evaluate("document.documentElement.scrollWidth") <= 375
    assert requests == [out.as_uri()]
