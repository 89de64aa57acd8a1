"""Candidates from the pages' nearest neighbours, which find what no signal proposes by itself.

Relatedness is nearly symmetric and nearly transitive. So a page is tried with the pages that have
it among their nearest, with its neighbours' neighbours, and with the pages that share them.
"""

import numpy as np

from seealso.generation.parts import Batch, Part, Query
from seealso.models.blend.breadth import breadth_of
from seealso.models.blend.neighbours import NEAREST, NEARNESS, Neighbours
from seealso.search.postings import EXHAUSTIVE, heaviest_ids, nearest, unchanging
from seealso.sparse import rows, tables
from seealso.sparse.kernels import Array
from seealso.sparse.tables import Table


class NeighbourGraph(Part):
    """Of the pages as they were built."""

    onward: Table  # For each page: (one of its nearest, how near), the nearest first.
    admirers: Table  # The reverse. This is how an orphan gets into a list.

    def index(self, batch: Batch) -> None:
        self.store(onward=_as_table(self.generation[Neighbours].pools))
        most = breadth_of(self.generation).admirers
        self.store(admirers=tables.inverted(self.onward, len(batch.pages), most))

    def candidates(self, query: Query, allowed: Array) -> list[Array]:
        """The pages' own pools and more. Each is [asking page, place], as a signal's are."""
        pools = self.generation[Neighbours].pools_of(query)
        own, numbers = _as_table(pools), np.arange(len(pools))
        breadth = breadth_of(self.generation)
        admirers = tables.copied(
            self.admirers, np.where(query.pages < len(self.admirers.starts), query.pages, -1)
        )
        return [
            pools - 1,
            heaviest_ids(admirers, numbers, breadth.admirers, allowed),
            nearest(unchanging(self.onward), own, numbers, EXHAUSTIVE, breadth.onward, allowed),
            nearest(unchanging(self.admirers), own, numbers, EXHAUSTIVE, breadth.onward, allowed),
        ]


def _as_table(pools: Array) -> Table:
    filled = pools[:, :NEAREST] > 0
    cells = rows.cells_of(pools[:, :NEAREST][filled] - 1, NEARNESS[filled.nonzero()[1]])
    return tables.of(rows.packed(filled.sum(axis=1), cells))
