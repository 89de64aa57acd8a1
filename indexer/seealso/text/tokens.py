"""A page as tokens: term numbers, with marks between its parts.

First comes the title, then each alias, then BODY, then each entry. A BREAK follows every name and
every entry.
"""

import numpy as np

from seealso.sparse.kernels import Array
from seealso.sparse.rows import Rows

BREAK, BODY, QUALIFIER = -1, -2, -3  # QUALIFIER stands before the bracket of "Mercury (planet)".


def up_to(tokens: Rows, mark: int) -> Rows:
    """Packed pages up to a mark, and so no longer packed: BREAK gives titles, BODY all names."""
    marks = (tokens.cells == mark).nonzero()[0]
    return Rows(tokens.starts, marks[marks.searchsorted(tokens.starts)], tokens.cells)


def by_token(by_term: Array, tokens: Rows) -> Array:
    """Each token's value. That of a mark means nothing."""
    cells = tokens.cells
    return by_term.take(cells, mode="clip") if len(by_term) else np.zeros(len(cells), by_term.dtype)


def split_names(names: Array) -> list[list[int]]:
    """One page's names as lists of terms, each also without its qualifier."""
    result, name = [], []
    for term in names.tolist():
        if term >= 0:
            name.append(term)
        elif name and term in (BREAK, QUALIFIER):
            result.append(name)
            name = [] if term == BREAK else name.copy()
    return result


def renumber(tokens: Array, numbers: Array) -> None:
    """Turn the store's term ids into term numbers, in place; marks stay."""
    with_marks = np.concatenate([numbers, [QUALIFIER, BODY, BREAK]]).astype(np.int32)
    for start in range(0, len(tokens), 1 << 22):
        part = tokens[start : start + (1 << 22)]
        part[:] = with_marks[part]
