"""Sketches of texts, by which a page is known again after it has moved and changed a little.

Every run of 16 bytes of a text is hashed, which needs no knowledge of its language. The smallest
hashes are a fair sample of the text, so the share of them that another text holds estimates how
much of the first it holds.
"""

import string
import struct
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from xxhash import xxh3_64_intdigest

from seealso.sparse.kernels import Array

_RUN_BYTES = 16
_MIXERS = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xC2B2AE3D27D4EB4F)
# Wrapping the lines anew changes no hash.
_SAME_SPACES = bytes.maketrans(string.whitespace.encode(), b" " * len(string.whitespace))
_HEAD = struct.Struct("<QI")
_FILTER_SIZE = 2**22


def hashes_of(text: str) -> Array:
    data = text.encode().translate(_SAME_SPACES)
    if len(data) < _RUN_BYTES:
        return np.empty(0, np.uint32)
    eights: Array = np.ndarray(len(data) - 7, "<u8", data, strides=(1,))
    first = eights[:-8] * _MIXERS[0]
    mixed = (first ^ first >> np.uint64(32) ^ eights[8:]) * _MIXERS[1]
    return (mixed >> np.uint64(32)).astype(np.uint32)


def digest_of(text: str) -> int:
    return xxh3_64_intdigest(text.encode())


class Sketch(NamedTuple):
    digest: int
    characters: int
    hashes: Array  # Distinct and ascending.

    @classmethod
    def of(cls, text: str, size: int) -> Self:
        return cls(digest_of(text), len(text), np.unique(hashes_of(text))[:size].copy())

    @classmethod
    def unpack(cls, data: bytes) -> Self:
        digest, characters = _HEAD.unpack_from(data)
        return cls(digest, characters, np.frombuffer(data, "<u4", offset=_HEAD.size))

    def pack(self) -> bytes:
        return _HEAD.pack(self.digest, self.characters) + self.hashes.astype("<u4").tobytes()

    def held_by(self, text: str) -> Array:
        """Which of its hashes the text has."""
        return np.isin(self.hashes, hashes_of(text))


class SketchSet:
    """The hashes of many sketches, to be sought in many texts."""

    def __init__(self, sketches: Sequence[Sketch]) -> None:
        hashes = np.concatenate([sketch.hashes for sketch in sketches])
        sizes = [len(sketch.hashes) for sketch in sketches]
        self.hashes, counts = np.unique(hashes, return_counts=True)
        self._owners = np.repeat(np.arange(len(sketches)), sizes)[hashes.argsort()]
        self._starts = np.append(0, counts.cumsum())
        self._likely = np.zeros(_FILTER_SIZE, bool)  # Spares the search for nearly all hashes.
        self._likely[self.hashes % _FILTER_SIZE] = True

    def places_in(self, text: str) -> Array:
        """The places in `hashes` of those that the text has."""
        found = hashes_of(text)
        found = np.unique(found[self._likely[found % _FILTER_SIZE]])
        places = self.hashes[:-1].searchsorted(found)
        return places[self.hashes[places] == found]

    def owners(self, places: Array, most: int) -> list[int]:
        """The sketches with a hash at these places that no more than `most` sketches share."""
        ranges = zip(self._starts[places].tolist(), self._starts[places + 1].tolist(), strict=True)
        some = [self._owners[start:end] for start, end in ranges if end - start <= most]
        return np.unique(np.concatenate(some)).tolist() if some else []
