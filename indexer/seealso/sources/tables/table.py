"""The one reader of tables: CSV and its relatives, workbooks, Parquet, JSON and frames."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import polars as pl

from seealso.errors import BadInput
from seealso.sources.formats import recognise
from seealso.sources.formats.base import TableFormat, TableJob
from seealso.sources.formats.tables import InMemory
from seealso.sources.options import DEFAULTS, ReadOptions, Warn, ignore
from seealso.sources.tables.columns import Names, Roles, header_key
from seealso.sources.tables.dates import DateReader
from seealso.sources.tables.header import Positions
from seealso.sources.tables.memory import MemoryTable
from seealso.sources.tables.table_rows import Spellings, TableRows

__all__ = ["MemoryTable", "TableRows", "read_batches", "read_table"]

_ID_ROLES = {"id", "entry_id", "user", "anonymous", "item", "session"}
# How databases write that there is no value. But a page may be called NULL, and a tag "null".
_NULLS = ["\\N", "NULL", "(null)", "<null>", "[NULL]"]
_NULL_WORDS = ["null", "None", "nan", "NaN", "NaT", "NA", "N/A", "#N/A", "<NA>", "undefined"]
_NAME_ROLES = {"title", "item", "page", "source", "target", "id"}
_WORDLESS_ROLES = {"time", "date", "page_date", "year", "url", "image", "quantity"}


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
        rows = TableRows(
            _tidy(frame, headers), headers, f"{job.table}, {table_format.UNIT}", spellings
        )
        if len(rows := _without_headers(rows, job.roles)):
            yield rows


def _without_headers(rows: TableRows, roles: Roles) -> TableRows:
    """Where files were joined, the header stands among the rows again."""
    if len(rows.headers) < 2:
        return rows
    names = {*rows.headers.values(), *roles.left} - {""}
    either = "|".join(map(pl.escape_regex, sorted(names)))
    own, known = list(map(header_key, rows.headers.values())), set(map(header_key, names))
    suspects = rows.frame.select("line", *rows.headers).filter(
        pl.nth(1, 2).str.contains(f'(?i)^"?(?:{either})"?$').pipe(pl.any_horizontal)
    )
    repeats = []
    for line, *cells in suspects.iter_rows():
        keys = list(map(header_key, cells))
        if keys == own:
            repeats.append(line)
        elif len(known.intersection(keys)) >= min(3, len(own)):
            raise BadInput(
                f"{rows.place} {line}: a second header, whose columns are not those of the first; "
                "give each export as a file of its own"
            )
    return replace(rows, frame=rows.frame.filter(~pl.col("line").is_in(repeats)))


def _nulls(role: str, header: str) -> list[str]:
    key = header_key(header)
    if role in _WORDLESS_ROLES or (key.endswith(("id", "sku")) and key != "id"):
        return _NULLS + _NULL_WORDS
    is_name = role in _NAME_ROLES or key in ("title", "name")
    return _NULLS[:1] if is_name else _NULLS


def _tidy(frame: pl.DataFrame, headers: Mapping[str, str]) -> pl.DataFrame:
    """Strip the cells, empty those that stand for null, and drop empty rows."""
    cells = pl.exclude("line")
    frame = frame.with_columns(cells.fill_null("").str.strip_chars(" \t\r\n\0\xa0\ufeff"))
    frame = frame.with_columns(
        pl.when(pl.col(role).is_in(_nulls(role, headers.get(role, role))))
        .then(pl.lit(""))
        .otherwise(role)
        .alias(role)
        for role in frame.columns
        if role != "line"
    )
    if frame.width > 1:
        frame = frame.filter(pl.any_horizontal(cells != ""))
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
