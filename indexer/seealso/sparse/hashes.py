"""Finds hashes in a sorted array of them, over which they have to be spread evenly."""

import numpy as np

from seealso.sparse.kernels import Array, kernel


def places_in(hashes: Array, wanted: Array) -> Array:
    """-1 for one that is not there."""
    places = np.empty(len(wanted), np.int32)
    _find(hashes, wanted, places)
    return places


@kernel
def _find(hashes: Array, wanted: Array, numbers: Array) -> None:
    """Interpolation search, which misses the cache far less often than bisection."""
    last, density = len(hashes) - 1, len(hashes) / 2.0**64
    count = len(wanted) * (last >= 0)
    for number in range(len(wanted)):
        numbers[number] = min(int((wanted[number] + 2.0**63) * density), last)
    for _ in range(3):  # A round at a time, so that the misses overlap.
        for number in range(count):
            gap = float(wanted[number]) - float(hashes[numbers[number]])
            numbers[number] = max(min(numbers[number] + int(gap * density), last), 0)
    for number in range(count):
        at = numbers[number]
        while at < last and hashes[at] < wanted[number]:
            at += 1
        while at > 0 and hashes[at] > wanted[number]:
            at -= 1
        numbers[number] = at if hashes[at] == wanted[number] else -1
