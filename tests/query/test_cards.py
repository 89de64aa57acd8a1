"""Cached cards are those that the store would give."""

import datetime
from dataclasses import replace

import pytest

from seealso.changes import DeletePage, Hide, Rename, SetFields
from seealso.index import engine_of
from seealso.storage.reads.facets import cards
from support.invented_sites import topic_site

NAMES = [page.id for page in topic_site(pages=40, topics=2)] + ["new", "renamed"]


def assert_as_in_the_store(reader):
    stored = cards(reader.snapshot)
    assert reader.cards(list(stored)) == list(stored.values())
    for name in NAMES:
        assert reader.card_cache.key_of(reader.snapshot, name) in (None, reader.snapshot.find(name))


@pytest.mark.parametrize("room", [1 << 20, 4_000], ids=["all", "some"])
def test_through_changes_and_a_rebuild(index_of, monkeypatch, room):
    monkeypatch.setattr("seealso.query.cards._MOST_BYTES", room)
    monkeypatch.setattr("seealso.query.cards._KEYS_AT_ONCE", 7)
    pages = topic_site(pages=40, topics=2)
    pages[0] = replace(pages[0], fields={"day": datetime.date(2024, 1, 2), "tags": ("a", "b")})
    pages[1] = replace(pages[1], scope="b")
    pages[2] = replace(pages[2], title=pages[1].id)  # Outside that scope, this page has the name.
    index = index_of(pages)
    reading = engine_of(index).reading
    with reading() as reader:
        reader.load_cards()
        assert reader.card_cache.key_of(reader.snapshot, NAMES[0])
    steps = (
        [SetFields(NAMES[3], {"price": 2})],
        [Hide(NAMES[4]), DeletePage(NAMES[5]), Rename(NAMES[6], "renamed")],
        [replace(pages[7], id="new", title="new"), replace(pages[8], hidden=True)],
    )
    for changes in steps:
        with reading() as earlier:
            index.apply(changes)
            for _ in range(2):  # Neither may leave its own cards for the other.
                with reading() as later:
                    assert_as_in_the_store(later)
                assert_as_in_the_store(earlier)
    index.apply([SetFields(NAMES[9], {"price": 3})])
    index.rebuild()  # Which trims the log.
    with reading() as rebuilt:
        assert_as_in_the_store(rebuilt)


def test_a_caller_may_change_the_fields_of_a_result(index_of):
    pages = [replace(page, fields={"price": 1}) for page in topic_site(pages=20, topics=2)]
    index = index_of(pages)
    index.related(pages[0].id).related[0].fields.clear()
    assert index.related(pages[0].id).related[0].fields == {"price": 1}
