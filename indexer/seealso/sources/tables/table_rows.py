"""Some rows of a table, with their cells as text, numbers or times."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC

import numpy as np
import polars as pl
from numpy.typing import NDArray

from seealso.errors import BadInput
from seealso.sources.tables.dates import DateReader
from seealso.sources.tables.numbers import read_number, shows_decimal_comma

# 20240131, or a spreadsheet's count of days from 1954 to 2064.
_DATE_AS_NUMBER = r"^((19|20)\d\d[01]\d[0-3]\d([0-2]\d[0-5]\d[0-5]\d)?|[2-5]\d{4}(\.\d+)?)$"


@dataclass
class Spellings:
    """What a table's earlier rows have shown about how it writes values."""

    dates: DateReader
    decimal_comma: bool = False


@dataclass(frozen=True)
class TableRows:
    frame: pl.DataFrame  # "line", and a column of stripped strings for each role that is present.
    headers: Mapping[str, str]
    place: str  # What stands before a row's number in a message, such as "a.csv, line".
    spellings: Spellings

    def __len__(self) -> int:
        return self.frame.height

    def __contains__(self, role: str) -> bool:
        return role in self.frame.columns

    @property
    def lines(self) -> NDArray[np.int64]:
        return self.frame["line"].to_numpy()

    def error(self, row: int, message: str) -> BadInput:
        return BadInput(f"{self.place} {self.frame['line'][int(row)]}: {message}")

    def filled(self, role: str) -> pl.Series:
        cells = self.frame[role]
        if (empty := cells == "").any():
            raise self.error(empty.arg_true()[0], f"the {role} is empty")
        return cells

    def strings(self, role: str, allow_empty: bool = False) -> list[str]:
        return (self.frame[role] if allow_empty else self.filled(role)).to_list()

    def numbers(self, role: str, allow_empty: bool = False) -> NDArray[np.float64]:
        """Finite numbers, written with a decimal point or comma; NaN for an empty cell."""
        cells = self.frame[role] if allow_empty else self.filled(role)
        plain = cells.cast(pl.Float64, strict=False)
        if not self.spellings.decimal_comma and plain.is_finite().sum() == (cells != "").sum():
            return plain.to_numpy()
        distinct = _distinct(cells)
        self.spellings.decimal_comma |= shows_decimal_comma(distinct)
        values = {}
        for cell in distinct:
            try:
                values[cell] = read_number(cell, self.spellings.decimal_comma)
            except ValueError as error:
                raise self._cell_error(cells, cell, f"the {role} {error}") from None
        return _replaced(cells, values)

    def times(self, role: str) -> NDArray[np.float64]:
        """Unix seconds, with UTC where no zone is given. A mere counter stays as it is."""
        cells = self.frame[role]
        filled = (cells != "").sum()
        plain = cells.cast(pl.Float64, strict=False)
        dated = cells.str.contains(_DATE_AS_NUMBER).any() and (plain >= 1e4).all()
        if plain.is_finite().sum() == filled and not dated:
            seconds = plain.to_numpy()
            for _ in range(3):  # From milliseconds, or finer units.
                seconds = np.where(np.abs(seconds) >= 1e11, seconds / 1000, seconds)
            return seconds
        for shape in ("%Y-%m-%d %H:%M:%S%.f", "%Y-%m-%dT%H:%M:%S%.f", "%+"):
            if cells.head(100).str.contains(r"^(\d{4}-|$)").all():
                moments = cells.str.to_datetime(shape, strict=False, time_unit="us", cache=False)
                if moments.count() == filled:
                    return (moments.dt.epoch("us") / 1e6).to_numpy()
        distinct, dates = _distinct(cells), self.spellings.dates
        dates.learn(distinct)
        values = {}
        for cell in distinct:
            try:
                moment = dates.read(cell)
            except ValueError as error:
                raise self._cell_error(cells, cell, str(error)) from None
            values[cell] = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
        return _replaced(cells, values)

    def _cell_error(self, cells: pl.Series, cell: str, message: str) -> BadInput:
        return self.error((cells == cell).arg_true()[0], message)


def _distinct(cells: pl.Series) -> list[str]:
    return [cell for cell in cells.unique(maintain_order=True) if cell]


def _replaced(cells: pl.Series, values: dict[str, float]) -> NDArray[np.float64]:
    return cells.replace_strict(values | {"": math.nan}, return_dtype=pl.Float64).to_numpy()
