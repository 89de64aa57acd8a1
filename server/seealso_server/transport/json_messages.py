"""Messages from and to JSON and query strings, by protobuf's own mapping.

Beyond that mapping, an enum may have its short name (`trm`), and an id may be a whole number.
"""

from collections.abc import Callable
from functools import cache, partial
from typing import Any
from urllib.parse import parse_qsl

import msgspec
from google.protobuf import json_format
from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import Message

from seealso.errors import BadInput, TooLarge
from seealso_client.protocol import short_names

_LONGEST_LIST = 100_000
_WELL_KNOWN = "google.protobuf."
_AS_IN_PYTHON = {
    getattr(FieldDescriptor, f"TYPE_{name}")
    for name in ("STRING", "BOOL", "INT32", "UINT32", "DOUBLE", "MESSAGE")
}
_BOOLEANS = {"true": True, "1": True, "": True, "false": False, "0": False}


def to_dict(message: Message) -> dict[str, Any]:
    """With the .proto's own field names, and empty fields too."""
    return _writer(message.DESCRIPTOR)(message)


@cache
def _writer(message: Any) -> Callable[[Any], dict[str, Any]]:
    """Protobuf's own writer takes several times as long as the list, so it gets only odd types."""
    odd = any(field.type not in _AS_IN_PYTHON or _is_map(field) for field in message.fields)
    if odd or message.full_name.startswith(_WELL_KNOWN):
        return partial(
            json_format.MessageToDict,
            always_print_fields_with_no_presence=True,
            preserving_proto_field_name=True,
        )
    plain = [
        field.name for field in message.fields if not (field.is_repeated or field.has_presence)
    ]
    others = [
        (field.name, field.is_repeated, field.message_type and _writer(field.message_type))
        for field in message.fields
        if field.name not in plain
    ]

    def write(value: Any) -> dict[str, Any]:
        fields = {name: getattr(value, name) for name in plain}
        for name, repeated, inner in others:
            if repeated:
                items = getattr(value, name)[:]
                fields[name] = list(map(inner, items)) if inner else items
            elif value.HasField(name):
                fields[name] = inner(getattr(value, name)) if inner else getattr(value, name)
        return fields

    return write


def _is_map(field: Any) -> bool:
    return bool(field.message_type and field.message_type.GetOptions().map_entry)


def to_json(message: Message) -> bytes:
    return msgspec.json.encode(to_dict(message))


def from_json(body: bytes, kind: type[Message]) -> Message:
    try:
        fields = msgspec.json.decode(body or b"{}")
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        raise BadInput(f"the body is not JSON: {error}") from None
    return _parse(fields, kind)


def from_query(query: bytes, kind: type[Message]) -> Message:
    """A repeated field is given once for each value."""
    try:
        parameters = parse_qsl(query.decode(), keep_blank_values=True, errors="strict")
    except UnicodeDecodeError:
        raise BadInput("the query string is not UTF-8") from None
    fields: dict[str, Any] = {}
    for name, text in parameters:
        field = _field(kind.DESCRIPTOR, name, "")
        if field.message_type:
            raise BadInput(f"{name} does not fit in a query string; POST it as JSON")
        if field.is_repeated:
            fields.setdefault(field.name, []).append(text)
        elif field.name in fields:
            raise BadInput(f"{name} is given twice")
        elif field.type == FieldDescriptor.TYPE_BOOL:
            fields[field.name] = _BOOLEANS.get(text.lower(), text)
        else:
            fields[field.name] = text
    return _parse(fields, kind)


def _parse(fields: object, kind: type[Message]) -> Message:
    try:
        return json_format.ParseDict(_canonical(fields, kind.DESCRIPTOR, ""), kind())
    except json_format.ParseError as error:
        raise BadInput(str(error)) from None
    except OverflowError:
        raise BadInput("a number is out of range") from None


def _canonical(fields: object, message: Any, place: str) -> dict[str, Any]:
    if not isinstance(fields, dict):
        raise BadInput(f"{place.rstrip('.') or 'the body'} must be a JSON object")
    for name, value in fields.items():
        field = _field(message, name, place)
        if field.is_repeated and isinstance(value, list):
            if len(value) > _LONGEST_LIST:  # Before the slow part; each call has its own limits.
                raise TooLarge(f"{place}{name} is too long, with {len(value):,} values")
            fields[name] = [_value(v, field, f"{place}{name}[{at}]") for at, v in enumerate(value)]
        elif not field.is_repeated and value is not None:
            fields[name] = _value(value, field, place + name)
    return fields


def _value(value: object, field: Any, place: str) -> object:
    if field.message_type and field.message_type.full_name.startswith(_WELL_KNOWN):
        return value  # Such as a page's fields, whose JSON form is free.
    if field.message_type:
        return _canonical(value, field.message_type, place + ".")
    if field.type == FieldDescriptor.TYPE_STRING and type(value) is int:
        return str(value)
    if field.enum_type and isinstance(value, str) and value not in field.enum_type.values_by_name:
        numbers = short_names(field.enum_type)
        if value not in numbers:
            raise BadInput(f"{place} must be one of {', '.join(numbers)}, not {value!r}")
        return numbers[value]
    return value


def _field(message: Any, name: str, place: str) -> Any:
    field = _fields(message).get(name)
    if field is None:
        known = ", ".join(field.name for field in message.fields) or "none"
        raise BadInput(f"there is no field {place + name!r}; the fields are: {known}")
    return field


@cache
def _fields(message: Any) -> dict[str, Any]:
    return {name: field for field in message.fields for name in (field.name, field.json_name)}
