"""A warmed index, which has its words in memory, reads a text as one that asks the store."""

from seealso import Index
from seealso.generation.lexicon import LEXICON
from seealso.index import engine_of
from support.invented_sites import page, unrelated_pages


def test_also_with_unknown_words_and_later_ones(index_of):
    warm = index_of([page("otter", "otters swim in rivers"), *unrelated_pages(5)])
    warm.warm_up()
    warm.apply([page("heron", "herons wade in a river")])
    text = "Otters, swimming zebras and herons in rivers"
    with (
        Index(warm.folder) as cold,
        engine_of(cold).reading() as plain,
        engine_of(warm).reading() as quick,
    ):
        assert quick.generation.cache.peek(LEXICON)
        expected, found = (each.draft(text).source.batch.corpus.tokens for each in (plain, quick))
    assert found.cells.tolist() == expected.cells.tolist()
    assert (found.cells[2:-1] >= 0).tolist() == [True, True, False, False, True, True, True]
