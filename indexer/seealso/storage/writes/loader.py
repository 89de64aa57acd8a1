"""The records of an import: entries go to the store as they come, and heads wait in memory."""

import heapq
import sqlite3
import zlib
from array import array
from bisect import bisect
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice, repeat
from typing import NamedTuple

import msgspec

from seealso.pages import Entry, Page
from seealso.progress import Progress
from seealso.sources.io.parser_pool import Spool
from seealso.storage import blocks, page_rows
from seealso.storage.bulk_rows import insert_columns, insert_rows
from seealso.storage.connections import LISTED, as_list
from seealso.storage.page_rows import LinkRow
from seealso.storage.writes import analysis
from seealso.storage.writes.heads import Head, digest_after, is_bare, without_text
from seealso.storage.writes.validation import checked
from seealso.text.language import detect_language
from seealso.workers import Lane

_SAMPLED_PAGES = 300
_SAMPLED_CHARACTERS = 2_000
_VECTORS_AT_ONCE = 1_000
_DIGESTS_AT_ONCE = 2**15


class EntryRun(NamedTuple):
    """A run of entries as columns, in the order of their keys."""

    texts: Sequence[str]
    markup: Sequence[int]
    languages: Sequence[str]  # Empty unless the page names one.
    pages: Sequence[int]
    keys: Sequence[int]


class Loader:
    """Takes in an import's records. Until `settle`, only the lane may use the store."""

    def __init__(
        self, db: sqlite3.Connection, lane: Lane, links: Spool[bytes], progress: Progress
    ) -> None:
        self.revised = False  # Whether a later record changed what had been passed on.
        self._db, self._lane, self._links, self._progress = db, lane, links, progress
        self._blocks = blocks.BlockWriter(db)
        self._entries = 0
        self._keys: dict[str, int] = {}  # By id, in the order of the keys.
        self._heads: dict[int, Head] = {}  # Only pages that have more than an id get one.
        self._sources: list[str] = []
        self._first_keys: list[int] = []  # The first key that each source has given out.
        self._digests = array("q", [0])  # Each page's digest in the source that first named it.
        self._later_digests: dict[tuple[int, str], int] = {}
        self._vectors: dict[int, bytes] = {}
        self._hidden_late: set[int] = set()
        self._taken_back: set[int] = set()  # The keys of entries that `settle` has removed.

    def load(self, records: Iterable[Page], source: str) -> Iterator[EntryRun]:
        keys, heads, digests = self._keys, self._heads, self._digests
        self._sources.append(source)
        self._first_keys.append(first_key := len(keys) + 1)
        entries: list[Entry] = []
        pages: list[int] = []
        room, last_id, key = analysis.PART_CHARACTERS, "", 0
        for given in records:
            record, encoded = checked(given)
            if record.id != last_id:  # A page's records tend to stand together.
                key = keys.setdefault(last_id := record.id, len(keys) + 1)
            if is_new := key == len(digests):
                digests.append(digest_after(0, encoded))
            elif key >= first_key:
                digests[key] = digest_after(digests[key], encoded)
            else:
                earlier = self._later_digests.get((key, source), 0)
                self._later_digests[key, source] = digest_after(earlier, encoded)
            head = heads.get(key) if is_bare(record) else self._merge(key, record, is_new)
            withheld = head is not None and head.hidden and head.withheld
            for entry in map(without_text, record.entries) if withheld else record.entries:
                entries.append(entry)
                pages.append(key)
                room -= len(entry.text)
            if (room := room - analysis.TEXT_OVERHEAD) <= 0:
                yield from self._passed_on(entries, pages)
                entries, pages, room = [], [], analysis.PART_CHARACTERS
        yield from self._passed_on(entries, pages)

    def _merge(self, key: int, record: Page, is_new: bool) -> Head:
        if record.vector is not None:
            self._vectors[key] = page_rows.packed_vector(record.vector)
            if len(self._vectors) == _VECTORS_AT_ONCE:
                self._store_vectors()
            record = replace(record, vector=None)
        head = self._heads.get(key)
        if not is_new:
            if record.hidden and not (head and head.hidden):
                self._hidden_late.add(key)
            if record.language and record.language != (head and head.language):
                self.revised = True
        if head:
            head.merge(record)
        return head or self._heads.setdefault(key, Head(record))

    def _store_vectors(self) -> None:
        self._lane.wait()
        self._db.executemany("REPLACE INTO page_vectors VALUES (?, ?)", self._vectors.items())
        self._vectors.clear()

    def _passed_on(self, entries: list[Entry], pages: list[int]) -> Iterator[EntryRun]:
        self._progress("Reading pages", len(self._keys), None)
        if not entries:
            return
        keys = range(self._entries + 1, self._entries + 1 + len(entries))
        self._entries += len(entries)
        texts = [entry.text for entry in entries]
        markup = [1 if entry.markup else 0 for entry in entries]
        part = EntryRun(texts, markup, self._languages(pages), pages, keys)
        self._lane.put(self._write, part, entries, self._sources[-1], self._first_keys[-1])
        listed = [
            row
            for page, key, entry in zip(pages, keys, entries, strict=True)
            if entry.links
            for row in page_rows.listed_link_rows(page, key, entry.links)
        ]
        self._links.append(msgspec.msgpack.encode(listed))
        yield part

    def _languages(self, pages: Iterable[int]) -> list[str]:
        return [head.language if head else "" for head in map(self._heads.get, pages)]

    def _write(self, part: EntryRun, entries: list[Entry], source: str, first_key: int) -> None:
        block, slot = zip(*map(self._blocks.add, part.texts), strict=True)
        dates = [entry.date for entry in entries]
        insert_columns(
            self._db,
            "stored_entries",
            key=part.keys,
            page=part.pages,
            id=[entry.id for entry in entries],
            date=dates,
            day=[date and page_rows.day_of(date) for date in dates],
            markup=part.markup,
            source=[None if page >= first_key else source for page in part.pages],
            characters=list(map(len, part.texts)),
            block=block,
            slot=slot,
            unlinkable=list(map(page_rows.packed_spans, entries)),
        )

    def settle(self) -> None:
        """Take back the entries that were sent again, and the text of pages hidden afterwards."""
        self._store_vectors()
        db = self._db
        withheld = [key for key, head in self._heads.items() if head.hidden and head.withheld]
        db.execute(f"DELETE FROM page_vectors WHERE page IN {LISTED}", (as_list(withheld),))
        db.execute("CREATE INDEX entries_by_page ON stored_entries (page)")
        late = db.execute(
            f"SELECT key, block, slot FROM stored_entries WHERE page IN {LISTED} AND characters",
            (as_list(sorted(self._hidden_late.intersection(withheld))),),
        ).fetchall()
        for key, _, _ in late:
            db.execute(
                """UPDATE stored_entries SET (block, slot, characters, date, day, markup,
                unlinkable) = (?, ?, 0, NULL, NULL, 1, NULL) WHERE key = ?""",
                (*self._blocks.add(""), key),
            )
        self._blocks.flush()
        gone = late
        try:
            db.execute(
                "CREATE UNIQUE INDEX entries_by_id ON stored_entries (id) WHERE id IS NOT NULL"
            )
        except sqlite3.IntegrityError:  # The last holds, under whichever title.
            gone += db.execute(
                """DELETE FROM stored_entries WHERE id IS NOT NULL AND key NOT IN
                (SELECT max(key) FROM stored_entries GROUP BY id) RETURNING key, block, slot"""
            ).fetchall()
        blocks.erase(db, ((block, slot) for _, block, slot in gone))
        self._taken_back = {key for key, _, _ in gone}
        self.revised |= bool(gone)

    def site_language(self) -> str:
        """The language that most pages name, or else the one detected in those that name none."""
        named = {key: head.language for key, head in self._heads.items() if head.language}
        counts = Counter(named.values())
        if counts and max(counts.values()) > len(self._keys) - len(named):
            return max(sorted(counts), key=counts.__getitem__)
        # The sample is chosen by id, so that the order of the pages has no say.
        ids = (
            (zlib.crc32(i.encode()), i, key) for i, key in self._keys.items() if key not in named
        )
        query = """SELECT min(substr(text, 1, ?)) FROM
                   (SELECT text FROM entries WHERE page = ? LIMIT 20) WHERE text != ''"""
        texts = []
        for _, page_id, key in heapq.nsmallest(_SAMPLED_PAGES, ids):
            (text,) = self._db.execute(query, (_SAMPLED_CHARACTERS, key)).fetchone()
            title = self._heads[key].title if key in self._heads else page_id
            texts.append(f"{title} {text or ''}")
        return detect_language(texts)

    def all_name_a_language(self) -> bool:
        return all(self._languages(self._keys.values()))

    def stored(self) -> Iterator[EntryRun]:
        """Read the entries again, as `settle` has left them."""
        rows = self._db.execute("SELECT text, markup, page, key FROM entries ORDER BY key")
        for texts, markup, pages, keys in analysis.parts_of(rows):
            yield EntryRun(texts, markup, self._languages(pages), pages, keys)
            self._progress("Splitting words", keys[-1], self._entries)

    def pages(self) -> Iterator[tuple[int, Page, str]]:
        """Yield each key with its page's head and source, and free their memory."""
        keys, self._keys = self._keys, {}
        for page_id, key in keys.items():
            head = self._heads.pop(key, None)
            yield key, head.page() if head else Page(page_id), self._source_of(key)

    def store_digests(self) -> None:
        keys = range(1, len(self._digests))
        rows = chain(
            zip(keys, map(self._source_of, keys), repeat(""), self._digests[1:], strict=False),
            ((*place, "", digest) for place, digest in self._later_digests.items()),
        )
        while some := list(islice(rows, _DIGESTS_AT_ONCE)):
            self._lane.put(
                insert_rows, self._db, "stored_imports", "page, source, id, digest", some
            )

    def listed_links(self) -> Iterator[list[LinkRow]]:
        for rows in map(msgspec.msgpack.decode, self._links):
            yield [row for row in rows if row[1] not in self._taken_back]

    def _source_of(self, key: int) -> str:
        return self._sources[bisect(self._first_keys, key) - 1]
