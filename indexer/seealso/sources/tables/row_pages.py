"""Pages from the rows of JSON or a table."""

import ast
import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from typing import Any

from seealso.errors import BadInput
from seealso.pages import Page
from seealso.progress import Notice
from seealso.sources import addresses
from seealso.sources.fields import from_text
from seealso.sources.formats.base import TableFormat, TableJob
from seealso.sources.options import ReadOptions, Warn
from seealso.sources.paywalls import PAYWALL_KEYS, is_paid, public_part
from seealso.sources.site_pages import is_row_about_the_site
from seealso.sources.tables.columns import FIELD, header_key
from seealso.sources.tables.dates import DateReader, is_scheduled
from seealso.sources.tables.json_rows import Records, decode
from seealso.sources.tables.numbers import shows_decimal_comma
from seealso.sources.tables.records import page_of, page_roles

_LIST_ROLES = ("aliases", "links", "related", "categories", "tags")


def read_rows(
    table_format: TableFormat, path: object, options: ReadOptions, warn: Warn
) -> Iterator[Page]:
    place = f"{path}, {table_format.UNIT}"
    roles, wanted = page_roles(options), options.path_filter()
    filtered = bool(options.include or options.exclude_paths)
    dates, scheduled = DateReader(options.date_order), 0
    scopes: dict[str, str] = {}
    columns = [_FieldColumn(name, DateReader(options.date_order)) for name in options.fields]
    for records in _records(table_format, TableJob(path, roles, options, None, True, warn)):
        dates.learn({date: None for _, row in records if type(date := row.get("date")) is str})
        for column in columns:
            column.learn(records)
        for line, record in records:
            if not PAYWALL_KEYS.isdisjoint(record) and _has_no_preview(record):
                record["text"] = ""
            if options.text_format and not record.get("text_format"):
                record["text_format"] = options.text_format
            try:
                page = page_of(record, dates)
                for column in columns:
                    column.keep(record, page)
            except ValueError as error:
                raise BadInput(f"{place} {line}: {error}") from None
            if page.date and page.hidden is None and is_scheduled(page.date):
                scheduled += 1
                page = replace(page, hidden=True)
            # Translations may share a title, and are still pages of their own.
            if (
                page.scope
                and not record.get("id")
                and scopes.setdefault(page.id, page.scope) != page.scope
            ):
                page = replace(page, id=f"{page.scope}/{page.id}")
            if record.get("disambiguation") in (None, "") and is_row_about_the_site(page):
                page = replace(page, disambiguation=True)
            if options.base_url:
                url, image = (
                    addresses.absolute(options.base_url, u) for u in (page.url, page.image)
                )
                page = replace(page, url=url, image=image)
            if not filtered or wanted(*addresses.paths_of(page)):
                yield page
    if scheduled:
        warn(f"{path}: {scheduled:,} dated in the future, and hidden unless `hidden` is false")
    if left := [repr(name[:40]) for name in roles.left if name]:
        names = ", ".join(left[:20]) + ", ..." * (len(left) > 20)
        warn(f"{path}: did not keep {names}; --field NAME keeps a column that readers may see")


def _records(table_format: TableFormat, job: TableJob) -> Iterator[Records]:
    batches: Iterator[Records] = filter(None, table_format.records(job))
    batches = chain([next(batches, [])], batches)  # The first shows the layout.
    if not (layout := job.roles.layout):
        return batches
    from seealso.sources.tables.export_pages import export_records

    job.warn(Notice(f"{job.table}: read as {layout.name}"))
    return iter([export_records(layout, batches)])


class _FieldColumn:
    """A column that is kept as a field. Its cells together show how each one is to be read."""

    def __init__(self, name: str, dates: DateReader) -> None:
        self._name, self._role, self._dates = name, FIELD + name, dates
        self._decimal_comma = self._has_lists = False

    def learn(self, records: Records) -> None:
        cells = [cell for _, row in records if type(cell := row.get(self._role)) is str]
        self._dates.learn(cells)
        self._decimal_comma = self._decimal_comma or shows_decimal_comma(cells)
        self._has_lists |= any(re.search(r"""^\[["']|\S\|\S""", cell) for cell in cells)

    def keep(self, record: dict[str, Any], page: Page) -> None:
        if (value := record.get(self._role)) not in (None, ""):
            if self._has_lists and type(value) is str:
                value = _split(value, "|")
            page.fields[self._name] = from_text(self._name, value, self._dates, self._decimal_comma)


def _has_no_preview(record: dict[str, Any]) -> bool:
    """Whether the row is for members, and no paywall in its text marks the end of a preview."""
    is_for_members = any(is_paid(*item) for item in record.items())
    return is_for_members and type(record["text"]) is str and not public_part(record["text"], True)


def without_total(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    last = rows[-1] if rows else {}
    label = last.get("title") or last.get("id", "")
    if header_key(label) in ("total", "toplam") and not last.get("text"):
        rows.pop()
    return rows


def interpreted(batches: Iterable[list[dict[str, Any]]]) -> Iterator[Records]:
    """A table's rows, with the cells that hold a list, a vector or an object parsed."""
    marks: dict[str, str] = {}  # Each column's separator, as far as earlier batches show it.
    return (_interpreted(rows, marks) for rows in batches)


def _interpreted(rows: list[dict[str, Any]], marks: dict[str, str]) -> Records:
    for role in _LIST_ROLES:
        cells = [row for row in rows if isinstance(row.get(role), str)]
        seen = marks.get(role, "") + "".join(row[role] for row in cells)
        marks[role] = next((mark for mark in "|;\n" if mark in seen), ",")
        for row in cells:
            row[role] = _split(row[role], marks[role])
    for row in rows:
        # A column with one of these names and other content is left alone.
        if isinstance(cell := row.get("vector"), str):  # As JSON, NumPy or Postgres writes one.
            row["vector"] = re.match(r"\W*\d", cell) and re.findall(r"[^\s,;|\[\]{}()]+", cell)
        if isinstance(cell := row.get("fields"), str):
            with suppress(ValueError, RecursionError):  # `page_of` says what it must be.
                row["fields"] = decode(cell) if cell.startswith("{") else None
    return [(row.pop("line"), row) for row in rows]


def _split(cell: str, mark: str) -> list[Any]:
    if cell.startswith("[["):
        return re.findall(r"\[\[([^\[\]|]+)[^\[\]]*\]\]", cell[:100_000])
    if cell.startswith("[") and len(cell) < 100_000:  # As JSON or pandas writes a list.
        with (
            suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError),
            warnings.catch_warnings(action="ignore"),
        ):
            return list(decode(cell) if cell[1:2] in '"{' else ast.literal_eval(cell))
    return cell.split(mark)
