"""Entries' texts and terms, compressed a block at a time.

A block of texts is a MessagePack list, with nil where an entry was erased. A block of terms is a
MessagePack pair: each entry's number of terms, and the terms. Of those, all first bytes come first,
then all second bytes and so on, since the high ones are nearly constant. Texts and terms are
Zstandard frames with a checksum. No dictionary is trained, because it would keep pieces of
erased text.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import accumulate, pairwise

import msgspec
from backports import zstd

from seealso.storage.bulk_rows import insert_columns

Place = tuple[int, int]  # A block's key, and a slot in it.

DAMAGE = (zstd.ZstdError,)  # What reading a damaged block raises.

_BLOCK_CHARACTERS = 32_000  # Larger blocks compress a little better, and a read costs more.
_BLOCK_ENTRIES = 256
_BLOCKS_A_WRITE = 64
_CACHED_BLOCKS = 4
_TERM_BYTES = 4
_CHECKED: dict[int, int] = {zstd.CompressionParameter.checksum_flag: 1}
# Runs of terms seldom repeat, so the compressor hardly searches for repeats.
_FAST = _CHECKED | {
    zstd.CompressionParameter.compression_level: 1,
    zstd.CompressionParameter.min_match: 7,
    zstd.CompressionParameter.hash_log: 6,
}
_NIL = b"\xc0"

_split_list = msgspec.msgpack.Decoder(list[msgspec.Raw]).decode
_split_terms = msgspec.msgpack.Decoder(tuple[list[int], memoryview]).decode
_text_compressor = zstd.ZstdCompressor(options=_CHECKED)  # It has a lock of its own.


def pack_texts(texts: Sequence[str | msgspec.Raw | None]) -> bytes:
    return _text_compressor.compress(msgspec.msgpack.encode(texts), zstd.ZstdCompressor.FLUSH_FRAME)


def unpack_texts(data: bytes) -> list[msgspec.Raw]:
    """The block's texts, each still in MessagePack, because most readers decode only one."""
    return _split_list(zstd.decompress(data))


def pack_terms(sizes: Sequence[int], terms: bytes) -> bytes:
    """Make a block from the number of terms in each slot and all the terms end to end."""
    frame = zstd.ZstdCompressor(options=_FAST)
    frame.set_pledged_input_size(len(terms))
    planes = (
        frame.compress(terms[byte::_TERM_BYTES], frame.FLUSH_BLOCK) for byte in range(_TERM_BYTES)
    )
    return msgspec.msgpack.encode((sizes, b"".join(planes) + frame.flush()))


def term_sizes(data: bytes) -> list[int]:
    return _sizes_and_frame(data)[0]


def _sizes_and_frame(data: bytes) -> tuple[list[int], memoryview]:
    """The checksum does not cover the sizes, so their sum is checked."""
    with suppress(msgspec.DecodeError):
        sizes, frame = _split_terms(data)
        if _TERM_BYTES * sum(sizes) == zstd.get_frame_info(frame).decompressed_size:
            return sizes, frame
    raise zstd.ZstdError("the sizes do not fit the terms")


def unpack_terms(data: bytes) -> tuple[list[int], bytes]:
    sizes, frame = _sizes_and_frame(data)
    planes = zstd.decompress(frame)
    size, mixed = len(planes) // _TERM_BYTES, bytearray(len(planes))
    for byte in range(_TERM_BYTES):
        mixed[byte::_TERM_BYTES] = planes[byte * size : (byte + 1) * size]
    return sizes, bytes(mixed)


def _pack_slots(slots: Sequence[bytes]) -> bytes:
    return pack_terms([len(terms) // _TERM_BYTES for terms in slots], b"".join(slots))


def _unpack_slots(data: bytes) -> list[bytes]:
    sizes, terms = unpack_terms(data)
    bounds = pairwise(accumulate(sizes, initial=0))
    return [terms[_TERM_BYTES * start : _TERM_BYTES * end] for start, end in bounds]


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
    texts = lru_cache(_CACHED_BLOCKS)(unpack_texts)
    terms = lru_cache(_CACHED_BLOCKS)(_unpack_slots)
    db.create_function("block_text", 2, lambda data, at: msgspec.msgpack.decode(texts(data)[at]))
    db.create_function("block_terms", 2, lambda data, at: terms(data)[at])


class BlockWriter:
    """Appends entries. The blocks from `unwritten` on cannot be read until `flush` is called."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        (last,) = db.execute("SELECT coalesce(max(key), 0) FROM text_blocks").fetchone()
        self.unwritten: int = last + 1
        self._texts: list[list[str]] = []  # By block.
        self._terms: list[list[bytes]] = []
        self._room = -1

    def add(self, text: str, terms: bytes | None = None) -> Place:
        """Append an entry. Give `terms` always, or never and store the term blocks yourself."""
        self._room -= len(text)
        if self._room < 0 or len(self._texts[-1]) == _BLOCK_ENTRIES:
            if len(self._texts) == _BLOCKS_A_WRITE:
                self.flush()
            self._texts.append([])
            self._terms.append([])
            self._room = _BLOCK_CHARACTERS - len(text)
        texts = self._texts[-1]
        texts.append(text)
        if terms is not None:
            self._terms[-1].append(terms)
        return self.unwritten + len(self._texts) - 1, len(texts) - 1

    def flush(self) -> None:
        keys = range(self.unwritten, self.unwritten + len(self._texts))
        insert_columns(self._db, "text_blocks", key=keys, data=list(map(pack_texts, self._texts)))
        if any(self._terms):
            packed = list(map(_pack_slots, self._terms))
            insert_columns(self._db, "term_blocks", key=keys, data=packed)
        self.unwritten, self._texts, self._terms, self._room = keys.stop, [], [], -1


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
            left = [b"" if slot in slots else own for slot, own in enumerate(_unpack_slots(terms))]
            db.execute("UPDATE term_blocks SET data = ? WHERE key = ?", (_pack_slots(left), block))
