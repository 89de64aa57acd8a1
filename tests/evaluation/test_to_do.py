import shutil
from dataclasses import asdict

import pytest

from seealso import Index, build_index
from seealso.changes import Hide, JudgeLink, MarkAnswer, NeverRecommend, Pin
from seealso.errors import SeealsoError
from seealso.evaluation import Estimate, conclusion, evaluate, sections, task_lines
from seealso.evaluation.report import Health, ModelOnRelatedness, Relatedness
from seealso.evaluation.site_report import _quality
from seealso.indexing import sync
from seealso.overview import fields_of, review, things_to_do
from support.store_sites import row, write_rows

COPY = "The heron wades in shallow reeds at dawn and spears small fish."


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """It has every kind of thing to do."""
    folder = tmp_path_factory.mktemp("neglected")
    rows = [
        row(f"p{n}", f"ax{n % 6} bx{n % 6} cx{n} dx{n // 2} [[p{(n + 6) % 30}]]") for n in range(30)
    ]
    rows += [row(name, COPY) for name in ("one", "two", "three")]
    rows += [row("blank", ""), row("stale", "ax1 bx1 [[gone]] [[gone]] [[lost]] [[draft]]")]
    rows += [row("draft", "[[secret]]", hidden=True)]
    for n, each in enumerate(rows):
        each["fields"] = {"sku": f"s{n}", "price": n, "tags": ["all", f"t{n % 2}"], "new": n > 3}
    write_rows(folder / "site.jsonl", *rows)
    build_index(folder / "site.jsonl", folder / "index", language="en")
    with Index(folder / "index") as index:
        index.apply([Pin(f"p{n}", "p0") for n in range(1, 30)])
        index.apply([JudgeLink("p1", "stale", "accepted"), JudgeLink("p1", "p7", "accepted")])
    (folder / "site.jsonl").write_text("{broken")
    with pytest.raises(SeealsoError):
        sync(folder / "index", folder / "site.jsonl")
    return folder / "index"


@pytest.fixture(scope="module")
def measured(site):
    return evaluate(site)


def titles(task):
    return [[page.title for page in finding.pages] for finding in task.findings]


def test_every_kind_is_counted_and_named(measured):
    tasks = {task.kind: task for task in measured.to_do}
    assert [(kind, task.count) for kind, task in tasks.items()] == [
        ("failing_sources", 1),
        ("waiting_links", 1),
        ("orphans", 5),
        ("dead_links", 3),
        ("copies", 1),
        ("overexposed", 1),
        ("without_list", 1),
    ]
    assert tasks["failing_sources"].findings[0].name == "site.jsonl"
    assert [(f.name, f.count) for f in tasks["dead_links"].findings] == [("gone", 2), ("lost", 1)]
    assert titles(tasks["copies"]) == [["one", "three", "two"]]
    assert titles(tasks["overexposed"]) + titles(tasks["without_list"]) == [["p0"], ["blank"]]
    assert task_lines(measured)[3].startswith("Dead links: 3.")
    assert all(len(row) == len(part.headers) for part in sections(measured) for row in part.rows)
    assert f"{measured.health.strong_lists:.0%} of the pages" in conclusion(measured)
    assert conclusion(measured).endswith(f"{measured.teaching.sentence}.")


def test_what_is_mended_leaves_the_list_before_the_next_measurement(site, measured, tmp_path):
    with Index(shutil.copytree(site, tmp_path / "index")) as index:
        assert things_to_do(index, asdict(measured.health)) == measured.to_do
        index.apply([Pin("blank", "p1"), Hide("stale"), Hide("two")])
        index.apply([NeverRecommend("p0"), NeverRecommend("three")])
        left = things_to_do(index, asdict(measured.health))
    assert [(task.kind, task.count) for task in left] == [("failing_sources", 1), ("orphans", 2)]


@pytest.mark.parametrize(
    ("pages", "words", "verdict"),
    [(30, 0.4, "better"), (30, 0.55, "alike"), (30, 0.8, "worse"), (29, 0.4, None)],
)
def test_the_lists_are_judged_against_matching_words_given_enough_pages(pages, words, verdict):
    models = {
        name: ModelOnRelatedness(None, Estimate(recall, recall - 0.1, recall + 0.1, 1), None, None)
        for name, recall in (("blend", 0.6), ("trm", words))
    }
    test = Relatedness("sections", False, pages, pages, 0, models)
    assert _quality(Health((), 0, (), 0, ()), test).against_words == verdict


def test_the_review_has_each_unjudged_pair_once_and_the_least_certain_first(site, tmp_path):
    with Index(shutil.copytree(site, tmp_path / "index")) as index:
        first = review(index, 1, 0)["answers"][0]
        index.apply([MarkAnswer(first.other.id, first.page.id, "good")])
        found = review(index, 1000, 0)
        listed = {
            frozenset((page.id, other.id))
            for page in index.search("", 100)
            for other in index.related(page.id, k=5).related
            if "p0" not in (page.id, other.id) or not other.id[0] == page.id[0] == "p"
        }
    pairs = [frozenset((answer.page.id, answer.other.id)) for answer in found["answers"]]
    assert len(pairs) == len(set(pairs)) and not found["more"]
    assert set(pairs) == listed - {frozenset((first.page.id, first.other.id))}
    doubts = [abs(answer.score - 0.5) for answer in (first, *found["answers"])]
    assert doubts == sorted(doubts)


def test_fields_that_pages_share_are_offered_as_controls(site):
    with Index(site) as index:
        assert [(f["name"], f["kind"], sorted(f["values"])) for f in fields_of(index)] == [
            ("new", "boolean", []),
            ("price", "number", []),
            ("tags", "text", ["all", "t0", "t1"]),
        ]
