"""Pages from the rows of JSON or a table."""

import ast
import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from seealso.errors import BadInput
from seealso.pages import Page
from seealso.sources import addresses
from seealso.sources.io.limits import MAX_PAGE_SIZE, page_too_large
from seealso.sources.options import ReadOptions, Warn
from seealso.sources.tables import jsonl
from seealso.sources.tables.columns import header_key
from seealso.sources.tables.dates import DateReader, is_scheduled
from seealso.sources.tables.json_arrays import read_array
from seealso.sources.tables.records import PAGE_COLUMNS, VAGUE_PAGE_COLUMNS, page_of, page_roles

if TYPE_CHECKING:
    from seealso.sources.tables.batch import Batch

_HTML_START = re.compile(r"\s*<((p|div|h[1-6]|ul|figure|section|article)[\s>]|!-- wp:)")
_LIST_ROLES = ("aliases", "links", "categories", "tags")


def read_rows(path: Path, kind: str, options: ReadOptions, warn: Warn) -> Iterator[Page]:
    place = f"{path}, {'row' if kind in ('xlsx', 'parquet') else 'line'}"
    dates, scheduled = DateReader(options.date_order), 0
    for records in _records(path, kind, options, place):
        dates.learn(date for _, row in records if type(date := row.get("date")) is str)
        for line, record in records:
            if kind != "jsonl" and _is_html(record["text"]):
                record["text"] = _without_html(record["text"], f"{place} {line}")
            try:
                page = page_of(record, dates)
            except ValueError as error:
                raise BadInput(f"{place} {line}: {error}") from None
            if "date" in record and _awaits_its_date(page):
                scheduled += 1
                page = replace(page, hidden=True)
            if options.base_url and page.url and not addresses.is_web(page.url):
                page = replace(page, url=addresses.under(options.base_url, page.url))
            yield page
    if scheduled:
        warn(f"{path}: {scheduled:,} dated in the future, and hidden unless `hidden` is false")


def _is_html(text: object) -> bool:
    """As a content system's export has it. Text that only mentions a tag is not."""
    return isinstance(text, str) and bool(_HTML_START.match(text)) and "</" in text


def _without_html(html: str, place: str) -> str:
    from seealso.sources.html.blocks import blocks_of, parse_html

    return "\n\n".join(
        block.text for block in blocks_of(parse_html(html, place).body) if block.text
    )


def _awaits_its_date(page: Page) -> bool:
    """An entry's date says when it was written; a whole page's, when it is to be shown."""
    if page.hidden is not None or not page.entries:
        return False
    entry = page.entries[0]
    return not entry.id and is_scheduled(entry.date)


def _records(path: Path, kind: str, options: ReadOptions, place: str) -> Iterable[jsonl.Objects]:
    roles = page_roles(options.columns)
    if kind in ("json", "jsonl"):
        objects = (read_array if kind == "json" else jsonl.read_objects)(path, options.encoding)
        return jsonl.records_of(objects, roles, place)
    if kind == "parquet":
        return _parquet_records(path, options, place)
    from seealso.sources.tables.table import read_table

    batches = read_table(
        path, PAGE_COLUMNS, roles.required, options, vague=VAGUE_PAGE_COLUMNS, ragged=True
    )
    marks: dict[str, str] = {}
    return (_table_records(batch, marks) for batch in batches)


def _parquet_records(path: Path, options: ReadOptions, place: str) -> Iterator[jsonl.Objects]:
    from seealso.sources.tables.parquet import read_parquet

    _, frames = read_parquet(path, page_roles(options.columns))
    marks: dict[str, str] = {}
    for frame in frames:
        rows = [row for row in frame.to_dicts() if row["title"] or row["text"]]
        for row in rows:
            if isinstance(row["text"], str) and len(row["text"]) > MAX_PAGE_SIZE:
                raise page_too_large(f"{place} {row['line']}")
        yield _interpreted(rows, marks)


def _table_records(batch: "Batch", marks: dict[str, str]) -> jsonl.Objects:
    rows = batch.frame.to_dicts()
    if header_key(rows[-1]["title"]) in ("total", "toplam") and not rows[-1]["text"]:
        rows.pop()
    return _interpreted(rows, marks)


def _interpreted(rows: list[dict[str, Any]], marks: dict[str, str]) -> jsonl.Objects:
    """Split the cells that hold lists. `marks` keeps each column's separator between batches."""
    for role in _LIST_ROLES:
        cells = [row for row in rows if isinstance(row.get(role), str)]
        seen = marks.get(role, "") + "".join(row[role] for row in cells)
        marks[role] = next((mark for mark in "|;\n" if mark in seen), ",")
        for row in cells:
            row[role] = _split(row[role], marks[role])
    return [(row.pop("line"), row) for row in rows]


def _split(cell: str, mark: str) -> list[Any]:
    if cell.startswith("[["):
        return re.findall(r"\[\[([^\[\]|]+)[^\[\]]*\]\]", cell[:100_000])
    if cell.startswith("[") and len(cell) < 100_000:  # As JSON or pandas writes a list.
        with (
            suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError),
            warnings.catch_warnings(action="ignore"),
        ):
            return list(jsonl.decode(cell) if cell[1:2] in '"{' else ast.literal_eval(cell))
    return cell.split(mark)
