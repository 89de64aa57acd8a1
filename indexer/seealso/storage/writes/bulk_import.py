"""The import into an empty store: rows first, indices afterwards."""

import heapq
import sqlite3
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from itertools import chain, groupby, islice
from operator import itemgetter
from pathlib import Path
from typing import Any

import msgspec

from seealso.pages import Page
from seealso.progress import Progress
from seealso.storage import blocks, page_rows
from seealso.storage.connections import LISTED, as_list, write_meta
from seealso.storage.link_resolver import ID, Resolver, exact_names
from seealso.storage.marks import restore_marks
from seealso.storage.provenance import KnownSource, remember
from seealso.storage.store import Store
from seealso.storage.writes.analysis import Analysis
from seealso.storage.writes.heads import Head, digest_after, without_text
from seealso.storage.writes.steps import Text, page_texts
from seealso.storage.writes.validation import checked
from seealso.text.language import detect_language
from seealso.workers import Workers

_ROWS_AT_ONCE = 5_000
_TEXTS_FOR_A_GUESS = 200
_SAMPLED_PAGES = 300
_SAMPLED_CHARACTERS = 2_000

_Source = tuple[str, KnownSource | None, Iterable[Page]]  # With its key and its records.


def import_pages(
    store: Store,
    sources: list[_Source],
    language: str | None,
    workers: Workers,
    progress: Progress,
) -> None:
    """Fill the store from the records of each source, and detect the language if need be."""
    with store.write() as db, ExitStack() as stack:
        if language:
            write_meta(db, named_language=language)
        for known in filter(None, (known for _, known, _ in sources)):
            remember(db, known)
        indices = _drop_indices(db)
        loader = _Loader(db, progress)
        analysis, language = _split(loader, sources, language, store.folder, workers, stack)
        write_meta(db, language=language)
        # Links need no lemmas, so they are stored while the workers find those.
        aside = ThreadPoolExecutor(1)
        stack.callback(aside.shutdown, wait=False)
        lemmatised, notes = aside.submit(analysis.lemmatise, None), analysis.notes()
        progress("Resolving links", 0, None)
        loader.store_pages(notes, language)
        db.execute(indices.pop("names_by_plain"))
        for done in _store_links(db, notes, language):
            progress("Resolving links", done, loader.entries)
        db.execute("DROP TABLE temp.listed_links")
        for done, statement in enumerate(indices.values(), 1):
            db.execute(statement.replace(" INDEX ", " INDEX IF NOT EXISTS ", 1))
            progress("Sorting tables", done, len(indices))
        page_rows.check_vector_lengths(db)
        progress("Finding lemmas", 0, None)
        lemmatised.result()
        _store_terms(db, (terms for terms, _ in analysis.terms(db)))


def _split(
    loader: "_Loader",
    sources: list[_Source],
    language: str | None,
    folder: Path,
    workers: Workers,
    stack: ExitStack,
) -> tuple[Analysis, str]:
    """Load the records, and split all names and then all entries. Returns the language too."""
    texts = chain.from_iterable(loader.load(records, source) for source, _, records in sources)
    # The workers split texts while the rest is still being read, in the language of the first.
    first = list(islice(texts, _TEXTS_FOR_A_GUESS))
    guess = language or detect_language([text for text, _, own in first if not own])
    analysis = stack.enter_context(Analysis(folder, workers))
    analysis.split((text, kind, own or guess) for text, kind, own in chain(first, texts))
    loader.settle()
    language = language or loader.site_language()
    if loader.revised or (language != guess and not all(h.language for h in loader.heads)):
        stack.close()
        analysis = stack.enter_context(Analysis(folder, workers))
        analysis.split(loader.stored_texts(language), loader.progress, loader.entries)
    names = (page_texts(head.page(), head.language or language) for head in loader.heads)
    analysis.split(chain.from_iterable(names), in_front=True)
    return analysis, language


class _Loader:
    """Entries and vectors go to the store as they come. Only heads and digests stay in memory."""

    def __init__(self, db: sqlite3.Connection, progress: Progress) -> None:
        self.progress = progress
        self.heads: list[Head] = []  # That of page key k is at k - 1.
        self.entries = 0
        self.revised = False  # Whether a later record changed what had been passed on.
        self._db = db
        self._keys: dict[str, int] = {}
        self._sources: list[str] = []  # The first that names each page.
        self._digests: dict[str, dict[str, bytes]] = {}  # By source, then by id.
        self._hidden_late: set[int] = set()
        self._blocks = blocks.BlockWriter(db)
        db.execute("CREATE TEMP TABLE listed_links (entry INTEGER PRIMARY KEY, links BLOB)")

    def load(self, records: Iterable[Page], source: str) -> Iterator[Text]:
        """Pass on each entry's text. Its language is empty unless its page names one."""
        db, digests, add = self._db, self._digests.setdefault(source, {}), self._blocks.add
        rows: list[tuple[Any, ...]] = []
        for given in records:
            record, encoded = checked(given)
            key, head = self._merge(record, source)
            digests[head.id] = digest_after(digests.get(head.id, b""), encoded)
            withheld = head.hidden and head.withheld
            for entry in map(without_text, record.entries) if withheld else record.entries:
                self.entries += 1
                text, markup = entry.text, 1 if entry.markup else 0
                day = entry.date and page_rows.day_of(entry.date)
                about = (entry.id, entry.date, day, markup, source, len(text))
                rows.append((self.entries, key, *about, *add(text)))
                if entry.links:
                    links = msgspec.msgpack.encode(page_rows.link_rows(entry.links, listed=True))
                    db.execute("INSERT INTO listed_links VALUES (?, ?)", (self.entries, links))
                yield text, markup, head.language
            if len(rows) >= _ROWS_AT_ONCE:
                db.executemany(page_rows.INSERT_ENTRY, rows)
                rows.clear()
                self.progress("Reading pages", len(self.heads), None)
        db.executemany(page_rows.INSERT_ENTRY, rows)
        self.progress("Reading pages", len(self.heads), None)

    def _merge(self, record: Page, source: str) -> tuple[int, Head]:
        key = self._keys.setdefault(record.id, len(self.heads) + 1)
        if record.vector is not None:
            page_rows.set_vector(self._db, key, record.vector)
            record = replace(record, vector=None)
        if key > len(self.heads):
            self.heads.append(Head(record))
            self._sources.append(source)
            return key, self.heads[-1]
        head = self.heads[key - 1]
        if record.hidden and not head.hidden:
            self._hidden_late.add(key)
        if record.language and record.language != head.language:
            self.revised = True
        head.merge(record)
        return key, head

    def settle(self) -> None:
        """Take back the entries that were sent again, and the text of pages hidden afterwards."""
        db = self._db
        withheld = [key for key, head in enumerate(self.heads, 1) if head.hidden and head.withheld]
        db.execute(f"DELETE FROM page_vectors WHERE page IN {LISTED}", (as_list(withheld),))
        db.execute("CREATE INDEX entries_by_page ON stored_entries (page)")
        late = db.execute(
            f"SELECT key, block, slot FROM stored_entries WHERE page IN {LISTED} AND characters",
            (as_list(sorted(self._hidden_late.intersection(withheld))),),
        ).fetchall()
        for key, _, _ in late:
            db.execute(
                """UPDATE stored_entries SET (block, slot, characters, date, day, markup) =
                (?, ?, 0, NULL, NULL, 1) WHERE key = ?""",
                (*self._blocks.add(""), key),
            )
            db.execute("DELETE FROM listed_links WHERE entry = ?", (key,))
        self._blocks.flush()
        gone = [(block, slot) for _, block, slot in late]
        try:
            db.execute(
                "CREATE UNIQUE INDEX entries_by_id ON stored_entries (id) WHERE id IS NOT NULL"
            )
        except sqlite3.IntegrityError:  # The last holds, under whichever title.
            gone += db.execute(
                """DELETE FROM stored_entries WHERE id IS NOT NULL AND key NOT IN
                (SELECT max(key) FROM stored_entries GROUP BY id) RETURNING block, slot"""
            ).fetchall()
        blocks.erase(db, gone)
        self.revised |= bool(gone)

    def site_language(self) -> str:
        """That of the pages that name none, or else the one that most pages name."""
        unnamed = [key for key, head in enumerate(self.heads, 1) if not head.language]
        named = Counter(head.language for head in self.heads if head.language)
        if named and max(named.values()) > len(unnamed):
            return max(sorted(named), key=named.__getitem__)
        # The sample is chosen by id, so that the order of the pages has no say.
        ids = ((self.heads[key - 1].id, key) for key in unnamed)
        chosen = heapq.nsmallest(_SAMPLED_PAGES, ((zlib.crc32(i.encode()), i, k) for i, k in ids))
        query = """SELECT min(substr(text, 1, ?)) FROM
                   (SELECT text FROM entries WHERE page = ? LIMIT 20) WHERE text != ''"""
        texts = []
        for _, _, key in chosen:
            (text,) = self._db.execute(query, (_SAMPLED_CHARACTERS, key)).fetchone()
            texts.append(f"{self.heads[key - 1].title} {text or ''}")
        return detect_language(texts)

    def stored_texts(self, language: str) -> Iterator[Text]:
        rows = self._db.execute("SELECT text, markup, page FROM entries ORDER BY key")
        for text, markup, key in rows:
            yield text, markup, self.heads[key - 1].language or language

    def store_pages(self, notes: Iterator[Any], language: str) -> None:
        """The names are stored with room for their terms. The loader lets go of the heads."""
        db, analyses = self._db, ((plain, bytes(4 * plain.count(" ") + 4)) for plain in notes)
        pages = enumerate(map(Head.page, self.heads), 1)
        while some := list(islice(pages, _ROWS_AT_ONCE)):
            rows = [page_rows.page_row(page, self._sources[key - 1], key) for key, page in some]
            db.executemany(page_rows.INSERT_PAGE, rows)
            names = []
            for key, page in some:
                names += page_rows.with_id(page.id, page_rows.name_rows(key, page, analyses))
                if page.categories:
                    page_rows.insert_categories(db, key, page.categories, language)
                restore_marks(db, page)
            db.executemany(page_rows.INSERT_NAME, names)
        for source, digests in self._digests.items():
            db.executemany(
                "INSERT INTO imports VALUES (?, ?, ?, ?)",
                ((source, name, self._keys[name], digests[name]) for name in sorted(digests)),
            )
        self.heads, self._keys, self._digests = [], {}, {}


def _drop_indices(db: sqlite3.Connection) -> dict[str, str]:
    query = "SELECT name, sql FROM sqlite_schema WHERE type = 'index' AND sql IS NOT NULL"
    indices = dict(db.execute(query))
    for name in indices:
        db.execute(f"DROP INDEX {name}")
    return indices


def _store_links(db: sqlite3.Connection, notes: Iterator[Any], language: str) -> Iterator[int]:
    """Resolve and store each entry's links, yielding how many entries are done."""
    scopes = dict(db.execute("SELECT key, scope FROM pages WHERE scope != ''"))
    exact, resolve = ({} if scopes else exact_names(db)).get, Resolver(db, language).resolve
    entries = db.execute(
        """SELECT key, page, links FROM stored_entries LEFT JOIN listed_links ON entry = key
        ORDER BY key"""
    )
    done = 0
    while batch := entries.fetchmany(_ROWS_AT_ONCE):
        rows = [
            (page, key, position, *link, exact(link[0]) or resolve(link[0], scopes.get(page, "")))
            for (key, page, listed), marked in zip(batch, notes, strict=False)
            if marked or listed
            for position, link in enumerate(
                marked + msgspec.msgpack.decode(listed) if listed else marked
            )
        ]
        db.executemany(page_rows.INSERT_LINK, rows)
        done += len(batch)
        yield done


def _store_terms(db: sqlite3.Connection, terms: Iterator[bytes]) -> None:
    names = db.execute(f"SELECT rowid FROM names WHERE kind != {ID} ORDER BY rowid").fetchall()
    db.executemany(
        "UPDATE names SET terms = ? WHERE rowid = ?",
        ((found, row) for (row,), found in zip(names, terms, strict=False)),
    )
    # A block's entries follow one another, but for the empty ones that `settle` has moved.
    places = db.execute("SELECT block, slot FROM stored_entries ORDER BY key")
    filled = (
        (block, slot, found) for (block, slot), found in zip(places, terms, strict=True) if found
    )
    by_block = groupby(filled, itemgetter(0))
    sizes = db.execute("SELECT block, max(slot) + 1 FROM stored_entries GROUP BY block").fetchall()
    next_block, group = next(by_block, (0, iter(())))
    for block, size in sizes:
        entries = [b""] * size
        if block == next_block:
            for _, slot, found in group:
                entries[slot] = found
            next_block, group = next(by_block, (0, iter(())))
        blocks.store_terms(db, block, entries)
