"""A report's figures against ones worked out apart from it."""

import random
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from seealso import Entry, Index, build_index
from seealso.evaluation import evaluate
from seealso.evaluation.held_out_links import hold_out_links
from seealso.evaluation.sampler import Sampler
from seealso.evaluation.site_report import measure
from seealso.index import engine_of
from seealso.progress import silent
from seealso.queries import MODELS
from support.invented_sites import WORDS, ids, page, unrelated_pages
from support.plain_models import PlainModels


@pytest.mark.parametrize("model", ["trm", "con", "ref"])
def test_auc_is_that_of_the_plain_models_over_all_pairs(report, pages, counts, model):
    plain = PlainModels(pages, counts)
    for experiment, among in ((report.all_pages, plain.ids), (report.targets, plain.targets)):
        inside = np.isin(plain.ids, list(among))
        pairs = np.triu(np.outer(inside, inside), 1)
        linked = (plain.links | plain.links.T)[pairs]
        found = experiment.models[model].auc
        assert (experiment.pages, experiment.linked_pairs) == (len(among), linked.sum())
        assert found.n == linked.sum()
        assert found.low < roc_auc_score(linked, getattr(plain, model)[pairs]) < found.high


def test_the_report_says_which_models_see_the_link(report):
    models = report.all_pages.models
    assert (models["bck"].sees, models["bck"].auc.value) == ("link", 1)
    assert models["bck"].auc_hidden.value == 0.5
    assert models["trm"].sees == models["con"].sees == "words"
    assert models["blend"].auc == models["blend"].auc_hidden
    assert models["blend"].auc.n == report.hidden_links.hidden_pairs
    assert models["rnd"].auc.low < 0.5 < models["rnd"].auc.high


@pytest.mark.parametrize("model", MODELS)
def test_recommendations_a_title_are_an_export_s(report, folder, model):
    with Index(folder) as index:
        for experiment, targets in ((report.all_pages, False), (report.targets, True)):
            sizes = [len(each.related) for each in index.export(model=model, targets=targets)]
            found = experiment.models[model]
            assert found.recommendations.value == round(np.mean(sizes), 4)
            assert found.recommendations_of_3.value == round(np.minimum(sizes, 3).mean(), 4)


def test_health_is_an_export_s(report, folder):
    with Index(folder) as index:
        lists = list(index.export())
        in_links = [index.page(listed.id).in_links for listed in lists]
    times, health = Counter(found for listed in lists for found in ids(listed)), report.health
    top = sorted(times, key=lambda found: (-times[found], found))[:10]
    assert [(each.id, each.share.value) for each in health.most_recommended] == [
        (found, round(times[found] / 300, 4)) for found in top
    ]
    never = {listed.id for listed in lists} - set(times)
    assert {each.id for each in health.never_recommended} == never
    assert health.never_recommended_count == len(never)
    for band in health.in_links:
        assert band.pages == sum(band.least <= count <= band.most for count in in_links)
    assert sum(band.pages for band in health.in_links) == report.pages == 300


@pytest.fixture(scope="module")
def never_linked(tmp_path_factory, folder, pages, counts):
    """An index of the site with the hidden links cut out of its source, and their ends."""
    with Index(folder) as index, engine_of(index).reading() as reader:
        pairs = hold_out_links(reader, tmp_path_factory.mktemp("held"), Sampler(), silent).hidden
        named = [[title.id for title in reader.titles(pair)] for pair in pairs]
    partners = {each.id: set() for each in pages}
    for a, b in named:
        partners[a].add(b)
        partners[b].add(a)

    def cut(each):
        gone = {f"[[{partner}]]" for partner in partners[each.id]}
        words = [word for word in each.entries[0].text.split() if word not in gone]
        return replace(each, entries=(Entry(" ".join(words)),))

    out = tmp_path_factory.mktemp("never-linked") / "index"
    build_index(map(cut, pages), out, language="en", settings=counts)
    with Index(out) as index:
        yield index, {title: sought for title, sought in partners.items() if sought}


@pytest.mark.parametrize(
    ("model", "slack"),
    [("ref", 1e-4), ("rnd", 1e-4), ("trm", 0.02), ("con", 0.04), ("blend", 0.12)],
)
def test_hiding_links_is_like_never_having_written_them(report, never_linked, model, slack):
    """The text models keep the built idf, and the blend's training takes another course."""
    index, partners = never_linked
    lists = {each.id: ids(each) for each in index.export(model=model, exclude_linked="both")}
    shown = {found for listed in lists.values() for found in listed}
    expected = {
        "recall": [len(want & {*lists[t]}) / min(len(want), 10) for t, want in partners.items()],
        "tail_recall": [
            partner in lists[title]
            for title, want in partners.items()
            for partner in want
            if index.page(partner).in_links <= 5
        ],
        "orphans_reached": [orphan.id in shown for orphan in index.orphans(k=300)],
        "empty_lists": [not listed for listed in lists.values()],
    }
    for name, cases in expected.items():
        found = getattr(report.hidden_links.models[model], name)
        assert (found.value, found.n) == (pytest.approx(np.mean(cases), abs=slack), len(cases))


def test_nothing_of_a_hidden_link_reaches_any_model(tmp_path):
    """Links are drawn at random, so only their own words or the graph could give them away."""
    rng = random.Random(0)
    pages = []
    for each in unrelated_pages(400):
        links = " ".join(f"[[{title}]]" for title in WORDS[:400] if rng.random() < 3 / 400)
        pages.append(page(each.title, f"{each.entries[0].text} {links}"))
    build_index(pages, tmp_path / "index", language="en")
    report = evaluate(tmp_path / "index")
    assert report.all_pages.models["trm"].auc.value > 0.85
    for model in MODELS:
        assert report.all_pages.models[model].auc_hidden.value < 0.62, model
        assert report.hidden_links.models[model].recall.value < 0.07, model


def test_a_sample_says_so_and_agrees_with_the_whole(report, folder):
    sampler = Sampler(
        pairs=150,
        counted_lists=50,
        every_list_up_to=0,
        every_con_list_up_to=0,
        lists=60,
        con_lists=60,
        orphans=20,
    )
    with Index(folder) as index, engine_of(index).store.read() as snapshot:
        sampled = measure(snapshot, sampler)
    assert not any("sample" in note for note in report.notes)
    assert sum("sample" in note for note in sampled.notes) == 4
    assert (sampled.health.never_recommended_count, sampled.health.never_recommended) == (None, ())
    for model in ("blend", "trm", "con"):
        part, whole = sampled.hidden_links.models[model], report.hidden_links.models[model]
        assert part.sampled
        assert part.recall.n == part.empty_lists.n == 60
        assert part.recall.low <= whole.recall.value <= part.recall.high
        assert part.orphans_reached.low <= whole.orphans_reached.value
        assert part.orphans_reached.value > whole.orphans_reached.value - 0.25
