"""Cards that were encoded ahead give the pages and the replies that the store would."""

import datetime
from dataclasses import replace

import pytest

from seealso.changes import DeletePage, Hide, Rename, SetFields
from seealso.query.listings import KeyedList
from seealso.storage.reads.facets import cards
from seealso_server import encoded_cards
from seealso_server.encoded_cards import EncodedCards
from support.invented_sites import topic_site


def assert_as_in_the_store(ahead, reader, names):
    valid, keys = ahead.valid_for(reader.snapshot), list(cards(reader.snapshot))
    for name in names:
        assert valid.key_of(name) in (None, reader.snapshot.find(name))
    for key in keys:
        found = KeyedList(key, keys, [0.5] * len(keys), False)
        assert valid.reply(found, reader) == EncodedCards().reply(found, reader)


@pytest.mark.parametrize("room", [1 << 20, 500], ids=["all", "some"])
def test_through_changes_and_a_rebuild(index_of, monkeypatch, room):
    monkeypatch.setattr(encoded_cards, "_MOST_BYTES", room)
    monkeypatch.setattr(encoded_cards, "_KEYS_AT_ONCE", 7)
    pages = topic_site(pages=40, topics=2)
    pages[0] = replace(pages[0], fields={"day": datetime.date(2024, 1, 2), "tags": ("a", "b")})
    pages[1] = replace(pages[1], scope="b")
    pages[2] = replace(pages[2], title=pages[1].id)  # Outside that scope, this page wins.
    names = [page.id for page in pages] + ["new", "renamed"]
    index = index_of(pages)
    with index.reading() as reader:
        ahead = EncodedCards(reader.snapshot, len(reader.table.numbers) - 1)
    assert sum(map(bool, map(ahead.key_of, names))) > (30 if room > 500 else 3)
    steps = (
        [SetFields(names[3], {"price": 2})],
        [Hide(names[4]), DeletePage(names[5]), Rename(names[6], "renamed")],
        [replace(pages[7], id="new", title="new"), replace(pages[8], hidden=True)],
    )
    for changes in steps:
        with index.reading() as earlier:
            index.apply(changes)
            with index.reading() as later:
                assert_as_in_the_store(ahead, later, names)
            assert_as_in_the_store(ahead, earlier, names)
    index.apply([SetFields(names[9], {"price": 3})])
    index.rebuild()  # Which trims the log.
    with index.reading() as rebuilt:
        assert_as_in_the_store(ahead, rebuilt, names)
