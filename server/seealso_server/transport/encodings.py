"""The forms in which a request and its reply travel."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from google.protobuf.message import DecodeError, Message

from seealso.errors import BadInput
from seealso_server.transport.json_messages import from_json, from_query, to_json

EncodingName = Literal["protobuf", "json", "query"]


class Encoding(NamedTuple):
    parse: Callable[[bytes, type[Message]], Message]
    write: Callable[[Message], bytes]


def _from_protobuf(data: bytes, kind: type[Message]) -> Message:
    try:
        return kind.FromString(data)
    except DecodeError:
        raise BadInput(f"the request is no {kind.DESCRIPTOR.name}") from None


ENCODINGS: dict[EncodingName, Encoding] = {
    "protobuf": Encoding(_from_protobuf, lambda reply: reply.SerializeToString()),
    "json": Encoding(from_json, to_json),
    "query": Encoding(from_query, to_json),
}
