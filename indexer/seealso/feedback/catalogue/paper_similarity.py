"""The three similarities of Katz et al. (2011), each from 0 to 5, and their mix."""

from collections.abc import Mapping

import numpy as np
from scipy import sparse

from seealso.feedback.learning.user_items import Array
from seealso.feedback.records import Mix

SOURCES = ("text", "categories", "plot_links")
TEXT_STEPS = np.array([0.3, 0.5, 0.7, 0.9]) - 1e-6  # A cosine that is on a step reaches it.
TEXT_SCORES = np.array([0, 2, 3, 4, 5], np.float32)
MOST_SHARED = 5
CELLS_AT_ONCE = 2_000_000


class Similarities:
    def __init__(self, bags: Mapping[str, sparse.csr_array]) -> None:
        self._rows = _prepared(bags)
        self._postings = [rows.T.tocsr() for rows in self._rows]

    def of_bags(self, bags: Mapping[str, sparse.csr_array]) -> Array:
        """[3, pages, items]: the cosine of word counts, shared categories and shared links."""
        pairs = zip(_prepared(bags), self._postings, strict=True)
        # A page from outside may have features that no item has.
        return np.stack([(rows[:, : each.shape[0]] @ each).toarray() for rows, each in pairs])

    def neighbours(self, mix: Mix, among: Array, count: int, threshold: float) -> sparse.csr_array:
        """For every item, the similarities of its `count` nearest `among` these."""
        size = self._rows[0].shape[0]
        postings = [rows[among].T.tocsr() for rows in self._rows]
        count, step = min(count, len(among)), max(1, CELLS_AT_ONCE // max(len(among), 1))
        parts = []
        for start in range(0, size, step):
            some = np.arange(start, min(start + step, size))
            raw = np.zeros((3, len(some), len(among)), np.float32)
            for source in np.flatnonzero(_weights(mix)):
                raw[source] = (self._rows[source][some] @ postings[source]).toarray()
            raw[:, some[:, None] == among] = 0
            scores = mixed(stepped(raw), mix)
            best = np.argpartition(-(scores + closeness(raw, mix)), count - 1, axis=1)[:, :count]
            scores = np.take_along_axis(scores, best, axis=1)
            rows, columns = np.nonzero(scores > threshold)
            entries = scores[rows, columns], (rows, among[best[rows, columns]])
            parts.append(sparse.csr_array(entries, shape=(len(some), size)))
        return sparse.vstack(parts, format="csr")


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


def _prepared(bags: Mapping[str, sparse.csr_array]) -> list[sparse.csr_array]:
    text, *others = (bags[source] for source in SOURCES)
    lengths = np.sqrt(text.multiply(text).sum(axis=1))
    data = text.data / np.repeat(lengths, np.diff(text.indptr))
    return [sparse.csr_array((data, text.indices, text.indptr), shape=text.shape), *others]
