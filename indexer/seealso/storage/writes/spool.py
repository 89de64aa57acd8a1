"""The records of `add` and `sync`, which wait in a temporary file until all have been read."""

from collections.abc import Iterable, Mapping
from dataclasses import fields
from hashlib import blake2b
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import Self

import msgspec

from seealso.changes import MarkedPage
from seealso.pages import Page
from seealso.progress import Progress
from seealso.storage.writes.heads import Head, digest_after
from seealso.storage.writes.steps import Put
from seealso.storage.writes.validation import checked, lasting_json

_BYTES_IN_MEMORY = 2**25
_RECORDS_A_REPORT = 2_000

_decode = msgspec.msgpack.Decoder(MarkedPage, strict=False).decode


class RecordSpool:
    """Only the records' places and digests stay in memory."""

    def __init__(self, folder: Path) -> None:
        self._file = SpooledTemporaryFile(_BYTES_IN_MEMORY, dir=str(folder))  # noqa: SIM115
        self.pages: dict[str, list[tuple[int, int, str]]] = {}  # Starts, sizes and sources.
        self.digests: dict[str, dict[str, int]] = {}  # By source, then by id.
        self._last_sent: dict[str, tuple[int, int]] = {}  # Of an entry id: the record, the place.

    def load(self, records: Iterable[Page], source: str, progress: Progress) -> None:
        digests, start = self.digests.setdefault(source, {}), self._file.tell()
        for done, given in enumerate(records):
            record, encoded = checked(given)
            digests[record.id] = digest_after(digests.get(record.id, 0), encoded)
            self.pages.setdefault(record.id, []).append((start, len(encoded), source))
            for place, entry in enumerate(record.entries):
                if entry.id is not None:
                    self._last_sent[entry.id] = (start, place)
            start += self._file.write(encoded)
            if done % _RECORDS_A_REPORT == 0:
                progress("Reading pages", len(self.pages), None)

    def step(self, page_id: str, keys: Mapping[str, str]) -> Put:
        """The page's records merged. `keys` gives the index's key for each source."""
        head, entries, sources = None, [], []
        for start, size, source in self.pages[page_id]:
            record = self._record(start, size)
            head = head or Head(record)
            head.merge(record)
            for place, entry in enumerate(record.entries):
                if entry.id is None or self._last_sent[entry.id] == (start, place):
                    entries.append(entry)
                    sources.append(keys[source])
        assert head
        return head.put(entries, keys[self.pages[page_id][0][2]], tuple(sources))

    def digest_in_format_1(self, page_id: str) -> bytes:
        digest = b""
        for start, size, _ in self.pages[page_id]:
            record = self._record(start, size)
            plain = {one.name: getattr(record, one.name) for one in fields(Page)}
            encoded = lasting_json(record if record.marks else Page(**plain))
            digest = blake2b(digest + encoded, digest_size=12).digest()
        return digest

    def _record(self, start: int, size: int) -> MarkedPage:
        self._file.seek(start)
        return _decode(self._file.read(size))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exc_info: object) -> None:
        self._file.close()
