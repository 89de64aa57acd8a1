"""Parquet files, a few rows at a time."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl
import pyarrow
from pyarrow.parquet import read_metadata

from seealso.errors import BadInput
from seealso.sources.io.limits import check_expansion
from seealso.sources.tables.columns import Roles

_BATCH_BYTES = 2**24
_MAX_BATCH_ROWS = 2**18
_FAULTS = (pl.exceptions.PolarsError, pl.exceptions.PanicException, pyarrow.ArrowException, OSError)


def read_parquet(path: Path, roles: Roles) -> tuple[dict[str, str], Iterator[pl.DataFrame]]:
    """The headers by role, and frames with "line" and a column of strings or lists a role."""
    try:
        table = pl.scan_parquet(path.resolve(), glob=False, hive_partitioning=False)
        schema = table.collect_schema()
        unpacked = _unpacked_size(path)
    except _FAULTS as error:
        raise _damaged(path, "at its end", error) from None
    check_expansion(path, path.stat().st_size, unpacked)
    names = schema.names()
    headers = {role: names[place] for role, place in roles.assign(names, str(path)).items()}
    columns = {role: _as_text(pl.nth(names.index(h)), schema[h]) for role, h in headers.items()}
    return headers, _frames(table.select(**columns), path)


def _unpacked_size(path: Path) -> int:
    """By the footer, since Polars tells a cell's size only once it has unpacked it."""
    with path.open("rb") as file:
        footer = read_metadata(file)
    groups = map(footer.row_group, range(footer.num_row_groups))
    return sum(
        group.column(at).total_uncompressed_size
        for group in groups
        for at in range(group.num_columns)
    )


def _as_text(column: pl.Expr, kind: pl.DataType) -> pl.Expr:
    if kind.is_nested():
        return column
    if kind.is_float():  # Whole numbers turn into floats in a column with gaps.
        return column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    return column.cast(pl.String)


def _frames(table: pl.LazyFrame, path: Path) -> Iterator[pl.DataFrame]:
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
