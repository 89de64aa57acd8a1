"""What the client and the server agree on, read from the .proto files where it stands there."""

from dataclasses import dataclass
from functools import cache
from typing import Any

from google.protobuf.descriptor import EnumDescriptor, MethodDescriptor
from google.protobuf.descriptor_pb2 import MethodOptions
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass

from seealso_client.v1 import events_pb2, pages_pb2, ratings_pb2, related_pb2

DEFAULT_PORT = 50051
MAX_MESSAGE_BYTES = 32 << 20
ERROR_TRAILER = "seealso-error-bin"
INDEX_HEADER = "seealso-index"


@dataclass(frozen=True, slots=True)
class Method:
    service: str
    name: str
    request: type[Message]
    reply: type[Message]
    streaming: bool  # Whether it takes a stream of requests.
    read_only: bool

    @property
    def path(self) -> str:
        return f"/{self.service}/{self.name}"


def _method(descriptor: MethodDescriptor) -> Method:
    return Method(
        descriptor.containing_service.full_name,
        descriptor.name,
        GetMessageClass(descriptor.input_type),
        GetMessageClass(descriptor.output_type),
        descriptor.client_streaming,
        descriptor.GetOptions().idempotency_level == MethodOptions.NO_SIDE_EFFECTS,
    )


METHODS = {
    method.name: _method(method)
    for module in (related_pb2, pages_pb2, ratings_pb2, events_pb2)
    for service in module.DESCRIPTOR.services_by_name.values()
    for method in service.methods
}
SERVICES = sorted({method.service for method in METHODS.values()})


@cache
def short_names(enum: EnumDescriptor | Any) -> dict[str, int]:
    """An enum's numbers by the names that the command uses: `trm` for MODEL_TRM."""
    prefix = enum.values[0].name.removesuffix("UNSPECIFIED")
    return {value.name.removeprefix(prefix).lower(): value.number for value in enum.values[1:]}
