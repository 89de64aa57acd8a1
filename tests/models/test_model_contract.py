"""What every model promises."""

import math
import shutil

import numpy as np
import pytest

from seealso import Index
from seealso.changes import Block, DeletePage, Hide, NeverRecommend, Pin
from seealso.queries import MODELS
from support.invented_sites import WORDS, ids, page, scores

pytestmark = pytest.mark.parametrize("model", MODELS)
ASKED = WORDS[:24]  # The first pages of each topic, which have the most in-links.


def test_lists_are_sorted_distinct_and_without_the_page_itself(topics, model):
    for title in ASKED:
        listed = topics.related(title, model=model, k=7)
        found = [related.score for related in listed.related]
        assert 0 < len(found) == len(set(ids(listed))) <= 7
        assert title not in ids(listed)
        assert found == sorted(found, reverse=True)
        assert all(0 <= score <= (math.inf if model == "ref" else 1) for score in found)


def test_a_model_finds_the_page_s_own_topic_unless_it_is_random(topics, model):
    own = [
        WORDS.index(found) % 12 == WORDS.index(title) % 12
        for title in ASKED
        for found in ids(topics.related(title, model=model, k=5))
    ]
    assert np.mean(own) < 0.25 if model == "rnd" else np.mean(own) > 0.8


def test_an_answer_does_not_depend_on_earlier_ones_or_on_the_folder(topics, model, tmp_path):
    first = [topics.related(title, model=model) for title in ASKED]
    topics.related(text=" ".join(WORDS[:500]), model=model, categories=["topic 1"])
    assert [topics.related(title, model=model) for title in ASKED] == first
    with Index(shutil.copytree(topics.folder, tmp_path / "copy")) as copy:
        assert [copy.related(title, model=model) for title in ASKED[::-1]] == first[::-1]


def test_an_export_is_every_page_s_list(topics, model):
    exported = list(topics.export(model=model, k=3, exclude_linked="out"))
    assert [listed.id for listed in exported] == sorted(WORDS[:360])
    for listed in exported[::30]:
        assert listed == topics.related(listed.id, model=model, k=3, exclude_linked="out")
    assert all(listed.related or listed.note for listed in exported)


def test_a_filter_changes_no_score(topics, model):
    for title in ASKED[:6]:
        everything = scores(topics.related(title, model=model, k=360, min_score=0))
        for filters in (
            {},
            {"exclude_linked": "out"},
            {"exclude": list(everything)[:2]},
            {"max_in_links": 2},
            {"targets": True},
            {"categories": ["topic 1", "topic 2"]},
            {"exclude_categories": ["topic 1"]},
            {"diversity": 0.5},
        ):
            found = scores(topics.related(title, model=model, **filters))
            assert found == pytest.approx({key: everything[key] for key in found}, abs=2e-6)


@pytest.mark.parametrize("options", [{}, {"diversity": 0.4}, {"max_in_links": 3}])
def test_paging_neither_overlaps_nor_skips(topics, model, options):
    for title in ASKED[:3]:
        whole = topics.related(title, model=model, k=49, **options)
        parts = [
            topics.related(title, model=model, k=7, offset=offset, **options)
            for offset in range(0, 49, 7)
        ]
        assert [found for part in parts for found in ids(part)] == ids(whole)
        assert [part.more for part in parts] == [bool(p.related) for p in parts[1:]] + [whole.more]


def test_similarity_is_symmetric_and_alike_alone_or_in_a_batch(topics, model):
    pairs = [(a, b) for a in WORDS[:3] for b in WORDS[3:40]]
    found = topics.similarity(pairs, model)
    assert found == topics.similarity([pair[::-1] for pair in pairs], model)
    assert found[::9] == [topics.similarity([pair], model)[0] for pair in pairs[::9]]
    assert min(found) >= 0
    assert max(found) > 0
    assert topics.similarity([], model) == []


def test_editors_choices_and_deletions_hold(topics, model, tmp_path):
    with Index(shutil.copytree(topics.folder, tmp_path / "copy")) as index:
        hidden, deleted, never, blocked = ids(index.related(WORDS[0], model=model))[:4]
        index.apply(
            [
                Hide(hidden),
                DeletePage(deleted),
                NeverRecommend(never),
                Block(blocked, WORDS[0]),
                page("pinned", "nothing in common"),
                Pin(WORDS[0], "pinned"),
            ]
        )
        for exact in (False, True):
            found = ids(index.related(WORDS[0], model=model, k=400, exact=exact))
            assert found[0] == "pinned"
            assert {hidden, deleted, never, blocked}.isdisjoint(found)


def test_a_site_of_one_page_has_an_empty_list(index_of, model):
    index = index_of([page("otter", "It swims in the [[river]], says the [[otter]].")])
    listed = index.related("otter", model=model)
    assert listed.related == ()
    assert listed.note
