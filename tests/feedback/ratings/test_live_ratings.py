import random
import shutil

import pytest

from seealso import indexing
from seealso.changes import DeletePage, Hide, NeverRecommend, Rename
from seealso.errors import UnknownTitle
from seealso.feedback.catalogue.items import Catalogue
from seealso.feedback.ratings import fits
from seealso.index import engine_of
from seealso.progress import silent
from seealso.ratings import Item, Rating
from seealso.storage.feedback.state import RatingState
from seealso.storage.writes.batches import apply_changes
from support import film_site


def answers(ratings, user="u0"):
    return {each.item: each.rating for each in ratings.recommend(user, k=100)}


def test_another_process_sees_new_items_and_their_ratings_at_once(listed, open_ratings):
    other = open_ratings(listed.store.folder)
    assert "900" not in answers(other)
    apply_changes(listed.store, [film_site.film("Dark Star (1974 film)", "Space")])
    (match,) = listed.add_items([Item(900, "Dark Star (1974)")])
    assert match.page == "Dark Star (1974 film)"
    assert "900" in [each.item for each in other.recommend("u0", k=5)]
    (unrated,) = other.predict([("stranger", 900)])

    pairs = [(f"critic {n}", 900) for n in range(20)]
    listed.add_ratings(Rating(*pair, 1) for pair in pairs)
    (panned,) = other.predict([("stranger", 900)])
    assert (unrated.basis, panned.basis) == ("item_content", "item_ratings")
    assert panned.rating < unrated.rating - 0.5
    assert listed.delete_ratings([*pairs, ("nobody", 900)]) == 20
    assert other.predict([("stranger", 900)]) == [unrated]


def test_a_rewritten_page_changes_its_items_prediction(listed):
    before = answers(listed)["107"]
    apply_changes(listed.store, [film_site.film("Space 7", "Romance")])
    assert answers(listed)["107"] < before - 1


def test_an_item_without_a_page_is_predicted_from_its_ratings(listed):
    (match,) = listed.add_items([Item("x", "Nowhere To Be Found")])
    listed.add_ratings(Rating(f"u{n}", "x", 5) for n in range(1, 20))
    listed.fit()
    (found,) = listed.predict([("u0", "x")])
    assert (match.status, found.basis) == ("unmatched", "ratings")
    assert found.rating > 4


@pytest.mark.parametrize("name", ["fitted", "listed"])
def test_a_hidden_page_leaves_no_trace_and_comes_back(request, name):
    ratings = request.getfixturevalue(name)
    before = ratings.recommend("u0", k=100, because=20)
    top, reason = before[0], before[0].because[0]
    apply_changes(ratings.store, [Hide(top.title), Hide(reason.title)])
    shown = repr(
        [ratings.recommend("u0", k=100, because=20), ratings.similar_items("Space 7", k=100)]
    )
    assert top.title not in shown and reason.title not in shown
    assert top.item not in {item for _, item, _, _ in ratings.fill()}
    hidden, unknown = ratings.predict([("u0", top.item), ("u0", "?")])
    assert (hidden.rating, hidden.basis) == (unknown.rating, unknown.basis)
    with pytest.raises(UnknownTitle):
        ratings.similar_items(top.item)
    apply_changes(ratings.store, [Hide(top.title, on=False), Hide(reason.title, on=False)])
    assert answers(ratings) == pytest.approx({each.item: each.rating for each in before})


def test_pages_as_items_follow_editors(fitted):
    before = answers(fitted, "stranger")
    changes = [DeletePage("Space 0"), NeverRecommend("Space 1"), Rename("Space 2", "Orbit")]
    apply_changes(fitted.store, [*changes, film_site.film("Comet", "Space")])
    titles = [each.title for each in fitted.recommend(k=100)]
    assert sorted(titles) == sorted({*before, "Orbit", "Comet"} - {"Space 0", "Space 1", "Space 2"})
    fitted.add_ratings([Rating("new", "orbit", 5), Rating("new", "Space 2", 4)])
    assert [each.rating for each in fitted.ratings_of("new")] == [4]
    assert fitted.predict([("u0", "Orbit")])[0].basis == "ratings"


def test_a_pages_first_rating_counts_alike_in_old_and_new_processes(fitted, open_ratings):
    assert fitted.predict([("u0", "Crime 7")])[0].basis == "content"
    for name in ("Crime 7", "crime 6", "Space 6", "no page"):
        fitted.add_ratings([Rating("u1", name, 5)])
        assert fitted.predict([("u0", name)])[0].basis == "ratings"
        assert answers(fitted) == pytest.approx(
            answers(open_ratings(fitted.store.folder)), abs=1e-4
        )


def test_deleting_items_takes_their_ratings_and_hardly_moves_the_others(listed):
    before, count = answers(listed, "stranger"), listed.status().ratings
    own = sum(each.item == "100" for each in film_site.numbered_ratings())
    assert listed.delete_items([100, "no such item"]) == 1
    assert listed.status().ratings == count - own
    del before["100"]
    assert answers(listed, "stranger") == pytest.approx(before, abs=0.15)


def test_the_fit_survives_copy_rebuild_replace_and_restore(listed, tmp_path, open_ratings):
    folder, expected = listed.store.folder, pytest.approx(answers(listed), abs=1e-3)
    assert answers(open_ratings(shutil.copytree(folder, tmp_path / "copy"))) == expected
    indexing.rebuild(folder)
    assert answers(listed) == expected
    indexing.build_index(film_site.pages()[::-1], folder, language="en", replace=True)
    assert answers(listed) == expected
    indexing.backup(folder, tmp_path / "backup")
    indexing.restore(tmp_path / "backup", tmp_path / "restored")
    restored = open_ratings(tmp_path / "restored")
    assert not restored.refit_due()
    assert answers(restored) == expected


@pytest.mark.parametrize("damage", ["substr(arrays, 1, 999)", "zeroblob(length(arrays))", "'text'"])
def test_a_damaged_fit_is_made_again(fitted, open_ratings, damage):
    expected = answers(fitted)
    with fitted.store.write() as db:
        db.execute(f"UPDATE rating_model SET arrays = {damage}")
    assert answers(open_ratings(fitted.store.folder)) == pytest.approx(expected)
    with fitted.store.read() as snapshot:
        assert fits.load_fit(snapshot, RatingState.read(snapshot))


def test_an_erased_user_is_in_no_file_and_no_answer(fitted, open_ratings):
    rng = random.Random(0)
    names = [f"{rng.getrandbits(64):x}@example.org" for _ in range(1500)]
    for start in range(0, len(names), 100):  # Enough for SQLite to split and move pages.
        fitted.add_ratings(Rating(name, "Crime 0", 3) for name in names[start : start + 100])
    fitted.add_ratings([Rating(names[0], "Crime 7", 4.123456)])
    fitted.fit()
    other = open_ratings(fitted.store.folder)
    assert other.predict([("?", "Crime 7")])[0].basis == "item_ratings"

    assert [fitted.erase_user(name) for name in names[:300:10]] == [2] + [1] * 29
    assert fitted.erase_user(names[0]) == 0
    files = b"".join(p.read_bytes() for p in fitted.store.folder.rglob("*") if p.is_file())
    assert names[1].encode() in files
    assert not [name for name in names[:300:10] if name.encode() in files]
    assert other.predict([(names[0], "Crime 7")])[0].basis == "item_content"


def test_a_fit_that_began_before_an_erasure_is_not_stored(fitted):
    with engine_of(fitted.index).reading() as reader:
        material = fits.Material.read(reader, Catalogue(reader))
    fitted.erase_user("u0")
    assert not fits.publish(fitted.store, fits.make_fit(material, silent), material)


def test_the_latest_rating_of_a_pair_counts(bare):
    bare.fit(
        [Rating("a", "Space 0", 5, 200), Rating("a", "space 0", 1, 100), Rating("a", "Space 1", 2)]
    )
    assert bare.add_ratings([Rating("a", "Space 0", 2, 150), Rating("a", "Space 1", 3)]) == 1
    bare.fit([Rating("a", "Space 1", 1, 300), Rating("b", "Space 1", 1)])
    assert [each.rating for each in bare.ratings_of("a")] == [5, 3]
    status = bare.fit([Rating("c", "Space 2", 70), Rating("c", "Space 3", 90)], replace=True)
    assert (status.ratings, status.users, status.scale) == (2, 1, (70, 90))


def test_a_process_that_follows_random_changes_agrees_with_a_new_one(listed, open_ratings):
    rng, plain = (
        random.Random(3),
        {(r.user, r.item): r.rating for r in film_site.numbered_ratings()},
    )
    for _ in range(40):
        page = rng.choice(film_site.pages()).title
        user, item = f"u{rng.randrange(3)}", film_site.number(page)
        match rng.randrange(8):
            case 0 | 1:
                plain[user, item] = rng.randint(1, 5)
                listed.add_ratings([Rating(user, item, plain[user, item])])
            case 2:
                assert listed.delete_ratings([(user, item)]) == bool(plain.pop((user, item), 0))
            case 3:
                apply_changes(listed.store, [film_site.film(page, "Crime", rng.random())])
            case 4:
                apply_changes(listed.store, [Hide(page, rng.random() < 0.5)])
            case 5:
                listed.delete_items([item])
                plain = {pair: value for pair, value in plain.items() if pair[1] != item}
            case 6:
                listed.add_items([Item(item, page)])
            case 7:
                open_ratings(listed.store.folder).fit()
        assert answers(listed, user) == pytest.approx(
            answers(open_ratings(listed.store.folder), user), abs=1e-4
        )
        assert listed.status().ratings == len(plain)
        own = {item: value for (rater, item), value in plain.items() if rater == user}
        assert {each.item: each.rating for each in listed.ratings_of(user)} == own
