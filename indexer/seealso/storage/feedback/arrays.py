"""Named arrays as one blob with a checksum: the stored form of a fit."""

import io
import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def packed(arrays: Mapping[str, Array], layout: int) -> tuple[int, memoryview]:
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, **arrays)
    return zlib.crc32(buffer.getbuffer(), layout), buffer.getbuffer()


def unpacked(row: tuple[int, bytes] | None, layout: int) -> dict[str, Array] | None:
    """None if the row is missing or damaged, or has another layout."""
    if row is None or row[0] != zlib.crc32(row[1], layout):
        return None
    with np.load(io.BytesIO(row[1]), allow_pickle=False) as arrays:
        return dict(arrays)
