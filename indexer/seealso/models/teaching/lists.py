"""The lists that a site's editors made, and what those say about any two pages."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from seealso.generation.pages import PageTable
from seealso.generation.parts import Batch, Generation, PageRows, Part, Query
from seealso.generation.without_links import is_among
from seealso.models.blend.neighbours import Neighbours
from seealso.search.postings import EXHAUSTIVE, nearest, unchanging
from seealso.signals.base import Pairs
from seealso.sparse import rows, tables
from seealso.sparse.kernels import Array
from seealso.sparse.pairs import products, values_at
from seealso.sparse.tables import Table
from seealso.storage.reads.choices import answer_labels

PAIR_FEATURES = 10  # The first so many are 0 unless some list bears on the two pages.
_LONGEST_LIST = 50  # A longer one is an index.
_VOTERS, _PROPOSED = 32, 16


class Verdicts(NamedTuple):
    """Each is [pair, (page, other page)], sorted and without repeats."""

    written: Array  # In a see-also list of the page's source.
    good: Array  # Pinned, or marked good.
    bad: Array  # Blocked, or marked bad.

    @classmethod
    def of(cls, batch: Batch, links: Array) -> Self:
        """From the store's marks, and its `listed_links`."""
        marks = answer_labels(batch.snapshot)
        # An evaluation may have hidden some of the store's links from this build.
        written = links[is_among(links, batch.corpus.links)] if len(links) else links
        good = [(page, other) for page, other, kind in marks if kind in ("pin", "good")]
        bad = [(page, other) for page, other, kind in marks if kind in ("block", "bad")]
        written, *marked = (_numbered(batch, pairs) for pairs in (written, good, bad))
        is_short = np.bincount(written[:, 0]) <= _LONGEST_LIST
        return cls(written[is_short[written[:, 0]]], *marked)

    @property
    def pages(self) -> Array:
        return np.unique(np.vstack(self)[:, 0])

    def tables(self, pages: int) -> dict[str, Table]:
        """The arrays of `EditorsLists`."""
        own, others = np.unique(np.vstack([self.written, self.good]), axis=0).T
        return {
            "listed": tables.of(rows.tally(own, others, pages)),
            "listers": tables.of(rows.tally(others, own, pages)),
        }


def _numbered(batch: Batch, keys: ArrayLike) -> Array:
    pairs = batch.source[PageTable].numbers_of(np.array(keys, np.int64).reshape(-1, 2))
    return np.unique(pairs[(pairs >= 0).all(axis=1)], axis=0)


class EditorsLists(Part):
    """As they were at the build."""

    listed: PageRows  # The pages in this one's list.
    listers: PageRows  # The pages whose lists have this one.

    def candidates(self, query: Query, allowed: Array) -> list[Array]:
        """What is listed beside the page, and by its neighbours."""
        lists, voters = unchanging(self.listed), _voters(self.generation, query.pages)
        asking = (self.listers, query.rows), (voters, np.arange(len(query.rows)))
        return [nearest(lists, own, at, EXHAUSTIVE, _PROPOSED, allowed) for own, at in asking]

    def features(self, pairs: Pairs) -> Array:
        """[feature, pair]. None reads the asking page's own list, since most pages have none."""
        (query, others), width = pairs, len(self.listed.starts)
        pages, places = np.unique(query.pages, return_inverse=True)
        voters, own = _voters(self.generation, pages), query.pages
        lists_back = values_at(self.listers, own, others, width)[0]
        together, onward = (
            products(self.listers, own, theirs, others, width)[0]
            for theirs in (self.listers, self.listed)
        )
        votes, best_vote = products(voters, places, self.listers, others, width)[:2]
        lists_neighbours = products(voters, places, self.listed, others, width)[0]
        own_times, its_times = (tables.lengths(self.listers, each) for each in (own, others))
        its_length = tables.lengths(self.listed, others)
        found = (
            *(lists_back, lists_back / (1 + its_length), np.log1p(onward)),
            *(np.log1p(together), together / (1 + own_times), together / (1 + its_times)),
            *(np.sqrt(votes), best_vote, votes / (1 + its_times), np.sqrt(lists_neighbours)),
            *((its_length > 0) * (1 - lists_back), np.log1p(its_length)),
            *(np.log1p(its_times), its_times > 0),
        )
        return np.array(found, np.float32)


def _voters(generation: Generation, pages: Array) -> Table:
    """For each page, its nearest that have lists. The weights add up to less than 1."""
    pools = generation[Neighbours].pools_of(generation.query(pages))[:, :_VOTERS] - 1
    has_list = tables.lengths(generation[EditorsLists].listed, pools.ravel()).reshape(pools.shape)
    voting = (pools >= 0) & (has_list > 0)
    weights = voting / (np.arange(pools.shape[1]) + 2)
    weights /= weights.sum(axis=1, keepdims=True) + 0.25
    return tables.of(rows.packed(voting.sum(axis=1), rows.cells_of(pools[voting], weights[voting])))
