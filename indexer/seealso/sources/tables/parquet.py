"""Parquet files, a few rows at a time."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from uuid import UUID

import polars as pl

from seealso.errors import BadInput
from seealso.sources.io.bounded import bounded
from seealso.sources.io.limits import MAX_PAGE_SIZE, check_expansion, page_too_large
from seealso.sources.tables.columns import Roles

_BATCH_BYTES = 2**24
_MAX_BATCH_ROWS = 2**18
_LONGEST_BINARY_ID = 32
_FAULTS = (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError)


def read_parquet(path: Path, roles: Roles) -> tuple[dict[str, str], Iterator[pl.DataFrame]]:
    """The headers by role, and frames with "line" and a column of strings or lists a role."""
    try:
        names = _scan(path).collect_schema().names()
    except _FAULTS as error:
        raise _damaged(path, "at its end", error) from None
    places = roles.assign(names, str(path))
    return {role: names[place] for role, place in places.items()}, bounded(_frames, path, places)


def page_rows(path: Path, roles: Roles) -> Iterator[list[dict[str, Any]]]:
    """The rows that have a title or a text, in batches, with their lists and objects whole."""
    for frame in read_parquet(path, roles)[1]:
        rows = [row for row in frame.to_dicts() if roles.layout or row["title"] or row["text"]]
        for row in rows:
            if isinstance(row.get("text"), str) and len(row["text"]) > MAX_PAGE_SIZE:
                raise page_too_large(f"{path}, row {row['line']}")
        yield rows


def _scan(path: Path) -> pl.LazyFrame:
    return pl.scan_parquet(path.resolve(), glob=False, hive_partitioning=False)


def as_text(column: pl.Expr, kind: Any) -> pl.Expr:
    if isinstance(kind, pl.datatypes.BaseExtension):  # Such as a UUID.
        return as_text(column.ext.storage(), kind.ext_storage())
    if kind.is_nested():
        return column
    if kind == pl.Binary:
        return column.map_batches(_bytes_as_text, pl.String)
    if kind.is_decimal():
        return column.cast(pl.String).str.replace(r"\.0+$", "")
    if kind.is_float():  # Whole numbers turn into floats in a column with gaps.
        return column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    return column.cast(pl.String)


def _bytes_as_text(cells: pl.Series) -> pl.Series:
    return pl.Series([(cell and text_of_bytes(cell)) or None for cell in cells], dtype=pl.String)


def text_of_bytes(data: bytes) -> str:
    """Bytes hold text, or else an id: a UUID, or another that is written in hexadecimal."""
    text = data.decode(errors="replace")
    if len(data) > _LONGEST_BINARY_ID or not re.search(r"[\0-\x08\x0e-\x1f\ufffd]", text):
        return text
    return str(UUID(bytes=data)) if len(data) == 16 else data.hex()


def _frames(path: Path, places: dict[str, int]) -> Iterator[pl.DataFrame]:
    kinds = _scan(path).collect_schema().dtypes()
    table = _scan(path).select(**{r: as_text(pl.nth(at), kinds[at]) for r, at in places.items()})
    done, size, rows, packed = 0, 0, 1024, path.stat().st_size
    while True:
        try:
            frame = table.slice(done, rows).collect()
        except _FAULTS as error:
            raise _damaged(path, f"after row {done}", error) from None
        if frame.is_empty():
            return
        frame_size = int(frame.estimated_size()) + frame.height
        size += frame_size
        check_expansion(path, packed, size)
        yield frame.with_columns(line=pl.int_range(pl.len(), dtype=pl.Int64) + done + 1)
        done += frame.height
        rows = min(_MAX_BATCH_ROWS, 1 + _BATCH_BYTES * frame.height // frame_size)


def _damaged(path: Path, where: str, error: BaseException) -> BadInput:
    reason = str(error).partition("\n")[0]
    return BadInput(f"{path}: the Parquet file is cut short or damaged {where} ({reason})")
