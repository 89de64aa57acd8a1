"""The steps that change pages, once names have been looked up. The journal holds these."""

import sqlite3
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import msgspec

from seealso.changes import Rename
from seealso.pages import Page
from seealso.storage.page_rows import API, names_of

PLAIN, MARKUP, NAME = range(3)  # The first two are the values of an entry's `markup`.

Text = tuple[str, int, str]  # A text, one of the kinds above, and a language.


class Analysed(NamedTuple):
    note: Any  # A name's plain spelling, or the links that are marked up in a text.
    terms: bytes
    language: str


class Put(msgspec.Struct, tag=True, frozen=True):
    """Write a page whole, or only these entries of it."""

    page: Page
    whole: bool
    source: str = API
    entry_sources: tuple[str, ...] = ()  # Each entry's source, if any differs from `source`.


class Delete(msgspec.Struct, tag=True, frozen=True):
    page_id: str


class Remove(msgspec.Struct, tag=True, frozen=True):
    entry_id: str


class Retitle(msgspec.Struct, tag=True, frozen=True):
    page_id: str
    title: str


class EditFields(msgspec.Struct, tag=True, frozen=True):
    page_id: str
    fields: dict[str, Any]  # In their stored form; None removes one.


Step = Put | Delete | Remove | Retitle | EditFields


def texts_of(db: sqlite3.Connection, steps: Iterable[object], language: str) -> Iterator[Text]:
    """What must be analysed for the steps, in the order in which the writer takes the results."""
    for step in steps:
        if isinstance(step, Rename | Retitle):
            yield step.title, NAME, language
        elif isinstance(step, Put):
            own = step.page.language
            if not own and not step.whole:
                query = "SELECT max(language) FROM pages WHERE id = ?"
                (own,) = db.execute(query, (step.page.id,)).fetchone()
            yield from page_texts(step.page, own or language)


def page_texts(page: Page, language: str) -> Iterator[Text]:
    yield from ((name, NAME, language) for name in names_of(page))
    yield from ((entry.text, int(entry.markup), language) for entry in page.entries)
