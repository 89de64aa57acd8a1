"""A site's own lists and marks correct the ranker, where that wins."""

import random
from dataclasses import replace

import numpy as np
import pytest

from seealso import Entry, Index, Link, Page
from seealso.changes import DeletePage, Hide, MarkAnswer, Pin
from seealso.models.blend.ranker import LOWEST_LOGIT
from seealso.models.teaching.lessons import corrected
from support.invented_sites import WORDS, ids, page

TOPICS, SIZE = 30, 8


def member(topic, place):
    return WORDS[topic * SIZE + place]


def site(listing=lambda topic, place: ()):
    """A topic's last page has least in common with the others."""
    draw = random.Random(0)

    def text(topic, place):
        shared = draw.sample(WORDS[400 + 20 * topic :][:20], 6 if place == SIZE - 1 else 12)
        return " ".join([*shared, *draw.sample(WORDS[1_200:], 14)])

    return [
        Page(member(topic, place), (Entry(text(topic, place)), *listing(topic, place)))
        for topic in range(TOPICS)
        for place in range(SIZE)
    ]


def under(section):
    def listing(topic, place):
        return [Entry("", links=(Link(member(topic, SIZE - 1), "", section),))] * (place < 4)

    return listing


def times_first(index, place=SIZE - 1):
    """For pages that have no list of their own."""
    lists = {topic: ids(index.related(member(topic, 5))) for topic in range(TOPICS)}
    return sum(found[:1] == [member(topic, place)] for topic, found in lists.items())


@pytest.mark.parametrize("section", ["See also", "İlgili sayfalar", "What's next"])
def test_a_sites_lists_teach_the_pages_that_have_none(index_of, section):
    index = index_of(site(under(section)))
    teaching = index.status().teaching
    assert (teaching.lists, teaching.used) == (4 * TOPICS, True)
    assert teaching.after > teaching.before + 0.2
    assert times_first(index) >= 0.8 * TOPICS


def test_ordinary_links_teach_nothing(index_of):
    index = index_of(site(under("History")))
    assert (index.status().teaching.lists, index.status().teaching.used) == (0, False)
    assert times_first(index) < 0.4 * TOPICS


@pytest.mark.parametrize(("text", "lists"), [("(bkz: {})", 30), ("bunu {} (bkz: {}) sanırdım", 0)])
def test_a_bare_bkz_is_a_list(index_of, text, lists):
    pages = site(lambda topic, at: [Entry(text.replace("{}", member(topic, 1)))] * (at == 0))
    assert index_of(pages, language="tr").status().teaching.lists == lists


def test_a_page_that_only_points_to_another_is_no_list(index_of):
    pointers = [page(WORDS[300 + n], f"See [[{member(n, 0)}]].") for n in range(TOPICS)]
    assert index_of(site() + pointers).status().teaching.lists == 0


def test_lists_that_follow_no_habit_are_not_used(index_of):
    draw = random.Random(1)

    def listing(topic, place):
        other = member(
            topic if draw.random() < 0.1 else draw.randrange(TOPICS), draw.randrange(1, 7)
        )
        return [Entry("", links=(Link(other, "", "See also"),))] * (place == 0)

    teaching = index_of(site(listing)).status().teaching
    assert (teaching.lists, teaching.used) == (TOPICS, False)


def test_lists_of_one_unrelated_favourite_are_not_learned(index_of):
    def listing(topic, place):
        return [Entry("", links=(Link(member(0, 0), "", "See also"),))] * (topic > 0 and place < 4)

    index = index_of(site(listing))
    assert not index.status().teaching.used
    assert member(0, 0) not in ids(index.related(member(9, 5), exact=True))


def test_a_correction_cannot_make_an_unrelated_page_related():
    clues = np.zeros((2, 40), np.float32)
    clues[:, 0], clues[1, 1] = -4, 1  # The second pair is in a list.
    unlisted, listed = corrected(clues, np.append(-1, np.zeros(40, np.float32)))
    assert unlisted < LOWEST_LOGIT < listed


@pytest.mark.parametrize("change", [Pin, lambda *pair: MarkAnswer(*pair, "good")])
def test_pins_and_marks_teach_too(index_of, change):
    index = index_of(site())
    pairs = [(member(topic, at), member(topic, 6)) for topic in range(TOPICS) for at in range(4)]
    index.apply([change(*pair) for pair in pairs])
    index.rebuild()
    assert index.status().teaching.used
    assert times_first(index, 6) >= 0.8 * TOPICS


def test_bad_marks_teach_what_to_put_last(index_of):
    pages = [
        replace(one, entries=(*one.entries, Entry(" ".join(WORDS[1_050 + at // SIZE :][:1] * 60))))
        if at % SIZE == 6
        else one
        for at, one in enumerate(site())
    ]
    index = index_of(pages)

    def mean_place():
        lists = [
            (ids(index.related(member(t, 5), min_score=0)), member(t, 6)) for t in range(TOPICS)
        ]
        return sum([*found, long].index(long) for found, long in lists) / TOPICS

    before = mean_place()
    pairs = [(member(topic, at), member(topic, 6)) for topic in range(TOPICS) for at in range(4)]
    index.apply([MarkAnswer(*pair, "bad") for pair in pairs])
    index.rebuild()
    assert index.status().teaching.used
    assert mean_place() > before + 0.5


def test_taught_lists_are_the_exact_ones_and_take_changes(index_of):
    pages = site(under("See also"))
    index = index_of(pages)
    changes = [page("newcomer", pages[5].entries[0].text[20:]), Hide(member(1, SIZE - 1))]
    index.apply([*changes, DeletePage(member(2, 0))])
    assert ids(index.related("newcomer", keep_copies=True))[0] in (member(0, 7), member(0, 5))
    with Index(index.folder) as other:
        for asked in ("newcomer", *(member(topic, 5) for topic in range(4))):
            found = index.related(asked, k=5)
            assert found == other.related(asked, k=5) == other.related(asked, k=5, exact=True)
            assert member(1, SIZE - 1) not in ids(found)
