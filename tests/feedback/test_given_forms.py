"""Ratings, items and events are the same in whichever form they are given."""

import dataclasses
import datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest

from seealso import to_frame
from seealso.errors import BadInput
from seealso.events import Event
from seealso.ratings import Item, Rating
from support import film_site
from support.shop_site import orders

HEADERS = {"user": "userId", "item": "product_id", "time": "timestamp", "genres": "genre"}


def dicts(records):
    return [dataclasses.asdict(each) for each in records]


FORMS = {
    "tuples": lambda records: map(dataclasses.astuple, records),
    "dicts": dicts,
    "dicts with other keys": lambda records: (
        {HEADERS.get(key, key): value for key, value in row.items()} for row in dicts(records)
    ),
    "pandas": lambda records: pd.DataFrame(dicts(records)).rename(columns=HEADERS),
    "rows of pandas": lambda records: pd.DataFrame(dicts(records)).itertuples(),
    "polars": lambda records: pl.DataFrame(dicts(records)),
    "columns": lambda records: pd.DataFrame(dicts(records)).to_dict("list"),
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_ratings_and_items(bare, listed, form):
    status = bare.fit(form(film_site.numbered_ratings()), items=form(film_site.items()))
    assert status == listed.status()
    user = film_site.numbered_ratings()[0].user
    assert bare.ratings_of(user) == listed.ratings_of(user)
    assert bare.recommend(user) == listed.recommend(user)
    assert bare.add_ratings(form([Rating("ada", 1, 4.5, 1e9)])) == 1
    assert bare.ratings_of("ada") == [Rating("ada", "1", 4.5, 1e9)]


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_events(empty_shop, form):
    assert empty_shop.add(form(orders())).stored == 270
    assert empty_shop.add(orders()).repeated == 270


def test_times_and_numbers_as_programs_have_them(listed):
    noon = datetime.datetime(2024, 1, 31, 12)
    times = [noon, pd.Timestamp(noon), np.datetime64(noon), "2024-01-31T13:00+01:00", "1706702400"]
    listed.add_ratings([("ada", float(n), "4", time) for n, time in enumerate(times, 1)])
    assert listed.ratings_of("ada") == [Rating("ada", str(n), 4, 1706702400) for n in range(1, 6)]
    assert listed.add_ratings(np.array([[900, 1, 5], [900, 2, 3]])) == 2
    sent = {1: 5, 2: 1}
    assert listed.recommend(ratings=pd.Series(sent)) == listed.recommend(ratings=sent)


def test_pairs_corrections_and_impressions(listed, shop):
    pairs = [("ada", "1"), ("bob", "2")]
    assert listed.predict(pd.DataFrame(pairs, columns=["userId", "movieId"])) == listed.predict(
        pairs
    )
    (match,) = listed.match([Item("x", "Odd")], corrections=[{"item": "x", "page": ""}])
    assert (match.page, match.status) == (None, "given")
    seen = [
        ("ada", "Gas stove", ["Chain oil"]),
        {"user": 2, "page": "Gas stove", "shown": "Oven stone"},
    ]
    assert shop.add_impressions(seen).stored == 2


def test_a_dict_without_a_time_is_a_new_event_each_time(empty_shop):
    assert [empty_shop.add([{"user": 1, "item": "Gas stove"}]).stored for _ in range(2)] == [1, 1]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (7, "must be a path, a data frame"),
        ([("ada", 1, 5), ("ada", 1)], r"ratings\[1\] must be a Rating.*user, item, rating, time"),
        ([Event("ada", 1)], r"ratings\[0\] must be a Rating"),
        ([("ada", 1, 5, "soon")], "the time 'soon'"),
        (pd.DataFrame({"user": [1], "item": [2]}), "rating"),
        (pl.DataFrame({"user": [1, 2], "item": [2, 2], "rating": [3, None]}), "the ratings, row 2"),
    ],
)
def test_a_wrong_form_says_what_to_give(bare, given, message):
    with pytest.raises(BadInput, match=message):
        bare.fit(given)
    assert bare.status().ratings == 0


@pytest.mark.parametrize("library", ["polars", "pandas"])
def test_answers_come_back_as_frames(listed, shop, library):
    user = film_site.numbered_ratings()[0].user
    for answers in (
        listed.recommend(user, because=1),
        listed.predict([(user, 100), ("stranger", 101)], because=2),
        listed.similar_items(100),
        listed.ratings_of(user),
        shop.recommend("customer-0"),
        shop.trending(),
    ):
        assert list(to_frame(answers, library)["item"]) == [each.item for each in answers] != []
