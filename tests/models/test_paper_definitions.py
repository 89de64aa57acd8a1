"""The paper's models against dense matrices made from their definitions."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.paper_models import agreement
from seealso import Index, build_index
from seealso.generation.first_use import stored
from seealso.index import engine_of
from seealso.models.concept_norms import ConceptNorms
from support.invented_sites import ids, scores
from support.plain_models import PlainModels


@pytest.fixture(scope="module")
def plain(topic_pages, paper_counts):
    return PlainModels(topic_pages, paper_counts)


@pytest.fixture(scope="module")
def as_large(tmp_path_factory, topic_pages, paper_counts):
    folder = tmp_path_factory.mktemp("large") / "index"
    build_index(topic_pages, folder, language="en", settings=replace(paper_counts, large_site=True))
    with Index(folder) as index:
        yield index


@pytest.mark.parametrize("model", ["trm", "con"])
@pytest.mark.parametrize(
    ("site", "exact"), [("topics", False), ("topics", True), ("as_large", False)]
)
def test_text_models_give_the_exact_top_10(request, plain, model, site, exact):
    index, matrix = request.getfixturevalue(site), getattr(plain, model)
    for at in range(0, len(plain.ids), 6):
        found = scores(index.related(plain.ids[at], model=model, exact=exact))
        true = dict(zip(plain.ids, matrix[at], strict=True))
        del true[plain.ids[at]]
        assert found == pytest.approx({key: true[key] for key in found}, abs=1e-5)
        assert list(found.values()) == pytest.approx(sorted(true.values())[:-11:-1], abs=1e-5)


@pytest.mark.parametrize("model", ["trm", "con"])
@pytest.mark.parametrize("site", ["topics", "as_large"])
def test_a_filter_that_takes_the_nearest_pages_leaves_the_exact_rest(
    request, plain, topic_pages, model, site
):
    index, matrix = request.getfixturevalue(site), getattr(plain, model)
    passing = [plain.ids.index(each.id) for each in topic_pages[1::12]]
    for asked in topic_pages[:120:12]:
        found = scores(index.related(asked.id, model=model, k=5, categories=["topic 1"]))
        true = np.sort(matrix[plain.ids.index(asked.id), passing])[:-6:-1]
        assert list(found.values()) == pytest.approx(true[true > 0], abs=1e-5)


def test_bck_is_the_pages_that_link_here_in_the_order_of_trm(topics, plain):
    for at, title in enumerate(plain.ids):
        sources = {plain.ids[s]: plain.bck[at, s] for s in np.flatnonzero(plain.links[:, at])}
        listed = topics.related(title, model="bck", k=100)
        assert scores(listed) == pytest.approx(sources, abs=1e-5)
        assert listed.related == topics.back_links(title, k=100).related


def test_ref_counts_common_sources_and_then_common_destinations(topics, plain):
    for at, title in enumerate(plain.ids):
        others = [other for other in np.flatnonzero(plain.ref[at]) if other != at]
        others.sort(key=lambda other: (-plain.ref[at, other], -plain.shared_out_links[at, other]))
        expected = [(plain.ids[other], plain.ref[at, other]) for other in others[:10]]
        assert list(scores(topics.related(title, model="ref")).items()) == expected


@pytest.mark.parametrize("model", ["trm", "con", "ref"])
def test_similarity_is_the_same_score(topics, plain, model):
    ends = np.random.default_rng(0).integers(len(plain.ids), size=(400, 2))
    found = topics.similarity([(plain.ids[a], plain.ids[b]) for a, b in ends], model)
    assert found == pytest.approx(getattr(plain, model)[*ends.T], abs=1e-5)


def test_targets_are_the_longest_of_the_little_linked_pages(topics, plain):
    exported = list(topics.export(targets=True))
    assert {listed.id for listed in exported} == plain.targets
    assert {found for listed in exported for found in ids(listed)} <= plain.targets


def test_the_blend_loses_little_to_its_short_cuts(topics, as_large, plain):
    for index in (topics, as_large):
        kept = [
            len({*ids(index.related(title))} & {*ids(index.related(title, exact=True))})
            for title in plain.ids[::6]
        ]
        assert np.mean(kept) >= 9


def test_a_large_site_s_settings_reach_the_orphans_too(as_large):
    shown = {found for listed in as_large.export(exclude_linked="both") for found in ids(listed)}
    assert np.mean([orphan.id in shown for orphan in as_large.orphans(k=360)]) >= 0.95


def test_the_benchmark_s_exact_models_agree(topics):
    for share, difference in agreement(topics, sample=30).values():
        assert share == 1
        assert difference < 1e-5


def prepared(index):
    with engine_of(index).reading() as reader:
        return stored(reader.generation.folder, ConceptNorms) is not None


def test_con_is_prepared_on_first_use_and_then_by_each_rebuild(index_of, topic_pages):
    index = index_of(topic_pages[:60])
    index.related(topic_pages[0].id)
    index.rebuild()
    assert not prepared(index)
    first = index.related(topic_pages[0].id, model="con")
    assert prepared(index)
    index.rebuild()
    assert prepared(index)
    assert index.related(topic_pages[0].id, model="con") == first


def test_con_scores_a_few_pages_without_measuring_all(index_of, topic_pages):
    index, pair = index_of(topic_pages), [(topic_pages[0].id, topic_pages[12].id)]
    first = index.similarity(pair, "con")
    assert not prepared(index)
    index.related(topic_pages[0].id, model="con")
    assert prepared(index)
    assert index.similarity(pair, "con") == first != [0]
