"""A personal list from a shortlist is that of scoring every page."""

import random

import pytest

from seealso.events import Event, Events
from seealso.feedback.catalogue import shortlist
from support.invented_sites import WORDS, topic_site

PAGES, TOPICS, USERS = 1200, 40, 12


@pytest.fixture
def recommenders(index_of, monkeypatch):
    """So few pages are taken that most answers have nothing but their content."""
    for name, value in {
        "SAMPLE": 60,
        "NEIGHBOURS": 200,
        "POPULAR": 1,
        "LARGEST_SHARE": 0.3,
    }.items():
        monkeypatch.setattr(shortlist, name, value)
    ratings, chance = index_of(topic_site(PAGES, TOPICS)), random.Random(0)
    taken = [
        (f"user{n}", page)
        for n in range(USERS)
        for page in chance.sample(WORDS[n % 3 : 6 * TOPICS : TOPICS], 4)
    ]
    events = Events(ratings.index)
    ratings.fit([(*pair, chance.randint(3, 5)) for pair in taken])
    events.add([Event(*pair) for pair in taken])
    return ratings, events


def test_against_the_whole_catalogue(recommenders, monkeypatch):
    def lists(recommender, least_items, **options):
        monkeypatch.setattr(shortlist, "LEAST_ITEMS", least_items)
        found = (recommender.recommend(f"user{n}", k=20, **options) for n in range(USERS))
        return {(n, each.item): each.score for n, own in enumerate(found) for each in own}

    for recommender in recommenders:
        whole, short = lists(recommender, PAGES + 1), lists(recommender, 0)
        assert len(short) == len(whole) == 20 * USERS
        assert short != whole  # The softmax is estimated.
        both = short.keys() & whole.keys()
        assert len(both) >= 0.9 * len(whole)
        assert [short[key] for key in both] == pytest.approx([whole[key] for key in both], rel=0.2)
        left_out = [item for n, item in short if n == 0][:5]
        assert not {item for _, item in lists(recommender, 0, exclude=left_out)} & set(left_out)
    ratings, genres = recommenders[0], ["topic 7"]
    assert lists(ratings, 0, genres=genres) == lists(ratings, PAGES + 1, genres=genres) != {}
