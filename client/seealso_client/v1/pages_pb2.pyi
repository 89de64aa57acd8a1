from google.protobuf import struct_pb2 as _struct_pb2
from seealso_client.v1 import common_pb2 as _common_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Verdict(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    VERDICT_UNSPECIFIED: _ClassVar[Verdict]
    VERDICT_ACCEPTED: _ClassVar[Verdict]
    VERDICT_REJECTED: _ClassVar[Verdict]
    VERDICT_UNDECIDED: _ClassVar[Verdict]

class AnswerMark(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    ANSWER_MARK_UNSPECIFIED: _ClassVar[AnswerMark]
    ANSWER_MARK_GOOD: _ClassVar[AnswerMark]
    ANSWER_MARK_BAD: _ClassVar[AnswerMark]
    ANSWER_MARK_UNDECIDED: _ClassVar[AnswerMark]

class ChoiceKind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    CHOICE_KIND_UNSPECIFIED: _ClassVar[ChoiceKind]
    CHOICE_KIND_HIDE: _ClassVar[ChoiceKind]
    CHOICE_KIND_NEVER_RECOMMEND: _ClassVar[ChoiceKind]
    CHOICE_KIND_PIN: _ClassVar[ChoiceKind]
    CHOICE_KIND_BLOCK: _ClassVar[ChoiceKind]
    CHOICE_KIND_ACCEPTED: _ClassVar[ChoiceKind]
    CHOICE_KIND_REJECTED: _ClassVar[ChoiceKind]
    CHOICE_KIND_GOOD: _ClassVar[ChoiceKind]
    CHOICE_KIND_BAD: _ClassVar[ChoiceKind]
VERDICT_UNSPECIFIED: Verdict
VERDICT_ACCEPTED: Verdict
VERDICT_REJECTED: Verdict
VERDICT_UNDECIDED: Verdict
ANSWER_MARK_UNSPECIFIED: AnswerMark
ANSWER_MARK_GOOD: AnswerMark
ANSWER_MARK_BAD: AnswerMark
ANSWER_MARK_UNDECIDED: AnswerMark
CHOICE_KIND_UNSPECIFIED: ChoiceKind
CHOICE_KIND_HIDE: ChoiceKind
CHOICE_KIND_NEVER_RECOMMEND: ChoiceKind
CHOICE_KIND_PIN: ChoiceKind
CHOICE_KIND_BLOCK: ChoiceKind
CHOICE_KIND_ACCEPTED: ChoiceKind
CHOICE_KIND_REJECTED: ChoiceKind
CHOICE_KIND_GOOD: ChoiceKind
CHOICE_KIND_BAD: ChoiceKind

class Page(_message.Message):
    __slots__ = ("title", "text", "id", "entry_id", "date", "links", "entries", "aliases", "categories", "url", "hidden", "disambiguation", "scope", "language", "fields", "vector", "image", "summary", "text_format", "fields_json", "tags", "digest")
    TITLE_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    ENTRY_ID_FIELD_NUMBER: _ClassVar[int]
    DATE_FIELD_NUMBER: _ClassVar[int]
    LINKS_FIELD_NUMBER: _ClassVar[int]
    ENTRIES_FIELD_NUMBER: _ClassVar[int]
    ALIASES_FIELD_NUMBER: _ClassVar[int]
    CATEGORIES_FIELD_NUMBER: _ClassVar[int]
    URL_FIELD_NUMBER: _ClassVar[int]
    HIDDEN_FIELD_NUMBER: _ClassVar[int]
    DISAMBIGUATION_FIELD_NUMBER: _ClassVar[int]
    SCOPE_FIELD_NUMBER: _ClassVar[int]
    LANGUAGE_FIELD_NUMBER: _ClassVar[int]
    FIELDS_FIELD_NUMBER: _ClassVar[int]
    VECTOR_FIELD_NUMBER: _ClassVar[int]
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    TEXT_FORMAT_FIELD_NUMBER: _ClassVar[int]
    FIELDS_JSON_FIELD_NUMBER: _ClassVar[int]
    TAGS_FIELD_NUMBER: _ClassVar[int]
    DIGEST_FIELD_NUMBER: _ClassVar[int]
    title: str
    text: str
    id: str
    entry_id: str
    date: str
    links: _containers.RepeatedScalarFieldContainer[str]
    entries: _containers.RepeatedCompositeFieldContainer[Entry]
    aliases: _containers.RepeatedScalarFieldContainer[str]
    categories: _containers.RepeatedScalarFieldContainer[str]
    url: str
    hidden: bool
    disambiguation: bool
    scope: str
    language: str
    fields: _struct_pb2.Struct
    vector: _containers.RepeatedScalarFieldContainer[float]
    image: str
    summary: str
    text_format: str
    fields_json: str
    tags: _containers.RepeatedScalarFieldContainer[str]
    digest: str
    def __init__(self, title: _Optional[str] = ..., text: _Optional[str] = ..., id: _Optional[str] = ..., entry_id: _Optional[str] = ..., date: _Optional[str] = ..., links: _Optional[_Iterable[str]] = ..., entries: _Optional[_Iterable[_Union[Entry, _Mapping]]] = ..., aliases: _Optional[_Iterable[str]] = ..., categories: _Optional[_Iterable[str]] = ..., url: _Optional[str] = ..., hidden: _Optional[bool] = ..., disambiguation: _Optional[bool] = ..., scope: _Optional[str] = ..., language: _Optional[str] = ..., fields: _Optional[_Union[_struct_pb2.Struct, _Mapping]] = ..., vector: _Optional[_Iterable[float]] = ..., image: _Optional[str] = ..., summary: _Optional[str] = ..., text_format: _Optional[str] = ..., fields_json: _Optional[str] = ..., tags: _Optional[_Iterable[str]] = ..., digest: _Optional[str] = ...) -> None: ...

class Entry(_message.Message):
    __slots__ = ("text", "id", "date", "links", "plain", "text_format")
    TEXT_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    DATE_FIELD_NUMBER: _ClassVar[int]
    LINKS_FIELD_NUMBER: _ClassVar[int]
    PLAIN_FIELD_NUMBER: _ClassVar[int]
    TEXT_FORMAT_FIELD_NUMBER: _ClassVar[int]
    text: str
    id: str
    date: str
    links: _containers.RepeatedScalarFieldContainer[str]
    plain: bool
    text_format: str
    def __init__(self, text: _Optional[str] = ..., id: _Optional[str] = ..., date: _Optional[str] = ..., links: _Optional[_Iterable[str]] = ..., plain: _Optional[bool] = ..., text_format: _Optional[str] = ...) -> None: ...

class AddPagesRequest(_message.Message):
    __slots__ = ("pages", "request_id")
    PAGES_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    pages: _containers.RepeatedCompositeFieldContainer[Page]
    request_id: str
    def __init__(self, pages: _Optional[_Iterable[_Union[Page, _Mapping]]] = ..., request_id: _Optional[str] = ...) -> None: ...

class ApplyChangesRequest(_message.Message):
    __slots__ = ("changes", "request_id")
    CHANGES_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    changes: _containers.RepeatedCompositeFieldContainer[Change]
    request_id: str
    def __init__(self, changes: _Optional[_Iterable[_Union[Change, _Mapping]]] = ..., request_id: _Optional[str] = ...) -> None: ...

class Change(_message.Message):
    __slots__ = ("put_page", "delete_page", "delete_entry", "rename", "hide", "never_recommend", "pin", "block", "judge_link", "set_fields", "unless", "mark_answer", "by_id")
    PUT_PAGE_FIELD_NUMBER: _ClassVar[int]
    DELETE_PAGE_FIELD_NUMBER: _ClassVar[int]
    DELETE_ENTRY_FIELD_NUMBER: _ClassVar[int]
    RENAME_FIELD_NUMBER: _ClassVar[int]
    HIDE_FIELD_NUMBER: _ClassVar[int]
    NEVER_RECOMMEND_FIELD_NUMBER: _ClassVar[int]
    PIN_FIELD_NUMBER: _ClassVar[int]
    BLOCK_FIELD_NUMBER: _ClassVar[int]
    JUDGE_LINK_FIELD_NUMBER: _ClassVar[int]
    SET_FIELDS_FIELD_NUMBER: _ClassVar[int]
    UNLESS_FIELD_NUMBER: _ClassVar[int]
    MARK_ANSWER_FIELD_NUMBER: _ClassVar[int]
    BY_ID_FIELD_NUMBER: _ClassVar[int]
    put_page: Page
    delete_page: str
    delete_entry: str
    rename: Rename
    hide: PageMark
    never_recommend: PageMark
    pin: PairMark
    block: PairMark
    judge_link: JudgeLink
    set_fields: SetFields
    unless: Choice
    mark_answer: MarkAnswer
    by_id: bool
    def __init__(self, put_page: _Optional[_Union[Page, _Mapping]] = ..., delete_page: _Optional[str] = ..., delete_entry: _Optional[str] = ..., rename: _Optional[_Union[Rename, _Mapping]] = ..., hide: _Optional[_Union[PageMark, _Mapping]] = ..., never_recommend: _Optional[_Union[PageMark, _Mapping]] = ..., pin: _Optional[_Union[PairMark, _Mapping]] = ..., block: _Optional[_Union[PairMark, _Mapping]] = ..., judge_link: _Optional[_Union[JudgeLink, _Mapping]] = ..., set_fields: _Optional[_Union[SetFields, _Mapping]] = ..., unless: _Optional[_Union[Choice, _Mapping]] = ..., mark_answer: _Optional[_Union[MarkAnswer, _Mapping]] = ..., by_id: _Optional[bool] = ...) -> None: ...

class SetFields(_message.Message):
    __slots__ = ("page", "fields", "fields_json")
    PAGE_FIELD_NUMBER: _ClassVar[int]
    FIELDS_FIELD_NUMBER: _ClassVar[int]
    FIELDS_JSON_FIELD_NUMBER: _ClassVar[int]
    page: str
    fields: _struct_pb2.Struct
    fields_json: str
    def __init__(self, page: _Optional[str] = ..., fields: _Optional[_Union[_struct_pb2.Struct, _Mapping]] = ..., fields_json: _Optional[str] = ...) -> None: ...

class Rename(_message.Message):
    __slots__ = ("page", "title")
    PAGE_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    page: str
    title: str
    def __init__(self, page: _Optional[str] = ..., title: _Optional[str] = ...) -> None: ...

class PageMark(_message.Message):
    __slots__ = ("page", "undo", "path")
    PAGE_FIELD_NUMBER: _ClassVar[int]
    UNDO_FIELD_NUMBER: _ClassVar[int]
    PATH_FIELD_NUMBER: _ClassVar[int]
    page: str
    undo: bool
    path: str
    def __init__(self, page: _Optional[str] = ..., undo: _Optional[bool] = ..., path: _Optional[str] = ...) -> None: ...

class PairMark(_message.Message):
    __slots__ = ("page", "other", "undo")
    PAGE_FIELD_NUMBER: _ClassVar[int]
    OTHER_FIELD_NUMBER: _ClassVar[int]
    UNDO_FIELD_NUMBER: _ClassVar[int]
    page: str
    other: str
    undo: bool
    def __init__(self, page: _Optional[str] = ..., other: _Optional[str] = ..., undo: _Optional[bool] = ...) -> None: ...

class JudgeLink(_message.Message):
    __slots__ = ("source", "target", "verdict", "sentence")
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    TARGET_FIELD_NUMBER: _ClassVar[int]
    VERDICT_FIELD_NUMBER: _ClassVar[int]
    SENTENCE_FIELD_NUMBER: _ClassVar[int]
    source: str
    target: str
    verdict: Verdict
    sentence: str
    def __init__(self, source: _Optional[str] = ..., target: _Optional[str] = ..., verdict: _Optional[_Union[Verdict, str]] = ..., sentence: _Optional[str] = ...) -> None: ...

class MarkAnswer(_message.Message):
    __slots__ = ("page", "other", "mark")
    PAGE_FIELD_NUMBER: _ClassVar[int]
    OTHER_FIELD_NUMBER: _ClassVar[int]
    MARK_FIELD_NUMBER: _ClassVar[int]
    page: str
    other: str
    mark: AnswerMark
    def __init__(self, page: _Optional[str] = ..., other: _Optional[str] = ..., mark: _Optional[_Union[AnswerMark, str]] = ...) -> None: ...

class Receipt(_message.Message):
    __slots__ = ("changed", "missing", "repeated")
    CHANGED_FIELD_NUMBER: _ClassVar[int]
    MISSING_FIELD_NUMBER: _ClassVar[int]
    REPEATED_FIELD_NUMBER: _ClassVar[int]
    changed: int
    missing: _containers.RepeatedScalarFieldContainer[str]
    repeated: bool
    def __init__(self, changed: _Optional[int] = ..., missing: _Optional[_Iterable[str]] = ..., repeated: _Optional[bool] = ...) -> None: ...

class RebuildRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class RebuildResponse(_message.Message):
    __slots__ = ("generation",)
    GENERATION_FIELD_NUMBER: _ClassVar[int]
    generation: str
    def __init__(self, generation: _Optional[str] = ...) -> None: ...

class ListPagesRequest(_message.Message):
    __slots__ = ("after", "k")
    AFTER_FIELD_NUMBER: _ClassVar[int]
    K_FIELD_NUMBER: _ClassVar[int]
    after: str
    k: int
    def __init__(self, after: _Optional[str] = ..., k: _Optional[int] = ...) -> None: ...

class ListPagesResponse(_message.Message):
    __slots__ = ("pages", "more")
    PAGES_FIELD_NUMBER: _ClassVar[int]
    MORE_FIELD_NUMBER: _ClassVar[int]
    pages: _containers.RepeatedCompositeFieldContainer[PageDigest]
    more: bool
    def __init__(self, pages: _Optional[_Iterable[_Union[PageDigest, _Mapping]]] = ..., more: _Optional[bool] = ...) -> None: ...

class PageDigest(_message.Message):
    __slots__ = ("id", "digest", "entry_ids")
    ID_FIELD_NUMBER: _ClassVar[int]
    DIGEST_FIELD_NUMBER: _ClassVar[int]
    ENTRY_IDS_FIELD_NUMBER: _ClassVar[int]
    id: str
    digest: str
    entry_ids: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, id: _Optional[str] = ..., digest: _Optional[str] = ..., entry_ids: _Optional[_Iterable[str]] = ...) -> None: ...

class ListSourcesRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ListSourcesResponse(_message.Message):
    __slots__ = ("sources",)
    SOURCES_FIELD_NUMBER: _ClassVar[int]
    sources: _containers.RepeatedCompositeFieldContainer[_common_pb2.Source]
    def __init__(self, sources: _Optional[_Iterable[_Union[_common_pb2.Source, _Mapping]]] = ...) -> None: ...

class ListChoicesRequest(_message.Message):
    __slots__ = ("kind", "page_id", "k", "offset")
    KIND_FIELD_NUMBER: _ClassVar[int]
    PAGE_ID_FIELD_NUMBER: _ClassVar[int]
    K_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    kind: ChoiceKind
    page_id: str
    k: int
    offset: int
    def __init__(self, kind: _Optional[_Union[ChoiceKind, str]] = ..., page_id: _Optional[str] = ..., k: _Optional[int] = ..., offset: _Optional[int] = ...) -> None: ...

class ListChoicesResponse(_message.Message):
    __slots__ = ("choices", "more", "patterns")
    CHOICES_FIELD_NUMBER: _ClassVar[int]
    MORE_FIELD_NUMBER: _ClassVar[int]
    PATTERNS_FIELD_NUMBER: _ClassVar[int]
    choices: _containers.RepeatedCompositeFieldContainer[Choice]
    more: bool
    patterns: _containers.RepeatedCompositeFieldContainer[PathPattern]
    def __init__(self, choices: _Optional[_Iterable[_Union[Choice, _Mapping]]] = ..., more: _Optional[bool] = ..., patterns: _Optional[_Iterable[_Union[PathPattern, _Mapping]]] = ...) -> None: ...

class PathPattern(_message.Message):
    __slots__ = ("kind", "path")
    KIND_FIELD_NUMBER: _ClassVar[int]
    PATH_FIELD_NUMBER: _ClassVar[int]
    kind: ChoiceKind
    path: str
    def __init__(self, kind: _Optional[_Union[ChoiceKind, str]] = ..., path: _Optional[str] = ...) -> None: ...

class Choice(_message.Message):
    __slots__ = ("kind", "page", "other", "idle")
    KIND_FIELD_NUMBER: _ClassVar[int]
    PAGE_FIELD_NUMBER: _ClassVar[int]
    OTHER_FIELD_NUMBER: _ClassVar[int]
    IDLE_FIELD_NUMBER: _ClassVar[int]
    kind: ChoiceKind
    page: _common_pb2.Title
    other: _common_pb2.Title
    idle: str
    def __init__(self, kind: _Optional[_Union[ChoiceKind, str]] = ..., page: _Optional[_Union[_common_pb2.Title, _Mapping]] = ..., other: _Optional[_Union[_common_pb2.Title, _Mapping]] = ..., idle: _Optional[str] = ...) -> None: ...
