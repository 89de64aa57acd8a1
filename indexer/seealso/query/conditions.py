"""Conditions on pages' fields, such as `price<50` or `brand=@brand`."""

import calendar
import datetime
import math
import operator
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from seealso.errors import BadInput
from seealso.pages import FieldValue
from seealso.query.columns import Column

_CONDITION = re.compile(r"([^<>=!]+)(<=|>=|!=|==|=|<|>)(?![<>=])(.*)", re.DOTALL)
_ALTERNATIVE = re.compile(r"""\s*(?:"([^"]*)"\s*|'([^']*)'\s*|([^|]*))(?:\||$)""")
_PERIOD = re.compile(r"(\d{4})(?:-(\d\d)(?:-(\d\d))?)?")
_JOINT = r"(?:[,;]|\s(?i:and|ve)\s)"
# A quoted value is passed over. Elsewhere a joint ends a condition if a field and a sign follow it.
_END = re.compile(
    rf"""[=|]\s*(?:"[^"]*"|'[^']*')|({_JOINT}(?=(?:(?!{_JOINT})[^<>=!]){{1,200}}(?:[<>=]|!=)))"""
)
_BITS = {"1": True, "0": False}
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_KIND_NAMES = {float: "numbers", datetime.date: "dates", bool: "true or false", str: "text"}


class Operand(NamedTuple):
    """A written value as text, number and period. A page's own type decides which one counts."""

    items: tuple[str | bool, ...] = ()
    number: float | None = None
    days: tuple[int, int] | None = None  # The first and last of a year, a month or a day.


class Condition(NamedTuple):
    text: str
    field: str
    sign: str
    operands: tuple[Operand, ...]  # A page must equal one of them.
    own_field: str = ""  # The asked page's field that takes their place.

    def check(self, column: Column) -> None:
        """Refuse a value that no page's value could be compared with."""
        kinds = column.kinds
        for operand in self.operands:
            readings: set[type] = {type(item) for item in operand.items if self.sign not in _ORDERS}
            readings |= {float} if operand.number is not None else set()
            readings |= {datetime.date} if operand.days else set()
            if not readings & kinds:
                held = " and ".join(name for kind, name in _KIND_NAMES.items() if kind in kinds)
                raise BadInput(f"{self.text!r} cannot be tested: {self.field!r} holds {held}")

    def met(self, column: Column, own: Mapping[str, Any]) -> NDArray[np.bool_]:
        """Mark the pages that meet it. One without the field meets only `!=`."""
        operands = self.operands
        if self.own_field in own:
            operands = (_typed(own[self.own_field]),)
        marked = np.zeros(len(column.numbers), bool)
        order = _ORDERS.get(self.sign)
        for _, number, days in operands:
            if number is not None:
                marked |= (order or operator.eq)(column.numbers, number)
            if days and order:
                marked |= order(column.days, days[self.sign in ("<=", ">")])
            elif days:
                marked |= (column.days >= days[0]) & (column.days <= days[1])
        if not order:
            marked |= column.holds(item for operand in operands for item in operand.items)
        return ~marked if self.sign == "!=" else marked


@lru_cache(256)
def parse_conditions(texts: tuple[str, ...]) -> tuple[Condition, ...]:
    """One text may hold several, joined by a comma, a semicolon, "and" or "ve"."""
    parts = (_END.sub(lambda end: "\0" if end[1] else end[0], text).split("\0") for text in texts)
    return tuple(_condition(part.strip(" ,;")) for part in chain.from_iterable(parts))


def _condition(text: str) -> Condition:
    found = _CONDITION.fullmatch(normalize("NFC", text))
    field, sign, value = (part.strip() for part in found.groups()) if found else ("", "", "")
    if not (field and value):
        raise BadInput(
            f"{text!r} is no condition; write a field, one of = != < <= > >=, and a value, "
            "such as price<50"
        )
    if value.startswith("@"):
        return Condition(text, field, sign, (), value[1:].strip() or field)
    written = [each for each in _ALTERNATIVE.finditer(value) if each[0]]
    return Condition(
        text, field, sign, tuple(_written(each[each.lastindex or 0]) for each in written)
    )


def _written(text: str) -> Operand:
    """A value may also be spelled as in a source's cell, such as 9,5 or evet."""
    from seealso.sources.fields import from_text
    from seealso.sources.tables.dates import DateReader
    from seealso.sources.tables.numbers import shows_decimal_comma

    text, typed = text.strip(), Operand()
    with suppress(ValueError):
        typed = _typed(from_text("", text, DateReader(None), shows_decimal_comma([text])))
    items, number, days = typed
    with suppress(ValueError):
        number = float(text) if math.isfinite(float(text)) else None
    if period := _PERIOD.fullmatch(text):
        with suppress(ValueError):
            days = _period(*map(int, filter(None, period.groups())))
    return Operand((text, _BITS.get(text, text), *items), number, days)


def _period(year: int, month: int | None = None, day: int | None = None) -> tuple[int, int]:
    months = (1, 12) if month is None else (month, month)
    days = (1, calendar.monthrange(year, months[1])[1]) if day is None else (day, day)
    first, last = (datetime.date(year, *end).toordinal() for end in zip(months, days, strict=True))
    return first, last


def _typed(value: FieldValue) -> Operand:
    if isinstance(value, datetime.date):
        return Operand(days=(value.toordinal(), value.toordinal()))
    if isinstance(value, str | bool):
        return Operand((value,))
    return Operand(value) if isinstance(value, tuple) else Operand(number=value)
