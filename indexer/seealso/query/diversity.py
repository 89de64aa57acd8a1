"""Fills a list's slots with a spread of subjects."""

import numpy as np

from seealso.models.base import Scored
from seealso.signals.terms import Terms
from seealso.sparse.kernels import Array
from seealso.sparse.pairs import products


def diverse(terms: Terms, found: Scored, kept: int, wanted: int, diversity: float) -> Array:
    """Choose places in `found`, whose pages come best first after the `kept` ones that stay.

    A page loses that share of the top score times its likeness to those chosen before it.
    """
    pages, chosen = found.pages, list[int]()
    worth, top = (1 - diversity) * found.scores.astype(float), found.scores[kept:].max(initial=0)
    likeness = np.zeros(len(pages), np.float32)
    for count in range(min(max(wanted, kept), len(pages))):
        at = count if count < kept else int(np.argmax(worth - diversity * top * likeness))
        chosen.append(at)
        worth[at] = -np.inf
        own = np.full(len(pages), pages[at], np.int64)
        cosines = products(terms.vectors, own, terms.vectors, pages, len(terms.idf))[0]
        np.maximum(likeness, cosines, out=likeness)
    return np.array(chosen, int)
