"""A personal list from a shortlist is that of scoring every page."""

import random

import pytest

from seealso.events import Event, Events
from seealso.feedback.catalogue import items, shortlist
from seealso.ratings import Ratings
from support.invented_sites import WORDS, page, topic_site

PAGES, TOPICS, USERS = 1200, 40, 12


@pytest.fixture
def recommenders(index_of, monkeypatch):
    """So few pages are taken that most answers have nothing but their content."""
    for name, value in {
        "SAMPLE": 60,
        "NEIGHBOURS": 200,
        "POPULAR": 1,
    }.items():
        monkeypatch.setattr(shortlist, name, value)
    monkeypatch.setattr(items, "LARGE_PAGES", PAGES)
    monkeypatch.setattr(items, "SAMPLE_PAGES", 200)
    ratings, chance = index_of(topic_site(PAGES, TOPICS)), random.Random(0)
    taken = [
        (f"user{n}", title)
        for n in range(USERS)
        for title in chance.sample(WORDS[n % 3 : 6 * TOPICS : TOPICS], 4)
    ]
    events = Events(ratings.index)
    ratings.fit([(*pair, chance.randint(3, 5)) for pair in taken])
    events.add([Event(*pair) for pair in taken])
    return ratings, events


def test_a_first_call_reads_few_pages_and_gives_the_same(recommenders):
    index = recommenders[0].index
    whole, unrated = Ratings(index), WORDS[700:705]
    whole.warm_up()
    for ask, figure in [
        (lambda rated: rated.recommend("user0", ratings={unrated[0].upper(): 5}), "score"),
        (lambda rated: rated.recommend(exclude=unrated), "score"),
        (
            lambda rated: rated.predict([("user1", item) for item in [*unrated, "nothing"]]),
            "rating",
        ),
        (lambda rated: rated.similar_items(unrated[1]), "score"),
    ]:
        first = Ratings(index)
        found, right = (
            {each.item: getattr(each, figure) for each in ask(r)} for r in (first, whole)
        )
        assert found == pytest.approx(right, rel=1e-3)
        assert first.unknown_items([unrated[4], "nothing"]) == ["nothing"]
        assert found
        assert len(first._cache.catalogues._catalogue) < PAGES / 2


def test_a_first_list_from_events_reads_few_pages_and_gives_the_same(recommenders):
    whole, unseen, warnings = recommenders[1], WORDS[700:705], []
    whole.recommend(categories=["topic 7"])  # It fits, and reads all.
    for asked in ({"user": "user0"}, {"recent": [unseen[0].upper(), "nothing"], "exclude": unseen}):
        first = Events(whole.index)
        found, right = (
            {each.item: each.score for each in events.recommend(**asked, warn=warnings.append)}
            for events in (first, whole)
        )
        assert found == pytest.approx(right, rel=1e-3)
        assert found
        assert len(first._personal._catalogues._catalogue) < PAGES / 2
    assert warnings == ["1 of the recent items are unknown"] * 2


def test_a_changed_page_does_not_make_a_list_read_all_pages_again(recommenders):
    ratings = recommenders[0]
    ratings.warm_up()
    for number, liked in enumerate(WORDS[700:706]):
        ratings.index.apply([page(f"new {number}", "A page of its own.")])
        whole = Ratings(ratings.index)
        whole.warm_up()
        found, right = (
            {each.item: each.score for each in rated.recommend(ratings={liked: 5})}
            for rated in (ratings, whole)
        )
        assert found == pytest.approx(right, rel=1e-3)
        assert len(ratings._cache.catalogues._catalogue) < PAGES / 2
    for liked in WORDS[706:716]:  # While nothing changes, reading all pays.
        ratings.recommend(ratings={liked: 5})
    assert len(ratings._cache.catalogues._catalogue) == PAGES + 6


def test_against_the_whole_catalogue(recommenders, monkeypatch):
    def lists(recommender, share, **options):
        monkeypatch.setattr(shortlist, "LARGEST_SHARE", share)
        found = (recommender.recommend(f"user{n}", k=20, **options) for n in range(USERS))
        return {(n, each.item): each.score for n, own in enumerate(found) for each in own}

    for recommender in recommenders:
        whole, short = lists(recommender, 0), lists(recommender, 0.3)
        assert len(short) == len(whole) == 20 * USERS
        assert short != whole  # The softmax is estimated.
        both = short.keys() & whole.keys()
        assert len(both) >= 0.9 * len(whole)
        assert [short[key] for key in both] == pytest.approx([whole[key] for key in both], rel=0.2)
        left_out = [item for n, item in short if n == 0][:5]
        assert not {item for _, item in lists(recommender, 0.3, exclude=left_out)} & set(left_out)
    ratings, genres = recommenders[0], ["topic 7"]
    assert lists(ratings, 0.3, genres=genres) == lists(ratings, 0, genres=genres) != {}
