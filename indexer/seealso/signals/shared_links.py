"""Pages that link to the same pages, or that the same pages link to.

A neighbour that many pages have, such as an index or a link in a footer, counts for little.
"""

from collections.abc import Iterator

import numpy as np

from seealso.generation.page_text import PageText
from seealso.generation.pages import PageTable
from seealso.generation.parts import Described, PageRows, Query
from seealso.queries import Reason, ReasonKind
from seealso.search.postings import heaviest_ids, nearest, unchanging
from seealso.signals.base import NAMES_IN_A_REASON, Features, Pairs, Signal
from seealso.signals.links import IN, OUT, Links, linked
from seealso.signals.terms import rarity
from seealso.sparse import rows, tables
from seealso.sparse.kernels import Array
from seealso.sparse.pairs import products
from seealso.sparse.rows import Rows
from seealso.sparse.tables import Table

_NEIGHBOURS_KEPT = 48
_LINKS_FOLLOWED_A_CANDIDATE = 60
_REASONS: tuple[tuple[ReasonKind, int, str], ...] = (
    ("linked_from_same", IN, "linked from the same"),
    ("links_to_same", OUT, "links to the same"),
)


class SharedLinks(Signal):
    STEP = "Weighing links"
    FEATURES = ("same_targets", "same_sources", "links_to_source", "linked_by_target")
    BETWEEN_PAGES = True

    targets: PageRows  # (page that this one links to, weight), of length 1.
    sources: PageRows  # (page that links to this one, weight), of length 1.

    def describe(self, batch: Query) -> Described:
        if batch.source[Links].blank:
            return {}
        links = self.generation[Links]
        own = tables.take(batch.source[Links].adjacency, batch.rows)
        targets, sources = (rows.where(own, own.cells["value"] != other) for other in (IN, OUT))
        return {
            "targets": self._weighed(targets, links.in_links[targets.cells["id"]]),
            "sources": self._weighed(sources, tables.lengths(links.adjacency, sources.cells["id"])),
        }

    def update(self, pages: Array, described: Described) -> None:
        """The pages that changed earlier may have gained or lost links, and so may their ends."""
        changed = self.generation.query(self.generation[PageTable].changed.nonzero()[0])
        super().update(changed.pages, self.describe(changed))

    def _weighed(self, neighbours: Rows, degrees: Array) -> Table:
        weights = rarity(degrees, len(self.generation[Links].in_links))
        return tables.of(rows.unit_vectors(neighbours, weights, _NEIGHBOURS_KEPT)[0])

    def candidates(self, query: Query, count: int, allowed: Array) -> list[Array]:
        own, budget = query.source[SharedLinks], _LINKS_FOLLOWED_A_CANDIDATE * count
        onward = unchanging(self.generation[Links].adjacency)
        found = []
        for neighbours in (own.targets, own.sources):
            found.append(heaviest_ids(neighbours, query.rows, count, allowed))
            found.append(nearest(onward, neighbours, query.rows, budget, count // 2, allowed))
        return found

    def features(self, pairs: Pairs) -> Features:
        (query, others), own = pairs, pairs.asking.source[SharedLinks]
        with_targets, with_sources = (
            products(own.targets, query.rows, theirs, others, len(theirs.starts), own.sources)
            for theirs in (self.targets, self.sources)
        )
        return {
            "same_targets": with_targets[0],
            "same_sources": with_sources[2],
            "links_to_source": with_sources[0],
            "linked_by_target": with_targets[2],
        }

    def reasons(self, asked: PageText, other: int) -> Iterator[Reason]:
        adjacency = self.generation[Links].adjacency
        for kind, direction, words in _REASONS:
            its = linked(self.generation.query(other), direction)
            shared = np.intersect1d(linked(asked.query, direction), its, assume_unique=True)
            if count := len(shared):
                rarest = shared[np.argsort(tables.lengths(adjacency, shared), kind="stable")]
                text = f"{words} page" if count == 1 else f"{words} {count} pages"
                yield Reason(kind, text, tuple(asked.titles(rarest[:NAMES_IN_A_REASON])), count)
