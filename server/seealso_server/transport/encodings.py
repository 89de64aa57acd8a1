"""The forms in which a request and its reply travel."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from google.protobuf.message import DecodeError, Message

from seealso.errors import BadInput
from seealso_server.transport.json_messages import from_json, from_query, to_json

EncodingName = Literal["protobuf", "protobuf from Node", "json", "query"]


class Encoding(NamedTuple):
    parse: Callable[[bytes, type[Message]], Message]
    write: Callable[[Message], bytes]


def _from_protobuf(data: bytes, kind: type[Message]) -> Message:
    try:
        return kind.FromString(data)
    except DecodeError:
        raise BadInput(f"the request is no {kind.DESCRIPTOR.name}") from None


def _from_node(data: bytes, kind: type[Message]) -> Message:
    """Node's library turns `fields: {price: 5}` into an empty Struct, without a word."""
    request: Any = _from_protobuf(data, kind)
    holders = list(getattr(request, "pages", ()))
    for change in getattr(request, "changes", ()):
        holders += [change.put_page, change.set_fields]
    if any(each.HasField("fields") and not each.fields for each in holders):
        raise BadInput(
            "`fields` came empty, as it does when its values are not wrapped for a Struct; send "
            "fields_json: JSON.stringify(fields) instead, or leave `fields` out"
        )
    return request


def _to_protobuf(reply: Message) -> bytes:
    return reply.SerializeToString()


ENCODINGS: dict[EncodingName, Encoding] = {
    "protobuf": Encoding(_from_protobuf, _to_protobuf),
    "protobuf from Node": Encoding(_from_node, _to_protobuf),
    "json": Encoding(from_json, to_json),
    "query": Encoding(from_query, to_json),
}
