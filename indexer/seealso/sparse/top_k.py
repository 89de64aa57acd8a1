"""The selection that every search ends with.

A value and its id make one integer key, so that a heap compares them without a branch.
"""

import numpy as np

from seealso.sparse.kernels import Array, Number, inner, leaf

_LAST_ID = 2**31 - 1


@leaf
def key_of(value: Number, number: int) -> int:
    """Positive values keep their order, and among equal ones the lower id has the higher key."""
    return int(np.int64(np.float32(value).view(np.int32)) << 32 | _LAST_ID - np.int64(number))


@leaf
def id_of(key: int) -> int:
    return _LAST_ID - (key & _LAST_ID)


@leaf
def sift_down(heap: Array, size: int, key: int) -> None:
    """Replace the root of a heap whose root is its lowest key."""
    one, last = np.uint64(1), np.uint64(size)  # Unsigned: no check for < 0.
    at, child = np.uint64(0), one
    while child < last:
        child += np.uint64(heap[min(child + one, last - one)] < heap[child])
        if key <= heap[child]:
            break
        heap[at] = heap[child]
        at, child = child, child + child + one
    heap[at] = key


@inner
def new_heap(size: int) -> Array:
    """For the highest keys of positive values. Offer those above the root to `sift_down`."""
    heap = np.empty(size + 1, np.int64)
    for at in range(size + 1):
        heap[at] = _LAST_ID if size else np.iinfo(np.int64).max
    return heap


@inner
def emptied(heap: Array) -> tuple[Array, Array]:
    """The ids and values in a heap, best first."""
    size = len(heap) - 1
    ids, bits = np.empty(size, np.int32), np.empty(size, np.int32)
    found = 0
    for last in range(size - 1, -1, -1):
        ids[last], bits[last] = id_of(heap[0]), heap[0] >> 32
        found += bits[last] > 0
        sift_down(heap, last, heap[last])
    return ids[:found], bits.view(np.float32)[:found]


@inner
def best(ids: Array, values: Array, k: int) -> tuple[Array, Array]:
    """Return the k highest positive values with their ids, best first, ties by lower id."""
    size = min(k, len(ids))
    heap = new_heap(size)
    for at in range(len(ids)):
        key = key_of(values[at], ids[at])
        if key > heap[0] and values[at] > 0:  # Not NaN.
            sift_down(heap, size, key)
    return emptied(heap)
