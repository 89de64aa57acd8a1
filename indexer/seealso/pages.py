"""Pages as sources yield them and as writers send them."""

import datetime
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from msgspec import UNSET, UnsetType

# Text, a number, yes or no, a date, or a list of texts.
FieldValue = str | int | float | bool | datetime.date | tuple[str, ...]
Span = tuple[int, int]  # A start and an end in a text, in characters.


@dataclass(frozen=True, slots=True)
class Link:
    """A link to the page whose id, title or alias is `target`."""

    target: str
    words: str = ""  # What the reader sees of it in the text, if anything.
    section: str = ""  # The heading that it stands under, where the source has sections.


# Treat entries and pages as immutable. They are not frozen, because a frozen dataclass takes
# longer to build than its line of JSON takes to parse.
@dataclass(unsafe_hash=True, slots=True)
class Entry:
    """A piece of text. An article has one, a sözlük title many."""

    text: str
    id: str | None = None  # Unique in the index; with it, the entry can be replaced alone.
    date: str | None = None  # ISO 8601.
    links: tuple[Link, ...] = ()  # Besides those that are marked up in the text.
    markup: bool = True  # Whether `[[...]]` and the sözlük forms in the text are links.
    # "plain", "markdown", "html", "wikitext" or "verbatim". Unless it is given, it is detected.
    # Being UNSET keeps it out of the encoded page, whose digest a sync compares.
    text_format: str | UnsetType = field(default=UNSET, compare=False, repr=False)
    # Where no link may be suggested, in order: a parsed text's headings and outside links.
    unlinkable: tuple[Span, ...] | UnsetType = field(default=UNSET, repr=False)


def parsed_entry(
    text: str, links: Iterable[Link], unlinkable: Iterable[Span], date: str | None = None
) -> Entry:
    """An entry that a parser has made of a document. Its text is not parsed again."""
    spans = tuple(unlinkable) or UNSET
    return Entry(text, None, date, tuple(dict.fromkeys(links)), False, "verbatim", spans)


@dataclass(unsafe_hash=True, slots=True)
class Page:
    """A title and what is written under it. Records with one id in one import are merged."""

    title: str
    entries: tuple[Entry, ...] = ()
    id: str = ""  # The title, unless given.
    aliases: tuple[str, ...] = ()
    categories: tuple[str, ...] = ()
    url: str | None = None
    hidden: bool | None = None  # None: the record does not say, and a new page is shown.
    disambiguation: bool = False
    scope: str = ""  # A version or a translation of the site. Lists stay within one by default.
    language: str = ""  # A code such as "tr" or "en-GB". Empty: the site's language.
    fields: dict[str, Any] = field(default_factory=dict, hash=False)  # Of `FieldValue`s; public.
    vector: tuple[float, ...] | None = None  # The user's own embedding; one length a site.
    date: str | None = None  # When the page was published, in ISO 8601.
    image: str | None = None  # The URL of the picture that the page publishes for itself.
    summary: str | None = None  # The description that the page publishes for itself.

    def __post_init__(self) -> None:
        if not self.id:
            self.id = self.title
