"""Fills a list's slots: one for a group of near copies, and on request a spread of subjects."""

import numpy as np

from seealso.sparse.kernels import Array, kernel, leaf
from seealso.sparse.rows import Rows

_COPY_COSINE = 0.8
_LEAST_COSINE, _FEW_TERMS = 0.15, 24  # With the titles, which outweigh a text of few terms.
_FEWEST_TERMS_OF_A_COPY = 3  # Pages with fewer differ by little more than their titles anyway.


@leaf
def _cosine(vectors: Rows, a: int, b: int) -> float:
    bounds, cells = vectors
    i, j, total = bounds[a, 0], bounds[b, 0], 0.0
    while i < bounds[a, 1] and j < bounds[b, 1]:
        left, right = cells[i]["id"], cells[j]["id"]
        total += cells[i]["value"] * cells[j]["value"] * (left == right)
        i += left <= right
        j += right <= left
    return total


@leaf
def _in_row(table: Rows, number: int, term: int) -> bool:
    for cell in range(table.bounds[number, 0], table.bounds[number, 1]):
        if table.cells[cell]["id"] == term:
            return True
    return False


@leaf
def _are_copies(vectors: Rows, words: Rows, titles: Rows, idf: Array, a: int, b: int) -> bool:
    """Compare the texts without the titles, which copies do not share."""
    bounds, cells = words
    i, j = bounds[a, 0], bounds[b, 0]
    sizes = bounds[a, 1] - i, bounds[b, 1] - j
    if abs(sizes[0] - sizes[1]) > 8 + max(sizes) // 5:
        return False
    if sizes[0] > _FEW_TERMS and _cosine(vectors, a, b) < _LEAST_COSINE:  # Far quicker.
        return False
    product = left_square = right_square = 0.0
    shared = 0
    while i < bounds[a, 1] or j < bounds[b, 1]:
        left = cells[i]["id"] if i < bounds[a, 1] else len(idf)
        right = cells[j]["id"] if j < bounds[b, 1] else len(idf)
        term = min(left, right)
        if not (_in_row(titles, a, term) or _in_row(titles, b, term)):
            # The root, so that one changed word does not outweigh a text that several pages have.
            product += idf[term] ** 0.5 * (left == right)
            left_square += idf[term] ** 0.5 * (left == term)
            right_square += idf[term] ** 0.5 * (right == term)
            shared += left == right and idf[term] > 0
        i += left == term
        j += right == term
    enough = _COPY_COSINE * np.sqrt(left_square * right_square)
    return shared >= _FEWEST_TERMS_OF_A_COPY and product >= enough


@kernel
def pick(
    vectors: Rows,
    words: Rows,
    titles: Rows,
    idf: Array,
    pages: Array,
    scores: Array,
    kept: int,
    wanted: int,
    diversity: float,
    one_copy: bool,
) -> Array:
    """Choose places in `pages`, which come best first after the `kept` ones that stay.

    With diversity, a page loses that share of the top score times its likeness to those chosen.
    """
    chosen = np.empty(min(max(wanted, kept), len(pages)), np.int64)
    likeness = np.zeros(len(pages), np.float32)
    spent = np.zeros(len(pages), np.bool_)
    top = scores[kept] if kept < len(pages) else 0
    count = first = 0
    while count < len(chosen) and first < len(pages):
        at = first
        if diversity > 0 and count >= kept:
            best = -np.inf
            for other in range(first, len(pages)):
                worth = (1 - diversity) * scores[other] - diversity * top * likeness[other]
                if worth > best and not spent[other]:
                    at, best = other, worth
        spent[at] = True
        while first < len(pages) and spent[first]:
            first += 1
        copy = False
        for earlier in chosen[: count * (one_copy and at >= kept)]:
            copy = copy or _are_copies(vectors, words, titles, idf, pages[at], pages[earlier])
        if not copy:
            chosen[count] = at
            count += 1
            for other in range(first, len(pages) * (diversity > 0)):
                likeness[other] = max(likeness[other], _cosine(vectors, pages[at], pages[other]))
    return chosen[:count]
