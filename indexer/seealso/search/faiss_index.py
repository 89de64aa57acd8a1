"""FAISS inner-product indices of unit vectors. They propose pages, and never score them.

A built index is never changed, because FAISS does not survive changes beside searches.
"""

import math
from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from seealso.sparse.kernels import Array

FEWEST_TO_COMPRESS, FEWEST_TO_CLUSTER = 1_000, 5_000
# FAISS rounds a batch's sums otherwise than one vector's. Up to this many vectors are searched one
# by one, so that a list does not depend on which other pages were asked about with it.
SEARCHED_ALONE = 48
_ROWS_AT_ONCE = 1 << 15
_MOST_DIMENSIONS = 384


class _Stored(NamedTuple):
    factory: Array  # One text: the argument of `faiss.index_factory`.
    serialised: Array


class FaissIndex(_Stored):
    @property
    def kind(self) -> str:
        factory = self.factory.item()
        return "exact" if factory == "Flat" else "compressed" if "IVF1," in factory else "clustered"

    def nearest(self, vectors: Array, k: int, allowed: Array, scanned: int) -> Array:
        """[vector, place]: up to k allowed pages, as they were at the build, and then -1.

        A clustered index reads the nearest clusters that hold about `scanned` allowed pages.
        """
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
            share = scanned / (1 + int(np.count_nonzero(allowed)))
            parameters.nprobe = math.ceil(min(share, 1) * clusters)
        batches = vectors[:, None] if len(vectors) <= SEARCHED_ALONE else [vectors]
        k = min(k, index.ntotal)
        found = np.vstack([index.search(batch, k, params=parameters)[1] for batch in batches])
        found[~asking] = -1  # FAISS answers a vector of zeros with arbitrary pages.
        return found.astype(np.int32)

    @cached_property
    def _opened(self) -> tuple[Any, int]:
        import faiss

        mapped = faiss.ZeroCopyIOReader(faiss.swig_ptr(self.serialised), len(self.serialised))
        index = faiss.read_index(mapped)
        clustered = faiss.try_extract_index_ivf(index)
        return index, clustered.nlist if clustered else 0


def _factory(pages: int, dimensions: int) -> str:
    if pages < FEWEST_TO_COMPRESS:
        return "Flat"
    # Two bits a dimension, after a rotation that gives every dimension an equal share.
    pairs = min(dimensions + 1, _MOST_DIMENSIONS) // 2
    # One cluster is read whole. Without any, FAISS before 1.16 could not apply a filter.
    clusters = 1 if pages < FEWEST_TO_CLUSTER else math.isqrt(pages)
    return f"RR{2 * pairs},IVF{clusters},PQ{pairs}x4fsr"


def new_index(vectors: Callable[[slice], Array], pages: int) -> FaissIndex:
    """Index so many unit vectors, which are read a slice at a time."""
    sample = vectors(slice(None, None, 1 + pages // _ROWS_AT_ONCE))
    factory = _factory(pages, dimensions := sample.shape[1])
    if not sample.size:
        return FaissIndex(np.array([factory]), np.empty(0, np.uint8))
    import faiss

    faiss.omp_set_num_threads(1)  # Training has many short steps, between which threads spin.
    index = faiss.index_factory(dimensions, factory, faiss.METRIC_INNER_PRODUCT)
    if not index.is_trained:
        inner = faiss.downcast_index(index.index)
        inner.pq.cp.niter, inner.pq.cp.max_points_per_centroid = 4, 64
        inner.cp.niter, inner.cp.max_points_per_centroid = 5, 48
        inner.cp.min_points_per_centroid = inner.pq.cp.min_points_per_centroid = 1
        index.train(sample)
    for start in range(0, pages, _ROWS_AT_ONCE):
        index.add(vectors(slice(start, start + _ROWS_AT_ONCE)))
    return FaissIndex(np.array([factory]), faiss.serialize_index(index))
