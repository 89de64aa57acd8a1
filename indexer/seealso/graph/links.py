"""The link graph as one row of neighbours a page, each marked with the link's direction."""

import numpy as np

from seealso.sparse import rows
from seealso.sparse.kernels import Array
from seealso.sparse.rows import Rows

OUT, IN, BOTH = 1, 2, 3


def adjacency(sources: Array, targets: Array, pages: int) -> Rows:
    """From distinct links between different pages."""
    directions = np.repeat([OUT, IN], len(sources))
    ends = np.concatenate([sources, targets]), np.concatenate([targets, sources])
    return rows.tally(*ends, pages, directions)


def in_link_counts(links: Rows) -> Array:
    """Of packed rows."""
    incoming = links.cells["value"][: rows.lengths(links).sum()] != OUT
    return np.bincount(rows.owners(links)[incoming], minlength=len(links.bounds))


def neighbours(links: Rows, page: int, direction: int) -> Array:
    """The pages that this one links to (OUT), that link to it (IN), or either (BOTH)."""
    cells = rows.row(links, page)
    return cells["id"][cells["value"].astype(np.int8) & direction > 0]


def turned(directions: Array) -> Array:
    """The same links as their other ends see them."""
    return np.where(directions == BOTH, BOTH, BOTH - directions)


def shared_neighbours(links: Rows, page: int, direction: int) -> tuple[Array, Array]:
    """Count, for other pages, those that link to both (IN) or that both link to (OUT)."""
    cells = rows.take(links, neighbours(links, page, direction)).cells
    others = cells["id"][(cells["value"] != direction) & (cells["id"] != page)]
    return np.unique(others, return_counts=True)
