"""Checking what writers send, and merging the records of one page."""

import datetime
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from unicodedata import normalize

import msgspec

from seealso.changes import MAX_NAME_CHARACTERS, MAX_TEXT_CHARACTERS, MarkedPage, marks_in
from seealso.errors import BadInput, TooLarge
from seealso.pages import Entry, Link, Page
from seealso.storage.reads.lookup import UNSTORABLE

_EPOCH = datetime.date(1970, 1, 1).toordinal()
_encode = msgspec.json.Encoder().encode


def check_text(text: object, field: str, most: int = MAX_TEXT_CHARACTERS) -> None:
    if not isinstance(text, str):
        raise BadInput(f"{field} must be text, not {type(text).__name__}")
    if len(text) > most:
        raise TooLarge(f"{field} has {len(text):,} characters; the limit is {most:,}")
    if found := UNSTORABLE.search(text):
        what = "a NUL character" if found[0] == "\0" else "half of a surrogate pair"
        raise BadInput(f"{field} holds {what}, at character {found.start() + 1}")


def checked_name(name: str, field: str) -> str:
    """The name as a file's reader gives it: composed, and without spaces around it."""
    check_text(name, field, MAX_NAME_CHARACTERS)
    if not (tidy := normalize("NFC", name.strip())):
        raise BadInput(f"{field} is empty")
    return tidy


@lru_cache(2**14)
def day_of(date: str | None) -> int | None:
    """Days since 1970. A year or a month alone counts as its first day."""
    if date is None:
        return None
    day = date[:10] + {4: "-01-01", 7: "-01"}.get(len(date), "")
    try:
        return datetime.date.fromisoformat(day).toordinal() - _EPOCH
    except ValueError:
        raise BadInput(f"the date {date[:40]!r} is not ISO 8601, such as 2024-03-31") from None


def checked(page: Page) -> tuple[Page, bytes]:
    """The record with tidy names, and as JSON; or BadInput that names the page and the field."""
    try:
        title = checked_name(page.title, "the title")
        page_id = title if page.id is page.title else checked_name(page.id, "the id")
        aliases = _checked_names(page.aliases, "aliases")
        categories = _checked_names(page.categories, "categories")
        entries = tuple(map(_checked_entry, page.entries))
        given = (page.title, page.id, page.aliases, page.categories, page.entries)
        if (title, page_id, aliases, categories, entries) != given:
            page = replace(
                page,
                title=title,
                id=page_id,
                aliases=aliases,
                categories=categories,
                entries=entries,
            )
        return page, _encoded(page)
    except BadInput as error:
        raise type(error)(f"page {str(page.id)[:80]!r}: {error}") from None


def _checked_names(names: tuple[str, ...], field: str) -> tuple[str, ...]:
    if not names:
        return ()
    if isinstance(names, str):
        raise BadInput(f"{field} must be a list of names")
    return tuple(checked_name(name, f"one of the {field}") for name in names)


def _checked_entry(entry: Entry) -> Entry:
    if not isinstance(entry, Entry):
        raise BadInput(f"an entry must be an Entry, not {type(entry).__name__}")
    if type(entry.text) is not str or len(entry.text) > MAX_TEXT_CHARACTERS:
        check_text(entry.text, "the text")
    if entry.date is not None:
        check_text(entry.date, "the date")
        day_of(entry.date)
    if entry.links and not all(isinstance(link, Link) for link in entry.links):
        raise BadInput("a link must be a Link")
    if entry.id is not None and (tidy := checked_name(entry.id, "the entry id")) != entry.id:
        return replace(entry, id=tidy)
    return entry


def _encoded(page: Page) -> bytes:
    """Encoding finds bad characters far sooner than a search, which only has to name the field."""
    try:
        encoded = _encode(page)
    except UnicodeEncodeError:
        encoded = b""
    if not encoded or b"\\u0000" in encoded:
        check_text(page.url or "", "the URL")
        for entry in page.entries:
            check_text(entry.text, "the text")
            for link in entry.links:
                check_text(link.target + link.words + link.section, "a link")
        for kind, other in marks_in(page):
            check_text(kind + other, "a mark")
    return encoded


def union(first: Iterable[str], second: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys((*first, *second)))


class Head:
    """What the records of one page say about it, apart from its entries."""

    def __init__(self, page: Page) -> None:
        self.id = page.id
        self.title = page.title
        self.url = page.url
        self.hidden = page.hidden
        self.disambiguation = page.disambiguation
        self.aliases = dict.fromkeys(page.aliases) or None
        self.categories = dict.fromkeys(page.categories) or None
        self.marks = marks_in(page)
        self._has_entries = self._has_unnamed_entry = False
        self._note_entries(page)

    @property
    def whole(self) -> bool:
        """Whether the records stand for the page, rather than for some entries of it."""
        return self._has_unnamed_entry or not self._has_entries

    def merge(self, page: Page) -> None:
        """Lists are joined and the last title and URL hold. One hidden record hides the page."""
        if page.title != page.id:
            self.title = page.title
        self.url = page.url or self.url
        if page.hidden is not None:
            self.hidden = self.hidden or page.hidden
        self.disambiguation |= page.disambiguation
        if page.aliases:
            self.aliases = self.aliases or {}
            self.aliases |= dict.fromkeys(page.aliases)
        if page.categories:
            self.categories = self.categories or {}
            self.categories |= dict.fromkeys(page.categories)
        self.marks += marks_in(page)
        self._note_entries(page)

    def _note_entries(self, page: Page) -> None:
        for entry in page.entries:
            self._has_entries = True
            self._has_unnamed_entry |= entry.id is None

    def page(self, entries: Iterable[Entry] = ()) -> Page:
        # A dump says `hidden` of an editor's hide too, lest another program show the page.
        by_editor = ("hide", "") in self.marks and ("source_hide", "") not in self.marks
        return MarkedPage(
            title=self.title,
            entries=tuple(entries),
            id=self.id,
            aliases=tuple(self.aliases or ()),
            categories=tuple(self.categories or ()),
            url=self.url,
            hidden=False if by_editor else self.hidden,
            disambiguation=self.disambiguation,
            marks=self.marks,
        )


def merged(records: Iterable[Page]) -> list[tuple[Page, bool]]:
    """A page for each id, and whether it is whole. Of entries with one id, the last holds."""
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
    return [(head.page(by_page[page_id]), head.whole) for page_id, head in heads.items()]
