"""Search among pages' dense vectors: FAISS for the pages as built, and a scan for changed ones."""

from dataclasses import dataclass

import numpy as np

from seealso.search.faiss_index import FaissIndex, new_index
from seealso.sparse.dense import cosines_with, unit
from seealso.sparse.kernels import Array

_PAGES_COMPARED, _SKIPPED_A_PAGE = 40_000, 25
# A search for the true nearest has FAISS propose so many pages for each that it returns,
_PROPOSED_A_PAGE, _FEWEST_PROPOSED = 8, 200
_SCANNED_A_PROPOSAL, _FEWEST_SCANNED = 24, 25_000  # and scan so many for each that it proposes.


def few(allowed: Array) -> Array | None:
    """The allowed pages, if it is quicker to compare each than to have an index skip the others."""
    most = min(_PAGES_COMPARED, len(allowed) // _SKIPPED_A_PAGE)
    return allowed.nonzero()[0].astype(np.int32) if np.count_nonzero(allowed) <= most else None


def index_of(rows: Array, scales: Array) -> FaissIndex:
    return new_index(lambda chosen: unit(rows[chosen] * scales), len(rows))


@dataclass(frozen=True)
class VectorSpace:
    """A page's vector is its row times the scales, brought to length 1."""

    rows: Array  # [page, dimension] of int8, as the pages are now. Zeros: it has no vector.
    scales: Array
    index: FaissIndex
    changed: Array  # Marks the pages that the index has wrong, or lacks.
    fewest_proposed: int = _FEWEST_PROPOSED

    def vectors(self, pages: Array) -> Array:
        return unit(self.rows[pages] * self.scales)

    def cosines(self, vector: Array, pages: Array) -> Array:
        """Of a unit vector with each of these pages."""
        return cosines_with(vector, self.rows, self.scales, pages)

    def candidates(self, vectors: Array, k: int, allowed: Array, scanned: int) -> Array:
        """[vector, place]: about k allowed pages that are likely the nearest, or -1."""
        if (pages := few(allowed)) is not None:
            return self._closest(vectors, pages, k)
        later = np.flatnonzero(self.changed & allowed)
        if not len(later):
            return self.index.nearest(vectors, k, allowed, scanned)
        built = self.index.nearest(vectors, k, allowed & ~self.changed, scanned)
        return np.hstack([built, self._closest(vectors, later, k)])

    def nearest(self, vector: Array, k: int, allowed: Array, exact: bool = False) -> Array:
        """Up to k allowed pages with the highest cosines above 0, the nearest first."""
        proposed = max(_PROPOSED_A_PAGE * k, self.fewest_proposed)
        if exact:
            pages = np.flatnonzero(allowed)
        else:
            scanned = max(_SCANNED_A_PROPOSAL * proposed, _FEWEST_SCANNED)
            (pages,) = self.candidates(vector[None], proposed, allowed, scanned)
        (found,) = self._closest(vector[None], np.sort(pages[pages >= 0]), k)
        return found[found >= 0]

    def _closest(self, vectors: Array, among: Array, k: int) -> Array:
        """[vector, place]: the k nearest of these sorted pages, or -1. Ties go by number."""
        found = np.full((len(vectors), k := min(k, len(among))), -1, np.int32)
        for at, vector in enumerate(vectors if k else ()):
            near = self.cosines(vector, among)
            places = np.flatnonzero((near >= np.partition(near, -k)[-k]) & (near > 0))
            places = places[np.argsort(-near[places], kind="stable")[:k]]
            found[at, : len(places)] = among[places]
        return found
