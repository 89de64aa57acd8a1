"""FAISS inner-product indices of dense vectors. They only propose candidates.

A built index is never changed: FAISS does not survive changes beside searches.
"""

from typing import NamedTuple

import numpy as np

from seealso.sparse.kernels import Array

_ROWS_AT_ONCE = 1 << 15
_CLUSTERS_PROBED = 4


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
        import faiss

        mapped = faiss.ZeroCopyIOReader(faiss.swig_ptr(self.serialised), len(self.serialised))
        index = faiss.read_index(mapped)
        if not index.ntotal:
            return np.empty((len(vectors), 0), np.int32)
        faiss.omp_set_num_threads(1)
        bitmap = np.packbits(allowed, bitorder="little")
        selector = faiss.IDSelectorBitmap(len(bitmap), faiss.swig_ptr(bitmap))
        parameters = (
            faiss.SearchParametersIVF(sel=selector, nprobe=_CLUSTERS_PROBED)
            if isinstance(index, faiss.IndexIVF)
            else faiss.SearchParameters(sel=selector)
        )
        asked = unit(vectors).astype(np.float32)
        _, found = index.search(asked, min(k, index.ntotal), params=parameters)
        found[~vectors.any(axis=1)] = -1  # FAISS answers these with arbitrary pages.
        return found.astype(np.int32)


def new_index(dense: Array, scales: Array, kind: str) -> FaissIndex:
    """Index the rows of `dense` times `scales`, normalised. `kind` is FAISS's name for it."""
    import faiss

    index = faiss.index_factory(dense.shape[1], kind, faiss.METRIC_INNER_PRODUCT)
    if isinstance(index, faiss.IndexIVF):
        index.cp.min_points_per_centroid = 1  # Below its own bound FAISS prints a warning.
    if not index.is_trained:
        index.train(unit(dense[:: 1 + len(dense) // _ROWS_AT_ONCE] * scales))
    for start in range(0, len(dense), _ROWS_AT_ONCE):
        index.add(unit(dense[start : start + _ROWS_AT_ONCE] * scales))
    return FaissIndex(faiss.serialize_index(index))
