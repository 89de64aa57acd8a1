"""The first step of an import: records stream into a scratch store and merge into pages."""

import heapq
import sqlite3
import zlib
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from hashlib import blake2b
from typing import Any

import msgspec

from seealso.errors import BadInput
from seealso.pages import Entry, Link, Page
from seealso.progress import Progress
from seealso.storage.writes.records import Head, checked

_ROWS_AT_ONCE = 2_000
_CHARACTERS_AT_ONCE = 4_000_000
_DIGEST_BYTES = 12
_SAMPLED_PAGES = 300
_SAMPLED_CHARACTERS = 2_000

decode_links = msgspec.msgpack.Decoder(tuple[Link, ...]).decode


@dataclass(slots=True)
class Loaded:
    key: int
    source: str  # The first that names the page.
    head: Head


class Loader:
    """Text goes to the `entries` table. Only the pages' heads and digests stay in memory."""

    def __init__(self, db: sqlite3.Connection, progress: Progress) -> None:
        self.db = db
        self.pages: dict[str, Loaded] = {}
        self.digests: dict[str, dict[str, bytes]] = {}  # By source, then by id.
        self._progress = progress
        self._entries: list[tuple[Any, ...]] = []
        self._links: list[tuple[int, bytes]] = []
        self.entries_read = 0
        db.execute("CREATE TABLE listed_links (entry INTEGER PRIMARY KEY, links BLOB NOT NULL)")

    def load(self, records: Iterable[Page], source: str) -> None:
        deque(self.loading(records, source), maxlen=0)

    def loading(self, records: Iterable[Page], source: str) -> Iterator[tuple[str, int]]:
        """Load the records, passing on each entry's text and whether it has markup."""
        digests = self.digests.setdefault(source, {})
        pages, entries = self.pages, self._entries
        waiting = 0
        for record in records:
            if not isinstance(record, Page):
                raise BadInput(f"expected a Page, not {type(record).__name__}")
            record, encoded = checked(record)
            if page := pages.get(record.id):
                page.head.merge(record)
            else:
                page = pages[record.id] = Loaded(len(pages) + 1, source, Head(record))
            earlier = digests.get(record.id, b"")
            digests[page.head.id] = blake2b(earlier + encoded, digest_size=_DIGEST_BYTES).digest()
            for entry in record.entries:
                self.entries_read = key = self.entries_read + 1
                markup = 1 if entry.markup else 0
                entries.append((key, page.key, entry.id, entry.date, markup, source, entry.text))
                if entry.links:
                    self._links.append((key, msgspec.msgpack.encode(entry.links)))
                yield entry.text, markup
            waiting += len(encoded)
            if len(entries) >= _ROWS_AT_ONCE or waiting >= _CHARACTERS_AT_ONCE:
                self._flush()
                waiting = 0
        self._flush()

    def _flush(self) -> None:
        # An entry id that comes again replaces the earlier entry, under whichever title.
        self.db.executemany(
            """INSERT OR REPLACE INTO entries (key, page, id, date, markup, source, text)
            VALUES (?, ?, ?, ?, ?, ?, ?)""",
            self._entries,
        )
        self.db.executemany("INSERT INTO listed_links VALUES (?, ?)", self._links)
        self._entries.clear()
        self._links.clear()
        self._progress("Reading pages", len(self.pages), None)

    def entries_of(self, page: Loaded) -> Iterator[tuple[Entry, str]]:
        """The page's entries, each with its source."""
        rows = self.db.execute(
            """SELECT text, id, date, links, markup, source
            FROM entries LEFT JOIN listed_links ON entry = key WHERE page = ? ORDER BY key""",
            (page.key,),
        )
        for text, entry_id, date, links, markup, source in rows:
            listed = decode_links(links) if links else ()
            yield Entry(text, entry_id, date, listed, bool(markup)), source

    def sample(self) -> list[str]:
        """Text from all over the site, chosen by id, so that the order of pages has no say."""
        chosen = heapq.nsmallest(
            _SAMPLED_PAGES, self.pages, key=lambda page_id: (zlib.crc32(page_id.encode()), page_id)
        )
        query = "SELECT min(substr(text, 1, ?)) FROM entries WHERE page = ? AND text != ''"
        texts = []
        for page in map(self.pages.__getitem__, chosen):
            (text,) = self.db.execute(query, (_SAMPLED_CHARACTERS, page.key)).fetchone()
            texts.append(f"{page.head.title} {text or ''}")
        return texts
