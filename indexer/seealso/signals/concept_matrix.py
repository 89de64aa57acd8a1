"""The concepts' counts of terms, laid out for products. `con` spends its time in these."""

from typing import NamedTuple

import numpy as np

from seealso.sparse import rows, tables
from seealso.sparse.kernels import Array, kernel
from seealso.sparse.rows import Rows
from seealso.sparse.tables import Table, cell, span

_DENSE_SHARE = 1 / 8  # A term that so many concepts have is quicker to read with its zeros.
_MOST_A_BYTE, _AT_ONCE = 255, 4


class ConceptMatrix(NamedTuple):
    """The sum of a dense part and a sparse one."""

    dense_row: Array  # By term, or -1.
    dense: Array  # [row, concept]
    sparse: Rows  # By term: concept << 8 | count.


def concept_matrix(postings: Table, concepts: int) -> ConceptMatrix:
    common = tables.lengths(postings) > _DENSE_SHARE * concepts
    dense_row = np.where(common, common.cumsum() - 1, -1)
    dense, parts = np.zeros((np.count_nonzero(common), concepts), np.uint8), []
    for terms in np.array_split(np.arange(len(common)), 16):
        part = tables.take(postings, terms)
        row, counts = dense_row[terms].repeat(rows.lengths(part)), part.cells["value"]
        moved = np.minimum(counts, _MOST_A_BYTE) * (row >= 0)
        dense[row[row >= 0], part.cells["id"][row >= 0]] = moved[row >= 0]
        counts -= moved
        starts, ends, cells = rows.shared_out(rows.where(part, counts > 0), _MOST_A_BYTE)
        parts.append(
            Rows(starts, ends, cells["id"].astype("u4") << 8 | cells["value"].astype("u4"))
        )
    return ConceptMatrix(dense_row, dense, rows.joined(parts))


def by_concept(
    matrix: ConceptMatrix, counts: Table, numbers: Array, weights: Array, scales: Array
) -> tuple[Array, Array]:
    """Multiply rows of counts by the weights, the matrix and the scales.

    Returns the length of each result, and the last result itself.
    """
    lengths, last = np.empty(len(numbers), np.float32), np.empty(len(scales), np.float32)
    terms = int(tables.lengths(counts, numbers).max(initial=0)) + _AT_ONCE
    room = np.zeros(terms, np.uint32), np.empty(terms, np.float32)
    _by_concept(matrix, counts, numbers, weights, scales, *room, last, lengths)
    return lengths, last


@kernel
def _by_concept(
    matrix: ConceptMatrix,
    counts: Table,
    numbers: Array,
    weights: Array,
    scales: Array,
    lines: Array,
    factors: Array,
    found: Array,
    lengths: Array,
) -> None:
    dense_row, dense, (starts, ends, cells) = matrix
    for row in range(len(numbers)):
        for concept in range(len(found)):
            found[concept] = 0
        size = 0
        for at in range(*span(counts, numbers[row])):
            term, count = cell(counts, at)
            if term < len(dense_row):
                weight = count * weights[term]
                for place in range(np.uint64(starts[term]), np.uint64(ends[term])):
                    found[np.uint32(cells[place] >> 8)] += weight * np.float32(
                        np.uint8(cells[place])
                    )
                lines[size], factors[size] = max(dense_row[term], 0), weight
                size += dense_row[term] >= 0
        for at in range(size, size + _AT_ONCE):
            factors[at] = 0
        for at in range(0, size, _AT_ONCE):  # Several at once, since the stores are what costs.
            i, j, k, m = lines[at], lines[at + 1], lines[at + 2], lines[at + 3]
            a, b, c, d = factors[at], factors[at + 1], factors[at + 2], factors[at + 3]
            for concept in range(len(found)):
                pair = a * np.float32(dense[i, concept]) + b * np.float32(dense[j, concept])
                pair += c * np.float32(dense[k, concept]) + d * np.float32(dense[m, concept])
                found[concept] += pair
        squares = np.float32(0)
        for concept in range(len(found)):
            found[concept] *= scales[concept]
            squares += found[concept] * found[concept]
        lengths[row] = np.sqrt(squares)


def by_term(matrix: ConceptMatrix, weights: Array, idf: Array) -> Array:
    """The sum of the concepts' counts, each times its weight, and times the idf squared."""
    found = np.zeros(len(idf), np.float32)
    _by_term(matrix, weights, idf, np.empty(len(matrix.dense), np.float32), found)
    return found


@kernel
def _by_term(matrix: ConceptMatrix, weights: Array, idf: Array, sums: Array, found: Array) -> None:
    dense_row, dense, (starts, ends, cells) = matrix
    last = len(dense) - 1
    for i in range(0, len(dense), _AT_ONCE):  # Several at once, since the weights' loads cost.
        j, k, m = min(i + 1, last), min(i + 2, last), min(i + 3, last)
        a = b = c = d = np.float32(0)
        for concept in range(len(weights)):
            a += weights[concept] * np.float32(dense[i, concept])
            b += weights[concept] * np.float32(dense[j, concept])
            c += weights[concept] * np.float32(dense[k, concept])
            d += weights[concept] * np.float32(dense[m, concept])
        sums[i], sums[j], sums[k], sums[m] = a, b, c, d
    for term in range(len(dense_row)):
        total = sums[dense_row[term]] if dense_row[term] >= 0 else np.float32(0)
        for place in range(np.uint64(starts[term]), np.uint64(ends[term])):
            total += weights[np.uint32(cells[place] >> 8)] * np.float32(np.uint8(cells[place]))
        found[term] = total * idf[term] * idf[term]
