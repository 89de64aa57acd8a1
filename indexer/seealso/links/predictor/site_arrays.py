"""The signals' arrays in the one tuple that the link predictor's kernels read."""

from typing import NamedTuple

import numpy as np

from seealso.generation.pages import PageTable, Words
from seealso.generation.parts import Generation
from seealso.search.postings import Postings
from seealso.signals.categories import Categories
from seealso.signals.links import Links
from seealso.signals.mentions import Mentions
from seealso.signals.terms import Terms
from seealso.sparse import tables
from seealso.sparse.kernels import Array
from seealso.sparse.tables import Table


class SiteArrays(NamedTuple):
    """A page that is not shown is in no row, except that postings may still name it."""

    shown: Array
    lengths: Array
    days: Array
    words: Table
    vectors: Table
    titles: Table
    postings: Postings
    categories: Table
    members: Table
    links: Table
    in_links: Array
    mentions: Table
    mentioned_by: Table
    typical: Array  # The mean over pages of log(1 + x): length, mentions, mentioned by.


def site_arrays(generation: Generation, typical: Array | None = None) -> SiteArrays:
    table, terms, links = generation[PageTable], generation[Terms], generation[Links]
    categories, mentions = generation[Categories], generation[Mentions]
    if typical is None:
        sizes = (
            table.lengths,
            tables.lengths(mentions.mentioned),
            tables.lengths(mentions.mentioned_by),
        )
        typical = np.array([np.log1p(size).sum() / max(len(size), 1) for size in sizes], np.float32)
    return SiteArrays(
        table.shown,
        table.lengths,
        table.days,
        generation[Words].counts,
        terms.vectors,
        terms.titles,
        terms.postings,
        categories.vectors,
        categories.members,
        links.adjacency,
        links.in_links,
        mentions.mentioned,
        mentions.mentioned_by,
        typical,
    )
