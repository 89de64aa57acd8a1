"""The link graph, as one row of neighbours a page, each marked with the link's direction."""

from collections.abc import Iterator

import numpy as np

from seealso.generation.page_text import PageText
from seealso.generation.pages import PageTable
from seealso.generation.parts import Batch, Described, PageArray, PageRows, Query
from seealso.queries import Reason
from seealso.signals.base import Features, Pairs, Signal
from seealso.sparse import in_place, rows, tables
from seealso.sparse.kernels import Array
from seealso.sparse.pairs import values_at
from seealso.sparse.rows import Rows

OUT, IN, BOTH = 1, 2, 3


class Links(Signal):
    FEATURES = ("links_to", "links_back", "linked")
    TRAITS = ("out_links", "in_links")
    BETWEEN_PAGES = True

    adjacency: PageRows  # (page, direction), in the order of the pages.
    in_links: PageArray
    targets: PageArray  # The paper's name for the long pages that have few in-links.
    last_target: Array  # The length and the number of the page that only just became one.

    def describe(self, batch: Batch) -> Described:
        table, keys = self.generation[PageTable], batch.corpus.keys
        if batch.is_draft and not len(batch.corpus.links):
            return {}
        ends = np.concatenate([batch.corpus.links, batch.corpus.links[:, ::-1]])
        directions = np.repeat([OUT, IN], len(batch.corpus.links))
        places = np.full(max(ends.max(initial=0), keys.max(initial=0)) + 1, -1, np.int32)
        places[keys[batch.shown]] = np.flatnonzero(batch.shown)
        own, others = places[ends[:, 0]], table.numbers_of(ends[:, 1])
        kept = (own >= 0) & (others >= 0)
        kept[kept] = table.shown[others[kept]]
        adjacency = rows.tally(own[kept], others[kept], len(keys), directions[kept])
        return {
            "adjacency": tables.of(adjacency, tables.COUNTS),
            "in_links": in_link_counts(adjacency),
        }

    def index(self, batch: Batch) -> None:
        lengths, settings = self.generation[PageTable].lengths, self.generation.facts.settings
        by_length = np.argsort(-lengths, kind="stable")
        little_linked = by_length[self.in_links[by_length] <= settings.target_in_links]
        targets = np.zeros(len(lengths), bool)
        targets[little_linked[: settings.targets]] = True
        last = little_linked[settings.targets - 1 : settings.targets + 1]
        bar = [lengths[last[0]], last[0]] if len(last) > 1 else [-1, 0]
        self.store(targets=targets, last_target=np.array(bar, np.int64))

    def update(self, pages: Array, described: Described) -> None:
        """The other ends of the pages' old and new links change too."""
        old, new = (
            tables.take(self.adjacency, pages).cells["id"],
            tables.take(described["adjacency"]),
        )
        in_place.remove(self.adjacency, old, pages)
        super().update(pages, described)
        new = rows.where(new, ~np.isin(new.cells["id"], pages))
        seen_from_there = np.where(new.cells["value"] == BOTH, BOTH, BOTH - new.cells["value"])
        mirror = rows.cells_of(pages[rows.owners(new)], seen_from_there)
        self.adjacency = in_place.inserted(self.adjacency, new.cells["id"], mirror, by_weight=False)

        table = self.generation[PageTable]
        touched = np.unique(np.concatenate([pages, old, new.cells["id"]]))
        self.in_links[touched] = in_link_counts(tables.take(self.adjacency, touched))
        lengths, (shortest, last) = table.lengths[touched], self.last_target
        self.targets[touched] = (
            table.shown[touched]
            & (self.in_links[touched] <= self.generation.facts.settings.target_in_links)
            & (lengths + (touched <= last) > shortest)
        )

    def features(self, pairs: Pairs) -> Features:
        (query, others), width = pairs, len(self.in_links)
        direction = values_at(query.source[Links].adjacency, query.rows, others, width)[0]
        out, back = ((direction.astype(np.int8) & way > 0).astype("f4") for way in (OUT, IN))
        return {"links_to": out, "links_back": back, "linked": (out + back) / 2}

    def traits(self, query: Query) -> Features:
        own = query.source[Links]
        links = tables.take(own.adjacency, query.rows)
        out_links = rows.lengths(rows.where(links, links.cells["value"] != IN))
        return {"out_links": out_links, "in_links": own.in_links[query.rows]}

    def reasons(self, asked: PageText, other: int) -> Iterator[Reason]:
        if other in linked(asked.query, IN):
            yield Reason("links_here", "links here")
        if other in linked(asked.query, OUT):
            yield Reason("linked_from_here", "linked from here")

    def shared_neighbours(self, query: Query, direction: int) -> tuple[Array, Array]:
        """Count, for other pages, those that link to both (IN) or that both link to (OUT)."""
        cells = tables.take(self.adjacency, linked(query, direction)).cells
        others = cells["id"][(cells["value"] != direction) & (cells["id"] != query.page)]
        return np.unique(others, return_counts=True)

    def pairs(self) -> Array:
        """Every linked pair, as sorted rows of [lower page, higher page]."""
        packed = tables.take(self.adjacency)
        pairs = np.column_stack([rows.owners(packed), packed.cells["id"]])
        pairs = pairs[pairs[:, 0] < pairs[:, 1]]
        return pairs[np.lexsort(pairs.T[::-1])]


def linked(query: Query, direction: int) -> Array:
    """The pages that this one links to (OUT), that link to it (IN), or either (BOTH)."""
    cells = tables.row(query.source[Links].adjacency, query.row)
    return cells["id"][cells["value"].astype(np.int8) & direction > 0]


def in_link_counts(adjacency: Rows) -> Array:
    """Of packed rows."""
    incoming = rows.owners(adjacency)[adjacency.cells["value"] != OUT]
    return np.bincount(incoming, minlength=len(adjacency.starts)).astype(np.int32)
