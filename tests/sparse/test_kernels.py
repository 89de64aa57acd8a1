"""Sparse rows, selection, search and mentions, each against plain Python."""

from collections import Counter

import numpy as np
import pytest

from seealso.generation import array_files
from seealso.search.postings import EXHAUSTIVE, Postings, heaviest_ids, nearest
from seealso.signals import mention_counts
from seealso.signals.concept_matrix import by_concept, by_term, concept_matrix
from seealso.signals.concepts import left_vectors
from seealso.sparse import in_place, pairs, phrases, rows, tables
from seealso.sparse.dense import dots
from seealso.sparse.hashes import places_in
from seealso.sparse.kernels import allocating_kernel
from seealso.sparse.top_k import best
from seealso.sparse.vectors import vectors_of
from seealso.text.tokens import BODY, BREAK

pytestmark = pytest.mark.parametrize("seed", range(5))


def random_matrix(rng, height=30, width=20, most=8):
    """Small counts, so that sums are exact and ties are many. Some rows and columns are empty."""
    filled = rng.random((height, width)) < rng.random((height, 1)) - 0.2
    filled[:, rng.integers(width)] = False
    return (rng.integers(1, most + 1, (height, width)) * filled).astype(np.float32)


def as_rows(matrix):
    numbers, columns = np.nonzero(matrix)
    return rows.tally(numbers, columns, len(matrix), matrix[numbers, columns])


def as_table(matrix):
    return tables.of(as_rows(matrix), tables.COUNTS)


def as_dense(given, width):
    given = tables.take(given) if isinstance(given, tables.Table) else given
    matrix = np.zeros((len(given.starts), width), np.float32)
    for number in range(len(matrix)):
        for column, value in rows.row(given, number).tolist():
            assert matrix[number, column] == 0, "an id stands twice in a row"
            matrix[number, column] = value
    return matrix


def is_heaviest_first(table):
    values = (tables.row(table, number)["value"].tolist() for number in range(len(table.starts)))
    return all(row == sorted(row, reverse=True) for row in values)


def plain_best(values, k):
    return sorted(
        (at for at, value in values.items() if value > 0), key=lambda at: (-values[at], at)
    )[:k]


def test_rows_are_a_matrix(seed):
    rng = np.random.default_rng(seed)
    matrix = random_matrix(rng)
    table, chosen = as_rows(matrix), rng.integers(30, size=12)

    assert (rows.as_matrix(table, 20).toarray() == matrix).all()
    assert (as_dense(rows.take(table, chosen), 20) == matrix[chosen]).all()
    assert (as_dense(rows.joined([table, table]), 20) == np.vstack([matrix, matrix])).all()
    assert (as_dense(rows.between(table, 4, 9), 20) == matrix[4:9]).all()
    heavy = rows.where(table, table.cells["value"] > 4)
    assert (as_dense(heavy, 20) == matrix * (matrix > 4)).all()
    top = rows.heaviest(table, 3, table.cells["value"])
    for number, values in enumerate(matrix):
        assert rows.row(top, number)["id"].tolist() == sorted(
            plain_best(dict(enumerate(values)), 3)
        )
    vectors, lengths = rows.unit_vectors(table, table.cells["value"])
    assert lengths == pytest.approx(np.linalg.norm(matrix, axis=1))
    assert as_dense(vectors, 20) * lengths[:, None] == pytest.approx(matrix, abs=1e-5)


@pytest.mark.parametrize(("width", "most"), [(2, 1), (20, 8), (70_000, 3_000_000)])
def test_a_table_keeps_counts_of_any_size(seed, width, most):
    rng = np.random.default_rng(seed)
    matrix, small, chosen = random_matrix(rng, 9, width, most), random_matrix(rng, 9, 2), [7, 0, 7]
    table, small = as_table(matrix), np.pad(small, ((0, 0), (0, width - 2)))
    assert (rows.as_matrix(tables.take(table, chosen), width).toarray() == matrix[chosen]).all()
    assert (
        as_dense(tables.copied(table, np.array([7, -1])), width) == [matrix[7], 0 * matrix[0]]
    ).all()
    both = tables.take(tables.joined([as_table(small), table]))
    assert (rows.as_matrix(both, width).toarray() == np.vstack([small, matrix])).all()
    assert (
        rows.as_matrix(tables.take(tables.inverted(table, width)), 9).toarray() == matrix.T
    ).all()


def test_a_table_keeps_weights_nearly_and_rounds_them_once(seed):
    weights = np.random.default_rng(seed).random((30, 20), np.float32) ** 4
    kept = tables.take(tables.of(as_rows(weights)))
    assert np.sqrt(as_dense(kept, 20)) == pytest.approx(np.sqrt(weights), abs=1 / 63)
    assert kept.cells["value"].all()
    assert (tables.take(tables.of(kept)).cells == kept.cells).all()


def test_a_count_that_cells_share_is_still_one_count(seed):
    matrix = random_matrix(np.random.default_rng(seed), width=3, most=30)
    shared = tables.of(rows.shared_out(as_rows(matrix), 7), tables.COUNTS)
    assert shared.code_bits == 3
    assert (as_dense(rows.summed(tables.take(shared)), 3) == matrix).all()
    sums = np.array([dots(shared, np.arange(30), np.ones(3, "f4"), s) for s in (False, True)])
    assert (sums == [matrix.sum(axis=1), (matrix**2).sum(axis=1)]).all()
    tables.count_rows(shared, holders := np.zeros(3, np.int32))
    assert (holders == np.count_nonzero(matrix, axis=0)).all()


def test_inverted_rows_keep_the_heaviest_first(seed):
    matrix = random_matrix(np.random.default_rng(seed))
    heads = tables.inverted(as_table(matrix), 20, most=4)
    for number, column in enumerate(matrix.T):
        assert tables.row(heads, number)["id"].tolist() == plain_best(dict(enumerate(column)), 4)


def test_ids_are_counted_as_they_first_come(seed):
    ids = np.random.default_rng(seed).integers(-2, 9, (6, 15), np.int32)
    counted = rows.counted(rows.packed(np.full(6, 15), ids.ravel()), 9)
    for number, row in enumerate(ids):
        assert rows.row(counted, number).tolist() == [*Counter(row[row >= 0].tolist()).items()]


@pytest.mark.parametrize("damped", [False, True])
def test_vectors_are_counted_weighed_cut_and_scaled(seed, damped):
    rng = np.random.default_rng(seed)
    ids, times = rng.integers(-2, 9, (6, 15), np.int32), rng.integers(3, size=(6, 15)).astype("f4")
    by_id, norms = rng.random(9, np.float32), np.arange(6, dtype=np.float32)
    given = rows.packed(np.full(6, 15), ids.ravel())
    table = vectors_of(given, by_id[given.cells], 9, 4, damped, times.ravel(), norms)
    for number, row in enumerate(ids):
        counts = np.bincount(row[row >= 0], times[number][row >= 0], 9)
        weights = by_id * (
            (np.log(counts.clip(1)) + 1) * (counts > 0) if damped else np.isin(range(9), row)
        )
        weights[weights.argsort()[:-4]] = 0
        assert norms[number] == pytest.approx(np.hypot(number, np.linalg.norm(weights)))
        assert as_dense(table, 9)[number] == pytest.approx(weights / norms[number], abs=0.02)


def test_hashes_are_found(seed):
    hashes = np.random.default_rng(seed).integers(-(2**63), 2**63, 50 * seed)
    known = sorted(hashes[::2].tolist())
    expected = [known.index(each) if each in known else -1 for each in [*hashes, 5]]
    assert places_in(np.array(known, np.int64), np.append(hashes, 5)).tolist() == expected


def test_tally_counts_repeats(seed):
    pairs = np.random.default_rng(seed).integers(6, size=(80, 2))
    counted = as_dense(rows.tally(*pairs.T, 8), 6)
    assert {at: n for at, n in np.ndenumerate(counted) if n} == Counter(map(tuple, pairs.tolist()))


def test_products_are_a_matrix_s(seed):
    rng = np.random.default_rng(seed)
    matrix, chosen = random_matrix(rng), rng.integers(30, size=12).astype(np.int32)
    table, vector = as_table(matrix), rng.integers(5, size=20).astype(np.float32)
    terms = matrix[chosen] * vector
    assert (dots(table, chosen, vector) == terms.sum(axis=1)).all()

    second, own = random_matrix(rng), np.sort(rng.integers(5, size=12))
    terms, also = matrix[own] * matrix[chosen], (second[own] * matrix[chosen]).sum(axis=1)
    found = pairs.products(table, own, table, chosen, 20, as_table(second))
    assert (found[:3] == [terms.sum(axis=1), terms.max(axis=1), also]).all()
    found = pairs.values_at(table, own, chosen % 20, 20, as_table(second))
    assert (found == [matrix[own, chosen % 20], second[own, chosen % 20]]).all()


def test_cosines_are_those_of_dense_rows(seed):
    rng = np.random.default_rng(seed)
    dense, weights = rng.integers(-20, 40, (9, 70), np.int8), rng.random(70, np.float32)
    own, others = np.sort(rng.integers(9, size=25)), rng.integers(9, size=25, dtype=np.int32)
    for found, scales in zip(
        pairs.cosines(dense, own, dense, others, weights), (1, weights), strict=True
    ):
        unit = dense * scales / np.linalg.norm(dense * scales, axis=1, keepdims=True)
        assert found == pytest.approx((unit[own] * unit[others]).sum(axis=1).clip(0), abs=1e-5)


def test_the_concept_matrix_multiplies_either_way(seed):
    rng = np.random.default_rng(seed)
    concepts = random_matrix(rng, 20, 200, most=400) * (
        rng.random((20, 200)) < rng.random((20, 1)) ** 3
    )
    matrix, pages = concept_matrix(as_table(concepts), 200), random_matrix(rng, width=24)
    assert len(matrix.dense) and len(matrix.sparse.cells)
    weights = rng.integers(4, size=200).astype(np.float32)
    assert (by_term(matrix, weights, np.full(20, 2, "f4")) == 4 * concepts @ weights).all()
    for row, page in enumerate(pages[:, :20] * weights[:20]):
        lengths, last = by_concept(matrix, as_table(pages), np.array([0, row]), weights, weights)
        assert (last == page @ concepts * weights).all()
        assert lengths[1] == pytest.approx(np.linalg.norm(last), rel=1e-5)


def test_left_vectors_are_those_of_a_full_decomposition(seed):
    matrix = random_matrix(np.random.default_rng(seed))
    left, strengths = left_vectors(as_rows(matrix), 20)
    assert strengths == pytest.approx(np.pad(np.linalg.svd(matrix)[1], (0, 236)), abs=0.02)
    assert left @ left.T @ matrix == pytest.approx(matrix, abs=0.02)


def test_edited_rows_and_their_mirror_follow_a_matrix(seed, tmp_path):
    rng = np.random.default_rng(seed)
    matrix = built = random_matrix(rng)
    array_files.save(tmp_path, "built", as_table(built))
    table, mirror = (
        array_files.load(tmp_path, "built", tables.Table),
        tables.inverted(as_table(built), 20),
    )
    for step in range(25):  # Both the ids and the counts outgrow their bits.
        matrix = np.vstack([matrix, np.zeros((rng.integers(5), 20), np.float32)])
        table = in_place.with_rows(table, len(matrix))
        changed = rng.permutation(len(matrix))[: rng.integers(1, 6)]
        matrix[changed] = random_matrix(rng, len(changed), most=8 + step * 2)
        old, new = tables.take(table, changed).cells["id"], matrix[changed]
        mirror = in_place.mirrored(mirror, changed, old, as_rows(new))
        table = in_place.assigned(table, changed, as_table(new))
        assert (as_dense(table, 20) == matrix).all()
        assert (as_dense(mirror, len(matrix)) == matrix.T).all()
        assert is_heaviest_first(mirror)
    assert (as_dense(array_files.load(tmp_path, "built", tables.Table), 20) == built).all()


def test_a_grown_array_keeps_its_values_and_adds_zeros(seed):
    rng = np.random.default_rng(seed)
    array, expected = np.empty((0, 3), np.int64), []
    for size in np.cumsum(rng.integers(5, size=30)).tolist():
        array = in_place.grown(array, size)
        assert array.tolist() == expected + [[0, 0, 0]] * (size - len(expected))
        array[:] = rng.integers(1, 99, array.shape)
        expected = array.tolist()


@allocating_kernel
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
    postings = Postings(*(tables.inverted(as_table(part), 20) for part in (built, fresh)), changed)
    queries = random_matrix(rng, 12)

    def search(budget, k):
        found = nearest(postings, as_table(queries), np.arange(12), budget, k, allowed)
        return [row[row >= 0].tolist() for row in found]

    exact = np.where(changed, queries @ fresh.T, queries @ built.T) * allowed
    for hurried, scores in zip(search(100, 10), exact, strict=True):
        assert len(set(hurried)) == len(hurried) == min(10, np.count_nonzero(scores))
        assert scores[hurried].all()
    for k in (1, 10, 500):
        assert search(EXHAUSTIVE, k) == [plain_best(dict(enumerate(row)), k) for row in exact]


def test_heaviest_ids_are_a_sort(seed):
    rng = np.random.default_rng(seed)
    matrix, allowed = random_matrix(rng), rng.random(20) < 0.7
    for found, row in zip(
        heaviest_ids(as_table(matrix), np.arange(30), 4, allowed), matrix, strict=True
    ):
        assert found[found >= 0].tolist() == plain_best(dict(enumerate(row * allowed)), 4)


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
    everyone, table = np.arange(40, dtype=np.int32), phrases.new_table()
    for part in np.array_split(everyone, 4):  # In parts, so that the table has to grow.
        table = mention_counts.with_names(
            table, packed([ended(names[at]) for at in part]), part, idf
        )
    tokens = packed([[BREAK, BODY, *ended(own)] for own in entries])
    found = mention_counts.find_mentions(table, tokens, np.arange(40), idf, 40)

    for page in range(40):
        runs = [e[at : at + n] for e in entries[page] for at in range(len(e)) for n in (1, 2, 3)]
        expected = [
            other
            for other in range(40)
            if other != page and any(name in runs and idf[name].any() for name in names[other])
        ]
        assert sorted(rows.row(found, page)["id"].tolist()) == expected
