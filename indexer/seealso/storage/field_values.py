"""A page's fields as JSON. It has no dates, so a date is stored as {"date": "2024-03-31"}."""

import datetime
import math
from collections.abc import Mapping
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

import msgspec

from seealso.errors import BadInput
from seealso.pages import FieldValue

_LARGEST_INTEGER = 2**63 - 1


def to_stored(name: str, value: object) -> Any:
    """The value as JSON holds it, or BadInput if it is of no type that a field can have."""
    match value:
        case str() | bool():
            return value
        case Integral() if abs(int(value)) <= _LARGEST_INTEGER:
            return int(value)
        case Integral():
            raise BadInput(f"the field {name!r} is too large a number; give it as text")
        case Real() | Decimal():
            if not math.isfinite(value):
                raise BadInput(f"the field {name!r} is not a finite number")
            return float(value)
        case datetime.date():
            return {"date": value.isoformat()[:10]}
        case list() | tuple() if all(isinstance(item, str) for item in value):
            return list(value)
    raise BadInput(
        f"the field {name!r} must be text, a number, true or false, a date or a list of texts"
    )


def from_stored(value: Any) -> FieldValue:
    if type(value) is dict:
        return datetime.date.fromisoformat(value["date"])
    return tuple(value) if type(value) is list else value


def to_column(stored: Mapping[str, Any]) -> str | None:
    return msgspec.json.encode(stored).decode() if stored else None


def stored_in(column: str | None) -> dict[str, Any]:
    return msgspec.json.decode(column) if column else {}


def fields_in(column: str | None) -> dict[str, FieldValue]:
    """The typed fields in a row's `fields` column."""
    return {name: from_stored(value) for name, value in stored_in(column).items()}
