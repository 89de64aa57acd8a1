"""Sites that are tiny, unlinked or changed since their build."""

import json
from dataclasses import asdict, replace

import msgspec
import pytest

from seealso import Index, build_index
from seealso.changes import DeletePage, Hide, NeverRecommend, Rename
from seealso.evaluation import Report, as_html, evaluate
from support.invented_sites import WORDS, page, topic_site

SITES = {
    "one page": [page("otter", "river")],
    "no words": [page("!!!", "[[?]]"), page("?")],
    "no links": [page("otter", "river"), page("trout", "river"), page("kiln", "clay")],
    "one link": [page("otter", "[[trout]]"), page("trout", "river"), page("kiln", "clay")],
    "all linked": [page(name, "[[ash]] [[elm]] [[oak]]") for name in ("ash", "elm", "oak")],
    "all hidden": [page("otter", "river", hidden=True)],
}


@pytest.fixture
def small(tmp_path):
    build_index(topic_site(pages=40, topics=4), tmp_path / "index", language="en")
    return tmp_path / "index"


@pytest.mark.parametrize("site", SITES)
def test_a_tiny_site_gets_a_report_of_what_can_be_measured(tmp_path, site):
    build_index(SITES[site], tmp_path / "index", language="en")
    report = evaluate(tmp_path / "index")
    assert msgspec.json.decode(json.dumps(asdict(report), allow_nan=False), type=Report) == report
    assert (report.hidden_links is None) == (report.links == 0)
    assert ("no links" if report.links == 0 else "Few links") in report.notes[0]
    assert (report.all_pages.models["bck"].auc is not None) == (site in ("one link",))
    assert report.notes[0] in as_html(report)
    if site == "no links":
        assert [each.id for each in report.health.never_recommended] == ["kiln"]


def test_a_seed_fixes_the_report_and_the_index_is_left_as_it_is(small):
    def files():
        # Any first use of the model `links` leaves its ranker in the generation.
        kept = (path for path in small.rglob("*") if path.suffix != ".npz")
        return {path: path.read_bytes() for path in kept if path.is_file()}

    before, first = files(), evaluate(small)
    assert evaluate(small) == first
    assert evaluate(small, seed=1).hidden_links != first.hidden_links
    assert files() == before


def test_pending_changes_count_and_a_hidden_page_is_never_named(small):
    before = evaluate(small)
    hidden, deleted, renamed, never = (each.id for each in before.health.most_recommended[:4])
    with Index(small) as index:
        index.apply(
            [
                Hide(hidden),
                DeletePage(deleted),
                Rename(renamed, "Renamed"),
                NeverRecommend(never),
                page("Newcomer", " ".join(f"[[{word}]]" for word in WORDS[:40])),
                page("Loner", "unheard of"),
                page("Secret", "unseen", hidden=True),
            ]
        )
        pending = evaluate(small)
        index.rebuild()
    rebuilt = evaluate(small)

    assert pending.pending_changes > 0 == rebuilt.pending_changes
    assert (pending.pages, pending.links) == (40, rebuilt.links)
    assert pending.hidden_links == rebuilt.hidden_links
    assert pending.health.in_links == rebuilt.health.in_links
    assert "Loner" in [each.id for each in pending.health.never_recommended]
    (dead,) = (task for task in pending.to_do if task.kind == "dead_links")
    assert [finding.name for finding in dead.findings] == [deleted]  # Others still link to it.
    unnamed = replace(dead, findings=(replace(dead.findings[0], name=""),))
    to_do = tuple(unnamed if task is dead else task for task in pending.to_do)
    text = json.dumps(asdict(replace(pending, generation="", to_do=to_do)))
    assert not [name for name in (hidden, deleted, renamed, never, "Secret") if f'"{name}"' in text]
