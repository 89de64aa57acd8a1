"""FAISS indices of dense vectors. They only propose candidates.

A built index is never changed: FAISS does not survive changes beside searches.
"""

import math
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from seealso.sparse.kernels import Array
from seealso.sparse.pairs import cosines

_ROWS_AT_ONCE = 1 << 15
_FEWEST_TO_COMPRESS, _FEWEST_TO_CLUSTER = 2_000, 16_000
_MOST_DIMENSIONS = 384
_ONE_LONG_LIST = 11  # The fast scan that takes one query at a time, and keeps a reservoir.
_PAGES_SCANNED = 6_000  # For a short list, in the nearest clusters.
_SCANNED_A_PAGE = 40  # For each page of a long list.
_PAGES_COMPARED, _SKIPPED_A_PAGE = 40_000, 25


def unit(vectors: Array, length: int = 1) -> Array:
    """Scale dense vectors to this length; zero vectors stay zero."""
    squares = np.vecdot(vectors, vectors, dtype="f4")
    return vectors * (length / np.sqrt(squares + 1e-24))[..., None]


def quantised(vectors: Array) -> Array:
    """As int8, of length 127."""
    return np.rint(unit(vectors, 127)).astype(np.int8)


def few(allowed: Array) -> Array | None:
    """The allowed pages, if it is quicker to compare each than to have FAISS skip the others."""
    most = min(_PAGES_COMPARED, len(allowed) // _SKIPPED_A_PAGE)
    return allowed.nonzero()[0].astype(np.int32) if np.count_nonzero(allowed) <= most else None


def closest(own: Array, numbers: Array, theirs: Array, among: Array, k: int) -> Array:
    """[number, place]: the k of some pages that have the highest cosine with each row, or -1."""
    found = np.full((len(numbers), k := min(k, len(among))), -1, np.int32)
    for at in range(len(numbers) if k else 0):
        near = cosines(own, numbers[at].repeat(len(among)), theirs, among)[0]
        places = near.argpartition(-k)[-k:]
        found[at] = np.where(near[places] > 0, among[places], -1)
    return found


class _Serialised(NamedTuple):
    serialised: Array


class FaissIndex(_Serialised):
    def nearest(self, vectors: Array, k: int, allowed: Array) -> Array:
        """[vector, place]: up to k allowed pages, as they were at the build, and then -1."""
        asking = vectors.any(axis=1)
        if not len(self.serialised) or not asking.any():
            return np.empty((len(vectors), 0), np.int32)
        import faiss

        index, clusters = self._opened
        faiss.omp_set_num_threads(1)
        bitmap = np.packbits(allowed, bitorder="little")
        selector = faiss.IDSelectorBitmap(len(bitmap), faiss.swig_ptr(bitmap))
        parameters = faiss.SearchParametersIVF() if clusters else faiss.SearchParameters()
        parameters.sel = selector
        if clusters:
            # The fewer pages a filter lets through, the more clusters it takes to find them.
            share = max(_PAGES_SCANNED, _SCANNED_A_PAGE * k) / (1 + int(np.count_nonzero(allowed)))
            parameters.nprobe = math.ceil(min(share, 1) * clusters)
        _, found = index.search(unit(vectors), min(k, index.ntotal), params=parameters)
        found[~asking] = -1  # FAISS answers these with arbitrary pages.
        return found.astype(np.int32)

    @cached_property
    def _opened(self) -> tuple[Any, int]:
        import faiss

        mapped = faiss.ZeroCopyIOReader(faiss.swig_ptr(self.serialised), len(self.serialised))
        index = faiss.read_index(mapped)
        clustered = faiss.try_extract_index_ivf(index)
        return index, clustered.nlist if clustered else 0


def new_index(dense: Array, scales: Array | float = 1.0, alike: bool = False) -> FaissIndex:
    """Index the rows of `dense` times `scales`, normalised.

    Rows that are all much `alike` are compared by distance, since in their products the rounding
    of what they share would drown how they differ. A row of zeros then counts as a cosine of 0.5.
    """
    if not dense.any():
        return FaissIndex(np.empty(0, np.uint8))
    import faiss

    def rows(chosen: slice) -> Array:
        return unit(dense[chosen] * np.float32(scales))

    pages, dimensions = dense.shape
    kind = "SQ8"
    if pages >= _FEWEST_TO_COMPRESS:
        # Two bits a dimension, after a rotation that gives every dimension an equal share.
        halves = min(dimensions + 1, _MOST_DIMENSIONS) // 2
        clusters = f"IVF{int(pages**0.5)}," * (pages >= _FEWEST_TO_CLUSTER)
        kind = f"RR{2 * halves},{clusters}PQ{halves}x4fs"
    index = faiss.index_factory(
        dimensions, kind, faiss.METRIC_L2 if alike else faiss.METRIC_INNER_PRODUCT
    )
    if pages >= _FEWEST_TO_COMPRESS:
        inner = faiss.downcast_index(index.index)
        inner.pq.cp.niter, inner.pq.cp.max_points_per_centroid = 4, 64
        if clusters:
            inner.cp.niter, inner.cp.min_points_per_centroid = 5, 1
        if clusters and alike:
            inner.implem = _ONE_LONG_LIST
    index.train(rows(slice(None, None, 1 + len(dense) // _ROWS_AT_ONCE)))
    for start in range(0, len(dense), _ROWS_AT_ONCE):
        index.add(rows(slice(start, start + _ROWS_AT_ONCE)))
    return FaissIndex(faiss.serialize_index(index))
