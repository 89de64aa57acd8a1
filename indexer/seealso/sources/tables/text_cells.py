"""Typed cells as the text that `TableRows` holds. A list's items are joined with "|".

What a layout is to read stays whole, as JSON.
"""

from collections.abc import Mapping
from decimal import Decimal
from typing import Any

import msgspec
import polars as pl

from seealso.errors import BadInput
from seealso.sources.tables.columns import UNREAD
from seealso.sources.tables.json_rows import Records
from seealso.sources.tables.memory import plain
from seealso.sources.tables.parquet import as_text

_UNCAST = (pl.Object, pl.Binary, pl.Duration)  # Polars cannot always make text of these.


def with_joined_lists(frame: pl.DataFrame, path: object) -> pl.DataFrame:
    for role, kind in frame.schema.items():
        if kind.is_nested() and role.startswith(UNREAD):
            wrapped = pl.struct(pl.col(role).alias(role.removeprefix(UNREAD)))
            frame = frame.with_columns(wrapped.struct.json_encode().alias(role))
        elif isinstance(kind, pl.List | pl.Array) and not kind.inner.is_nested():
            frame = frame.with_columns(pl.col(role).cast(pl.List(pl.String)).list.join("|"))
        elif kind.is_nested():
            raise BadInput(f"{path}: the column for the {role} must hold plain values or lists")
    return frame


def _cell(value: object, role: str, place: str, line: int) -> str:
    if type(value) is str:
        return value
    if isinstance(value, list | dict) and role.startswith(UNREAD):
        return msgspec.json.encode(value, enc_hook=str).decode()
    items = value if isinstance(value, list) else [value]
    if not all(isinstance(item, str | int | float | Decimal | None) for item in items):
        raise BadInput(f"{place} {line}: the {role} must be a plain value or a list")
    return "|".join(str(item) for item in items if item is not None)


def from_records(records: Records, place: str) -> pl.DataFrame:
    roles = dict.fromkeys(role for _, record in records for role in record)
    cells = {r: [_cell(row.get(r), r, place, line) for line, row in records] for r in roles}
    lines = pl.Series([line for line, _ in records], dtype=pl.Int64)
    return pl.DataFrame({"line": lines} | cells, schema_overrides=dict.fromkeys(cells, pl.String))


def from_columns(columns: Mapping[str, Any], table: object) -> pl.DataFrame:
    def as_series(role: str, column: Any) -> pl.Series:
        if isinstance(column, pl.Series) and column.dtype not in _UNCAST:
            return column.to_frame(role).select(as_text(pl.first(), column.dtype)).to_series()
        cells = [
            value if type(value) is str else _cell(plain(value), role, f"{table}, row", line)
            for line, value in enumerate(column, 1)
        ]
        return pl.Series(role, cells, pl.String)

    frame = pl.DataFrame([as_series(role, column) for role, column in columns.items()])
    return with_joined_lists(frame, table).with_columns(
        line=pl.int_range(1, pl.len() + 1, dtype=pl.Int64)
    )
