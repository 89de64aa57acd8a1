"""Encoded replies, kept until anything in the index changes."""

import threading
import time
from collections.abc import Hashable

Key = tuple[Hashable, bytes]  # Which index was asked and in which encoding, and the request.

_MOST_BYTES = 32 << 20
_BYTES_AN_ENTRY = 500  # Its objects and its place in the table.
# Models learn from visitors a little after their events are stored, so replies also expire.
_MOST_SECONDS = 30.0


class ReplyCache:
    """One for all the indexes of a worker, so that many sites take no more memory than one."""

    def __init__(self, most_bytes: int = _MOST_BYTES) -> None:
        self._room = most_bytes
        self._entries: dict[Key, tuple[Hashable, float, bytes]] = {}
        self._lock = threading.Lock()

    def get(self, key: Key, version: Hashable) -> bytes | None:
        entry = self._entries.get(key)
        if entry and entry[0] == version and time.monotonic() < entry[1]:
            return entry[2]
        return None

    def put(self, key: Key, version: Hashable, reply: bytes) -> None:
        """`version` must have been read before the reply was made: a write may come between."""
        with self._lock:
            self._drop(key)
            self._entries[key] = (version, time.monotonic() + _MOST_SECONDS, reply)
            self._room -= len(key[1]) + len(reply) + _BYTES_AN_ENTRY
            if self._room < 0:
                for oldest in list(self._entries)[: len(self._entries) // 8 + 1]:
                    self._drop(oldest)

    def _drop(self, key: Key) -> None:
        if entry := self._entries.pop(key, None):
            self._room += len(key[1]) + len(entry[2]) + _BYTES_AN_ENTRY
