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


@cache
def enum_number(enum: Any, field: str, name: str) -> Any:
    numbers = short_names(enum)
    if name not in numbers:
        raise BadInput(f"{field} must be one of {', '.join(numbers)}, not {name!r}")
    return numbers[name]


def field_values(fields: Mapping[str, Any]) -> Struct:
    """A page's fields, in which a date travels as ISO 8601 text."""
    values = Struct()
    for name, value in fields.items():
        try:
            values[name] = value.isoformat() if isinstance(value, datetime.date) else value
        except (TypeError, ValueError):
            raise BadInput(f"the field {name!r} cannot hold a {type(value).__name__}") from None
    return values
