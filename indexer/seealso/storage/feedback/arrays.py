"""The stored form of a fit: named arrays in one blob with a checksum."""

import io
import secrets
import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from seealso.storage.feedback.state import Counters
from seealso.storage.snapshot import Snapshot

Array = NDArray[Any]

LAYOUT = 3  # Of the arrays. A fit of another layout is made again.


def new_name() -> str:
    return secrets.token_hex(8)


def put_fit(snapshot: Snapshot, state: Counters, name: str, arrays: Mapping[str, Array]) -> None:
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, **arrays)
    row = zlib.crc32(buffer.getbuffer(), LAYOUT), buffer.getbuffer()
    snapshot._db.execute(f"DELETE FROM {state.MODEL_TABLE}")
    snapshot._db.execute(f"INSERT INTO {state.MODEL_TABLE} VALUES (?, ?)", row)
    state.fit = name


def load_fit(snapshot: Snapshot, state: Counters) -> dict[str, Array] | None:
    """None if it is missing or damaged, or has another layout."""
    query = f"SELECT checksum, CAST(arrays AS BLOB) FROM {state.MODEL_TABLE}"
    row = snapshot._db.execute(query).fetchone()
    if row is None or row[0] != zlib.crc32(row[1], LAYOUT):
        return None
    with np.load(io.BytesIO(row[1]), allow_pickle=False) as arrays:
        return dict(arrays)
