"""Tables that are given in Python: data frames, dicts and tuples."""

import datetime
import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import replace
from decimal import Decimal
from itertools import chain, islice
from typing import Any
from uuid import UUID

import numpy as np
import polars as pl

from seealso.errors import BadInput
from seealso.sources.tables.columns import Roles
from seealso.sources.tables.header import Positions, header_row
from seealso.sources.tables.json_rows import Records, role_keyer
from seealso.sources.tables.parquet import text_of_bytes

_ROWS_AT_ONCE = 2_000


class MemoryTable:
    """A pandas, Polars or Arrow frame, a dict of columns, or an iterable of dicts or tuples.

    `name`, such as "the ratings", stands in messages where a file's path would, and rows count
    from `first_row`. An iterator is streamed, so it can be read only once.
    """

    def __init__(self, data: Any, name: str, first_row: int = 1) -> None:
        self._name, self._first_row = name, first_row
        self.frame: Any = None
        self._rows: Iterable[Any] = ()
        if _is_pandas(data):
            named = [level for level in data.index.names if level not in (None, *data.columns)]
            self.frame = data.reset_index(named) if named else data
        elif is_frame(data):
            self.frame = data.collect() if isinstance(data, pl.LazyFrame) else pl.DataFrame(data)
        elif isinstance(data, Mapping):
            self._rows = self._rows_of_columns(data)
        elif isinstance(data, Iterable) and not isinstance(data, str | bytes):
            self._rows = data
        else:
            raise BadInput(
                f"{name} must be a path, a data frame, or a list of dicts or tuples, "
                f"not {type(data).__name__}"
            )

    def __str__(self) -> str:
        return self._name

    def records(self, roles: Roles, headerless: Positions) -> Iterator[Records]:
        """The rows in batches, with roles for keys and values as JSON has them.

        `headerless` gives the roles of a plain tuple's values.
        """
        if self.frame is None:
            by_role = role_keyer(roles, f"{self}, row")
            rows = ((line, by_role(line, row)) for line, row in self._dicts(roles, headerless))
        else:
            _, columns = self.columns(roles)
            cells = zip(*map(_cells_of, columns.values()), strict=True)
            dicts = (dict(zip(columns, row, strict=True)) for row in cells)
            rows = ((line, row) for line, row in enumerate(dicts, self._first_row))
        while some := list(islice(rows, _ROWS_AT_ONCE)):
            yield [(line, {role: plain(row[role]) for role in row}) for line, row in some]

    def columns(self, roles: Roles) -> tuple[dict[str, str], dict[str, Any]]:
        """A frame's headers and its columns, both by role. Numbers come as a Polars series."""
        names = [str(name) for name in self.frame.columns]
        places = roles.assign(names, str(self))
        column = self.frame.to_series if isinstance(self.frame, pl.DataFrame) else self._of_pandas
        return {r: names[at] for r, at in places.items()}, {r: column(places[r]) for r in places}

    def _of_pandas(self, place: int) -> Any:
        """Polars would convert the other columns only with PyArrow, and only if of one type."""
        column = self.frame.iloc[:, place]
        if isinstance(column.dtype, np.dtype) and column.dtype.kind in "iuf":
            return pl.Series(column.to_numpy())
        return column.astype(object).where(column.notna(), None).tolist()

    def _rows_of_columns(self, data: Mapping[Any, Any]) -> list[Any]:
        """A dict holds columns if all its values are lists, and is one row otherwise."""
        if not all(map(_is_list, data.values())):
            return [data]
        if len(set(map(len, data.values()))) > 1:
            raise BadInput(f"{self}: the columns differ in length")
        return [dict(zip(data, row, strict=True)) for row in zip(*data.values(), strict=True)]

    def _dicts(self, roles: Roles, headerless: Positions) -> Iterator[tuple[int, dict[str, Any]]]:
        header: list[str] = []
        for line, row in enumerate(self._rows, self._first_row):
            if isinstance(row, Mapping) or hasattr(row, "_asdict"):
                named = row if isinstance(row, Mapping) else row._asdict()
                yield line, {str(key): value for key, value in named.items()}
            elif not _is_list(row):
                raise BadInput(
                    f"{self}, row {line}: a row must be a dict or a tuple, not {type(row).__name__}"
                )
            elif line == self._first_row and _is_header(row, roles):
                header = list(map(str, row))
            else:
                names = header or _positions(len(row), roles, headerless)
                if len(row) > len(names):
                    raise BadInput(
                        f"{self}, row {line}: it has {len(row)} values, where ({', '.join(names)}) "
                        "were expected; give dicts, or number the columns with "
                        "ReadOptions(columns=...)"
                    )
                yield line, dict(zip(names, row, strict=False))


def is_frame(data: object) -> bool:
    is_arrow = hasattr(data, "__arrow_c_stream__") and hasattr(data, "columns")
    return is_arrow or isinstance(data, pl.LazyFrame) or _is_pandas(data)


def plain(value: Any) -> Any:
    """A value of Python or NumPy as JSON has it. NaN is an empty cell, and 7.0 is 7."""
    if type(value) in (str, int, bool) or value is None:
        return value
    if isinstance(value, np.datetime64):
        value = value.astype("datetime64[us]")
    if isinstance(value, float | np.floating):
        if np.isnan(value):
            return None
        return int(value) if float(value).is_integer() else Decimal(str(value))
    if isinstance(value, Decimal) and value.is_finite() and value == value.to_integral_value():
        return int(value)
    if isinstance(value, bytes | memoryview):
        return text_of_bytes(bytes(value))
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | Set):
        items = sorted(value, key=str) if isinstance(value, Set) else value
        return [item if type(item) is float else plain(item) for item in items]
    if type(value).__name__ in ("NAType", "NaTType"):  # The empty cells of pandas.
        return None
    if isinstance(value, datetime.date):
        return value.isoformat()
    return str(value) if isinstance(value, str | UUID | os.PathLike) else value


def _is_pandas(data: object) -> bool:
    return "pandas" in sys.modules and isinstance(data, sys.modules["pandas"].DataFrame)


def _is_list(value: object) -> bool:
    is_array = hasattr(value, "shape") and len(value.shape) == 1
    return is_array or (isinstance(value, Sequence) and not isinstance(value, str | bytes))


def _cells_of(column: Any) -> Iterable[Any]:
    if not isinstance(column, pl.Series):
        return column
    if column.dtype == pl.Float32:  # As Python's floats, 0.1 would be 0.10000000149.
        return column.to_numpy()
    starts = range(0, len(column), _ROWS_AT_ONCE)
    return chain.from_iterable(column.slice(start, _ROWS_AT_ONCE).to_list() for start in starts)


def _is_header(row: Iterable[Any], roles: Roles) -> bool:
    """Numbers fit any row, so only names can show that the first tuple is a header."""
    chosen = {role: name for role, name in roles.chosen.items() if not name.isdecimal()}
    return bool(header_row([(1, list(map(str, row)))], replace(roles, chosen=chosen)))


def _positions(width: int, roles: Roles, headerless: Positions) -> list[str]:
    """Headers for a tuple's values. It may be longer only if the user has numbered columns."""
    names = [role or str(place) for place, role in enumerate(headerless or (), 1)]
    if not any(name.isdecimal() for name in roles.chosen.values()):
        return names
    return [names[at] if at < len(names) else str(at + 1) for at in range(width)]
