"""Telling apart the forms in which callers give ratings, items and events."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from seealso.errors import BadInput
from seealso.sources.options import ReadOptions
from seealso.sources.tables.memory import is_frame
from seealso.sources.tables.places import table_at
from seealso.sources.tables.table import MemoryTable

Record = TypeVar("Record")
TableSource = Path | MemoryTable
_NUMBER_FIELDS = ("rating", "time", "year")
_END = object()


def table_or_records(
    data: Any, kind: type[Record], name: str, read: ReadOptions
) -> TableSource | Iterator[Record]:
    """A table, whose columns are found by their headers, or else the records one by one.

    Tuples stand for records, and so do dicts whose keys are a record's fields. `name`, such as
    "ratings", is for messages.
    """
    if isinstance(data, kind):
        data = [data]
    if is_frame(data) or isinstance(data, str | Mapping) or not isinstance(data, Iterable):
        return as_table(data, name, read.query)
    rows = iter(data)
    first = next(rows, _END)
    if first is _END:
        return iter(())
    keys = first if isinstance(first, Mapping) else getattr(first, "_fields", ())
    chosen = any(name in keys or name.isdecimal() for name in read.columns.values())
    if not isinstance(first, kind) and (chosen or not set(keys) <= set(_fields(kind))):
        return as_table([first, *rows], name)
    return records(chain([first], rows), kind, name)


def as_table(data: Any, name: str, query: str | None = None) -> TableSource:
    if isinstance(data, str | os.PathLike):
        return table_at(data, query)
    return data if isinstance(data, MemoryTable) else MemoryTable(data, f"the {name}")


def records(rows: Iterable[Any], kind: type[Record], name: str) -> Iterator[Record]:
    """Each row is a record, or a dict or a tuple of its fields."""
    for place, row in enumerate(rows):
        try:
            yield row if isinstance(row, kind) else _record(row, kind)
        except TypeError:
            raise BadInput(
                f"{name}[{place}] must be a {kind.__name__}, or a dict or tuple of its fields "
                f"({', '.join(_fields(kind))}), not {row!r:.80}"
            ) from None


def _record(row: Any, kind: type[Record]) -> Record:
    if hasattr(row, "_asdict"):
        row = row._asdict()
    elif isinstance(row, tuple | list | np.ndarray) and len(row) <= len(_fields(kind)):
        row = dict(zip(_fields(kind), row, strict=False))
    if not isinstance(row, Mapping):
        raise TypeError
    values = {field: _plain(field, value) for field, value in row.items()}
    return kind(**{field: value for field, value in values.items() if value is not None})


def _plain(field: str, value: Any) -> Any:
    """Rows from a CSV reader have text for numbers, and those from a frame NaN for gaps."""
    if isinstance(value, str) and field in _NUMBER_FIELDS:
        with suppress(ValueError):
            value = float(value or "nan")
    if isinstance(value, float | np.floating):
        return None if np.isnan(value) else int(value) if value.is_integer() else value
    return None if type(value).__name__ in ("NAType", "NaTType") else value


def _fields(kind: Any) -> list[str]:
    return list(kind.__dataclass_fields__)
