"""The one reader of tables: CSV and its relatives, workbooks, Parquet, JSON and frames."""

from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

import polars as pl

from seealso.errors import BadInput
from seealso.sources.formats import recognise
from seealso.sources.formats.base import TableFormat, TableJob
from seealso.sources.formats.tables import InMemory
from seealso.sources.options import DEFAULTS, ReadOptions, Warn, ignore
from seealso.sources.tables.columns import Names, Roles
from seealso.sources.tables.dates import DateReader
from seealso.sources.tables.header import Positions
from seealso.sources.tables.memory import MemoryTable
from seealso.sources.tables.table_rows import Spellings, TableRows

__all__ = ["MemoryTable", "TableRows", "read_batches", "read_table"]

_ID_ROLES = {"id", "entry_id", "user", "item", "session"}


def read_table(
    path: Path | MemoryTable,
    roles: Names,
    required: Collection[str],
    options: ReadOptions = DEFAULTS,
    *,
    vague: Names | None = None,
    headerless: Positions = None,
    ragged: bool = False,
    warn: Warn = ignore,
) -> Iterator[TableRows]:
    """Stream a table's rows that are not empty, in batches.

    `roles` gives the usual headers for each role, and `vague` those that count only where no usual
    one is present. `headerless` gives the roles by position for a file without a header. With
    `ragged`, a row may end after its last required cell. Lists are joined with "|".
    """
    wanted = Roles(roles, required, vague or {}, options.columns)
    table = path if isinstance(path, MemoryTable) else Path(path)
    return read_batches(table, wanted, options, headerless, ragged, warn)


def read_batches(
    path: Path | MemoryTable,
    wanted: Roles,
    options: ReadOptions,
    headerless: Positions,
    ragged: bool,
    warn: Warn,
) -> Iterator[TableRows]:
    table_format = InMemory() if isinstance(path, MemoryTable) else recognise(path, options)
    if not isinstance(table_format, TableFormat):
        raise BadInput(f"{path}: not a table; give CSV, TSV, a workbook, Parquet or JSON")
    yield from batches_of(table_format, TableJob(path, wanted, options, headerless, ragged, warn))


def batches_of(table_format: TableFormat, job: TableJob) -> Iterator[TableRows]:
    spellings = Spellings(DateReader(job.options.date_order))
    headers, frames = table_format.frames(job)
    for frame in frames:
        if not (frame := _tidy(frame, headers)).is_empty():
            yield TableRows(frame, headers, f"{job.table}, {table_format.UNIT}", spellings)


def _tidy(frame: pl.DataFrame, headers: Mapping[str, str]) -> pl.DataFrame:
    """Strip the cells; drop empty rows, and the header again where files were joined."""
    cells = pl.exclude("line")
    frame = frame.with_columns(cells.fill_null("").str.strip_chars(" \t\r\n\0\xa0\ufeff"))
    if frame.width > 1:
        keep = pl.any_horizontal(cells != "")
        if len(headers) > 1:
            keep &= pl.any_horizontal(pl.col(role) != name for role, name in headers.items())
        frame = frame.filter(keep)
    for role in _ID_ROLES.intersection(frame.columns):  # pandas writes 7 as 7.0 beside a gap.
        ids = frame[role]
        if ids.head(1).str.ends_with(".0").all() and not ids.str.contains(r"\.\d*[1-9]").any():
            frame = frame.with_columns(ids.str.replace(r"^(\d+)\.0$", "$1"))
    accented = [
        role
        for role in frame.columns
        if role != "line" and frame[role].str.len_bytes().sum() != frame[role].str.len_chars().sum()
    ]
    return frame.with_columns(pl.col(role).str.normalize("NFC") for role in accented)
