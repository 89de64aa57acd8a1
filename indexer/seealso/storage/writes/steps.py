"""The steps that change pages, once names have been looked up. The journal holds these."""

from collections.abc import Iterator

import msgspec

from seealso.pages import Page
from seealso.storage.page_rows import API, names_of
from seealso.storage.writes.analysis import NAME, Text


class Put(msgspec.Struct, tag=True, frozen=True):
    """Write a page whole, or only these entries of it."""

    page: Page
    whole: bool
    source: str = API
    entry_sources: tuple[str, ...] = ()  # Where they are not all `source`.


class Delete(msgspec.Struct, tag=True, frozen=True):
    page_id: str


class Remove(msgspec.Struct, tag=True, frozen=True):
    entry_id: str


class Retitle(msgspec.Struct, tag=True, frozen=True):
    page_id: str
    title: str


Step = Put | Delete | Remove | Retitle


def texts_of(step: object) -> Iterator[Text]:
    """What must be analysed for a step, in the order in which the writer takes the results."""
    if isinstance(step, Put):
        yield from ((name, NAME) for name in names_of(step.page))
        yield from ((entry.text, int(entry.markup)) for entry in step.page.entries)
    elif isinstance(step, Retitle):
        yield step.title, NAME
