"""Entries' texts and terms, compressed a block at a time.

A block of texts is a MessagePack list, with nil where an entry was erased. A block of terms starts
with int32s: the number of entries and their sizes in bytes. Of the terms that follow, all first
bytes come first, then all second bytes and so on, since the high ones are nearly constant. Texts
and terms are Zstandard frames with a checksum. No dictionary is trained, because it would keep
pieces of erased text.
"""

import sqlite3
import struct
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise

import msgspec
from backports import zstd

Place = tuple[int, int]  # A block's key, and a slot in it.

DAMAGE = (zstd.ZstdError, struct.error)  # What reading a damaged block raises.

_BLOCK_CHARACTERS = 32_000  # Larger blocks compress a little better, and a read costs more.
_BLOCK_ENTRIES = 256
_CACHED_BLOCKS = 4
_TERM_BYTES = 4
_CHECKED: dict[int, int] = {zstd.CompressionParameter.checksum_flag: 1}
_FAST = _CHECKED | {zstd.CompressionParameter.compression_level: 1}
_NIL = b"\xc0"

_split_list = msgspec.msgpack.Decoder(list[msgspec.Raw]).decode


def pack_texts(texts: Sequence[str | msgspec.Raw | None]) -> bytes:
    return zstd.compress(msgspec.msgpack.encode(texts), options=_CHECKED)


def unpack_texts(data: bytes) -> list[msgspec.Raw]:
    """Each text still in MessagePack, as most readers want only one."""
    return _split_list(zstd.decompress(data))


def pack_terms(entries: Sequence[bytes]) -> bytes:
    head = struct.pack(f"<{len(entries) + 1}i", len(entries), *map(len, entries))
    whole = b"".join(entries)
    frame = zstd.ZstdCompressor(options=_FAST)
    frame.set_pledged_input_size(len(whole))
    planes = (
        frame.compress(whole[byte::_TERM_BYTES], frame.FLUSH_BLOCK) for byte in range(_TERM_BYTES)
    )
    return b"".join((head, *planes)) + frame.flush()


def term_sizes(data: bytes) -> tuple[int, ...]:
    """How many bytes of terms each slot has."""
    return struct.unpack_from(f"<{struct.unpack_from('<i', data)[0]}i", data, _TERM_BYTES)


def unpack_terms(data: bytes) -> list[bytes]:
    sizes = term_sizes(data)
    planes = zstd.decompress(data[_TERM_BYTES * (len(sizes) + 1) :])
    if sum(sizes) != len(planes):
        raise zstd.ZstdError("the sizes do not fit the terms")
    size, mixed = len(planes) // _TERM_BYTES, bytearray(len(planes))
    for byte in range(_TERM_BYTES):
        mixed[byte::_TERM_BYTES] = planes[byte * size : (byte + 1) * size]
    whole = bytes(mixed)
    return [whole[start:end] for start, end in pairwise(accumulate(sizes, initial=0))]


def count_damaged(db: sqlite3.Connection) -> int:
    damaged = 0
    for table, unpack in (("text_blocks", unpack_texts), ("term_blocks", unpack_terms)):
        for (data,) in db.execute(f"SELECT data FROM {table}"):
            try:
                unpack(data)
            except DAMAGE:
                damaged += 1
    return damaged


def add_functions(db: sqlite3.Connection) -> None:
    """Give a connection what the views `entries` and `entry_terms` call."""
    texts, terms = lru_cache(_CACHED_BLOCKS)(unpack_texts), lru_cache(_CACHED_BLOCKS)(unpack_terms)
    db.create_function("block_text", 2, lambda data, at: msgspec.msgpack.decode(texts(data)[at]))
    db.create_function("block_terms", 2, lambda data, at: terms(data)[at])


class BlockWriter:
    """Appends entries. A block cannot be read until it is full or `flush` is called."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self.key: int = db.execute("SELECT coalesce(max(key), 0) + 1 FROM text_blocks").fetchone()[
            0
        ]
        self._texts: list[str] = []
        self._terms: list[bytes] = []
        self._characters = 0

    def add(self, text: str, terms: bytes | None = None) -> Place:
        """Give the terms of all entries, or of none and call `store_terms` later."""
        self._characters += len(text)
        if self._characters > _BLOCK_CHARACTERS or len(self._texts) == _BLOCK_ENTRIES:
            self.flush()
            self._characters = len(text)
        self._texts.append(text)
        if terms is not None:
            self._terms.append(terms)
        return self.key, len(self._texts) - 1

    def flush(self) -> None:
        if self._texts:
            values = (self.key, pack_texts(self._texts))
            self._db.execute("INSERT INTO text_blocks VALUES (?, ?)", values)
            if self._terms:
                store_terms(self._db, self.key, self._terms)
            self.key += 1
        self._texts, self._terms, self._characters = [], [], 0


def store_terms(db: sqlite3.Connection, block: int, entries: Sequence[bytes]) -> None:
    db.execute("REPLACE INTO term_blocks VALUES (?, ?)", (block, pack_terms(entries)))


def erase(db: sqlite3.Connection, places: Iterable[Place]) -> None:
    """Write the blocks anew without these entries, so that no copy of them stays."""
    by_block: defaultdict[int, set[int]] = defaultdict(set)
    for block, slot in places:
        by_block[block].add(slot)
    query = "SELECT t.data, w.data FROM text_blocks t LEFT JOIN term_blocks w USING (key)"
    for block, slots in by_block.items():
        texts, terms = db.execute(f"{query} WHERE key = ?", (block,)).fetchone()
        kept = [
            None if slot in slots or text == msgspec.Raw(_NIL) else text
            for slot, text in enumerate(unpack_texts(texts))
        ]
        if all(text is None for text in kept):
            db.execute("DELETE FROM text_blocks WHERE key = ?", (block,))
            db.execute("DELETE FROM term_blocks WHERE key = ?", (block,))
            continue
        db.execute("UPDATE text_blocks SET data = ? WHERE key = ?", (pack_texts(kept), block))
        if terms:
            entries = enumerate(unpack_terms(terms))
            store_terms(db, block, [b"" if slot in slots else own for slot, own in entries])
