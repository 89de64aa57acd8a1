"""Changes to pages' entries within one transaction: their rows, their blocks and their links."""

import sqlite3
from collections.abc import Callable, Iterable

from seealso.pages import Entry
from seealso.storage import blocks, page_rows
from seealso.storage.bulk_rows import insert_rows
from seealso.storage.link_resolver import Resolver
from seealso.storage.page_rows import StoredEntry
from seealso.storage.writes.steps import Analysed

NewEntry = tuple[Entry, Analysed, str]  # With its source.


class EntryWriter:
    """`rewrote` is told each page whose entries change. End with `finish`."""

    def __init__(self, db: sqlite3.Connection, rewrote: Callable[[int], None]) -> None:
        self.erased: list[blocks.Place] = []
        self._db = db
        self._rewrote = rewrote
        self._blocks = blocks.BlockWriter(db)
        self._linking: set[tuple[int, int]] = set()  # Pages and entries with unresolved links.

    def named(self, entry_id: str | None) -> tuple[int, int] | None:
        """The key of the entry with this id, and the key of its page."""
        query = "SELECT key, page FROM stored_entries WHERE id = ?"
        return None if entry_id is None else self._db.execute(query, (entry_id,)).fetchone()

    def stored(self, page: int, only: int | None = None) -> list[StoredEntry]:
        """The page's entries, or only one. Those that this transaction wrote are included."""
        query = f"SELECT 1 FROM stored_entries WHERE {'key' if only else 'page'} = ? AND block >= ?"
        if self._db.execute(query, (only or page, self._blocks.unwritten)).fetchall():
            self._blocks.flush()
        return page_rows.stored_entries(self._db, page, only)

    def replace(self, page: int, old: list[StoredEntry], new: list[NewEntry]) -> None:
        """The entries at the start that are as they were stay untouched."""
        same = 0
        for stored, (entry, _, source) in zip(old, new, strict=False):
            if stored.entry != entry:
                break
            self._set_source(stored, source)
            same += 1
        self.drop(page, (stored.key for stored in old[same:]))
        for added in new[same:]:
            self.put(page, *added)

    def put(self, page: int, entry: Entry, analysed: Analysed, source: str) -> None:
        key = None
        if found := self.named(entry.id):
            if found[1] == page:
                key = found[0]  # An edited entry keeps its place.
                (stored,) = self.stored(page, key)
                if stored.entry == entry:
                    self._set_source(stored, source)
                    return
            self.drop(found[1], [found[0]])
        self.insert(key, page, entry, analysed, source)

    def insert(
        self, key: int | None, page: int, entry: Entry, analysed: Analysed, source: str
    ) -> None:
        about = (entry.id, entry.date, page_rows.day_of(entry.date), entry.markup, source)
        place = self._blocks.add(entry.text, analysed.terms)
        row = (key, page, *about, len(entry.text), *place, page_rows.packed_spans(entry))
        key = self._db.execute(page_rows.INSERT_ENTRY, row).lastrowid or 0
        marked = page_rows.marked_link_rows([(page, key, analysed.note)])
        if links := marked + page_rows.listed_link_rows(page, key, entry.links):
            insert_rows(self._db, "stored_links", page_rows.LINK_COLUMNS, links)
            self._linking.add((page, key))
        self._rewrote(page)

    def drop(self, page: int, keys: Iterable[int]) -> None:
        for key in keys:
            self._db.execute("DELETE FROM stored_links WHERE page = ? AND entry = ?", (page, key))
            statement = "DELETE FROM stored_entries WHERE key = ? RETURNING block, slot"
            self.erased += self._db.execute(statement, (key,))
            self._rewrote(page)

    def hand_over(self, page: int, heir: int, own_source: str | None) -> None:
        """Give another page those of this one's entries that came from other sources."""
        query = "SELECT key, source FROM entries WHERE page = ? AND source IS NOT ?"
        for key, source in self._db.execute(query, (page, own_source)).fetchall():
            statement = "UPDATE stored_entries SET page = ?, source = ? WHERE key = ?"
            self._db.execute(statement, (heir, source, key))
            statement = "UPDATE stored_links SET page = ? WHERE page = ? AND entry = ?"
            self._db.execute(statement, (heir, page, key))
            self._linking.add((heir, key))
            self._rewrote(heir)

    def flush(self) -> None:
        """Make the text that has been written so far readable."""
        self._blocks.flush()

    def resolve_links(self, resolver: Resolver) -> None:
        for link in sorted(self._linking):
            resolver.repoint("page = ? AND entry = ?", *link)
        self._linking.clear()

    def finish(self) -> None:
        self._blocks.flush()
        blocks.erase(self._db, self.erased)

    def _set_source(self, stored: StoredEntry, source: str) -> None:
        if stored.source != source:
            statement = "UPDATE stored_entries SET source = ? WHERE key = ?"
            self._db.execute(statement, (source, stored.key))
