"""Excel workbooks, streamed."""

import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any

import openpyxl
import polars as pl
from openpyxl.utils.escape import unescape

from seealso.errors import BadInput, SeealsoError
from seealso.sources.io.formats import open_zip
from seealso.sources.io.limits import MAX_PAGE_SIZE, check_expansion, page_too_large
from seealso.sources.tables.columns import Roles
from seealso.sources.tables.delimited import frame_of
from seealso.sources.tables.header import HEAD_ROWS, Layout, Positions, Row, find_layout, header_row

_BATCH_ROWS = 2000
_LAST_ROW = 2**20  # Excel's own.


@contextmanager
def read_workbook(
    path: Path, roles: Roles, headerless: Positions, sheet: str | None
) -> Iterator[tuple[Layout, Iterator[pl.DataFrame]]]:
    with open_zip(path) as archive:
        check_expansion(path, path.stat().st_size, sum(i.file_size for i in archive.infolist()))
    with path.open("rb") as file:
        with _reporting(path):
            book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
        with closing(book):
            sheets = {
                s.title: _rows(s, path)
                for s in book.worksheets
                if (s.title == sheet if sheet else s.sheet_state == "visible")
            }
            if not sheets:
                known = ", ".join(map(repr, book.sheetnames))
                raise BadInput(f"{path}: no sheet is called {sheet!r}; there are {known}")
            with _reporting(path):
                heads = {name: list(islice(rows, HEAD_ROWS)) for name, rows in sheets.items()}
            name = _sheet_with_table(heads, roles, path)
            layout = find_layout(heads[name], roles, headerless, path)
            yield layout, _frames(chain(heads[name], sheets[name]), layout, path)


def _sheet_with_table(heads: dict[str, list[Row]], roles: Roles, path: Path) -> str:
    fitting = [name for name, head in heads.items() if head and header_row(head, roles)]
    if len(fitting) > 1:
        raise BadInput(
            f"{path}: the sheets {', '.join(map(repr, fitting))} all have the needed columns; "
            "choose one with --sheet"
        )
    return fitting[0] if fitting else max(heads, key=lambda name: bool(heads[name]))


@contextmanager
def _reporting(path: Path) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # About styles and extensions.
            yield
    except SeealsoError:
        raise
    except Exception as error:  # openpyxl lets through whatever its parsers raise.
        raise BadInput(f"{path}: the workbook is damaged ({error})") from None


def _rows(sheet: Any, path: Path) -> Iterator[Row]:
    sheet.reset_dimensions()  # Some programs state them wrongly.
    for line, values in enumerate(islice(sheet.iter_rows(values_only=True), _LAST_ROW), 1):
        if any(cells := [_text(value) for value in values]):
            if sum(map(len, cells)) > MAX_PAGE_SIZE:
                raise page_too_large(f"{path}, row {line}")
            yield line, cells


def _text(value: object) -> str:
    if isinstance(value, str):
        return unescape(value).replace("\r\n", "\n").encode(errors="replace").decode().strip()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)


def _frames(rows: Iterator[Row], layout: Layout, path: Path) -> Iterator[pl.DataFrame]:
    padding = [""] * layout.width
    data = ((line, cells + padding) for line, cells in rows if line >= layout.first_line)
    while True:
        with _reporting(path):
            some = list(islice(data, _BATCH_ROWS))
        if not some:
            return
        yield frame_of(some, layout)
