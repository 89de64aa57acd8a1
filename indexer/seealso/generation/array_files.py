"""Arrays, tables and named tuples of them, as .npy files."""

import io
import math
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast, get_type_hints

import numpy as np

from seealso.sparse import tables
from seealso.sparse.kernels import Array
from seealso.sparse.tables import Table
from seealso.storage.generations import read_verified

Stored = TypeVar("Stored")
_SPARE_SHARE = 128  # A file ends in this part of spare room, for `sparse.in_place`.
_FORM = np.dtype([("rows", "<i8"), ("id_bits", "<i4"), ("code_bits", "<i4"), ("step", "<f8")])
_LONGEST_HEADER = 4_096


def save(folder: Path, name: str, value: Any) -> None:
    if isinstance(value, Table):  # Its rows are packed, so each ends where the next starts.
        form = np.array([(len(value.ends), value.id_bits, value.code_bits, value.step)], _FORM)
        offsets = [np.zeros(1, "u4"), value.ends] if value.size else []
        save(folder, f"{name}.offsets", np.concatenate([form.view("u4"), *offsets]))
        save(folder, f"{name}.cells", value.data)
        return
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
    if kind is Table:
        return _load_table(folder, name)  # type: ignore[return-value]
    if not hasattr(kind, "_fields"):
        return load_array(folder, name)  # type: ignore[return-value]
    return kind(
        *(load(folder, f"{name}.{field}", part) for field, part in _fields(cast(type, kind)))
    )


def _load_table(folder: Path, name: str) -> Table:
    """The offsets are mapped twice, so that a change can move a row's start and end apart."""
    offsets, first = f"{name}.offsets", _FORM.itemsize // 4
    stored = load_array(folder, offsets)
    count, id_bits, code_bits, step = stored[:first].view(_FORM).item()
    if len(stored) == first:
        return tables.empty(count, step)
    starts, ends = (load_array(folder, offsets, first + later) for later in range(2))
    data, size = load_array(folder, f"{name}.cells"), int(starts[-1])
    return Table(starts[:-1], ends, data, id_bits, code_bits, step, size, size)


def load_array(folder: Path, name: str, skipped: int = 0) -> Array:
    data = read_verified(folder / f"{name}.npy")
    header = io.BytesIO(data[:_LONGEST_HEADER])
    np.lib.format.read_magic(header)
    (length, *shape), _, dtype = np.lib.format.read_array_header_1_0(header)
    room = np.frombuffer(data, dtype, offset=header.tell() + skipped * dtype.itemsize)
    return room[: (length - skipped) * math.prod(shape)].reshape(length - skipped, *shape)


@cache
def _fields(kind: type) -> list[tuple[str, Any]]:
    return list(get_type_hints(kind).items())
