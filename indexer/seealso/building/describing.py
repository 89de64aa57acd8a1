"""From pages' tokens to their vectors and mentions: alike for a build, a change and a draft."""

from typing import NamedTuple

import numpy as np

from seealso.graph.mentions import find_mentions
from seealso.ranking.generation import Lexicon
from seealso.sparse import rows
from seealso.sparse.kernels import Array
from seealso.sparse.rows import Rows
from seealso.text.tokens import BODY, BREAK, count_terms, up_to
from seealso.vectors import tfidf
from seealso.vectors.concepts import project, unit


class Description(NamedTuple):
    """Packed rows and arrays for the fields of `Site` and `Texts` that have the same names."""

    vectors: Rows
    titles: Rows
    mentions: Rows
    dense: Array  # For FAISS: the projected TF-IDF vectors as int8, of length 127.
    concept_floors: Array
    trm_scales: Array


def describe(tokens: Rows, words: Rows, pages: Array, width: int, lexicon: Lexicon) -> Description:
    """Describe packed pages, given their numbers among `width`."""
    vocabulary, concepts = lexicon.vocabulary, lexicon.concepts
    names = up_to(tokens, BODY)
    projected = project(tfidf.trm_vectors(words, vocabulary), concepts.basis)
    dense = np.rint(127 * unit(projected)).astype(np.int8)
    return Description(
        tfidf.blend_vectors(words, count_terms(names), vocabulary),
        tfidf.title_vectors(count_terms(up_to(names, BREAK)), vocabulary),
        find_mentions(lexicon.phrases, tokens, np.arange(len(pages)), pages, width),
        dense,
        np.linalg.norm(projected * concepts.strengths, axis=1),
        tfidf.trm_scales(words, vocabulary),
    )


def category_vectors(categories: list[list[int]], sizes: Array, pages: int) -> Rows:
    """Rare categories weigh more."""
    ids = np.array([category for own in categories for category in own], np.int32)
    weights = tfidf.blend_idf(np.minimum(sizes[ids], pages), pages)
    counts = np.array([len(own) for own in categories], np.int64)
    return rows.normalised(rows.packed(counts, rows.cells_of(ids, weights)))
