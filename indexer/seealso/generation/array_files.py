"""Named tuples of arrays, as one .npy file an array."""

import io
import math
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast, get_type_hints

import numpy as np

from seealso.sparse.kernels import Array
from seealso.storage.generations import read_verified

Stored = TypeVar("Stored")
_SPARE_SHARE = 16  # A file ends in a sixteenth of spare room, for `sparse.in_place`.
_LONGEST_HEADER = 4_096


def save(folder: Path, name: str, value: Any) -> None:
    if isinstance(value, tuple):
        for field, part in value._asdict().items():  # type: ignore[attr-defined]
            save(folder, f"{name}.{field}", part)
        return
    with (folder / f"{name}.npy").open("wb") as file:
        array = np.ascontiguousarray(value)
        np.lib.format.write_array_header_1_0(file, np.lib.format.header_data_from_array_1_0(array))
        file.write(array.reshape(-1).view(np.uint8).data)  # NumPy's own way hides a full disk.
        file.truncate(file.tell() + value.size // _SPARE_SHARE * value.itemsize)


def load(folder: Path, name: str, kind: type[Stored]) -> Stored:
    """Map what was saved. Changes stay in this process, and in this mapping."""
    if not hasattr(kind, "_fields"):
        return load_array(folder, name)  # type: ignore[return-value]
    return kind(
        *(load(folder, f"{name}.{field}", part) for field, part in _fields(cast(type, kind)))
    )


def load_array(folder: Path, name: str) -> Array:
    data = read_verified(folder / f"{name}.npy")
    header = io.BytesIO(data[:_LONGEST_HEADER])
    np.lib.format.read_magic(header)
    shape, _, dtype = np.lib.format.read_array_header_1_0(header)
    return np.frombuffer(data, dtype, offset=header.tell())[: math.prod(shape)].reshape(shape)


@cache
def _fields(kind: type) -> list[tuple[str, Any]]:
    return list(get_type_hints(kind).items())
