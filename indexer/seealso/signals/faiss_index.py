"""FAISS inner-product indices of dense vectors. They only propose candidates.

A built index is never changed: FAISS does not survive changes beside searches.
"""

from typing import Any, NamedTuple

import numpy as np

from seealso.sparse.kernels import Array

_ROWS_AT_ONCE = 1 << 15
_FEWEST_TO_COMPRESS, _FEWEST_TO_CLUSTER = 2_000, 16_000
_MOST_DIMENSIONS = 384
_PAGES_SCANNED = 6_000  # For a short list, in the nearest clusters.
_SCANNED_A_PAGE = 40  # For each page of a long list.


def unit(vectors: Array) -> Array:
    """Scale dense vectors to length 1; zero vectors stay zero."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


def quantised(vectors: Array) -> Array:
    """As int8, of length 127."""
    return np.rint(127 * unit(vectors)).astype(np.int8)


class FaissIndex(NamedTuple):
    serialised: Array

    def nearest(self, vectors: Array, k: int, allowed: Array) -> Array:
        """[vector, place]: up to k allowed pages, as they were at the build, and then -1."""
        if not len(self.serialised) or not vectors.any():
            return np.empty((len(vectors), 0), np.int32)
        import faiss

        index = self._read()
        faiss.omp_set_num_threads(1)
        bitmap = np.packbits(allowed, bitorder="little")
        selector = faiss.IDSelectorBitmap(len(bitmap), faiss.swig_ptr(bitmap))
        parameters = faiss.SearchParameters(sel=selector)
        if clustered := faiss.try_extract_index_ivf(index):
            # The fewer pages a filter lets through, the more clusters it takes to find them.
            share = max(_PAGES_SCANNED, _SCANNED_A_PAGE * k) / (1 + int(np.count_nonzero(allowed)))
            probed = int(np.ceil(min(share, 1) * clustered.nlist))
            parameters = faiss.SearchParametersIVF(sel=selector, nprobe=probed)
        asked = unit(vectors).astype(np.float32)
        _, found = index.search(asked, min(k, index.ntotal), params=parameters)
        found[~vectors.any(axis=1)] = -1  # FAISS answers these with arbitrary pages.
        return found.astype(np.int32)

    def _read(self) -> Any:
        import faiss

        mapped = faiss.ZeroCopyIOReader(faiss.swig_ptr(self.serialised), len(self.serialised))
        return faiss.read_index(mapped)


def new_index(dense: Array, scales: Array | float = 1.0) -> FaissIndex:
    """Index the rows of `dense` times `scales`, normalised."""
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
    index = faiss.index_factory(dimensions, kind, faiss.METRIC_INNER_PRODUCT)
    if pages >= _FEWEST_TO_COMPRESS:
        inner = faiss.downcast_index(index.index)
        inner.pq.cp.niter, inner.pq.cp.max_points_per_centroid = 4, 64
        if clusters:
            inner.cp.niter, inner.cp.min_points_per_centroid = 5, 1
    index.train(rows(slice(None, None, 1 + len(dense) // _ROWS_AT_ONCE)))
    for start in range(0, len(dense), _ROWS_AT_ONCE):
        index.add(rows(slice(start, start + _ROWS_AT_ONCE)))
    return FaissIndex(faiss.serialize_index(index))
