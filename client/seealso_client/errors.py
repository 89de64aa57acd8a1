"""The errors that the clients raise. All are `ClientError`s."""

from collections.abc import Sequence

import grpc

from seealso_client.protocol import ERROR_TRAILER
from seealso_client.v1 import common_pb2 as pb


class ClientError(Exception):
    """The base of every error below."""


class BadInput(ClientError, ValueError):
    """An argument is wrong. Nothing was changed."""


class TooLarge(BadInput):
    """The request is past a documented limit."""


class UnknownTitle(ClientError, LookupError):
    """No page that readers may see has this id, title or alias."""

    def __init__(self, message: str, close_titles: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.close_titles = tuple(close_titles)


class UnknownIndex(ClientError, LookupError):
    """The server has no index of this name."""


class NotReady(ClientError):
    """An earlier step is missing, such as storing ratings."""


class ReadOnlyReplica(ClientError):
    """The server is a replica. Nothing was changed; send the write to the writer."""


class Unauthenticated(ClientError):
    """The key is missing or unknown."""


class PermissionDenied(ClientError):
    """The key lacks the call's scope."""


class Overloaded(ClientError):
    """The server's queue is full. Try again later."""


class DiskFull(ClientError):
    """The server has no room to write. Nothing was changed."""


class Busy(ClientError):
    """Another process holds the index for now. Nothing was changed; try again."""


class Unavailable(ClientError):
    """No server answers. A write may or may not have been stored; send it again."""


class DamagedIndex(Unavailable):
    """The index is damaged, or the server is still checking or rebuilding it."""


class DeadlineExceeded(ClientError, TimeoutError):
    """The answer did not come in time. A write may or may not have been stored; send it again."""


class InternalError(ClientError):
    """The server failed; its log says why."""


_BY_KIND: dict[int, type[ClientError]] = {
    pb.ERROR_KIND_BAD_INPUT: BadInput,
    pb.ERROR_KIND_TOO_LARGE: TooLarge,
    pb.ERROR_KIND_UNKNOWN_INDEX: UnknownIndex,
    pb.ERROR_KIND_NOT_READY: NotReady,
    pb.ERROR_KIND_READ_ONLY_REPLICA: ReadOnlyReplica,
    pb.ERROR_KIND_UNAUTHENTICATED: Unauthenticated,
    pb.ERROR_KIND_PERMISSION_DENIED: PermissionDenied,
    pb.ERROR_KIND_OVERLOADED: Overloaded,
    pb.ERROR_KIND_DISK_FULL: DiskFull,
    pb.ERROR_KIND_BUSY: Busy,
    pb.ERROR_KIND_DAMAGED_INDEX: DamagedIndex,
    pb.ERROR_KIND_DEADLINE_EXCEEDED: DeadlineExceeded,
}
# Failures that gRPC itself or a proxy reports come without a kind.
_BY_CODE: dict[grpc.StatusCode, type[ClientError]] = {
    grpc.StatusCode.UNAVAILABLE: Unavailable,
    grpc.StatusCode.CANCELLED: Unavailable,
    grpc.StatusCode.DEADLINE_EXCEEDED: DeadlineExceeded,
    grpc.StatusCode.RESOURCE_EXHAUSTED: Overloaded,
    grpc.StatusCode.UNAUTHENTICATED: Unauthenticated,
    grpc.StatusCode.PERMISSION_DENIED: PermissionDenied,
}


def from_message(error: pb.Error) -> ClientError:
    if error.kind == pb.ERROR_KIND_UNKNOWN_TITLE:
        return UnknownTitle(error.message, error.close_titles)
    return _BY_KIND.get(error.kind, InternalError)(error.message)


def from_rpc(error: grpc.RpcError, address: str) -> ClientError:
    for name, value in error.trailing_metadata() or ():  # type: ignore[misc]
        if name == ERROR_TRAILER:  # type: ignore[has-type]
            return from_message(pb.Error.FromString(value))  # type: ignore[has-type]
    return _BY_CODE.get(error.code(), InternalError)(f"{address}: {error.details()}")
