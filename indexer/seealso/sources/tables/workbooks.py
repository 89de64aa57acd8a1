"""Excel and OpenDocument workbooks."""

import io
import zipfile
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from seealso.errors import BadInput
from seealso.sources.io.limits import MAX_PAGE_SIZE, check_expansion, page_too_large
from seealso.sources.tables.columns import Roles
from seealso.sources.tables.header import HEAD_ROWS, Row, header_row

_BATCH_ROWS = 2000
_ROOT_RELATIONSHIPS = (
    '<Relationships><Relationship Id="r" Target="xl/workbook.xml" Type="http://schemas.'
    'openxmlformats.org/officeDocument/2006/relationships/officeDocument"/></Relationships>'
)


def sheet_rows(path: Path, roles: Roles, sheet: str | None) -> Iterator[list[Row]]:
    """The rows of the sheet that holds the table, in batches. Run it through `bounded`."""
    try:
        book = CalamineWorkbook.from_filelike(_package(path))
        sheets = {
            about.name: _rows(book.get_sheet_by_name(about.name, load_merged_cells=False), path)
            for about in book.sheets_metadata
            if (about.name == sheet if sheet else about.visible == SheetVisibleEnum.Visible)
        }
    except CalamineError as error:
        raise BadInput(
            f"{path}: not a workbook that can be read ({error}); it may be cut short, "
            "or have a password"
        ) from None
    if not sheets:
        known = ", ".join(map(repr, book.sheet_names))
        raise BadInput(f"{path}: no sheet is called {sheet!r}; there are {known}")
    heads = {name: list(islice(rows, HEAD_ROWS)) for name, rows in sheets.items()}
    fitting = [name for name, head in heads.items() if head and header_row(head, roles)]
    if len(fitting) > 1:
        raise BadInput(
            f"{path}: the sheets {', '.join(map(repr, fitting))} all have the needed columns; "
            "choose one with --sheet"
        )
    name = fitting[0] if fitting else max(heads, key=lambda name: bool(heads[name]))
    rows = chain(heads[name], sheets[name])
    while batch := list(islice(rows, _BATCH_ROWS)):
        yield batch


def _package(path: Path) -> io.BytesIO:
    """The file, with the part that locates the workbook, which scripts often leave out."""
    file = io.BytesIO(path.read_bytes())
    if file.getvalue().startswith(b"PK"):
        with zipfile.ZipFile(file, "a") as archive:
            if "xl/workbook.xml" in (names := archive.namelist()) and "_rels/.rels" not in names:
                archive.writestr("_rels/.rels", _ROOT_RELATIONSHIPS)
    file.seek(0)
    return file


def _rows(sheet: Any, path: Path) -> Iterator[Row]:
    if sheet.start is None:
        return
    margin, total, packed = [""] * sheet.start[1], 0, path.stat().st_size
    for line, values in enumerate(sheet.iter_rows(), 1):
        if size := sum(map(len, cells := list(map(_text, values)))):
            if size > MAX_PAGE_SIZE:
                raise page_too_large(f"{path}, row {line}")
            check_expansion(path, packed, total := total + size)
            yield line, margin + cells


def _text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value).replace("\r\n", "\n").strip()
