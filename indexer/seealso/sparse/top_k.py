"""The selection that every search ends with.

A value and its id make one integer key, so that a heap compares them without a branch.
"""

import numpy as np

from seealso.sparse.kernels import Array, Number, allocating_leaf, leaf

_LAST_ID, _HIGHEST_KEY = 2**31 - 1, 2**63 - 1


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


@leaf
def clear_heap(heap: Array, size: int) -> None:
    """For the `size` highest keys of positive values. Offer those above the root to `sift_down`."""
    for at in range(size + 1):
        heap[at] = _LAST_ID if size else _HIGHEST_KEY


@leaf
def sort_heap(heap: Array, size: int) -> int:
    """Put the highest key first, and count those that were offered."""
    found = 0
    for last in range(size - 1, -1, -1):
        lowest = heap[0]
        sift_down(heap, last, heap[last])
        heap[last] = lowest
        found += lowest > _LAST_ID
    return found


@allocating_leaf
def best(ids: Array, values: Array, k: int) -> tuple[Array, Array]:
    """Return the k highest positive values with their ids, best first, ties by lower id."""
    size = min(k, len(ids))
    heap = np.empty(size + 1, np.int64)
    clear_heap(heap, size)
    for at in range(len(ids)):
        key = key_of(values[at], ids[at])
        if key > heap[0] and values[at] > 0:  # Not NaN.
            sift_down(heap, size, key)
    count = sort_heap(heap, size)
    found, bits = np.empty(count, np.int32), np.empty(count, np.int32)
    for at in range(count):
        found[at], bits[at] = id_of(heap[at]), heap[at] >> 32
    return found, bits.view(np.float32)
