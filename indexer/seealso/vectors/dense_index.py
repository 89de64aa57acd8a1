"""FAISS inner-product indices of the projected vectors. They only propose candidates.

A built index is never changed: FAISS does not survive changes beside searches.
"""

from functools import cached_property
from typing import Any

import numpy as np

from seealso.sparse.kernels import Array
from seealso.vectors.concepts import DIMENSIONS, unit

_ROWS_AT_ONCE = 1 << 15
_CLUSTERS_PROBED = 4


def index_bytes(dense: Array, scales: Array, kind: str) -> Array:
    """Index the rows of `dense` times `scales`, normalised. `kind` is FAISS's name for it."""
    import faiss

    index = faiss.index_factory(DIMENSIONS, kind, faiss.METRIC_INNER_PRODUCT)
    if isinstance(index, faiss.IndexIVF):
        index.cp.min_points_per_centroid = 1  # Below its own bound FAISS prints a warning.
    if not index.is_trained:
        index.train(unit(dense[:: 1 + len(dense) // _ROWS_AT_ONCE] * scales))
    for start in range(0, len(dense), _ROWS_AT_ONCE):
        index.add(unit(dense[start : start + _ROWS_AT_ONCE] * scales))
    return faiss.serialize_index(index)


class DenseIndex:
    def __init__(self, mapped: Array) -> None:
        self._mapped = mapped

    @cached_property
    def _index(self) -> Any:
        """Read on first use, without a copy: the blend needs none, and FAISS is slow to import."""
        import faiss

        return faiss.read_index(
            faiss.ZeroCopyIOReader(faiss.swig_ptr(self._mapped), len(self._mapped))
        )

    def nearest(self, vector: Array, k: int, allowed: Array) -> Array:
        """Up to k allowed pages, as they were at the build."""
        import faiss

        if not vector.any() or not self._index.ntotal:  # FAISS would answer with arbitrary pages.
            return np.empty(0, np.int32)
        faiss.omp_set_num_threads(1)
        bitmap = np.packbits(allowed, bitorder="little")
        selector = faiss.IDSelectorBitmap(len(bitmap), faiss.swig_ptr(bitmap))
        parameters = (
            faiss.SearchParametersIVF(sel=selector, nprobe=_CLUSTERS_PROBED)
            if isinstance(self._index, faiss.IndexIVF)
            else faiss.SearchParameters(sel=selector)
        )
        query = unit(vector[None]).astype(np.float32)
        _, found = self._index.search(query, min(k, self._index.ntotal), params=parameters)
        return found[found >= 0].astype(np.int32)
