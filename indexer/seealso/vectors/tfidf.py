"""Term weights and the sparse vectors made from them.

A page's tokens are term numbers: its title, then each alias, then BODY, then each entry, with a
BREAK after every name and entry. Terms are numbered by falling frequency.
"""

from typing import NamedTuple

import numpy as np

from seealso.settings import Settings
from seealso.sparse import rows
from seealso.sparse.kernels import Array
from seealso.sparse.rows import Rows

TERMS_KEPT = 128
NAME_WEIGHT = 3
_TEMPLATE_SHARE = 0.8  # A word in this share of the titles, such as "Article", names nothing.


class Vocabulary(NamedTuple):
    """Weights by term number; 0 for a term that a model leaves out."""

    idf: Array  # For the blend,
    name_idf: Array  # and where it meets the term in a title or alias.
    trm_idf: Array  # For the paper's `trm` and `con`.


def blend_idf(page_counts: Array, pages: int) -> Array:
    """Nearly 0 for a term on every page, so that a template relates nothing."""
    return np.log((pages + 1) / (page_counts + 0.5)).astype(np.float32)


def smoothed_idf(page_counts: Array, pages: int) -> Array:
    return (np.log((pages + 1) / (page_counts + 1)) + 1).astype(np.float32)


def weigh_terms(
    page_counts: Array, title_counts: Array, stop: Array, pages: int, settings: Settings
) -> Vocabulary:
    # A small site's most frequent terms are its subject, so there the stop list does their job.
    skipped = min(settings.skip_terms, len(stop) // 50, pages // 10)
    trm_idf = smoothed_idf(page_counts, pages)
    trm_idf[:skipped] = trm_idf[skipped + settings.terms :] = 0
    if skipped < settings.skip_terms:
        trm_idf[stop] = 0
    idf = blend_idf(page_counts, pages) * ~stop
    return Vocabulary(idf, idf * (title_counts < max(_TEMPLATE_SHARE * pages, 3)), trm_idf)


def trm_scales(words: Rows, vocabulary: Vocabulary) -> Array:
    """What brings each page's counts times idf to length 1; 0 where it has no such terms."""
    norms = rows.norms(words, words.cells["value"] * vocabulary.trm_idf[words.cells["id"]])
    return np.divide(1, norms, out=np.zeros_like(norms), where=norms > 0).astype(np.float32)


def trm_vectors(words: Rows, vocabulary: Vocabulary) -> Rows:
    weights = words.cells["value"] * vocabulary.trm_idf[words.cells["id"]]
    weighted = Rows(words.bounds, rows.cells_of(words.cells["id"], weights))
    return rows.normalised(rows.where(weighted, weights > 0))


def blend_vectors(words: Rows, names: Rows, vocabulary: Vocabulary) -> Rows:
    """Sublinear counts, names tripled, and only the heaviest terms."""
    frequency = words.cells["value"].copy()
    keys = [rows.owners(part).astype(np.int64) << 32 | part.cells["id"] for part in (words, names)]
    telling = vocabulary.name_idf[names.cells["id"]] > 0
    frequency[np.searchsorted(keys[0], keys[1])] += np.where(
        telling, NAME_WEIGHT - 1, -names.cells["value"]
    )
    weights = (1 + np.log(np.maximum(frequency, 1))) * (frequency > 0)
    weights *= vocabulary.idf[words.cells["id"]]
    weighted = Rows(words.bounds, rows.cells_of(words.cells["id"], weights))
    return rows.normalised(rows.heaviest(weighted, TERMS_KEPT, weights))


def title_vectors(titles: Rows, vocabulary: Vocabulary) -> Rows:
    terms = titles.cells["id"]
    weights = vocabulary.name_idf[terms]
    weighted = Rows(titles.bounds, rows.cells_of(terms, weights))
    return rows.normalised(rows.where(weighted, weights > 0))
