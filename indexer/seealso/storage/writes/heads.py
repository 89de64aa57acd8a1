"""Merging the records of one page."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from xxhash import xxh3_64_intdigest

from seealso.changes import MarkedPage, marks_in
from seealso.errors import BadInput
from seealso.pages import Entry, Page
from seealso.storage.page_rows import API
from seealso.storage.writes.steps import Put
from seealso.storage.writes.validation import has_details

# For each of these, the last record that gives a value wins.
DETAILS = ("scope", "language", "vector", "date", "image", "summary")


def digest_after(earlier: int, record: bytes) -> int:
    """The digest of a page's records in a source, by which a sync sees that they have changed."""
    return xxh3_64_intdigest(record, earlier) >> 1  # SQLite's integers have a sign.


def without_text(entry: Entry) -> Entry:
    return Entry("", entry.id)


def _says_more(page: Page) -> bool:
    if page.aliases or page.categories or page.url or page.disambiguation:
        return True
    return has_details(page) or (type(page) is not Page and bool(marks_in(page)))


def is_bare(page: Page) -> bool:
    """Whether the record adds nothing to its page's head but the id."""
    return page.title == page.id and page.hidden is None and not _says_more(page)


class Head:
    """What the records of one page say about it, apart from its entries.

    An import may hold millions of these, so all that few pages have is in one dictionary.
    """

    __slots__ = ("_entries", "_more", "hidden", "id", "title")

    def __init__(self, page: Page) -> None:
        self.id = page.id
        self.title = page.title
        self.hidden: bool | None = None
        self._more: dict[str, Any] | None = None
        self._entries = 0  # 1: only entries with ids so far; 2: also one without.
        self.merge(page)

    @property
    def whole(self) -> bool:
        """Whether the records stand for the page, rather than for some entries of it."""
        return self._entries != 1

    @property
    def language(self) -> str:
        return self._more.get("language", "") if self._more else ""

    @property
    def withheld(self) -> bool:
        """Whether its text must not be stored: its source hides it, and is not a dump."""
        return bool(self.hidden) and not {("hide", ""), ("source_hide", "")} & set(self._marks)

    @property
    def _marks(self) -> Iterable[tuple[str, str]]:
        return self._more.get("marks", ()) if self._more else ()

    def merge(self, page: Page) -> None:
        """Lists are joined and the last title and URL hold. One hidden record hides the page."""
        if page.title != page.id:
            self.title = page.title
        if page.hidden is not None:
            self.hidden = self.hidden or bool(page.hidden)
        for entry in page.entries:
            self._entries = 2 if entry.id is None else self._entries or 1
        if _says_more(page):
            self._merge_more(page)

    def _merge_more(self, page: Page) -> None:
        more = self._more = self._more or {}
        if page.scope and more.get("scope", page.scope) != page.scope:
            raise BadInput(
                f"page {self.id!r} is in the scopes {more['scope']!r} and {page.scope!r}; "
                "give each scope's page an id of its own"
            )
        for name in ("url", "disambiguation", *DETAILS):
            if value := getattr(page, name):
                more[name] = value
        lists = {"aliases": page.aliases, "categories": page.categories, "marks": marks_in(page)}
        for name, values in lists.items():
            if values:
                more.setdefault(name, {}).update(dict.fromkeys(values))
        if page.fields:
            more.setdefault("fields", {}).update(page.fields)

    def page(self, entries: Iterable[Entry] = (), keep_text: bool = False) -> Page:
        more = dict(self._more or ())
        for name in more.keys() & {"aliases", "categories", "marks"}:
            more[name] = tuple(more[name])
        # A dump says `hidden` of an editor's hide too, lest another program show the page.
        by_editor = ("hide", "") in self._marks and ("source_hide", "") not in self._marks
        hidden = False if by_editor else self.hidden
        page = MarkedPage(self.title, tuple(entries), self.id, hidden=hidden, **more)
        if keep_text or not self.withheld:
            return page
        blank = tuple(map(without_text, page.entries))
        return replace(page, entries=blank, fields={}, vector=None, image=None, summary=None)

    def put(
        self, entries: Iterable[Entry], source: str = API, entry_sources: tuple[str, ...] = ()
    ) -> Put:
        """The step that writes the page. Single entries keep their text even on a hidden page."""
        page = self.page(entries, keep_text=source == API and not self.whole)
        return Put(page, self.whole, source, entry_sources)


def merged(records: Iterable[Page]) -> list[Put]:
    """Merge the records into one step for each page. Among entries with one id, the last wins."""
    heads: dict[str, Head] = {}
    entries: dict[object, tuple[str, Entry]] = {}
    for record in records:
        if record.id in heads:
            heads[record.id].merge(record)
        else:
            heads[record.id] = Head(record)
        for entry in record.entries:
            entries.pop(entry.id, None)
            entries[entry.id or object()] = (record.id, entry)
    by_page: dict[str, list[Entry]] = {page_id: [] for page_id in heads}
    for page_id, entry in entries.values():
        by_page[page_id].append(entry)
    return [head.put(by_page[page_id]) for page_id, head in heads.items()]
