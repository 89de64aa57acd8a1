"""Random changes, with the store compared to a plain model after each batch."""

from random import Random

import pytest

from seealso.errors import BadInput
from seealso.indexing import build_index, check
from support.store_model import Model, random_batch
from support.store_sites import (
    RIVER_SITE,
    change,
    links_in,
    pages_in,
    query,
    state,
    terms_in,
    visible_in,
)


def assert_same(folder, model):
    stored = pages_in(folder)
    assert {name: (p.title, set(p.aliases), list(p.entries)) for name, p in stored.items()} == {
        name: (p.title, p.aliases, p.entries) for name, p in model.pages.items()
    }
    assert visible_in(folder) == model.visible()
    assert links_in(folder) == model.links()
    pairs = "SELECT page_id, other_id FROM pair_marks WHERE kind = ?"
    assert set(query(folder, pairs, "pin")) == model.pins
    assert set(map(frozenset, query(folder, pairs, "block"))) == model.blocks
    never = query(folder, "SELECT page_id FROM marks WHERE kind = 'never_recommend'")
    assert {page_id for (page_id,) in never} == model.never


def by_key(folder):
    """What a reader holds of each page, and the links between keys."""
    keys = dict(query(folder, "SELECT id, key FROM pages"))
    pages = {
        keys[name]: (
            p.title,
            set(p.aliases),
            p.entries,
            p.hidden,
            ("never_recommend", "") in p.marks,
        )
        for name, p in pages_in(folder).items()
    }
    return pages, set(query(folder, "SELECT page, resolved FROM links WHERE resolved IS NOT NULL"))


@pytest.mark.parametrize("seed", range(3))
def test_changes_give_what_the_model_gives_and_are_logged(index, tmp_path, seed):
    random, model = Random(seed), Model().after(RIVER_SITE)
    for _ in range(50):
        batch, expected = random_batch(random, model)
        head, (old_pages, old_links) = state(index).head, by_key(index)
        if expected is None:
            with pytest.raises(BadInput):
                change(index, *batch)
        else:
            change(index, *batch)
            model = expected
        assert_same(index, model)

        logged = {key for (key,) in query(index, "SELECT page FROM log WHERE position > ?", head)}
        pages, links = by_key(index)
        assert {key for key in pages | old_pages if pages.get(key) != old_pages.get(key)} <= logged
        assert all(logged.intersection(link) for link in links ^ old_links)
    assert not check(index)

    # The bulk import of the same pages agrees with the changes that led to them.
    build_index(pages_in(index).values(), tmp_path / "bulk", language="en")
    assert links_in(tmp_path / "bulk") == model.links()
    assert terms_in(tmp_path / "bulk") == terms_in(index)
    assert pages_in(tmp_path / "bulk") == pages_in(index)
