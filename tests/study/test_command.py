"""The whole of a study, with made-up ratings."""

import csv
import io
import json
import random
from collections import defaultdict
from statistics import fmean

import pytest
from click.testing import CliRunner

from seealso.index import engine_of
from seealso.study import questionnaire
from seealso.study.chart import bar_chart
from seealso.study.report import make_report
from seealso_cli.main import main

READERS = ["Ada", "Işık", "=1+1"]


@pytest.fixture
def run(index):
    def run(command, *arguments, fails=False):
        result = CliRunner().invoke(
            main, ["study", command, str(index.folder), *map(str, arguments)]
        )
        assert (result.exit_code != 0) == fails, result.output
        assert isinstance(result.exception, SystemExit | None)
        return result.stderr if fails else result.stdout

    return run


@pytest.fixture
def rated(index, run):
    """Readers who like pages of one category, more or less, and skip now and then."""
    run("create", "--targets=15", "--subtests=4")
    chance = random.Random(0)
    for invited in json.loads(run("invite", *READERS, "--url=https://x.example/see/", "--json")):
        page, _, token = invited["link"].partition("#")
        assert page == "https://x.example/see/study"
        while question := questionnaire.sheet(engine_of(index).store, token).question:
            a, b = (index.page(end.title).categories for end in (question.target, question.other))
            given = (3 if a == b else 1) + chance.randint(0, 1)
            questionnaire.answer(
                engine_of(index).store,
                token,
                question.pair,
                None if chance.random() < 0.1 else given,
            )


def test_the_report_agrees_with_the_answers(index, run, rated, tmp_path):
    report = json.loads(run("report", "--json", "--chart", tmp_path / "chart.png"))
    rows = list(csv.DictReader(io.StringIO(run("answers"))))
    assert {row["reader"] for row in rows} == {"Ada", "Işık", "'=1+1"}
    assert report["skips"] == sum(not row["rating"] for row in rows) > 0

    for model in report["models"]:
        by_pair = defaultdict(list)
        for row in rows:
            if model["model"] in row["models"].split():
                by_pair[row["target"], row["recommended"]] += map(int, row["rating"])
        assert model["mean"] == pytest.approx(fmean(map(fmean, filter(None, by_pair.values()))))
        assert model["per_title"] == pytest.approx(len(by_pair) / 15)
        assert model["low"] < model["mean"] < model["high"]
    tests = {(test["higher"], test["lower"]): test for test in report["comparisons"]}
    assert tests["blend", "rnd"]["p"] <= tests["blend", "rnd"]["p_adjusted"] < 0.01
    assert report["reader_pairs"] == 3 and 0.2 < report["agreement"] < 1
    assert all(r["rated"] + r["skipped"] == r["pairs"] for r in report["readers"])
    assert f"{report['agreement']:.3f}" in run("report")

    assert (tmp_path / "chart.png").read_bytes().startswith(b"\x89PNG")
    bars = bar_chart(make_report(index)).axes[0].patches
    tops = [bar.get_y() + bar.get_height() for bar in bars]
    assert tops == pytest.approx([model["mean"] for model in report["models"]])


def test_answers_are_deleted_only_when_that_is_asked_for(run, rated):
    assert "--with-answers" in run("delete", "study-1", fails=True)
    run("close")
    assert "closed" in run("list")
    assert "is closed" in run("invite", "Late", fails=True)
    run("delete", "study-1", "--with-answers")
    assert "study-1" not in run("list")


def test_mistakes_are_named(run, tmp_path):
    assert "no study" in run("report", fails=True)
    run("create", "--targets=3", "--name=spring")
    assert "0 ratings" in run("report")
    assert "no ratings" in run("report", "--chart", tmp_path / "chart.svg", fails=True)
    assert ".png" in run("report", "--chart", tmp_path / "chart.doc", fails=True)
    assert not list(tmp_path.glob("*chart*"))
    assert "--url" in run("invite", "Ada", "--url=example.org", fails=True)
    assert "empty" in run("invite", "Ada", " ", fails=True)
    assert "no reader" in run("revoke", "Ada", fails=True)
    run("create", "--targets=3")
    assert "say which study" in run("invite", "Ada", fails=True)
    assert "/study#" in run("invite", "Ada", "--study=spring")
