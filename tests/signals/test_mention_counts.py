import numpy as np

from seealso.signals import mention_counts
from seealso.sparse import phrases, rows
from seealso.text.tokens import BODY, BREAK


def test_a_mention_in_a_title_counts_the_same_wherever_the_page_is_in_its_batch():
    idf, name = np.ones(3, np.float32), rows.packed(np.array([2]), np.array([0, BREAK], "i4"))
    table = mention_counts.with_names(phrases.new_table(), name, np.array([0]), idf)
    tokens = rows.packed(np.array([6, 6]), np.array([0, 1, BREAK, BODY, 2, BREAK] * 2, "i4"))
    first, second = mention_counts.find_mentions(table, tokens, np.array([1, 2]), idf, 3).cells
    assert first == second
