"""Files and calls that once gave wrong answers."""

import pytest

from seealso.errors import BadInput
from seealso.ratings import Item, Rating
from seealso.sources.options import ReadOptions
from support import film_site

ROWS = [f"{each.user},{each.item},{each.rating}" for each in film_site.ratings()]


@pytest.fixture
def table(tmp_path):
    def write(*lines, name="table.csv"):
        (tmp_path / name).write_text("\n".join(lines))
        return tmp_path / name

    return write


@pytest.mark.parametrize("stray", [45, -99, 1_700_000_000])
def test_a_rating_far_off_the_scale_is_refused(fitted, table, stray):
    before = fitted.status()
    with pytest.raises(BadInput, match="far off the scale"):
        fitted.add_ratings([Rating("ada", "Space 1", 4), Rating("typo", "Space 1", stray)])
    with pytest.raises(BadInput, match=r"line 2: .*'typo'"):
        fitted.fit(table("user,item,rating", f"typo,Space 1,{stray}", *ROWS), replace=True)
    assert fitted.status() == before


def test_counts_with_a_long_tail_are_ratings(bare):
    plays = [1] * 30 + [2, 3, 5, 12, 40, 700, 9_000]
    assert bare.fit(Rating(n, "Space 1", count) for n, count in enumerate(plays)).scale[1] == 9_000


def test_the_scale_shrinks_when_its_end_is_deleted(fitted):
    fitted.fit([Rating("typo", "Space 1", 15)])
    fitted.delete_ratings([("typo", "Space 1")])
    assert fitted.status().scale == (1, 5)


@pytest.mark.parametrize("row", ["Total,,812", "Grand Total,24,3.0", ",Toplam,812", ",,812"])
def test_a_total_is_no_rating(bare, table, row):
    warnings = []
    status = bare.fit(table("user,item,rating", *ROWS, row), warn=warnings.append)
    assert (status.ratings, status.users) == (len(ROWS), 30) and "total" in warnings[0]


@pytest.mark.parametrize("day", ["45322", "20240131", "1706659200", "1706659200000000"])
def test_dates_written_as_numbers(fitted, table, day):
    fitted.fit(table("user,item,rating,date", f"ada,Space 1,5,{day}"))
    assert fitted.ratings_of("ada")[0].time == 1_706_659_200


@pytest.mark.parametrize(
    ("first", "second", "columns"),
    [
        ("item", "Nr", {"item": "Nr"}),
        ("Nr", "id", {"item": "Nr"}),
        ("Nr", "Code", {"item": "Nr", "item_id": "Code"}),
    ],
)
def test_the_two_files_name_their_items_differently(bare, table, first, second, columns):
    ratings = table(f"user,{first},rating", "ada,7,5")
    items = table(f"{second},name", "7,Space 1", name="items.csv")
    assert bare.fit(ratings, items=items, read=ReadOptions(columns=columns)).items_with_page == 1


@pytest.mark.parametrize("header", [["id\tname\tsee"], ["id\tname\tDBpedia_uri"], []])
def test_addresses_of_articles_give_the_pages(bare, table, header):
    rows = [
        "1\tErste\thttp://dbpedia.org/resource/Space_1",
        "2\tZweite\thttps://en.wikipedia.org/wiki/Crime%202#Plot",
        "3\tRomance 3\thttps://en.wikipedia.org/wiki/Renamed",
    ]
    pages = [match.page for match in bare.match(table(*header, *rows, name="items.tsv"))]
    assert pages == ["Space 1", "Crime 2", "Romance 3"]


def test_another_edition_of_a_rated_item_is_not_recommended(listed):
    listed.add_items([Item("copy", "Space 1"), Item("again", "Space 2")])
    found = [each.title for each in listed.recommend(ratings={"101": 5}, k=100)]
    assert "Space 1" not in found and found.count("Space 2") == 1


def test_a_replacement_that_loses_most_ratings_needs_leave(fitted):
    few = film_site.ratings()[:20]
    assert str(fitted.impact(few)) == "250 of 270 ratings would go"
    with pytest.raises(BadInput, match="--allow-deletes"):
        fitted.fit(few, replace=True)
    assert fitted.status().ratings == 270
    assert fitted.fit(few, replace=True, allow_deletes=True).ratings == 20


def test_one_user_cannot_widen_the_scale_step_by_step(fitted):
    with pytest.raises(BadInput, match="far off the scale"):
        fitted.add_ratings([Rating("eve", f"film {n}", 4.0**n) for n in range(1, 9)])
    fitted.add_ratings([Rating("eve", "film 1", 19)])
    with pytest.raises(BadInput, match="far off the scale"):
        fitted.add_ratings([Rating("eve", "film 2", 70)])


@pytest.mark.parametrize("refit", [False, True])
def test_a_rating_beyond_the_others_counts_as_their_highest(listed, refit):
    def prediction_after(rating):
        listed.add_ratings([Rating("eve", 1, rating)])
        if refit:
            listed.fit()
        return listed.predict([("stranger", 1)])[0].rating

    highest = listed.status().scale[1]
    assert prediction_after(highest) == pytest.approx(prediction_after(3 * highest))
