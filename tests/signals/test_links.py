"""The link graph against a matrix."""

import numpy as np
import pytest

from seealso import Entry, Link, Page
from seealso.index import engine_of
from seealso.signals.links import IN, OUT, Links, linked


@pytest.mark.parametrize("seed", range(3))
def test_links_are_a_matrix(index_of, seed):
    matrix = np.random.default_rng(seed).random((25, 25)) < 0.2
    np.fill_diagonal(matrix, False)
    index = index_of(
        Page(f"{n:02}", (Entry("", links=tuple(Link(f"{to:02}") for to in np.flatnonzero(row))),))
        for n, row in enumerate(matrix)
    )
    with engine_of(index).reading() as reader:
        links = reader.generation[Links]
        assert (links.in_links == matrix.sum(axis=0)).all()
        assert links.pairs().tolist() == np.argwhere(np.triu(matrix | matrix.T)).tolist()
        for direction, plain in ((OUT, matrix), (IN, matrix.T)):
            shared = plain.astype(int) @ plain.T * (1 - np.eye(25))
            for page in range(25):
                query = reader.generation.query(page)
                assert linked(query, direction).tolist() == np.flatnonzero(plain[page]).tolist()
                others, counts = links.shared_neighbours(query, direction)
                assert (np.bincount(others, counts, 25) == shared[page]).all()
