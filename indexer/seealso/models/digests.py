"""Pages that are made of other pages, such as a manual's "all in one page" or its print view.

A digest shares every word and name with the pages that it holds, so a ranker takes it for their
closest relative. A reader of one of them learns nothing from it.
"""

import numpy as np

from seealso.generation.pages import PageTable, Words
from seealso.generation.parts import Generation
from seealso.signals.terms import Terms
from seealso.sparse.dense import dots
from seealso.sparse.kernels import Array

_LONGEST_EXAMINED = 16  # Each costs a pass over the site's terms.
_FEWEST_HELD = 5
_MOST_OF_A_TEXT = 0.8  # As a share of its terms, weighted by their rarity.


def digests(generation: Generation) -> list[int]:
    """The pages that hold most of several pages' texts, and little else."""
    lengths, words, idf = generation[PageTable].lengths, generation[Words], generation[Terms].idf
    everyone, found = np.arange(len(lengths)), []
    longest = np.argsort(-lengths, kind="stable")[:_LONGEST_EXAMINED]
    usual = np.median(lengths) if len(lengths) else 0
    whole = dots(words.counts, everyone, idf)

    def counts_in(pages: Array) -> Array:
        cells = words.of(pages).cells
        return np.bincount(cells["id"], cells["value"], len(idf))

    for page in longest[lengths[longest] > _FEWEST_HELD * usual].tolist():
        own = counts_in(np.array([page]))
        is_held = dots(words.counts, everyone, idf * (own > 0)) > _MOST_OF_A_TEXT * whole
        held = np.flatnonzero(is_held & (2 * lengths < lengths[page]))
        if len(held) < _FEWEST_HELD:
            continue
        if np.minimum(own, counts_in(held)) @ idf > _MOST_OF_A_TEXT * (own @ idf):
            found.append(page)
    return found
