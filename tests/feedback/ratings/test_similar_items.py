import pytest

from seealso.changes import Block, DeletePage, Hide
from seealso.errors import BadInput, UnknownTitle
from seealso.pages import Entry, Link, Page
from seealso.ratings import Mix, Rating
from seealso.storage.writes.batches import apply_changes
from support import film_site


def page(title, text, categories="", links="", section=""):
    entry = Entry(text, links=tuple(Link(target, section=section) for target in links.split()))
    return Page(title, (entry,), categories=tuple(categories.split()))


def parts(ratings, item, **options):
    found = ratings.similar_items(item, **{"mix": Mix()} | options)
    return {each.item: (each.text, each.categories, each.links) for each in found}


@pytest.fixture
def site(index_of):
    cast = Link("p", section="Cast"), Link("q", section="Plot"), Link("r", section="Reception")
    return index_of(
        [
            page(
                "query", "otter " * 9 + "the " * 50, "c1 c2 c3 c4 c5 c6", "p q r star Category:c1"
            ),
            page("copy", "otters " * 9, "c1 c2 c3 c4 c5 c6", "star Category:c1"),
            page("half", "otter " * 9 + "kiln " * 12, "c1 c2"),  # The cosine is 0.59.
            page("little", "otter " * 3 + "kiln " * 12 + "the " * 50),  # 0.24.
            Page("sections", (Entry("tax", links=cast),)),
            page("star", "actor"),
        ]
    )


def test_the_three_similarities_and_their_mix_need_no_ratings(site):
    assert parts(site, "QUERY") == {"copy": (5, 5, 1), "half": (3, 2, 0), "sections": (0, 0, 2)}
    assert [each.score for each in site.similar_items("query", mix=Mix())] == pytest.approx(
        [11 / 3, 5 / 3, 2 / 3]
    )
    assert list(parts(site, "query", mix=Mix.parse("links"))) == ["sections", "copy"]
    assert (
        site.similar_items("query", mix=Mix.parse("text=3, links"), k=1, offset=1)[0].score == 2.25
    )
    with pytest.raises(UnknownTitle, match="did you mean 'query'"):
        site.similar_items("querry")


def test_without_a_mix_items_are_ranked_as_related_pages_are(bare):
    related = bare.index.related("Space 0", k=5, keep_copies=True).related
    found = bare.similar_items("Space 0", k=5)
    assert [each.item for each in found] == [each.id for each in related] != []
    assert [each.score for each in found] == pytest.approx([e.score for e in related], abs=1e-3)


def test_ratings_bring_together_what_no_page_relates(bare):
    fans = [Rating(f"fan{n}", item, 5) for n in range(60) for item in ("Space 7", "Crime 6")]
    bare.fit([*film_site.ratings(), *fans[:2]])
    assert "Crime 6" not in [each.item for each in bare.similar_items("Space 7")]
    bare.fit(fans)
    assert "Crime 6" in [each.item for each in bare.similar_items("Space 7")]


def test_hidden_deleted_and_blocked_pages(site):
    assert parts(site, "query")["copy"][2] == 1
    apply_changes(site.store, [Hide("star"), Block("half", "query"), DeletePage("sections")])
    assert parts(site, "query") == {"copy": (5, 5, 0)}


def test_with_a_catalogue_the_answers_are_items(listed):
    apply_changes(listed.store, [page("Essay", "novel words", "new")])
    listed.delete_items([100])
    assert set(parts(listed, "Space 0", k=100)) == {str(n) for n in range(101, 108)}
    assert parts(listed, 101) == parts(listed, "Space 1")
    assert parts(listed, "Essay") == {}


@pytest.mark.parametrize("text", ["plot", "text=much", "text=0", "text=-1", "text=nan"])
def test_bad_mixes(text):
    with pytest.raises(BadInput):
        Mix.parse(text)


def test_fill_is_the_weighted_mean_of_the_users_ratings_of_neighbours(site):
    site.fit([Rating("a", "copy", 5), Rating("a", "sections", 0), Rating("b", "star", 3)])
    filled = {(user, item): (value, made) for user, item, value, made in site.fill()}
    assert filled["a", "query"] == (pytest.approx(5 * 11 / 13), True)
    assert filled["a", "sections"] == (0, False)
    assert [item for user, item in filled if user == "b"] == ["star"]
    assert ("a", "query", 5, True) in site.fill(threshold=1)
    assert ("a", "query", pytest.approx(5 / 3), True) in site.fill(Mix(0, 0, 1))
