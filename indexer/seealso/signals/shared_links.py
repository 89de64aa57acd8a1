"""Pages that link to the same pages, or that the same pages link to.

A neighbour that many pages have, such as an index or a link in a footer, counts for little.
"""

from collections.abc import Iterator

import numpy as np

from seealso.generation.page_text import PageText
from seealso.generation.parts import Described, PageArray, PageRows, Query
from seealso.queries import Reason, ReasonKind
from seealso.signals.base import NAMES_IN_A_REASON, Features, Pairs, Signal
from seealso.signals.links import IN, OUT, Links, linked
from seealso.signals.terms import rarity
from seealso.sparse import rows
from seealso.sparse.kernels import Array
from seealso.sparse.pairs import products
from seealso.sparse.postings import heaviest_ids, nearest, unchanging
from seealso.sparse.rows import Rows

_NEIGHBOURS_KEPT = 48
_LINKS_FOLLOWED_A_CANDIDATE = 60
_REASONS: tuple[tuple[ReasonKind, int, str], ...] = (
    ("linked_from_same", IN, "linked from the same"),
    ("links_to_same", OUT, "links to the same"),
)


class SharedLinks(Signal):
    STEP = "Weighing links"

    targets: PageRows  # (page that this one links to, weight), of length 1.
    sources: PageRows  # (page that links to this one, weight), of length 1.
    degrees: PageArray  # [page, (out, in)], as they were when the page last changed.

    def describe(self, batch: Query) -> Described:
        links = self.generation[Links]
        own = rows.take(batch.source[Links].adjacency, batch.rows)
        targets, sources = (rows.where(own, own.cells["value"] != other) for other in (IN, OUT))
        return {
            "targets": self._weighed(targets, links.in_links[targets.cells["id"]]),
            "sources": self._weighed(sources, rows.lengths(links.adjacency, sources.cells["id"])),
            "degrees": np.column_stack([rows.lengths(targets), rows.lengths(sources)]).astype("i4"),
        }

    def _weighed(self, neighbours: Rows, degrees: Array) -> Rows:
        weights = rarity(degrees, len(self.generation[Links].in_links))
        return rows.unit_vectors(neighbours, weights, _NEIGHBOURS_KEPT)

    def candidates(self, query: Query, count: int, allowed: Array) -> Array:
        own, budget = query.source[SharedLinks], _LINKS_FOLLOWED_A_CANDIDATE * count
        onward = unchanging(self.generation[Links].adjacency, len(allowed))
        found = []
        for neighbours in (own.targets, own.sources):
            found.append(heaviest_ids(neighbours, query.rows, count, allowed))
            found.append(nearest(onward, neighbours, query.rows, budget, count // 2, allowed))
        return np.hstack(found)

    def features(self, pairs: Pairs) -> Features:
        (query, others), width = pairs, len(self.degrees)
        own = query.source[SharedLinks]
        return {
            "same_targets": products(own.targets, query.rows, self.targets, others, width)[0],
            "same_sources": products(own.sources, query.rows, self.sources, others, width)[0],
            "links_to_source": products(own.targets, query.rows, self.sources, others, width)[0],
            "linked_by_target": products(own.sources, query.rows, self.targets, others, width)[0],
        }

    def traits(self, query: Query) -> Features:
        out_links, in_links = np.log1p(query.source[SharedLinks].degrees[query.rows]).T
        return {"out_links": out_links, "in_links": in_links}

    def reasons(self, asked: PageText, other: int) -> Iterator[Reason]:
        adjacency = self.generation[Links].adjacency
        for kind, direction, words in _REASONS:
            its = linked(self.generation.query(other), direction)
            shared = np.intersect1d(linked(asked.query, direction), its)
            if count := len(shared):
                rarest = shared[np.argsort(rows.lengths(adjacency, shared), kind="stable")]
                text = f"{words} page" if count == 1 else f"{words} {count} pages"
                yield Reason(kind, text, tuple(asked.titles(rarest[:NAMES_IN_A_REASON])), count)
