"""Random writes of every kind, with all that must hold checked after each.

SEEALSO_SEEDS asks for more and longer runs. `test_privacy.py` does the like with a server.
"""

import os
from collections import Counter
from random import Random

import pytest

from seealso import Index
from seealso.events import Events
from seealso.indexing import check
from seealso.ratings import Ratings
from support.changing_vault import ChangingVault
from support.store_sites import pages_in, visible_in

SEEDS = int(os.environ.get("SEEALSO_SEEDS", 1))


def assert_nothing_hidden_shows(vault):
    hidden = {
        name for word, ids in vault.pages().items() if word in vault.facts.hidden for name in ids
    }
    assert not hidden & visible_in(vault.folder)
    listed = {one.id for answer in vault.index.export() for one in answer.related}
    assert not hidden & (listed | {one.page for one in Events(vault.index).trending(k=100)})


def assert_all_belongs_to_the_same_pages(vault):
    facts = vault.facts
    known = {word: name for word, name in vault.shown().items() if word not in facts.forgotten}
    visitors = {one.page: one.visitors for one in Events(vault.index).trending(k=100)}
    counts = Counter(word for _, word in facts.visits)
    for word, page_id in known.items():
        assert visitors.get(page_id, 0) in (
            {counts[word]} if counts[word] > 2 else {0, counts[word]}
        )

    ratings, words = Ratings(vault.index), {page_id: word for word, page_id in known.items()}
    assert not any(ratings.ratings_of(user) for user in vault.erased)
    assert {pair: value for pair, value in facts.ratings.items() if pair[1] in known} == {
        (user, words[one.item]): one.rating
        for user, _ in facts.ratings
        for one in ratings.ratings_of(user)
        if one.item in words
    }
    assert {pair for pair in facts.pins if known.keys() >= set(pair)} == {
        (words[page_id], words[other])
        for page_id, stored in pages_in(vault.folder).items()
        for kind, other in stored.marks
        if kind == "pin" and words.keys() >= {page_id, other}
    }


def assert_all_readers_agree(vault):
    exported = list(vault.index.export())
    with Index(vault.folder) as new:
        for reader in (vault.index, new):
            assert [reader.related(answer.id) for answer in exported] == exported
        assert Events(new).trending(k=100) == Events(vault.index).trending(k=100)


@pytest.mark.parametrize("seed", range(SEEDS))
def test_all_holds_after_each_write(tmp_path, seed):
    random = Random(seed)
    vault = ChangingVault(tmp_path, random)
    with vault.index:
        writes = vault.writes() * min(SEEDS, 2)
        for write in [vault.rate, vault.back_up, *random.sample(writes, len(writes))]:
            while len(vault.shown()) < 4:
                vault.send()
            write()
            assert_nothing_hidden_shows(vault)
            assert_all_belongs_to_the_same_pages(vault)
            assert_all_readers_agree(vault)
            assert not check(vault.folder)
