"""The one format of learned arrays, be they shipped, kept beside a generation or in the store.

It is NumPy's .npz without pickles: a ZIP archive with a checksum for each array.
"""

import io
import secrets
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

NamedArrays = dict[str, NDArray[Any]]


def pack(arrays: Mapping[str, NDArray[Any]]) -> bytes:
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, **arrays)
    return buffer.getvalue()


def unpack(data: bytes) -> NamedArrays:
    """Raises ValueError if the data is damaged."""
    try:
        with np.load(io.BytesIO(data), allow_pickle=False) as archive:
            if archive.zip.testzip() is None:
                return dict(archive)
    except Exception as error:  # A damaged archive fails in a dozen ways.
        raise ValueError(f"the learned arrays are damaged ({error})") from error
    raise ValueError("the learned arrays fail their checksum")


def read(path: Path) -> NamedArrays:
    return unpack(path.read_bytes())


def write(path: Path, arrays: Mapping[str, NDArray[Any]]) -> None:
    """A reader sees the old file or the new one, and never a part."""
    staged = path.with_name(secrets.token_hex(8) + path.suffix)
    try:
        staged.write_bytes(pack(arrays))
        staged.replace(path)
    finally:
        staged.unlink(missing_ok=True)
