"""From Python's values to those of request fields."""

from collections.abc import Iterable
from functools import cache
from typing import Any

from seealso_client.errors import BadInput
from seealso_client.protocol import short_names

Id = str | int  # Of a user or an item: 1 and "1" are one id.


def strings(values: Iterable[Id] | Id) -> list[str]:
    """A lone string is one value, not its letters."""
    return [str(values)] if isinstance(values, str | int) else [str(value) for value in values]


@cache
def enum_number(enum: Any, field: str, name: str) -> Any:
    numbers = short_names(enum.DESCRIPTOR)
    if name not in numbers:
        raise BadInput(f"{field} must be one of {', '.join(numbers)}, not {name!r}")
    return numbers[name]
