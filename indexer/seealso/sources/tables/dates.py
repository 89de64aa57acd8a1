"""Dates in the spellings that people and spreadsheets use."""

import re
import warnings
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from functools import lru_cache

from seealso.sources.tables.columns import header_key

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_YEAR_LAST = re.compile(r"(\d{1,2})([./-]) ?(\d{1,2})\2 ?(\d{4}|\d\d)(?!\d)")
_NUMBER = re.compile(r"-?\d+([.,]\d+)?")
_TURKISH_MONTHS = "ocak subat mart nisan mayis haziran temmuz agustos eylul ekim kasim aralik"
_TURKISH_DAYS = "pazartesi sali carsamba persembe cuma cumartesi pazar"
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec"
_ENGLISH = dict.fromkeys(_TURKISH_DAYS.split(), "") | {
    spelling: english
    for month, english in zip(_TURKISH_MONTHS.split(), _MONTHS.split(), strict=True)
    for spelling in (month, month[:3])
}


class AmbiguousDate(ValueError):
    """Day and month could be either way round."""


class DateReader:
    """Reads the dates of one column, whose other values show how to read 01/02/2024."""

    def __init__(self, order: str | None = None) -> None:
        self.order = order
        self.iso = lru_cache(maxsize=2**14)(self._iso)  # Rows share their days.

    def learn(self, values: Iterable[str]) -> None:
        for value in values:
            if self.order:
                return
            if match := _YEAR_LAST.match(value.strip()):
                first, second = int(match[1]), int(match[3])
                self.order = "dmy" if first > 12 else "mdy" if second > 12 else None

    def read(self, value: str) -> datetime:
        """The moment in a cell. A ValueError has a message that can follow the file and line."""
        value = value.strip()
        try:
            return self._parse(value)
        except AmbiguousDate:
            raise
        except (ValueError, OverflowError):
            raise ValueError(f"{value[:60]!r} is not a date; write it like 2024-01-31") from None

    def _iso(self, value: str) -> str:
        moment = self.read(value)
        return moment.isoformat().removesuffix("T00:00:00")

    def _parse(self, value: str) -> datetime:
        if _NUMBER.fullmatch(value):
            return _from_number(value)
        try:
            return datetime.fromisoformat(value)
        except ValueError:
            if len(value) > 80:
                raise
        value = value.partition("~")[0]  # A sözlük writes "written ~ edited".
        day_first = False
        if match := _YEAR_LAST.match(value):
            first, second = int(match[1]), int(match[3])
            if not self.order and match[2] != "." and first != second and max(first, second) <= 12:
                raise AmbiguousDate(
                    f"the date {value!r} is ambiguous: day or month may come first; "
                    "give --date-order dmy or --date-order mdy"
                )
            day_first = self.order != "mdy"
        elif not re.search(r"\d{4}|\d.*[^\W\d]{3}.*\d\d|[^\W\d]{3}.*\d.*\W\d\d", value):
            raise ValueError(value)  # No year: the parser would make one up.
        from dateutil import parser

        value = re.sub(r"[^\W\d]{3,}", lambda m: _ENGLISH.get(header_key(m[0]), m[0]), value)
        with warnings.catch_warnings(action="ignore"):  # About names of time zones.
            moment = parser.parse(value, dayfirst=day_first, default=datetime(2000, 1, 1))
        moment.utcoffset()  # Raises if out of range.
        return moment


def _from_number(value: str) -> datetime:
    """A year, 20240131, a spreadsheet's day count, or Unix time in seconds or finer units."""
    number = float(value.replace(",", "."))
    if len(value) == 4 and value.isdecimal():
        return datetime(int(value), 1, 1)
    if re.fullmatch(r"(19|20)\d\d[01]\d[0-3]\d([0-2]\d[0-5]\d[0-5]\d)?", value):
        return datetime.fromisoformat(f"{value[:8]}T{value[8:] or '00'}")
    if 10_000 <= number < 100_000:
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
    while 1e11 <= abs(number) < 1e20:
        number /= 1000
    return _EPOCH + timedelta(seconds=number)


def is_future(moment: datetime) -> bool:
    """Whether the moment is still to come. One without a time zone is taken as local."""
    return moment > datetime.now(moment.tzinfo)


def iso_or_none(value: object) -> str | None:
    """The date in ISO 8601, or None if it cannot be read."""
    try:
        return DateReader().iso(str(value)) if value else None
    except ValueError:
        return None


def is_scheduled(iso_date: str | None) -> bool:
    return iso_date is not None and is_future(datetime.fromisoformat(iso_date))
