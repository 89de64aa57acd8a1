"""Named tuples of arrays, as one .npy file an array."""

import math
import mmap
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast, get_type_hints

import numpy as np

from seealso.sparse.kernels import Array

Stored = TypeVar("Stored")
_SPARE_SHARE = 16  # A file ends in a sixteenth of spare room, for `sparse.in_place`.


def save(folder: Path, name: str, value: Any) -> None:
    if isinstance(value, tuple):
        for field, part in value._asdict().items():  # type: ignore[attr-defined]
            save(folder, f"{name}.{field}", part)
        return
    with (folder / f"{name}.npy").open("wb") as file:
        np.lib.format.write_array(file, np.ascontiguousarray(value), (1, 0), allow_pickle=False)
        file.truncate(file.tell() + value.size // _SPARE_SHARE * value.itemsize)


def load(folder: Path, name: str, kind: type[Stored]) -> Stored:
    """Map what was saved. Changes stay in this process, and in this mapping."""
    if not hasattr(kind, "_fields"):
        return load_array(folder, name)  # type: ignore[return-value]
    return kind(
        *(load(folder, f"{name}.{field}", part) for field, part in _fields(cast(type, kind)))
    )


def load_array(folder: Path, name: str) -> Array:
    with (folder / f"{name}.npy").open("rb") as file:
        np.lib.format.read_magic(file)
        shape, _, dtype = np.lib.format.read_array_header_1_0(file)
        mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
        return np.frombuffer(mapped, dtype, offset=file.tell())[: math.prod(shape)].reshape(shape)


@cache
def _fields(kind: type) -> list[tuple[str, Any]]:
    return list(get_type_hints(kind).items())
