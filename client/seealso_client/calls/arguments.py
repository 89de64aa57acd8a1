"""From Python's values to those of request fields."""

import datetime
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any

from google.protobuf.struct_pb2 import Struct

from seealso_client.errors import BadInput
from seealso_client.protocol import short_names

Id = str | int  # The id of a user or an item. 1 and "1" are the same id.


def strings(values: Iterable[Id] | Id) -> list[str]:
    """A lone string is one value, not its letters."""
    return [str(values)] if isinstance(values, str | int) else [str(value) for value in values]


def numbers(vector: Iterable[float]) -> list[float]:
    """An empty vector is refused here, since the server could not tell it from none."""
    try:
        values = [] if isinstance(vector, str | bytes) else list(map(float, vector))
    except (TypeError, ValueError, OverflowError):
        values = []
    if not values:
        raise BadInput("a vector is one row of numbers")
    return values


@cache
def enum_number(enum: Any, field: str, name: str) -> Any:
    known = short_names(enum)
    if name not in known:
        raise BadInput(f"{field} must be one of {', '.join(known)}, not {name!r}")
    return known[name]


def field_values(fields: Mapping[str, Any]) -> Struct:
    """A page's fields, in which a date travels as ISO 8601 text."""
    values = Struct()
    for name, value in fields.items():
        try:
            values[name] = value.isoformat() if isinstance(value, datetime.date) else value
        except (TypeError, ValueError):
            raise BadInput(f"the field {name!r} cannot hold a {type(value).__name__}") from None
    return values
