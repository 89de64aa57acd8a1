"""What a published version says, and which versions an index may follow with its own."""

import math
from pathlib import Path
from typing import Annotated

import msgspec
import xxhash

from seealso.storage.generations import sync_to_disk

CHUNK_NAME = r"\A[0-9a-f]{32}\Z"
_Name = Annotated[str, msgspec.Meta(pattern=r"\A\w[\w.-]*\Z")]  # It stays within its folder.

GENERATION_CHUNK_BYTES = 4 << 20
_LEAST_STORE_CHUNK_BYTES = 16 << 10
_BYTES_A_NAME = 16
_REMEMBERED_VERSIONS = 20


class ChunkedFile(msgspec.Struct, frozen=True):
    size: int
    chunk_bytes: int
    chunks: list[_Name]


class Version(msgspec.Struct, frozen=True):
    series: _Name  # Shared by the versions that follow from each other.
    id: str
    number: int
    store_format: int
    layout: int
    epoch: str
    store: ChunkedFile
    generation: _Name
    generation_files: dict[_Name, ChunkedFile]

    def chunks(self) -> set[str]:
        files = (self.store, *self.generation_files.values())
        return {name for file in files for name in file.chunks}


def chunk_name(data: bytes | memoryview) -> str:
    return xxhash.xxh3_128_hexdigest(data)


def store_chunk_bytes(size: int) -> int:
    """A power of two at which the list of a store's chunks weighs about as much as one of them."""
    return max(1 << math.isqrt(size * _BYTES_A_NAME).bit_length(), _LEAST_STORE_CHUNK_BYTES)


def continues(index: Path, version: Version) -> bool:
    """Whether the index has published this version, or was restored from it."""
    return version.id in _known_ids(index, version.series)


def remember(index: Path, series: str, *ids: str) -> None:
    """Earlier ids are kept too, since a failed request may have stored its version after all."""
    known = [each for each in _known_ids(index, series) if each not in ids]
    staged = index / "published.next"
    staged.write_text(" ".join([*known, *ids][-_REMEMBERED_VERSIONS:]))
    sync_to_disk(staged)
    staged.replace(index / f"published-{series}")
    sync_to_disk(index)


def _known_ids(index: Path, series: str) -> list[str]:
    try:
        return (index / f"published-{series}").read_text().split()
    except FileNotFoundError:
        return []
