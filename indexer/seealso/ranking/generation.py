"""An open generation: every array that a query may need."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from seealso.graph.mentions import Phrases
from seealso.ranking.network import Network
from seealso.ranking.site import Site
from seealso.sparse.kernels import Array
from seealso.sparse.rows import Rows
from seealso.vectors.concepts import Concepts
from seealso.vectors.dense_index import DenseIndex
from seealso.vectors.tfidf import Vocabulary


class Roster(NamedTuple):
    """Which page and category has which number, and which pages may be answers."""

    keys: Array  # The store's key of each page.
    numbers: Array  # The reverse, plus 1; 0 for a key without a number.
    recommendable: Array
    targets: Array
    target_length: Array  # One number: the words that it took to be a target.
    categories: Array  # The hash of each category's name.


class Lexicon(NamedTuple):
    """What a build learns of the site's language."""

    numbers: Array  # The number of each of the store's term ids; -1 if no page has the term.
    vocabulary: Vocabulary
    phrases: Phrases
    concepts: Concepts


class Texts(NamedTuple):
    """The pages in full, for the paper's models and for finding a new title's mentions."""

    tokens: Rows
    postings: Rows  # Of `Site.words` as built: (page, count times its trm scale).
    fresh_postings: Rows  # The same for the pages changed since.
    trm_scales: Array
    concept_floors: Array  # No more than the length of each page's concept vector.


@dataclass(eq=False)
class Generation:
    """Its parts are replaced as they grow, so hold on to the whole and not to them."""

    roster: Roster
    lexicon: Lexicon
    texts: Texts
    site: Site
    network: Network
    faiss: dict[str, DenseIndex]  # For `trm` and `con`.
    trained: bool  # Whether the network learned from this site's links.
    large: bool  # Whether searches trade more recall for speed.
    built_pages: int
    revision: int = 0  # Counts the changes made to it.

    def numbers(self, keys: Array) -> Array:
        """The pages' numbers; -1 where a key has none."""
        return _looked_up(self.roster.numbers, keys, 0) - 1

    def term_numbers(self, ids: Array) -> Array:
        return _looked_up(self.lexicon.numbers, ids, -1)


def _looked_up(table: Array, places: Array, missing: int) -> Array:
    inside = (places >= 0) & (places < len(table))
    found = np.full(places.shape, missing, np.int32)
    found[inside] = table[places[inside]]
    return found
