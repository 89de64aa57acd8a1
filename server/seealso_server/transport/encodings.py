"""The forms in which a request and its reply travel."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from google.protobuf.message import DecodeError, Message

from seealso.errors import BadInput
from seealso_server.transport.json_messages import from_json, from_query, to_json

EncodingName = Literal["protobuf", "json", "query"]


class Encoding(NamedTuple):
    parse: Callable[[bytes, type[Message]], Message]
    write: Callable[[Message | bytes, type[Message]], bytes]  # Bytes are in protobuf's encoding.


def _from_protobuf(data: bytes, kind: type[Message]) -> Message:
    try:
        return kind.FromString(data)
    except DecodeError:
        raise BadInput(f"the request is no {kind.DESCRIPTOR.name}") from None


def _to_protobuf(reply: Message | bytes, kind: type[Message]) -> bytes:
    return reply if isinstance(reply, bytes) else reply.SerializeToString()


def _to_json(reply: Message | bytes, kind: type[Message]) -> bytes:
    return to_json(kind.FromString(reply) if isinstance(reply, bytes) else reply)


ENCODINGS: dict[EncodingName, Encoding] = {
    "protobuf": Encoding(_from_protobuf, _to_protobuf),
    "json": Encoding(from_json, _to_json),
    "query": Encoding(from_query, _to_json),
}
