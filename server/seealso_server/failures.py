"""The one place where errors become status codes and words for callers."""

import logging
import secrets
from typing import NamedTuple

from grpc import StatusCode as Code

from seealso import errors
from seealso.replication import ReadOnlyReplica
from seealso_client.v1 import common_pb2 as pb
from seealso_server.admission import DeadlineExceeded, Overloaded
from seealso_server.auth.keys import PermissionDenied, Unauthenticated
from seealso_server.index_names import IndexUnavailable, UnknownIndex
from seealso_server.logs import log

# gRPC sends errors in headers, and clients drop a call whose headers pass 8 KiB.
_MESSAGE_BYTES = 800
_CLOSE_TITLE_BYTES = 300
_CLOSE_TITLES = 5


class _Rule(NamedTuple):
    kind: pb.ErrorKind
    code: Code
    http_status: int
    words: str = ""  # These replace a message that may name the server's files.


_RULES: dict[type, _Rule] = {
    errors.BadInput: _Rule(pb.ERROR_KIND_BAD_INPUT, Code.INVALID_ARGUMENT, 400),
    errors.TooLarge: _Rule(pb.ERROR_KIND_TOO_LARGE, Code.INVALID_ARGUMENT, 413),
    errors.UnknownTitle: _Rule(pb.ERROR_KIND_UNKNOWN_TITLE, Code.NOT_FOUND, 404),
    UnknownIndex: _Rule(pb.ERROR_KIND_UNKNOWN_INDEX, Code.NOT_FOUND, 404),
    IndexUnavailable: _Rule(pb.ERROR_KIND_DAMAGED_INDEX, Code.UNAVAILABLE, 503),
    errors.NotReady: _Rule(pb.ERROR_KIND_NOT_READY, Code.FAILED_PRECONDITION, 400),
    Unauthenticated: _Rule(pb.ERROR_KIND_UNAUTHENTICATED, Code.UNAUTHENTICATED, 401),
    PermissionDenied: _Rule(pb.ERROR_KIND_PERMISSION_DENIED, Code.PERMISSION_DENIED, 403),
    Overloaded: _Rule(pb.ERROR_KIND_OVERLOADED, Code.RESOURCE_EXHAUSTED, 429),
    DeadlineExceeded: _Rule(pb.ERROR_KIND_DEADLINE_EXCEEDED, Code.DEADLINE_EXCEEDED, 504),
    errors.DiskFull: _Rule(
        pb.ERROR_KIND_DISK_FULL,
        Code.RESOURCE_EXHAUSTED,
        507,
        "the server's disk is full; nothing was changed, and reads go on",
    ),
    errors.ReadOnly: _Rule(
        pb.ERROR_KIND_NOT_READY,
        Code.FAILED_PRECONDITION,
        400,
        "the index is on a read-only disk; nothing was changed",
    ),
    # With 421, Misdirected Request, a proxy can pass the call on to the writer.
    ReadOnlyReplica: _Rule(pb.ERROR_KIND_READ_ONLY_REPLICA, Code.FAILED_PRECONDITION, 421),
    errors.Busy: _Rule(
        pb.ERROR_KIND_BUSY,
        Code.ABORTED,
        409,
        "another process holds the index, so the call did not complete; try again",
    ),
    errors.DamagedIndex: _Rule(
        pb.ERROR_KIND_DAMAGED_INDEX,
        Code.UNAVAILABLE,
        503,
        "a file of the index is damaged, and the server is trying to rebuild it",
    ),
}
_INTERNAL = _Rule(pb.ERROR_KIND_INTERNAL, Code.INTERNAL, 500)


class Failure(Exception):
    """An error as its caller may see it."""

    def __init__(self, error: Exception, place: str = "") -> None:
        rule = next((_RULES[base] for base in type(error).__mro__ if base in _RULES), _INTERNAL)
        words = rule.words or str(error)
        if rule is _INTERNAL:
            reference = secrets.token_hex(4)
            words = f"the server failed; its log has the cause, under {reference}"
            log(logging.ERROR, "internal error", error, reference=reference)
        elif rule.words:
            log(logging.WARNING, "index trouble", cause=str(error))
        self.code, self.http_status = rule.code, rule.http_status
        self.error = pb.Error(kind=rule.kind, message=_shortened(place + words))
        if isinstance(error, errors.UnknownTitle):
            short = (t for t in error.close_titles if len(t.encode()) <= _CLOSE_TITLE_BYTES)
            self.error.close_titles.extend(list(short)[:_CLOSE_TITLES])
        super().__init__(self.error.message)


def _shortened(words: str) -> str:
    data = words.encode(errors="backslashreplace")
    if len(data) > _MESSAGE_BYTES:
        data = data[: _MESSAGE_BYTES // 2] + b" ... " + data[-_MESSAGE_BYTES // 2 :]
    return data.decode(errors="ignore")
