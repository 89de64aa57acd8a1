"""Sparse rows, selection, search and mentions, each against plain Python."""

from collections import Counter

import numpy as np
import pytest

from seealso.signals import phrases
from seealso.sparse import in_place, rows
from seealso.sparse.kernels import kernel
from seealso.sparse.postings import EXHAUSTIVE, Postings, Tally, add_rows, dots, search
from seealso.sparse.top_k import best
from seealso.text.tokens import BODY, BREAK

pytestmark = pytest.mark.parametrize("seed", range(5))


def random_matrix(rng, height=30, width=20):
    """Eighths, so that sums are exact and ties are many. Some rows and columns are empty."""
    filled = rng.random((height, width)) < rng.random((height, 1)) - 0.2
    filled[:, rng.integers(width)] = False
    return (rng.integers(1, 9, (height, width)) / 8 * filled).astype(np.float32)


def as_rows(matrix):
    numbers, columns = np.nonzero(matrix)
    return rows.tally(numbers, columns, len(matrix), matrix[numbers, columns])


def as_dense(table, width):
    matrix = np.zeros((len(table.bounds), width), np.float32)
    for number in range(len(matrix)):
        for column, value in rows.row(table, number).tolist():
            assert matrix[number, column] == 0, "an id stands twice in a row"
            matrix[number, column] = value
    return matrix


def is_heaviest_first(table):
    values = (rows.row(table, number)["value"].tolist() for number in range(len(table.bounds)))
    return all(row == sorted(row, reverse=True) for row in values)


def plain_best(values, k):
    return sorted(
        (at for at, value in values.items() if value > 0), key=lambda at: (-values[at], at)
    )[:k]


def test_rows_are_a_matrix(seed):
    rng = np.random.default_rng(seed)
    matrix = random_matrix(rng)
    table, chosen = as_rows(matrix), rng.integers(30, size=12)
    scales = rng.integers(1, 4, 30).astype(np.float32)

    assert (rows.as_matrix(table, 20).toarray() == matrix).all()
    assert (as_dense(rows.take(table, chosen), 20) == matrix[chosen]).all()
    assert (as_dense(rows.joined([table, table]), 20) == np.vstack([matrix, matrix])).all()
    heavy = rows.where(table, table.cells["value"] > 0.5)
    assert (as_dense(heavy, 20) == matrix * (matrix > 0.5)).all()
    inverted = rows.inverted(table, 20, scales)
    assert (as_dense(inverted, 30) == matrix.T * scales).all()
    assert is_heaviest_first(inverted)
    top = rows.heaviest(table, 3, table.cells["value"])
    for number, values in enumerate(matrix):
        assert rows.row(top, number)["id"].tolist() == sorted(
            plain_best(dict(enumerate(values)), 3)
        )
    lengths = np.linalg.norm(matrix, axis=1, keepdims=True)
    assert as_dense(rows.unit_vectors(table, table.cells["value"]), 20) * lengths == pytest.approx(
        matrix, abs=1e-6
    )


def test_tally_counts_repeats(seed):
    pairs = np.random.default_rng(seed).integers(6, size=(80, 2))
    counted = as_dense(rows.tally(*pairs.T, 8), 6)
    assert {at: n for at, n in np.ndenumerate(counted) if n} == Counter(map(tuple, pairs.tolist()))


def test_products_are_a_matrix_s(seed):
    rng = np.random.default_rng(seed)
    matrix, chosen = random_matrix(rng), rng.integers(30, size=12).astype(np.int32)
    vector, weights = (rng.integers(5, size=size).astype(np.float32) for size in (20, 12))
    assert (dots(as_rows(matrix), chosen, vector) == matrix[chosen] @ vector).all()
    total = vector.copy()
    add_rows(as_rows(matrix), chosen, weights, total)
    assert (total == vector + weights @ matrix[chosen]).all()


def test_edited_rows_and_their_mirror_follow_a_matrix(seed):
    rng = np.random.default_rng(seed)
    matrix = random_matrix(rng)
    table, mirror = as_rows(matrix), rows.inverted(as_rows(matrix), 20)
    for _ in range(25):
        matrix = np.vstack([matrix, np.zeros((rng.integers(3), 20), np.float32)])
        table = in_place.with_rows(table, len(matrix))
        changed = rng.permutation(len(matrix))[: rng.integers(1, 6)]
        matrix[changed] = random_matrix(rng, len(changed))
        new = as_rows(matrix[changed])
        mirror = in_place.mirrored(mirror, changed, rows.take(table, changed), new)
        table = in_place.assigned(table, changed, new)
        assert (as_dense(table, 20) == matrix).all()
        assert (as_dense(mirror, len(matrix)) == matrix.T).all()
        assert is_heaviest_first(mirror)


def test_a_grown_array_keeps_its_values_and_adds_zeros(seed):
    rng = np.random.default_rng(seed)
    array, expected = np.empty((0, 3), np.int64), []
    for size in np.cumsum(rng.integers(5, size=30)).tolist():
        array = in_place.grown(array, size)
        assert array.tolist() == expected + [[0, 0, 0]] * (size - len(expected))
        array[:] = rng.integers(1, 99, array.shape)
        expected = array.tolist()


@kernel
def _best(pages, values, k):
    return best(pages, values, k)


def test_best_is_a_sort(seed):
    rng = np.random.default_rng(seed)
    for size in (0, 1, 2, 7, 200):
        pages = rng.permutation(500)[:size].astype(np.int32)
        values = (rng.integers(-2, 9, size) / 8).astype(np.float32)
        value_of = dict(zip(pages.tolist(), values.tolist(), strict=True))
        for k in (0, 1, 3, 50, 300):
            found, top = _best(pages, values, k)
            assert found.tolist() == plain_best(value_of, k)
            assert top.tolist() == [value_of[page] for page in found.tolist()]


@pytest.mark.parametrize("changed_share", [0, 0.3])
def test_search_is_a_product_and_a_sort(seed, changed_share):
    rng = np.random.default_rng(seed)
    built, fresh = random_matrix(rng, 400), random_matrix(rng, 400)
    changed, allowed = rng.random(400) < changed_share, rng.random(400) < 0.7
    fresh *= changed[:, None]
    postings = Postings(*(rows.inverted(as_rows(part), 20) for part in (built, fresh)), changed)
    tally = Tally(np.zeros(400, np.float32), np.zeros(401, np.int32))
    for query in random_matrix(rng, 12):
        terms = np.flatnonzero(query).astype(np.int32)
        exact = np.where(changed, fresh @ query, built @ query) * allowed
        for k in (1, 10, 500):
            found = search(postings, terms, query[terms], EXHAUSTIVE, k, allowed, tally)
            assert found.tolist() == plain_best(dict(enumerate(exact)), k)
        hurried = search(postings, terms, query[terms], 100, 10, allowed, tally)
        assert len(set(hurried.tolist())) == len(hurried) == min(10, np.count_nonzero(exact))
        assert exact[hurried].all()
        assert not tally.sums.any()


def test_mentions_are_names_found_term_for_term(seed):
    rng = np.random.default_rng(seed)

    def runs_of(count, longest):
        return [rng.integers(14, size=rng.integers(1, longest)).tolist() for _ in range(count)]

    def packed(lists):
        return rows.packed(
            np.array([len(each) for each in lists]), np.concatenate(lists, dtype="i4")
        )

    def ended(parts):
        return [term for part in parts for term in (*part, BREAK)]

    idf = (np.arange(14) > 1).astype(np.float32)  # Terms 0 and 1 are stop words.
    names, entries = ([runs_of(2, longest) for _ in range(40)] for longest in (4, 25))
    everyone, table = np.arange(40, dtype=np.int32), phrases.new_phrases(0)
    for part in np.array_split(everyone, 4):  # In parts, so that the table has to grow.
        table = phrases.with_names(table, packed([ended(names[at]) for at in part]), part, idf)
    tokens = packed([[BREAK, BODY, *ended(own)] for own in entries])
    found = phrases.find_mentions(table, tokens, everyone, everyone, 40)

    for page in range(40):
        runs = [e[at : at + n] for e in entries[page] for at in range(len(e)) for n in (1, 2, 3)]
        expected = [
            other
            for other in range(40)
            if other != page and any(name in runs and idf[name].any() for name in names[other])
        ]
        assert sorted(rows.row(found, page)["id"].tolist()) == expected
