"""Pages that are given in Python: as `Page`s, as a frame, or as dicts or tuples."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain, groupby
from operator import itemgetter
from typing import Any

from seealso.errors import BadInput
from seealso.pages import Entry, Page
from seealso.sources.formats.tables import InMemory
from seealso.sources.options import DEFAULTS, ReadOptions, Warn, ignore


def is_table(given: object) -> bool:
    """Whether it is a frame or a dict, whose iteration would give columns and not rows."""
    return isinstance(given, Mapping) or hasattr(type(given), "columns")


def pages_in(given: Any, options: ReadOptions = DEFAULTS, warn: Warn = ignore) -> Iterator[Any]:
    """Rows become pages. Any other item, such as a change, is passed on in its place."""
    if is_table(given):
        yield from _rows_as_pages(given, 1, options, warn)
        return
    if isinstance(given, str | bytes) or not isinstance(given, Iterable | Page):
        raise BadInput(
            "expected a data frame, or a list of pages, dicts or tuples, "
            f"not {type(given).__name__}"
        )
    numbered = enumerate([given] if isinstance(given, Page) else given, 1)
    for are_rows, run in groupby(numbered, lambda item: _is_row(item[1])):
        items = iter(run)
        if are_rows:
            number, first = next(items)
            rows = chain([first], map(itemgetter(1), items))
            yield from _rows_as_pages(rows, number, options, warn)
        else:
            yield from (_declared(item, options.text_format) for _, item in items)


def _is_row(item: object) -> bool:
    return isinstance(item, Mapping | tuple | list) or getattr(item, "ndim", 0) == 1


def _rows_as_pages(rows: Any, first_row: int, options: ReadOptions, warn: Warn) -> Iterator[Page]:
    from seealso.sources.tables.memory import MemoryTable
    from seealso.sources.tables.row_pages import read_rows

    return read_rows(InMemory(), MemoryTable(rows, "the pages", first_row), options, warn)


def _declared(item: Any, text_format: str | None) -> Any:
    """A page with this format for the entries that have none."""
    if not text_format or not isinstance(item, Page):
        return item
    entries = (
        replace(entry, text_format=entry.text_format or text_format)
        if isinstance(entry, Entry)
        else entry
        for entry in item.entries
    )
    return replace(item, entries=tuple(entries))
