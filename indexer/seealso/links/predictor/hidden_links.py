"""A site as it would be had some of its links never been written."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from seealso.generation.pages import PageTable, Tokens, Words
from seealso.generation.parts import Generation
from seealso.generation.without_links import is_among, without_words
from seealso.links.predictor.site_arrays import SiteArrays, site_arrays
from seealso.signals.links import Links, in_link_counts
from seealso.signals.mentions import Mentions
from seealso.signals.terms import Terms
from seealso.sparse import rows, tables
from seealso.sparse.kernels import Array
from seealso.sparse.rows import Rows
from seealso.storage.snapshot import Snapshot


class Hidden(NamedTuple):
    """Linked pairs, as rows of [lower page, higher page]."""

    pairs: Array
    erased: Array  # [pair, 2], bool: whether that end's link takes its words with it.


def partners(pairs: Array, pages: int) -> Rows:
    """Each page's partners in these pairs."""
    return rows.tally(pairs.T.ravel(), pairs.T[::-1].ravel(), pages)


def hide_links(snapshot: Snapshot, folder: Path, hidden: Hidden) -> SiteArrays:
    """Open the generation in `folder` anew, without these links in either direction."""
    generation = Generation(folder)
    links, tokens, table = generation[Links], generation[Tokens], generation[PageTable]
    built, adjacency = table.keys[links.pairs()], tables.take(links.adjacency)
    ends = np.column_stack([rows.owners(adjacency), adjacency.cells["id"]])
    adjacency = rows.where(adjacency, ~is_among(ends, hidden.pairs))
    links.adjacency, links.in_links = tables.of(adjacency, tables.COUNTS), in_link_counts(adjacency)

    pairs, goes = hidden
    erased = np.concatenate([pairs[goes[:, 0]], pairs[goes[:, 1], ::-1]])
    batch = tokens.read(snapshot, np.unique(erased[:, 0]))
    if len(batch.pages):
        # The store may have links that the generation lacks, and their words must not come back.
        unknown = batch.corpus.links[~is_among(batch.corpus.links, built)]
        erased = np.concatenate([table.keys[erased], unknown])
        batch.corpus = without_words(snapshot, batch.corpus, erased, tokens.numbers_of)
        for part in (generation[Words], generation[Terms], generation[Mentions]):
            part.update(batch.pages, part.describe(batch))
    site = site_arrays(generation)
    generation.close()
    return site
