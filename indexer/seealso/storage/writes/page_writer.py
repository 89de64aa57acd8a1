"""Changes to the rows of pages within one transaction, touching only what differs."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from seealso.errors import BadInput
from seealso.pages import Entry, Page
from seealso.storage import marks, page_rows
from seealso.storage.connections import LISTED, as_list
from seealso.storage.link_resolver import ALIAS, ID, TITLE, Resolver
from seealso.storage.page_rows import NameRow, StoredEntry
from seealso.storage.snapshot import HEAD
from seealso.storage.writes import journal
from seealso.storage.writes.analysis import Analysed, link_rows
from seealso.storage.writes.records import day_of, union
from seealso.storage.writes.steps import Delete, Put, Remove, Retitle, Step

_ENTRIES_AT_ONCE = 5_000

_NewEntry = tuple[Entry, Analysed, str]  # With its source.


class PageWriter:
    """`results` are the analyses of `texts_of` each step, in order. End with `finish`."""

    def __init__(self, db: sqlite3.Connection, language: str, results: Iterator[Analysed]) -> None:
        self.db = db
        self.language = language
        self.changed: set[int] = set()
        self._results = results
        self._journaled = journal.is_on(db)
        self._names: set[str] = set()  # Folded names that may lead elsewhere now.
        self._linking: set[int] = set()  # Entries whose links are not resolved yet.

    def run(self, step: Step) -> None:
        match step:
            case Put():
                self.put(step)
            case Delete():
                self._note(step)
                if key := page_rows.key_of(self.db, step.page_id):
                    self.delete(key)
            case Remove():
                self.remove(step)
            case Retitle():
                self._retitle(step)

    def put(self, step: Put, spare_others: bool = False) -> int:
        """Returns the page's key. With `spare_others`, entries from other sources stay."""
        self._note(step)
        page, source = step.page, step.source
        key = page_rows.key_of(self.db, page.id)
        if key is None:
            key = page_rows.insert_page(self.db, page, source)
            self._set_names(key, [], page_rows.name_rows(key, page, self._results, self.language))
            page_rows.insert_categories(self.db, key, page.categories, self.language)
            stored = []
        else:
            stored = page_rows.stored_entries(self.db, key) if step.whole or spare_others else []
            if spare_others:
                stored = self._put_share(key, step, stored)
            else:
                self._put_head(key, page, step.whole, source)
        analyses = islice(self._results, len(page.entries))
        sources = step.entry_sources or [source] * len(page.entries)
        entries = list(zip(page.entries, analyses, sources, strict=True))
        if step.whole or spare_others:
            self._replace_entries(key, stored, entries)
        else:
            for entry in entries:
                self._put_entry(key, *entry)
        if marks.restore_marks(self.db, page):
            self.mark_changed(key)
        return key

    def delete(self, key: int) -> None:
        self._set_names(key, page_rows.stored_names(self.db, key), [])
        for table in ("categories", "entries", "entry_terms", "links"):
            self.db.execute(f"DELETE FROM {table} WHERE page = ?", (key,))
        self.db.execute("DELETE FROM pages WHERE key = ?", (key,))

    def remove(self, step: Remove) -> bool:
        """Returns whether the entry was there."""
        self._note(step)
        found = self.entry_named(step.entry_id)
        if found:
            self.drop_entries(found[1], [found[0]])
        return found is not None

    def drop_entries(self, page: int, keys: Iterable[int]) -> None:
        if values := [(key,) for key in keys]:
            self.db.executemany("DELETE FROM entries WHERE key = ?", values)
            self.db.executemany("DELETE FROM entry_terms WHERE entry = ?", values)
            self.db.executemany("DELETE FROM links WHERE entry = ?", values)
            self.changed.add(page)

    def mark_changed(self, key: int) -> None:
        """The page's marks or visibility changed, and with that perhaps who wins its names."""
        self.changed.add(key)
        self._names.update(name.folded for name in page_rows.stored_names(self.db, key))

    def finish(self) -> int:
        """Resolve links and log the pages. Returns the head of the log."""
        db, resolver = self.db, Resolver(self.db, self.language)
        query = f"SELECT rowid, target, folded FROM links WHERE entry IN {LISTED}"
        linking = iter(sorted(self._linking))
        while entries := list(islice(linking, _ENTRIES_AT_ONCE)):
            links = db.execute(query, (as_list(entries),)).fetchall()
            db.executemany(
                "UPDATE links SET resolved = ? WHERE rowid = ?",
                [(resolver.resolve(target, folded), row) for row, target, folded in links],
            )
        logged = self.changed.union(*(resolver.repoint(db, name) for name in self._names))
        db.executemany("INSERT INTO log (page) VALUES (?)", [(key,) for key in sorted(logged)])
        return db.execute(HEAD).fetchone()[0]

    def _note(self, step: Step) -> None:
        if self._journaled:
            journal.note(self.db, step)

    def _put_share(self, key: int, step: Put, stored: list[StoredEntry]) -> list[StoredEntry]:
        """Write the head of a page that other sources may share; return the entries to replace."""
        own = [entry for entry in stored if entry.source == step.source]
        (owner,) = self.db.execute("SELECT source FROM pages WHERE key = ?", (key,)).fetchone()
        ids = {entry.id for entry in step.page.entries}
        takes_over = not own and step.whole
        if takes_over:
            own = [old for old in stored if old.entry.id is None or old.entry.id in ids]
        page = step.page
        if owner == step.source and page.hidden is None:
            page = replace(page, hidden=False)  # The source hid it, and no longer says so.
        self._put_head(key, page, takes_over or owner == step.source, step.source)
        return own

    def _put_head(self, key: int, page: Page, whole: bool, source: str) -> None:
        old, old_source = page_rows.stored_head(self.db, key)
        old_names = page_rows.stored_names(self.db, key)
        names = page_rows.name_rows(key, page, self._results, self.language)
        if not whole:
            if page.title == page.id != old.title:  # Named by its id alone, so not retitled.
                names = [names[0], *(n for n in old_names if n.kind == TITLE), *names[2:]]
            source = old_source
            page = replace(
                page,
                title=names[1].name,
                url=page.url or old.url,
                categories=union(old.categories, page.categories),
                disambiguation=page.disambiguation or old.disambiguation,
            )
        kept = [name for name in old_names if name.kind == ALIAS and (name.former or not whole)]
        self._set_names(key, old_names, _with_aliases(names, kept))
        if page.categories != old.categories:
            self.db.execute("DELETE FROM categories WHERE page = ?", (key,))
            page_rows.insert_categories(self.db, key, page.categories, self.language)
            self.changed.add(key)
        hidden = old.hidden if page.hidden is None else page.hidden
        fields = (page.title, page.url, hidden, page.disambiguation)
        differs = fields != (old.title, old.url, old.hidden, old.disambiguation)
        if differs or source != old_source:
            self.db.execute(
                """UPDATE pages SET title = ?, url = ?, hidden = ?, disambiguation = ?, source = ?
                WHERE key = ?""",
                (*fields, source, key),
            )
        if differs:
            self.mark_changed(key)

    def _set_names(self, key: int, old: Sequence[NameRow], new: Sequence[NameRow]) -> None:
        came, went = set(new).difference(old), set(old).difference(new)
        if not came and not went:
            return
        self.db.execute("DELETE FROM names WHERE page = ?", (key,))
        self.db.executemany(page_rows.INSERT_NAME, new)
        arrived = [(name.folded,) for name in came]
        self.db.executemany("DELETE FROM spent_names WHERE folded = ?", arrived)
        # An id breaks ties, so a new id can change the winner of each of the page's names.
        self._names.update(name.folded for name in (*old, *new))
        self.changed.add(key)

    def _retitle(self, step: Retitle) -> None:
        """Raises BadInput, having changed nothing, if the id that it would take is in use."""
        analysed = next(self._results)
        key = page_rows.key_of(self.db, step.page_id)
        if key is None:
            return
        old_names = page_rows.stored_names(self.db, key)
        title = next(name for name in old_names if name.kind == TITLE)
        if title.name == step.title:
            return
        new_id = step.title if step.page_id == title.name else step.page_id
        if new_id != step.page_id and page_rows.key_of(self.db, new_id):
            raise BadInput(f"cannot rename {title.name!r}: the page {new_id!r} exists already")
        self._note(step)
        names = page_rows.name_rows(
            key, Page(step.title, id=new_id), iter([analysed]), self.language
        )
        aliases = [name for name in old_names if name.kind not in (ID, TITLE)]
        aliases.append(title._replace(kind=ALIAS, former=1))
        self._set_names(key, old_names, _with_aliases(names, aliases))
        self.db.execute(
            "UPDATE pages SET id = ?, title = ? WHERE key = ?", (new_id, step.title, key)
        )
        if new_id != step.page_id:
            marks.follow(self.db, step.page_id, new_id)

    def _replace_entries(self, page: int, old: list[StoredEntry], new: list[_NewEntry]) -> None:
        same = 0
        for stored, (entry, _, source) in zip(old, new, strict=False):
            if stored.entry != entry:
                break
            self._set_source(stored, source)
            same += 1
        self.drop_entries(page, (stored.key for stored in old[same:]))
        for added in new[same:]:
            self._put_entry(page, *added)

    def _put_entry(self, page: int, entry: Entry, analysed: Analysed, source: str) -> None:
        key = None
        if found := self.entry_named(entry.id):
            if found[1] == page:
                key = found[0]  # An edited entry keeps its place.
                (stored,) = page_rows.stored_entries(self.db, key, "key")
                if stored.entry == entry:
                    self._set_source(stored, source)
                    return
            self.drop_entries(found[1], [found[0]])
        key = self.db.execute(
            "INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?)",
            (key, page, entry.id, entry.date, entry.markup, source, entry.text),
        ).lastrowid
        marked, terms = analysed
        self.db.execute(page_rows.INSERT_TERMS, (key, page, day_of(entry.date), terms))
        links = [(page, key, *link, 0, None) for link in marked]
        links += [(page, key, *link, 1, None) for link in link_rows(entry.links, self.language)]
        if links and key:
            self.db.executemany(page_rows.INSERT_LINK, links)
            self._linking.add(key)
        self.changed.add(page)

    def entry_named(self, entry_id: str | None) -> tuple[int, int] | None:
        """The entry's key and its page's."""
        query = "SELECT key, page FROM entries WHERE id = ?"
        return None if entry_id is None else self.db.execute(query, (entry_id,)).fetchone()

    def _set_source(self, stored: StoredEntry, source: str) -> None:
        if stored.source != source:
            self.db.execute("UPDATE entries SET source = ? WHERE key = ?", (source, stored.key))


def _with_aliases(names: list[NameRow], earlier: list[NameRow]) -> list[NameRow]:
    """The id and title of `names`, then the earlier aliases, then the new ones."""
    aliases = {alias.name: alias for alias in earlier}
    for alias in names[2:]:
        aliases.setdefault(alias.name, alias)
    aliases.pop(names[1].name, None)
    return [*names[:2], *aliases.values()]
