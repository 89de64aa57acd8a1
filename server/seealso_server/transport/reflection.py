"""gRPC reflection in both versions. grpcio has only v1alpha, and v1 differs only in its name."""

from collections.abc import Sequence
from typing import Any

import grpc
from google.protobuf import descriptor_pool, text_format
from google.protobuf.descriptor_pb2 import FileDescriptorProto
from grpc_reflection.v1alpha import reflection, reflection_pb2

_V1 = reflection.SERVICE_NAME.replace("v1alpha", "v1")


def add_reflection(server: grpc.Server, services: Sequence[str]) -> None:
    _describe_v1()
    listed = [*services, _V1, reflection.SERVICE_NAME]
    reflection.enable_server_reflection(listed, server)
    handler: Any = grpc.stream_stream_rpc_method_handler(
        reflection.ReflectionServicer(listed).ServerReflectionInfo,
        reflection_pb2.ServerReflectionRequest.FromString,
        reflection_pb2.ServerReflectionResponse.SerializeToString,
    )
    server.add_registered_method_handlers(_V1, {"ServerReflectionInfo": handler})


def _describe_v1() -> None:
    """A caller may ask about every service that is listed."""
    file = FileDescriptorProto.FromString(reflection_pb2.DESCRIPTOR.serialized_pb)
    renamed = text_format.MessageToString(file).replace("v1alpha", "v1")
    descriptor_pool.Default().Add(text_format.Parse(renamed, FileDescriptorProto()))
