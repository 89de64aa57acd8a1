"""The one reader of tables: CSV and its relatives, workbooks, Parquet, JSON and frames."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from decimal import Decimal
from itertools import chain
from pathlib import Path
from typing import Any

import polars as pl

from seealso.errors import BadInput
from seealso.sources.io.bounded import bounded
from seealso.sources.io.formats import recognise
from seealso.sources.options import DEFAULTS, ReadOptions, Warn, ignore
from seealso.sources.tables.columns import Names, Roles
from seealso.sources.tables.dates import DateReader
from seealso.sources.tables.delimited import frame_of, read_delimited
from seealso.sources.tables.header import HEAD_ROWS, Positions, find_layout
from seealso.sources.tables.json_rows import Records, read_records
from seealso.sources.tables.memory import MemoryTable, plain
from seealso.sources.tables.parquet import as_text, read_parquet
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
    spellings = Spellings(DateReader(options.date_order))

    def batches(
        frames: Iterable[pl.DataFrame], headers: Mapping[str, str], unit: str
    ) -> Iterator[TableRows]:
        for frame in frames:
            if not (frame := _tidy(frame, headers)).is_empty():
                yield TableRows(frame, headers, f"{path}, {unit}", spellings)

    if isinstance(path, MemoryTable):
        if path.frame is None:
            records = path.records(wanted, headerless)
            yield from batches((_from_records(some, f"{path}, row") for some in records), {}, "row")
        else:
            headers, columns = path.columns(wanted)
            yield from batches([_from_columns(columns, path)], headers, "row")
        return
    match recognise(path, options):
        case "csv" | "tsv":
            layout, frames = read_delimited(path, wanted, headerless, options, ragged, warn)
            yield from batches(frames, layout.headers, "line")
        case "xlsx":
            from seealso.sources.tables.workbooks import sheet_rows

            parts = bounded(sheet_rows, path, wanted, options.sheet)
            first = next(parts, [])
            layout = find_layout(first[:HEAD_ROWS], wanted, headerless, path)
            rows = chain([[row for row in first if row[0] >= layout.first_line]], parts)
            yield from batches((frame_of(some, layout) for some in rows), layout.headers, "row")
        case "parquet":
            headers, frames = read_parquet(path, wanted)
            yield from batches((_joined(frame, path) for frame in frames), headers, "row")
        case "json" | "jsonl" as kind:
            records = read_records(path, kind, wanted, options.encoding, warn)
            yield from batches(
                (_from_records(some, f"{path}, line") for some in records), {}, "line"
            )
        case _:
            raise BadInput(f"{path}: not a table; give CSV, TSV, a workbook, Parquet or JSON")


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


def _joined(frame: pl.DataFrame, path: object) -> pl.DataFrame:
    for role, kind in frame.schema.items():
        if isinstance(kind, pl.List | pl.Array) and not kind.inner.is_nested():
            frame = frame.with_columns(pl.col(role).cast(pl.List(pl.String)).list.join("|"))
        elif kind.is_nested():
            raise BadInput(f"{path}: the column for the {role} must hold plain values or lists")
    return frame


def _cell(value: object, role: str, place: str, line: int) -> str:
    items = value if isinstance(value, list) else [value]
    if not all(isinstance(item, str | int | float | Decimal | None) for item in items):
        raise BadInput(f"{place} {line}: the {role} must be a plain value or a list")
    return "|".join(str(item) for item in items if item is not None)


def _from_records(records: Records, place: str) -> pl.DataFrame:
    roles = dict.fromkeys(role for _, record in records for role in record)
    cells = {r: [_cell(row.get(r), r, place, line) for line, row in records] for r in roles}
    lines = pl.Series([line for line, _ in records], dtype=pl.Int64)
    return pl.DataFrame({"line": lines} | cells, schema_overrides=dict.fromkeys(cells, pl.String))


def _from_columns(columns: Mapping[str, Any], table: MemoryTable) -> pl.DataFrame:
    def as_series(role: str, column: Any) -> pl.Series:
        if isinstance(column, pl.Series) and column.dtype not in (
            pl.Object,
            pl.Binary,
            pl.Duration,
        ):
            return column.to_frame(role).select(as_text(pl.first(), column.dtype)).to_series()
        cells = [
            value if type(value) is str else _cell(plain(value), role, f"{table}, row", line)
            for line, value in enumerate(column, 1)
        ]
        return pl.Series(role, cells, pl.String)

    frame = pl.DataFrame([as_series(role, column) for role, column in columns.items()])
    return _joined(frame, table).with_columns(line=pl.int_range(1, pl.len() + 1, dtype=pl.Int64))
