import math
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from seealso.errors import BadInput, NotReady, TooLarge
from seealso.ratings import Item, Rating
from seealso.settings import RATING_MODELS
from support import film_site


def rating(ratings, user, item):
    return ratings.predict([(user, item)])[0].rating


def test_each_answer_says_what_it_rests_on(fitted):
    items = ("Space 0", "Space 7", "no such film")
    found = fitted.predict([(user, item) for user in ("u0", "stranger") for item in items])
    assert [each.basis for each in found] == [
        "ratings", "content", "user_mean", "item_ratings", "item_content", "global_mean"
    ]  # fmt: skip
    assert all(1 <= each.rating <= 5 for each in found)


@pytest.mark.parametrize("model", RATING_MODELS)
def test_every_model_keeps_the_contract(listed, model):
    listed.fit(model=model)
    own = {each.item for each in listed.ratings_of("u0")}
    liked, disliked = (min({f"{s}0{n}" for n in range(6)} - own) for s in (1, 2))
    pairs = [("u0", liked), ("u0", disliked), ("u0", "?"), ("?", liked), ("?", "?"), ("u0", 107)]
    found = listed.predict(pairs, because=3)
    assert [each.basis for each in found[:5]] == [
        "ratings",
        "ratings",
        "user_mean",
        "item_ratings",
        "global_mean",
    ]
    assert found[5].basis == ("user_mean" if model == "item-knn" else "content")
    assert all(1 <= each.rating <= 5 for each in found)
    assert found[0].rating > found[1].rating + 1
    assert {each.item for each in found[0].because} <= own and found[0].because
    for pair, together in zip(pairs, found, strict=True):
        assert rating(listed, *pair) == pytest.approx(together.rating, abs=1e-5)
    everything = listed.recommend("u0", k=100)
    assert {each.item for each in everything} == {each.id for each in film_site.items()} - own
    assert everything[0].title.startswith("Space")
    assert [e.item for e in listed.recommend("u0", k=3, offset=2)] == [
        e.item for e in everything[2:5]
    ]
    assert len(listed.recommend(k=4)) == 4
    assert listed.recommend("u0", offset=500) == listed.predict([]) == []


def test_a_number_and_its_digits_are_one_id_but_zeros_count(listed):
    listed.add_ratings([Rating(1, 100, 5), Rating("1", "100", 2), Rating("01", 100, 4)])
    assert [(each.item, each.rating) for each in listed.ratings_of(1)] == [("100", 2)]
    assert listed.predict([(1, 101)]) == listed.predict([("1", "101")])


def test_two_ratings_by_a_new_user_order_films_that_nobody_has_rated(fitted):
    fitted.add_ratings([Rating("new", "Space 0", 5), Rating("new", "Romance 0", 1)])
    assert rating(fitted, "new", "Space 7") > rating(fitted, "new", "Romance 7") + 0.5
    order = [each.item for each in fitted.recommend("new", k=100)]
    assert max(map(order.index, ("Space 6", "Space 7"))) < min(
        map(order.index, ("Romance 6", "Romance 7"))
    )
    assert fitted.status().changes_since_fit == 2


@pytest.mark.parametrize("seed", range(4))
def test_content_orders_them_also_when_the_other_ratings_are_noise(bare, seed):
    rng = random.Random(seed)
    bare.fit([Rating(n % 8, f"Crime {rng.randrange(8)}", rng.randint(1, 5)) for n in range(40)])
    for liked, disliked in (("Space", "Romance"), ("Romance", "Space")):
        order = [
            e.item for e in bare.recommend(ratings={f"{liked} 0": 5, f"{disliked} 0": 1}, k=99)
        ]
        assert order.index(f"{liked} 7") < order.index(f"{disliked} 7")


def test_ratings_sent_along_go_on_top_and_are_not_stored(listed):
    before = listed.status()
    found = listed.recommend(ratings={"300": 5, "Space 1": 1, "unknown": 3}, k=100)
    assert found[0].title.startswith("Crime")
    assert not {"300", "101"} & {each.item for each in found}
    top = listed.recommend("u0", k=1)[0].item
    assert top not in {each.item for each in listed.recommend("u0", ratings=[(top, 2)], k=100)}
    assert listed.unknown_items(["300", "space 1", "unknown", 7]) == ["unknown", "7"]
    assert listed.status() == before


def test_filters_leave_full_lists_and_change_no_score(listed):
    listed.add_items([Item("x", "Untraced", genres=("Crime Films",))])
    scores = {each.item: each.score for each in listed.recommend("u0", k=100)}
    found = listed.recommend("u0", k=5, genres="crime films", exclude=["307"])
    assert len(found) == 5
    assert all(each.item[0] in "3x" and each.item != "307" for each in found)
    assert all(each.score == scores[each.item] for each in found)
    assert listed.recommend("u0", genres=["no such genre"]) == []


def test_the_effects_of_ratings_add_up_to_the_distance_from_a_stranger(fitted):
    (found,) = fitted.predict([("u0", "Space 7")], because=20)
    effects = [each.effect for each in found.because]
    assert sum(effects) == pytest.approx(found.rating - rating(fitted, "?", "Space 7"), abs=1e-3)
    assert effects == sorted(effects, key=abs, reverse=True)
    assert found.because[0].item.startswith("Space")


@pytest.mark.parametrize(("scale", "shift"), [(20, 0), (0.01, -7), (1, 1e6)])
def test_the_scale_does_not_matter(fitted, bare, scale, shift):
    bare.fit([Rating(r.user, r.item, r.rating * scale + shift) for r in film_site.ratings()])
    for ours, theirs in zip(bare.recommend("u1"), fitted.recommend("u1"), strict=True):
        assert ours.item == theirs.item
        assert (ours.rating - shift) / scale == pytest.approx(theirs.rating, abs=0.01)


@pytest.mark.parametrize("model", RATING_MODELS)
@pytest.mark.parametrize(
    "given",
    [
        [("a", "Space 0", 3)],
        [("a", "no page", 0)],
        [(user, "Space 0", 1) for user in "abcde"],
        [("a", f"Space {n}", n) for n in range(8)],
        [(f"{n}", f"{n}", -n) for n in range(9)],
        [(user, f"Space {n}", 0.1) for user in "abc" for n in range(3)],
    ],
)
def test_the_smallest_sets_of_ratings_give_finite_answers(bare, model, given):
    low, high = bare.fit([Rating(*row) for row in given], model=model).scale
    user, item, _ = given[0]
    found = bare.predict([(user, item), (user, "Crime 1"), ("?", item)], because=2)
    listed = bare.recommend(user, because=2) + bare.recommend()
    assert all(low <= each.rating <= high for each in found + listed)
    assert all(math.isfinite(each.score) for each in listed)


def test_with_no_ratings_there_is_no_model_and_the_first_ones_need_no_fit(bare):
    for call in (bare.fit, bare.recommend, bare.fill, lambda: bare.predict([(1, 2)])):
        with pytest.raises(NotReady):
            call()
    assert not bare.refit_due()
    bare.add_ratings(film_site.ratings())
    assert bare.refit_due()
    assert bare.recommend("u0")[0].item.startswith("Space")
    assert not bare.refit_due()


@pytest.mark.parametrize(
    "bad",
    [
        Rating("a", "Space 0", math.nan),
        Rating("a", "Space 0", math.inf),
        Rating("a", "Space 0", "5"),
        Rating("a", "Space 0", 10**400),
        Rating(" ", "Space 0", 5),
        Rating(1.5, "Space 0", 5),
        Rating("a", "\udc80", 5),
        Rating("a", "x" * 1001, 5),
    ],
)
def test_one_bad_rating_stores_none(fitted, bad):
    before = fitted.status()
    with pytest.raises(BadInput):
        fitted.add_ratings([Rating("a", "Space 1", 4), bad])
    assert fitted.status() == before


def test_limits(fitted):
    for options in ({"k": 1001}, {"because": 21}, {"ratings": dict.fromkeys(range(10_001), 3)}):
        with pytest.raises(TooLarge):
            fitted.recommend("u0", **options)
    for options in ({"model": "svd"}, {"threshold": 5}, {"replace": True}):
        with pytest.raises(BadInput):
            fitted.fit(**options)


def test_threads_share_one_object(fitted):
    def rate_and_ask(n):
        fitted.add_ratings([Rating(f"t{n}", f"Space {n}", 5)])
        return f"Space {n}" in {each.item for each in fitted.recommend(f"t{n}", k=100)}

    with ThreadPoolExecutor(4) as pool:
        assert not any(pool.map(rate_and_ask, range(8)))


def test_importing_loads_nothing_heavy():
    code = "import sys, seealso.ratings; print({'scipy', 'polars', 'sklearn'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
