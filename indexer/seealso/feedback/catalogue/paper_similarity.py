"""The three similarities of Katz et al. (2011), each from 0 to 5, and their mix.

Scores are exact, but only candidates get one. The FAISS index of terms proposes the items that
share telling words with a page, and postings those that share categories or links. The paper's
cosine has no idf, so items made of the commonest words are near nearly every page. TF-IDF cannot
find those, and they are always candidates.
"""

from collections.abc import Mapping

import numpy as np
from scipy import sparse

from seealso.feedback.learning.user_items import Array
from seealso.feedback.records import Mix
from seealso.generation.pages import PageTable
from seealso.generation.parts import Generation
from seealso.signals.spaces import space_of
from seealso.sparse import rows, tables
from seealso.sparse.pairs import products

SETS = ("categories", "plot_links")
TEXT_STEPS = np.array([0.3, 0.5, 0.7, 0.9]) - 1e-6  # A cosine that is on a step reaches it.
TEXT_SCORES = np.array([0, 2, 3, 4, 5], np.float32)
MOST_SHARED = 5
CELLS_AT_ONCE = 2_000_000
CANDIDATES_A_NEIGHBOUR = 2.5  # From each of the three sources.
_SCANNED_A_CANDIDATE = 30


class PaperFeatures:
    """What the similarities compare, with a row for each item or page. A key of -1 is no page."""

    def __init__(self, bags: Mapping[str, sparse.csr_array], page_keys: Array) -> None:
        self.page_keys, self.sets = page_keys, [bags[kind] for kind in SETS]
        self.counts = counts = bags["text"]
        self.lengths = np.sqrt(counts.multiply(counts).sum(axis=1, dtype=float)).clip(1)
        cells = rows.cells_of(counts.indices, counts.data)
        self.table = tables.of(rows.packed(np.diff(counts.indptr), cells), step=0.0)  # Exact.


class SimilaritySearch:
    """Measures pages against those of the items `among` that may be their `count` nearest."""

    def __init__(
        self, generation: Generation, items: PaperFeatures, among: Array, mix: Mix, count: int
    ) -> None:
        self._items, self._among, self._mix = items, among, mix
        self._wanted = int(CANDIDATES_A_NEIGHBOUR * count)
        self._postings = [bag[among].T.tocsr() for bag in items.sets]
        self._table, self._space = generation[PageTable], space_of(generation, "terms")
        pages = self._table.numbers_of(items.page_keys[among])
        self._pages, self._page_places = np.unique(pages, return_inverse=True)
        counts, scales = items.counts[among], 1 / items.lengths[among]
        self._commonplace = _highest(counts @ (scales @ counts) * scales, self._wanted)

    def measures(self, asking: PaperFeatures, some: Array) -> Array:
        """[3, some, among]: the cosine of word counts, shared categories and shared links.

        All three are 0 for an item that is no candidate.
        """
        raw = np.zeros((3, len(some), len(self._among)), np.float32)
        for at, (bag, postings) in enumerate(zip(asking.sets, self._postings, strict=True), 1):
            # A page from outside may have features that no item has.
            raw[at] = (bag[some][:, : postings.shape[0]] @ postings).toarray()
        by_sets = mixed(stepped(raw), self._mix) + closeness(raw, self._mix)
        chosen = _highest(by_sets, self._wanted) & (by_sets > 0)
        if self._mix.text:
            chosen |= self._commonplace | self._proposed(asking.page_keys[some])
        own, places = np.nonzero(chosen)
        raw[0, own, places] = cosines(asking, some[own], self._items, self._among[places])
        return raw * chosen

    def _proposed(self, page_keys: Array) -> Array:
        """[page, among]: marks the items that FAISS finds."""
        asking = self._table.numbers_of(page_keys)
        allowed = np.zeros(len(self._table.keys), bool)
        allowed[self._pages[self._pages >= 0]] = True
        vectors = self._space.vectors(asking) * (asking >= 0)[:, None]
        scanned = _SCANNED_A_CANDIDATE * self._wanted
        found = self._space.candidates(vectors, self._wanted, allowed, scanned)
        marks, own = np.zeros((len(asking), len(self._pages)), bool), np.nonzero(found >= 0)[0]
        marks[own, np.searchsorted(self._pages, found[found >= 0])] = True
        return marks[:, self._page_places]


def neighbours(
    generation: Generation,
    items: PaperFeatures,
    mix: Mix,
    among: Array,
    count: int,
    threshold: float,
) -> sparse.csr_array:
    """For every item, the similarities of its `count` nearest `among` these."""
    search, size = SimilaritySearch(generation, items, among, mix, count), len(items.page_keys)
    step, parts = max(1, CELLS_AT_ONCE // max(len(among), 1)), []
    for start in range(0, size, step):
        some = np.arange(start, min(start + step, size))
        raw = search.measures(items, some)
        raw[:, some[:, None] == among] = 0
        scores = mixed(stepped(raw), mix)
        own, places = np.nonzero(
            _highest(scores + closeness(raw, mix), count) & (scores > threshold)
        )
        entries = scores[own, places], (own, among[places])
        parts.append(sparse.csr_array(entries, shape=(len(some), size)))
    return sparse.vstack(parts, format="csr")


def measures(asking: PaperFeatures, others: PaperFeatures) -> Array:
    """[3, others]: the raw measures of one page against all of the others."""
    places = np.arange(len(others.page_keys))
    pairs = zip(asking.sets, others.sets, strict=True)
    shared = [theirs @ own[:, : theirs.shape[1]].toarray()[0] for own, theirs in pairs]
    return np.array([cosines(asking, np.zeros_like(places), others, places), *shared], np.float32)


def cosines(asking: PaperFeatures, own: Array, others: PaperFeatures, theirs: Array) -> Array:
    """The cosine of word counts for each pair of rows. The pairs of one own row stand together."""
    width = max(asking.counts.shape[1], others.counts.shape[1])
    found = products(
        asking.table, own.astype(np.int32), others.table, theirs.astype(np.int32), width
    )
    return found[0] / (asking.lengths[own] * others.lengths[theirs])


def stepped(raw: Array) -> Array:
    """The raw measures as scores from 0 to 5."""
    scores = np.minimum(raw, MOST_SHARED)
    scores[0] = TEXT_SCORES[np.searchsorted(TEXT_STEPS, raw[0], side="right")]
    return scores


def mixed(scores: Array, mix: Mix) -> Array:
    return np.tensordot(_weights(mix).astype(scores.dtype), scores, 1)


def closeness(raw: Array, mix: Mix) -> Array:
    """A small amount that breaks the many ties between stepped scores."""
    return mixed(raw / (1 + raw), mix) * 0.01


def _weights(mix: Mix) -> Array:
    weights = np.array([mix.text, mix.categories, mix.links], np.float64)
    weights /= weights.max()
    return weights / weights.sum()


def _highest(scores: Array, count: int) -> Array:
    """Marks the `count` highest in each row."""
    marks = np.full(scores.shape, count >= scores.shape[-1])
    if count < scores.shape[-1]:
        np.put_along_axis(marks, np.argpartition(-scores, count, axis=-1)[..., :count], True, -1)
    return marks
