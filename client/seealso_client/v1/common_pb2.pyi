from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ErrorKind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    ERROR_KIND_UNSPECIFIED: _ClassVar[ErrorKind]
    ERROR_KIND_BAD_INPUT: _ClassVar[ErrorKind]
    ERROR_KIND_TOO_LARGE: _ClassVar[ErrorKind]
    ERROR_KIND_UNKNOWN_TITLE: _ClassVar[ErrorKind]
    ERROR_KIND_NOT_READY: _ClassVar[ErrorKind]
    ERROR_KIND_UNAUTHENTICATED: _ClassVar[ErrorKind]
    ERROR_KIND_PERMISSION_DENIED: _ClassVar[ErrorKind]
    ERROR_KIND_OVERLOADED: _ClassVar[ErrorKind]
    ERROR_KIND_DISK_FULL: _ClassVar[ErrorKind]
    ERROR_KIND_BUSY: _ClassVar[ErrorKind]
    ERROR_KIND_DAMAGED_INDEX: _ClassVar[ErrorKind]
    ERROR_KIND_DEADLINE_EXCEEDED: _ClassVar[ErrorKind]
    ERROR_KIND_INTERNAL: _ClassVar[ErrorKind]
    ERROR_KIND_UNKNOWN_INDEX: _ClassVar[ErrorKind]
    ERROR_KIND_READ_ONLY_REPLICA: _ClassVar[ErrorKind]
ERROR_KIND_UNSPECIFIED: ErrorKind
ERROR_KIND_BAD_INPUT: ErrorKind
ERROR_KIND_TOO_LARGE: ErrorKind
ERROR_KIND_UNKNOWN_TITLE: ErrorKind
ERROR_KIND_NOT_READY: ErrorKind
ERROR_KIND_UNAUTHENTICATED: ErrorKind
ERROR_KIND_PERMISSION_DENIED: ErrorKind
ERROR_KIND_OVERLOADED: ErrorKind
ERROR_KIND_DISK_FULL: ErrorKind
ERROR_KIND_BUSY: ErrorKind
ERROR_KIND_DAMAGED_INDEX: ErrorKind
ERROR_KIND_DEADLINE_EXCEEDED: ErrorKind
ERROR_KIND_INTERNAL: ErrorKind
ERROR_KIND_UNKNOWN_INDEX: ErrorKind
ERROR_KIND_READ_ONLY_REPLICA: ErrorKind

class Source(_message.Message):
    __slots__ = ("id", "name", "succeeded_at", "failed_at", "failing", "error")
    ID_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    SUCCEEDED_AT_FIELD_NUMBER: _ClassVar[int]
    FAILED_AT_FIELD_NUMBER: _ClassVar[int]
    FAILING_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    id: str
    name: str
    succeeded_at: float
    failed_at: float
    failing: bool
    error: str
    def __init__(self, id: _Optional[str] = ..., name: _Optional[str] = ..., succeeded_at: _Optional[float] = ..., failed_at: _Optional[float] = ..., failing: _Optional[bool] = ..., error: _Optional[str] = ...) -> None: ...

class Title(_message.Message):
    __slots__ = ("id", "title", "url", "alias")
    ID_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    URL_FIELD_NUMBER: _ClassVar[int]
    ALIAS_FIELD_NUMBER: _ClassVar[int]
    id: str
    title: str
    url: str
    alias: str
    def __init__(self, id: _Optional[str] = ..., title: _Optional[str] = ..., url: _Optional[str] = ..., alias: _Optional[str] = ...) -> None: ...

class Error(_message.Message):
    __slots__ = ("kind", "message", "close_titles")
    KIND_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    CLOSE_TITLES_FIELD_NUMBER: _ClassVar[int]
    kind: ErrorKind
    message: str
    close_titles: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, kind: _Optional[_Union[ErrorKind, str]] = ..., message: _Optional[str] = ..., close_titles: _Optional[_Iterable[str]] = ...) -> None: ...
