"""Typed fields from JSON, cells and front matter."""

import datetime
import math
import re
from collections.abc import Mapping
from contextlib import suppress
from decimal import Decimal
from unicodedata import normalize

from seealso.errors import BadInput
from seealso.pages import FieldValue
from seealso.sources.options import ReadOptions
from seealso.sources.tables.columns import header_key
from seealso.sources.tables.dates import DateReader
from seealso.sources.tables.numbers import read_number, shows_decimal_comma

_YES_OR_NO = dict.fromkeys(("true", "yes", "evet", "doğru", "wahr", "vrai"), True) | dict.fromkeys(
    ("false", "no", "hayır", "hayir", "yanlış", "yanliş", "falsch", "faux"), False
)
_CURRENCY = r"(?:[$€£¥₺₹]|TL|TRY|USD|EUR|GBP)"
# A leading zero or more than 15 digits make a code, which is text.
_AMOUNT = re.compile(
    rf"{_CURRENCY}?\s?([-−]?(?!0\d|\d{{16}})\d[\d.,'\s]{{0,24}}?(?:[eE][-+]\d\d?)?)\s?{_CURRENCY}?"
)
_DATE = re.compile(
    r"(\d{4}([-/.])\d\d?\2\d\d?|\d\d?([-/.])\d\d?\3\d{4}|\d\d?/\d\d?/\d\d"
    r"|\d\d?[ -][^\W\d]{3,9}[ -]\d\d(\d\d)?|[^\W\d]{3,9} \d\d?, \d{4})([T ]\d\d?:.{2,25})?"
)
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")


def from_json(name: str, value: object) -> FieldValue:
    """A JSON value as a field, with text such as 2024-01-31 as a date. Raises ValueError."""
    if isinstance(value, str):
        with suppress(ValueError):
            if _ISO_DAY.fullmatch(value):
                return datetime.date.fromisoformat(value)
        return normalize("NFC", value)
    if isinstance(value, int | datetime.date):
        return value.date() if isinstance(value, datetime.datetime) else value
    if isinstance(value, Decimal | float) and math.isfinite(value):
        return float(value)
    if isinstance(value, list | tuple) and not any(isinstance(item, list | dict) for item in value):
        return tuple(normalize("NFC", str(item).strip()) for item in value if item is not None)
    raise ValueError(
        f"the field {name!r} must be text, a number, true or false, a date or a list of texts"
    )


def from_text(name: str, value: object, dates: DateReader, decimal_comma: bool) -> FieldValue:
    """A cell or front matter as a field, whose spelling tells its type. Raises ValueError."""
    if not isinstance(value, str):
        return from_json(name, value)
    text = normalize("NFC", value.strip())
    if (answer := _YES_OR_NO.get(text.replace("İ", "i").lower())) is not None:
        return answer
    try:
        if _DATE.fullmatch(text):
            return dates.read(text).date()
        if amount := _AMOUNT.fullmatch(normalize("NFKC", text)):
            number = read_number(amount[1].strip(), decimal_comma)
            return int(number) if number.is_integer() else number
    except ValueError as error:
        if "ambiguous" in str(error):
            raise ValueError(f"the field {name!r}: {error}") from None
    return text


def named_fields(
    values: Mapping[str, object], options: ReadOptions, place: str
) -> dict[str, FieldValue]:
    """The fields that the user asked to keep. The keys of `values` are from `header_key`."""
    dates, found = DateReader(options.date_order), {}
    for name in options.fields:
        if (value := values.get(header_key(name))) not in (None, ""):
            comma = isinstance(value, str) and shows_decimal_comma([value])
            try:
                found[name] = from_text(name, value, dates, comma)
            except ValueError as error:
                raise BadInput(f"{place}: {error}") from None
    return found
