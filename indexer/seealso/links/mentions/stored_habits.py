"""Keeps a generation's link model beside the store, so that only one question waits for it."""

import secrets
from contextlib import suppress
from zlib import crc32

import msgspec
import numpy as np

from seealso.links.mentions.habits import LinkHabits
from seealso.storage.snapshot import Snapshot

FILE_NAME = "link-model.cache"
_VERSION = 1  # Of the model's contexts and features.


def load(snapshot: Snapshot) -> LinkHabits | None:
    """None if there is none for this generation, or if it is damaged."""
    try:
        data = (snapshot.folder / FILE_NAME).read_bytes()
    except OSError:
        return None
    if data[:4] != _checksum(snapshot, data[4:]):
        return None
    parts = msgspec.msgpack.decode(data[4:])
    return LinkHabits(*(np.frombuffer(raw, kind).reshape(shape) for kind, shape, raw in parts))


def save(snapshot: Snapshot, model: LinkHabits) -> None:
    """On a full or read-only disk, each process learns for itself."""
    body = msgspec.msgpack.encode([(part.dtype.str, part.shape, part.tobytes()) for part in model])
    staged = snapshot.folder / f".{FILE_NAME}.{secrets.token_hex(6)}"
    with suppress(OSError):
        try:
            staged.write_bytes(_checksum(snapshot, body) + body)
            staged.replace(snapshot.folder / FILE_NAME)
        finally:
            staged.unlink(missing_ok=True)


def _checksum(snapshot: Snapshot, body: bytes) -> bytes:
    origin = f"{_VERSION} {snapshot.epoch} {snapshot.state().generation}"
    return crc32(body, crc32(origin.encode())).to_bytes(4)
