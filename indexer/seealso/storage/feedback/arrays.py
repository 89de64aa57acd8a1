"""The stored form of a fit: named arrays in one blob with a checksum."""

import secrets
import zlib
from collections.abc import Mapping
from typing import Any

from numpy.typing import NDArray

from seealso import learned_arrays
from seealso.storage.feedback.state import Counters
from seealso.storage.snapshot import Snapshot

Array = NDArray[Any]

LAYOUT = 4  # It seeds the checksum, so a fit with other arrays is made again.


def new_name() -> str:
    return secrets.token_hex(8)


def put_fit(snapshot: Snapshot, state: Counters, name: str, arrays: Mapping[str, Array]) -> None:
    packed = learned_arrays.pack(arrays)
    row = zlib.crc32(packed, LAYOUT), packed
    snapshot._db.execute(f"DELETE FROM {state.MODEL_TABLE}")
    snapshot._db.execute(f"INSERT INTO {state.MODEL_TABLE} VALUES (?, ?)", row)
    state.fit = name


def load_fit(snapshot: Snapshot, state: Counters) -> dict[str, Array] | None:
    """The stored fit, or None if it is missing or damaged, or has another layout."""
    query = f"SELECT checksum, CAST(arrays AS BLOB) FROM {state.MODEL_TABLE}"
    row = snapshot._db.execute(query).fetchone()
    if row is None or row[0] != zlib.crc32(row[1], LAYOUT):
        return None
    return learned_arrays.unpack(row[1])
