"""Changes to the rows of pages within one transaction, touching only what differs."""

import sqlite3
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec

from seealso.errors import BadInput
from seealso.pages import Entry, Page
from seealso.sources.addresses import addresses_of
from seealso.storage import field_values, identities, marks, page_rows
from seealso.storage.connections import LISTED, as_list, read_meta, write_meta
from seealso.storage.link_resolver import ALIAS, Resolver
from seealso.storage.page_rows import API, NameRow, StoredEntry
from seealso.storage.path_patterns import mark_matches
from seealso.storage.snapshot import HEAD
from seealso.storage.writes import journal
from seealso.storage.writes.entry_writer import EntryWriter
from seealso.storage.writes.heads import DETAILS
from seealso.storage.writes.steps import (
    Analysed,
    Delete,
    EditFields,
    Put,
    Remove,
    Retitle,
    Step,
    page_texts,
)
from seealso.storage.writes.validation import check_size_of_fields
from seealso.text.normal_forms import fold_accents, fold_case

# A change to these alone is minor: readers show it, and load nothing again.
_NO_MINOR_DETAILS: dict[str, Any] = {"fields": {}, "date": None, "image": None, "summary": None}


class PageWriter:
    """Runs steps. `results` must follow `texts_of` for the same steps. End with `finish`."""

    def __init__(
        self, db: sqlite3.Connection, folder: Path, language: str, results: Iterator[Analysed]
    ) -> None:
        self.db = db
        self.language = language
        self.changed: set[int] = set()
        self.replaying = False  # The steps are a journal's, so identities have moved already.
        self.retouched: set[int] = set()  # Pages with a minor change.
        self.entries = EntryWriter(db, self._rewrote)
        self._folder = folder
        self._results = results
        self._journaled = journal.is_on(db)
        self._lost_a_name = False
        self._rewritten: set[int] = set()  # Pages whose text or names have changed.
        self._names: set[str] = set()  # Plain names that may lead elsewhere now.
        self._relinked: set[int] = set()  # Pages that have gained or lost a link to them.
        self._rescoped: set[int] = set()
        self._misread: set[int] = set()  # Pages with a text analysed in another language.

    def run(self, step: Step) -> None:
        match step:
            case Put():
                self.put(step)
            case Delete():
                self._note(step)
                if key := page_rows.key_of(self.db, step.page_id):
                    self._keep_sketch_if_hidden(step.page_id)
                    self.delete(key)
            case Remove():
                self.remove(step)
            case Retitle():
                self._retitle(step)
            case EditFields():
                self._edit_fields(step)

    def put(self, step: Put, spare_others: bool = False) -> int:
        """Returns the page's key. With `spare_others`, entries from other sources stay."""
        self._note(step)
        page, source = step.page, step.source
        named = list(islice(self._results, len(page_rows.names_of(page))))
        key = page_rows.key_of(self.db, page.id)
        if key is None:
            row = page_rows.page_row(Page(page.title, id=page.id), source, None)
            key = self.db.execute(page_rows.INSERT_PAGE, row).lastrowid or 0
            self._reclaim(page.id, key)
        stored = self.entries.stored(key) if step.whole or spare_others else []
        whole = step.whole
        if spare_others:
            page, whole, stored = self._share_of(key, step, stored)
        language = self._put_head(key, page, page_rows.name_rows(key, page, named), whole, source)
        if language != named[0].language:
            self._misread.add(key)
        analyses = islice(self._results, len(page.entries))
        given = step.entry_sources or [source] * len(page.entries)
        sources = [
            own or self._source_of_edit(key, entry)
            for entry, own in zip(page.entries, given, strict=True)
        ]
        entries = list(zip(page.entries, analyses, sources, strict=True))
        if step.whole or spare_others:
            self.entries.replace(key, stored, entries)
        else:
            for entry in entries:
                self.entries.put(key, *entry)
        if marks.restore_marks(self.db, page):
            self.mark_changed(key)
        return key

    def delete(self, key: int) -> None:
        self._set_names(key, page_rows.stored_names(self.db, key), [])
        entries = self.db.execute("SELECT key FROM stored_entries WHERE page = ?", (key,))
        self.entries.drop(key, [entry for (entry,) in entries])
        for table in ("categories", "page_vectors"):
            self.db.execute(f"DELETE FROM {table} WHERE page = ?", (key,))
        self.db.execute("DELETE FROM pages WHERE key = ?", (key,))

    def merge(self, page_id: str, heir_id: str, source: str | None) -> None:
        """Delete a page that its source has moved. Entries from elsewhere go along to the heir."""
        key, heir = (page_rows.key_of(self.db, name) or 0 for name in (page_id, heir_id))
        self.entries.hand_over(key, heir, source)
        self.delete(key)
        self.db.execute("DELETE FROM stored_imports WHERE page = ?", (key,))

    def remove(self, step: Remove) -> bool:
        """Returns whether the entry was there."""
        self._note(step)
        found = self.entries.named(step.entry_id)
        if found:
            self.entries.drop(found[1], [found[0]])
        return found is not None

    def adopt_language(self, final: bool) -> None:
        """Make the writer's language the site's. Only a site of a few pages can afford this."""
        db = self.db
        if self.language != read_meta(db, "language"):
            self._misread.update(key for (key,) in db.execute("SELECT key FROM pages"))
            tagged = db.execute("DELETE FROM categories RETURNING page, name").fetchall()
            page_rows.insert_categories(db, ((key, [name]) for key, name in tagged), self.language)
        write_meta(db, language=self.language, language_open=not final)

    def mark_changed(self, key: int) -> None:
        """The page's marks or visibility changed, and with that perhaps who wins its names."""
        self.changed.add(key)
        self._names.update(name.plain for name in page_rows.stored_names(self.db, key))
        self._note_addresses(key)

    def resolve_links(self) -> None:
        """Point the links anew that the steps so far have written, or may have turned."""
        resolver = Resolver(self.db, self.language)
        self.entries.resolve_links(resolver)
        for key in self._rescoped:
            resolver.repoint("page = ?", key)
        self._relinked |= resolver.repoint_names(self._names)
        self._rescoped, self._names = set(), set()

    def finish(self) -> int:
        """Resolve links and log the pages. Returns the head of the log."""
        db = self.db
        for key in mark_matches(db, self.changed):
            self.mark_changed(key)
        for key in sorted(self._misread):
            self._analyse_again(key)
        page_rows.check_vector_lengths(db)
        rewritten = as_list(sorted(self._rewritten))
        db.execute(f"DELETE FROM encoder_vectors WHERE page IN {LISTED}", (rewritten,))
        self.entries.finish()
        self.resolve_links()
        logged = self.changed | self._relinked
        minor = [(key,) for key in sorted(self.retouched - logged)]
        db.executemany("DELETE FROM log WHERE minor AND page = ?", minor)
        db.executemany("INSERT INTO log (page, minor) VALUES (?, 1)", minor)
        db.executemany("INSERT INTO log (page) VALUES (?)", [(key,) for key in sorted(logged)])
        (head,) = db.execute(HEAD).fetchone()
        write_meta(db, batches=(read_meta(db, "batches") or 0) + 1)
        if self.entries.erased or self._lost_a_name:
            write_meta(db, erased_at=head)
        return head

    def _note(self, step: Step) -> None:
        if self._journaled:
            journal.note(self.db, step)

    def _rewrote(self, key: int) -> None:
        self.changed.add(key)
        self._rewritten.add(key)

    def _note_addresses(self, key: int) -> None:
        """Links to the page's present URL may lead elsewhere now, as those to its names may."""
        for (url,) in self.db.execute("SELECT url FROM pages WHERE key = ?", (key,)):
            self._names.update(fold_accents(address, "") for address in addresses_of(url))

    def _keep_sketch_if_hidden(self, page_id: str) -> None:
        """The hide has to know the text, if an import brings it back under another id."""
        if marks.has_mark(self.db, page_id, "hide"):
            from seealso.storage.reads.moved_pages import sketch_of_hidden

            self.entries.flush()
            if sketch := sketch_of_hidden(self.db, page_id):
                identities.note_departure(self.db, identities.identify(self.db, page_id), sketch)

    def _reclaim(self, page_id: str, key: int) -> None:
        """A page that was deleted and is sent again belongs to the source that still has it."""
        for (source,) in self.db.execute(
            """UPDATE stored_imports SET page = ?, id = '' WHERE id = ? AND id != ''
            AND NOT EXISTS (SELECT 1 FROM pages WHERE key = page) RETURNING source""",
            (key, page_id),
        ).fetchall():
            statement = "UPDATE pages SET source = ? WHERE key = ? AND source = ?"
            self.db.execute(statement, (source, key, API))

    def _source_of_edit(self, key: int, entry: Entry) -> str:
        """An edit through the API leaves an entry with its source, which may still delete it."""
        if entry.id is not None:
            query = "SELECT source FROM entries WHERE id = ? AND +page = ?"
            return (self.db.execute(query, (entry.id, key)).fetchone() or [API])[0]
        return self.db.execute("SELECT source FROM pages WHERE key = ?", (key,)).fetchone()[0]

    def _share_of(
        self, key: int, step: Put, stored: list[StoredEntry]
    ) -> tuple[Page, bool, list[StoredEntry]]:
        """For a page that sources share: the head, whether it is whole, and the old entries."""
        own = [entry for entry in stored if entry.source == step.source]
        (owner,) = self.db.execute("SELECT source FROM pages WHERE key = ?", (key,)).fetchone()
        ids = {entry.id for entry in step.page.entries}
        takes_over = not own and step.whole
        if takes_over:
            own = [old for old in stored if old.entry.id is None or old.entry.id in ids]
        page = step.page
        if owner == step.source and page.hidden is None:
            page = replace(page, hidden=False)  # The source hid it, and no longer says so.
        return page, takes_over or owner == step.source, own

    def _put_head(
        self, key: int, page: Page, names: list[NameRow], whole: bool, source: str
    ) -> str:
        """Write all of a page but its entries. Returns the page's language."""
        db = self.db
        old, old_source = page_rows.stored_head(db, key)
        old_names = page_rows.stored_names(db, key)
        if not whole:
            if page.title == page.id != old.title:  # Named by its id alone, so not retitled.
                names = [old_names[0], *names[1:]]
            if not page.categories or source not in (API, old_source):  # Or they are sent again.
                page = replace(page, categories=(*dict.fromkeys(old.categories + page.categories),))
            source, page = old_source, _on_top_of(old, page, names[0].name)
        kept = [name for name in old_names if name.kind == ALIAS and (name.former or not whole)]
        self._set_names(key, old_names, _with_aliases(page.id, names, kept))
        if page.categories != old.categories:
            db.execute("DELETE FROM categories WHERE page = ?", (key,))
            page_rows.insert_categories(db, [(key, page.categories)], self.language)
            self.changed.add(key)
        if page.vector != old.vector:
            page_rows.set_vector(db, key, page.vector)
            self.changed.add(key)
        if whole and old.fields:
            page = replace(
                page, fields=self._surviving_fields(key, old, page, source) | page.fields
            )
        if page.hidden is None:
            page = replace(page, hidden=old.hidden)
        row = page_rows.page_row(page, source or old_source, key)
        if row != page_rows.page_row(old, old_source, key):
            if page.url != old.url:
                self._note_addresses(key)
            db.execute(page_rows.UPDATE_PAGE, row)
            self._note_difference(key, old, page, bool(old_names))
        return page.language or self.language

    def _note_difference(self, key: int, old: Page, new: Page, existed: bool) -> None:
        def row(page: Page) -> tuple[Any, ...]:
            return page_rows.page_row(page, API, key)

        if row(old) != row(new):
            self.retouched.add(key)
        if row(replace(old, **_NO_MINOR_DETAILS)) != row(replace(new, **_NO_MINOR_DETAILS)):
            self.mark_changed(key)
        if existed and old.scope != new.scope:
            self._rescoped.add(key)
        if existed and (old.language or self.language) != (new.language or self.language):
            self._misread.add(key)

    def _edited_fields(self, key: int) -> list[str]:
        query = "SELECT coalesce(edited_fields, '[]') FROM pages WHERE key = ?"
        return msgspec.json.decode(self.db.execute(query, (key,)).fetchone()[0])

    def _surviving_fields(self, key: int, old: Page, new: Page, source: str) -> dict[str, Any]:
        """A field from `SetFields` outlives a file's page, unless the file has that field."""
        edited = self._edited_fields(key)
        kept = [name for name in edited if source != API and name not in new.fields]
        if kept != edited:
            self.db.execute(
                "UPDATE pages SET edited_fields = ? WHERE key = ?", (as_list(kept), key)
            )
        return {name: old.fields[name] for name in kept}

    def _edit_fields(self, step: EditFields) -> None:
        query = "SELECT key, fields FROM pages WHERE id = ?"
        for key, old in self.db.execute(query, (step.page_id,)).fetchall():
            changed = field_values.stored_in(old) | step.fields
            fields = {name: value for name, value in changed.items() if value is not None}
            check_size_of_fields(fields)
            self._note(step)
            edited = sorted({*self._edited_fields(key), *step.fields}.intersection(fields))
            self.db.execute(
                "UPDATE pages SET fields = ?, edited_fields = ? WHERE key = ?",
                (new := field_values.to_column(fields), as_list(edited), key),
            )
            if new != old:
                self.retouched.add(key)

    def _set_names(self, key: int, old: Sequence[NameRow], new: Sequence[NameRow]) -> None:
        came, went = set(new).difference(old), set(old).difference(new)
        if not came and not went:
            return
        self._lost_a_name |= bool(went)
        self.db.execute("DELETE FROM stored_names WHERE page = ?", (key,))
        page_rows.insert_names(self.db, new)
        arrived = [(fold_case(name.name, self.language),) for name in came]
        self.db.executemany("DELETE FROM spent_names WHERE folded = ?", arrived)
        # An id breaks ties, so a new id can change the winner of each of the page's names.
        self._names.update(name.plain for name in (*old, *new))
        self._note_addresses(key)
        self._rewrote(key)

    def _retitle(self, step: Retitle) -> None:
        """Raises BadInput, having changed nothing, if the id that it would take is in use."""
        db, analysed = self.db, next(self._results)
        key = page_rows.key_of(db, step.page_id)
        if key is None:
            return
        title, *others = old_names = page_rows.stored_names(db, key)
        if title.name == step.title:
            return
        new_id = step.title if step.page_id == title.name else step.page_id
        if new_id != step.page_id and page_rows.key_of(db, new_id):
            raise BadInput(f"cannot rename {title.name!r}: the page {new_id!r} exists already")
        self._note(step)
        aliases = [name for name in others if name.kind == ALIAS]
        aliases.append(title._replace(kind=ALIAS, former=1))
        names = page_rows.name_rows(key, Page(step.title), [analysed])
        self._set_names(key, old_names, _with_aliases(new_id, names, aliases))
        ((language,),) = db.execute(
            """UPDATE pages SET id = ?1, own_title = nullif(?2, ?1) WHERE key = ?3
            RETURNING language""",
            (new_id, step.title, key),
        )
        if (language or self.language) != analysed.language:
            self._misread.add(key)
        if new_id != step.page_id and not self.replaying:
            identities.move(db, {identities.identify(db, step.page_id): new_id})

    def _analyse_again(self, key: int) -> None:
        """Analyse a page whose language has changed. That is rare, so it holds the write lock."""
        from seealso.storage.writes.analysis import Analysis

        if not (old_names := page_rows.stored_names(self.db, key)):
            return
        head, stored = page_rows.stored_head(self.db, key)[0], self.entries.stored(key)
        page = replace(head, entries=tuple(one.entry for one in stored))
        with Analysis(self._folder) as analysis:
            analysis.split(page_texts(page, page.language or self.language))
            analysis.lemmatise(self.db)
            results = analysis.results(self.db)
            names = zip(page_rows.name_rows(key, page, results), old_names, strict=False)
            renewed = [old._replace(terms=new.terms) for new, old in names]
            self._set_names(key, old_names, page_rows.with_id(page.id, renewed))
            self.entries.drop(key, (one.key for one in stored))
            for one, analysed in zip(stored, results, strict=True):
                self.entries.insert(one.key, key, one.entry, analysed, one.source)


def _on_top_of(old: Page, new: Page, title: str) -> Page:
    """The head of a page after a record that holds only some of its entries."""
    return replace(
        new,
        title=title,
        fields=old.fields | new.fields,
        **{
            name: getattr(new, name) or getattr(old, name)
            for name in ("url", "disambiguation", *DETAILS)
        },
    )


def _with_aliases(page_id: str, names: list[NameRow], earlier: list[NameRow]) -> list[NameRow]:
    """The title of `names`, then the earlier aliases, then the new ones, and the id."""
    aliases = {alias.name: alias for alias in earlier}
    for alias in names[1:]:
        aliases.setdefault(alias.name, alias)
    aliases.pop(names[0].name, None)
    return page_rows.with_id(page_id, [names[0], *aliases.values()])
