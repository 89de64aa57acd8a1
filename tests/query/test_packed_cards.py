"""An index that has packed its cards finds the pages and the cards that the store has."""

import datetime
from dataclasses import replace
from itertools import product

import pytest

from seealso.changes import DeletePage, Hide, Rename, SetFields
from seealso.errors import UnknownTitle
from seealso.query import packed_cards
from seealso.storage.reads.facets import cards
from support.invented_sites import topic_site


def assert_as_in_the_store(reader, names):
    for name, scope in product(names, ("", "b", "any")):
        if key := reader.snapshot.find(name, scope):
            assert reader.require(name, scope) == key
        else:
            with pytest.raises(UnknownTitle):
                reader.require(name, scope)
    stored = cards(reader.snapshot)
    assert reader.cards(list(reader.numbers(stored))) == list(stored.values())


@pytest.mark.parametrize("room", [1 << 20, 500], ids=["all", "some"])
def test_through_changes_and_a_rebuild(index_of, monkeypatch, room):
    monkeypatch.setattr(packed_cards, "_MOST_BYTES", room)
    monkeypatch.setattr(packed_cards, "_KEYS_AT_ONCE", 7)
    pages = topic_site(pages=40, topics=2)
    pages[0] = replace(pages[0], fields={"day": datetime.date(2024, 1, 2), "tags": ("a", "b")})
    pages[1] = replace(pages[1], scope="b")
    pages[2] = replace(pages[2], title=pages[1].id)  # Outside that scope, this page wins.
    names = [page.id for page in pages] + ["new", "renamed"]
    index = index_of(pages)
    index.warm_up()
    steps = (
        [SetFields(names[3], {"price": 2})],
        [Hide(names[4]), DeletePage(names[5]), Rename(names[6], "renamed")],
        [replace(pages[7], id="new", title="new"), replace(pages[8], hidden=True)],
    )
    for changes in steps:
        with index.reading() as earlier:
            index.apply(changes)
            with index.reading() as later:
                assert_as_in_the_store(later, names)
            assert_as_in_the_store(earlier, names)
    index.apply([SetFields(names[9], {"price": 3})])
    index.rebuild()  # Which trims the log.
    with index.reading() as rebuilt:
        assert_as_in_the_store(rebuilt, names)
