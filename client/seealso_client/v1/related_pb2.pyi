from google.protobuf import struct_pb2 as _struct_pb2
from seealso_client.v1 import common_pb2 as _common_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Model(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    MODEL_UNSPECIFIED: _ClassVar[Model]
    MODEL_BLEND: _ClassVar[Model]
    MODEL_TRM: _ClassVar[Model]
    MODEL_CON: _ClassVar[Model]
    MODEL_BCK: _ClassVar[Model]
    MODEL_REF: _ClassVar[Model]
    MODEL_RND: _ClassVar[Model]
    MODEL_LINKS: _ClassVar[Model]
    MODEL_TOGETHER: _ClassVar[Model]

class ExcludeLinked(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    EXCLUDE_LINKED_UNSPECIFIED: _ClassVar[ExcludeLinked]
    EXCLUDE_LINKED_NONE: _ClassVar[ExcludeLinked]
    EXCLUDE_LINKED_OUT: _ClassVar[ExcludeLinked]
    EXCLUDE_LINKED_BOTH: _ClassVar[ExcludeLinked]
MODEL_UNSPECIFIED: Model
MODEL_BLEND: Model
MODEL_TRM: Model
MODEL_CON: Model
MODEL_BCK: Model
MODEL_REF: Model
MODEL_RND: Model
MODEL_LINKS: Model
MODEL_TOGETHER: Model
EXCLUDE_LINKED_UNSPECIFIED: ExcludeLinked
EXCLUDE_LINKED_NONE: ExcludeLinked
EXCLUDE_LINKED_OUT: ExcludeLinked
EXCLUDE_LINKED_BOTH: ExcludeLinked

class RelatedTitlesRequest(_message.Message):
    __slots__ = ("title", "titles", "text", "unlike", "vector", "space", "k", "offset", "model", "exclude_linked", "exclude", "categories", "exclude_categories", "max_in_links", "targets", "min_score", "diversity", "keep_copies", "exact", "reasons", "scope", "section", "exclude_section", "where", "prefer_recent", "ignore_pins")
    TITLE_FIELD_NUMBER: _ClassVar[int]
    TITLES_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    UNLIKE_FIELD_NUMBER: _ClassVar[int]
    VECTOR_FIELD_NUMBER: _ClassVar[int]
    SPACE_FIELD_NUMBER: _ClassVar[int]
    K_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    EXCLUDE_LINKED_FIELD_NUMBER: _ClassVar[int]
    EXCLUDE_FIELD_NUMBER: _ClassVar[int]
    CATEGORIES_FIELD_NUMBER: _ClassVar[int]
    EXCLUDE_CATEGORIES_FIELD_NUMBER: _ClassVar[int]
    MAX_IN_LINKS_FIELD_NUMBER: _ClassVar[int]
    TARGETS_FIELD_NUMBER: _ClassVar[int]
    MIN_SCORE_FIELD_NUMBER: _ClassVar[int]
    DIVERSITY_FIELD_NUMBER: _ClassVar[int]
    KEEP_COPIES_FIELD_NUMBER: _ClassVar[int]
    EXACT_FIELD_NUMBER: _ClassVar[int]
    REASONS_FIELD_NUMBER: _ClassVar[int]
    SCOPE_FIELD_NUMBER: _ClassVar[int]
    SECTION_FIELD_NUMBER: _ClassVar[int]
    EXCLUDE_SECTION_FIELD_NUMBER: _ClassVar[int]
    WHERE_FIELD_NUMBER: _ClassVar[int]
    PREFER_RECENT_FIELD_NUMBER: _ClassVar[int]
    IGNORE_PINS_FIELD_NUMBER: _ClassVar[int]
    title: str
    titles: _containers.RepeatedScalarFieldContainer[str]
    text: str
    unlike: _containers.RepeatedScalarFieldContainer[str]
    vector: _containers.RepeatedScalarFieldContainer[float]
    space: str
    k: int
    offset: int
    model: Model
    exclude_linked: ExcludeLinked
    exclude: _containers.RepeatedScalarFieldContainer[str]
    categories: _containers.RepeatedScalarFieldContainer[str]
    exclude_categories: _containers.RepeatedScalarFieldContainer[str]
    max_in_links: int
    targets: bool
    min_score: float
    diversity: float
    keep_copies: bool
    exact: bool
    reasons: bool
    scope: str
    section: _containers.RepeatedScalarFieldContainer[str]
    exclude_section: _containers.RepeatedScalarFieldContainer[str]
    where: _containers.RepeatedScalarFieldContainer[str]
    prefer_recent: float
    ignore_pins: bool
    def __init__(self, title: _Optional[str] = ..., titles: _Optional[_Iterable[str]] = ..., text: _Optional[str] = ..., unlike: _Optional[_Iterable[str]] = ..., vector: _Optional[_Iterable[float]] = ..., space: _Optional[str] = ..., k: _Optional[int] = ..., offset: _Optional[int] = ..., model: _Optional[_Union[Model, str]] = ..., exclude_linked: _Optional[_Union[ExcludeLinked, str]] = ..., exclude: _Optional[_Iterable[str]] = ..., categories: _Optional[_Iterable[str]] = ..., exclude_categories: _Optional[_Iterable[str]] = ..., max_in_links: _Optional[int] = ..., targets: _Optional[bool] = ..., min_score: _Optional[float] = ..., diversity: _Optional[float] = ..., keep_copies: _Optional[bool] = ..., exact: _Optional[bool] = ..., reasons: _Optional[bool] = ..., scope: _Optional[str] = ..., section: _Optional[_Iterable[str]] = ..., exclude_section: _Optional[_Iterable[str]] = ..., where: _Optional[_Iterable[str]] = ..., prefer_recent: _Optional[float] = ..., ignore_pins: _Optional[bool] = ...) -> None: ...

class RelatedTitlesResponse(_message.Message):
    __slots__ = ("related", "id", "title", "url", "note", "more")
    RELATED_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    URL_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    MORE_FIELD_NUMBER: _ClassVar[int]
    related: _containers.RepeatedCompositeFieldContainer[Related]
    id: str
    title: str
    url: str
    note: str
    more: bool
    def __init__(self, related: _Optional[_Iterable[_Union[Related, _Mapping]]] = ..., id: _Optional[str] = ..., title: _Optional[str] = ..., url: _Optional[str] = ..., note: _Optional[str] = ..., more: _Optional[bool] = ...) -> None: ...

class Related(_message.Message):
    __slots__ = ("id", "title", "score", "url", "reasons", "fields", "date", "image", "summary")
    ID_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    URL_FIELD_NUMBER: _ClassVar[int]
    REASONS_FIELD_NUMBER: _ClassVar[int]
    FIELDS_FIELD_NUMBER: _ClassVar[int]
    DATE_FIELD_NUMBER: _ClassVar[int]
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    id: str
    title: str
    score: float
    url: str
    reasons: _containers.RepeatedCompositeFieldContainer[Reason]
    fields: _struct_pb2.Struct
    date: str
    image: str
    summary: str
    def __init__(self, id: _Optional[str] = ..., title: _Optional[str] = ..., score: _Optional[float] = ..., url: _Optional[str] = ..., reasons: _Optional[_Iterable[_Union[Reason, _Mapping]]] = ..., fields: _Optional[_Union[_struct_pb2.Struct, _Mapping]] = ..., date: _Optional[str] = ..., image: _Optional[str] = ..., summary: _Optional[str] = ...) -> None: ...

class Reason(_message.Message):
    __slots__ = ("kind", "text", "items", "count")
    KIND_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    ITEMS_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    kind: str
    text: str
    items: _containers.RepeatedScalarFieldContainer[str]
    count: int
    def __init__(self, kind: _Optional[str] = ..., text: _Optional[str] = ..., items: _Optional[_Iterable[str]] = ..., count: _Optional[int] = ...) -> None: ...

class BatchRelatedTitlesRequest(_message.Message):
    __slots__ = ("requests",)
    REQUESTS_FIELD_NUMBER: _ClassVar[int]
    requests: _containers.RepeatedCompositeFieldContainer[RelatedTitlesRequest]
    def __init__(self, requests: _Optional[_Iterable[_Union[RelatedTitlesRequest, _Mapping]]] = ...) -> None: ...

class BatchRelatedTitlesResponse(_message.Message):
    __slots__ = ("results",)
    RESULTS_FIELD_NUMBER: _ClassVar[int]
    results: _containers.RepeatedCompositeFieldContainer[ListOrError]
    def __init__(self, results: _Optional[_Iterable[_Union[ListOrError, _Mapping]]] = ...) -> None: ...

class ListOrError(_message.Message):
    __slots__ = ("list", "error")
    LIST_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    list: RelatedTitlesResponse
    error: _common_pb2.Error
    def __init__(self, list: _Optional[_Union[RelatedTitlesResponse, _Mapping]] = ..., error: _Optional[_Union[_common_pb2.Error, _Mapping]] = ...) -> None: ...

class SimilarItemsRequest(_message.Message):
    __slots__ = ("item", "k", "offset", "mix")
    ITEM_FIELD_NUMBER: _ClassVar[int]
    K_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    MIX_FIELD_NUMBER: _ClassVar[int]
    item: str
    k: int
    offset: int
    mix: Mix
    def __init__(self, item: _Optional[str] = ..., k: _Optional[int] = ..., offset: _Optional[int] = ..., mix: _Optional[_Union[Mix, _Mapping]] = ...) -> None: ...

class Mix(_message.Message):
    __slots__ = ("text", "categories", "links")
    TEXT_FIELD_NUMBER: _ClassVar[int]
    CATEGORIES_FIELD_NUMBER: _ClassVar[int]
    LINKS_FIELD_NUMBER: _ClassVar[int]
    text: float
    categories: float
    links: float
    def __init__(self, text: _Optional[float] = ..., categories: _Optional[float] = ..., links: _Optional[float] = ...) -> None: ...

class SimilarItemsResponse(_message.Message):
    __slots__ = ("items",)
    ITEMS_FIELD_NUMBER: _ClassVar[int]
    items: _containers.RepeatedCompositeFieldContainer[SimilarItem]
    def __init__(self, items: _Optional[_Iterable[_Union[SimilarItem, _Mapping]]] = ...) -> None: ...

class SimilarItem(_message.Message):
    __slots__ = ("item", "title", "score", "text", "categories", "links", "page", "url")
    ITEM_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    CATEGORIES_FIELD_NUMBER: _ClassVar[int]
    LINKS_FIELD_NUMBER: _ClassVar[int]
    PAGE_FIELD_NUMBER: _ClassVar[int]
    URL_FIELD_NUMBER: _ClassVar[int]
    item: str
    title: str
    score: float
    text: float
    categories: float
    links: float
    page: str
    url: str
    def __init__(self, item: _Optional[str] = ..., title: _Optional[str] = ..., score: _Optional[float] = ..., text: _Optional[float] = ..., categories: _Optional[float] = ..., links: _Optional[float] = ..., page: _Optional[str] = ..., url: _Optional[str] = ...) -> None: ...

class PairSimilarityRequest(_message.Message):
    __slots__ = ("pairs", "model")
    PAIRS_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    pairs: _containers.RepeatedCompositeFieldContainer[PagePair]
    model: Model
    def __init__(self, pairs: _Optional[_Iterable[_Union[PagePair, _Mapping]]] = ..., model: _Optional[_Union[Model, str]] = ...) -> None: ...

class PagePair(_message.Message):
    __slots__ = ("a", "b")
    A_FIELD_NUMBER: _ClassVar[int]
    B_FIELD_NUMBER: _ClassVar[int]
    a: str
    b: str
    def __init__(self, a: _Optional[str] = ..., b: _Optional[str] = ...) -> None: ...

class PairSimilarityResponse(_message.Message):
    __slots__ = ("scores",)
    SCORES_FIELD_NUMBER: _ClassVar[int]
    scores: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, scores: _Optional[_Iterable[float]] = ...) -> None: ...

class BackLinksRequest(_message.Message):
    __slots__ = ("title", "k", "offset")
    TITLE_FIELD_NUMBER: _ClassVar[int]
    K_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    title: str
    k: int
    offset: int
    def __init__(self, title: _Optional[str] = ..., k: _Optional[int] = ..., offset: _Optional[int] = ...) -> None: ...

class SearchTitlesRequest(_message.Message):
    __slots__ = ("prefix", "k", "offset")
    PREFIX_FIELD_NUMBER: _ClassVar[int]
    K_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    prefix: str
    k: int
    offset: int
    def __init__(self, prefix: _Optional[str] = ..., k: _Optional[int] = ..., offset: _Optional[int] = ...) -> None: ...

class SearchTitlesResponse(_message.Message):
    __slots__ = ("titles",)
    TITLES_FIELD_NUMBER: _ClassVar[int]
    titles: _containers.RepeatedCompositeFieldContainer[_common_pb2.Title]
    def __init__(self, titles: _Optional[_Iterable[_Union[_common_pb2.Title, _Mapping]]] = ...) -> None: ...

class GetPageRequest(_message.Message):
    __slots__ = ("title",)
    TITLE_FIELD_NUMBER: _ClassVar[int]
    title: str
    def __init__(self, title: _Optional[str] = ...) -> None: ...

class PageInfo(_message.Message):
    __slots__ = ("id", "title", "url", "aliases", "categories", "excerpt", "entries", "words", "in_links", "out_links", "scope", "language", "fields", "date", "image", "summary")
    ID_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    URL_FIELD_NUMBER: _ClassVar[int]
    ALIASES_FIELD_NUMBER: _ClassVar[int]
    CATEGORIES_FIELD_NUMBER: _ClassVar[int]
    EXCERPT_FIELD_NUMBER: _ClassVar[int]
    ENTRIES_FIELD_NUMBER: _ClassVar[int]
    WORDS_FIELD_NUMBER: _ClassVar[int]
    IN_LINKS_FIELD_NUMBER: _ClassVar[int]
    OUT_LINKS_FIELD_NUMBER: _ClassVar[int]
    SCOPE_FIELD_NUMBER: _ClassVar[int]
    LANGUAGE_FIELD_NUMBER: _ClassVar[int]
    FIELDS_FIELD_NUMBER: _ClassVar[int]
    DATE_FIELD_NUMBER: _ClassVar[int]
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    SUMMARY_FIELD_NUMBER: _ClassVar[int]
    id: str
    title: str
    url: str
    aliases: _containers.RepeatedScalarFieldContainer[str]
    categories: _containers.RepeatedScalarFieldContainer[str]
    excerpt: str
    entries: int
    words: int
    in_links: int
    out_links: int
    scope: str
    language: str
    fields: _struct_pb2.Struct
    date: str
    image: str
    summary: str
    def __init__(self, id: _Optional[str] = ..., title: _Optional[str] = ..., url: _Optional[str] = ..., aliases: _Optional[_Iterable[str]] = ..., categories: _Optional[_Iterable[str]] = ..., excerpt: _Optional[str] = ..., entries: _Optional[int] = ..., words: _Optional[int] = ..., in_links: _Optional[int] = ..., out_links: _Optional[int] = ..., scope: _Optional[str] = ..., language: _Optional[str] = ..., fields: _Optional[_Union[_struct_pb2.Struct, _Mapping]] = ..., date: _Optional[str] = ..., image: _Optional[str] = ..., summary: _Optional[str] = ...) -> None: ...

class ListOrphansRequest(_message.Message):
    __slots__ = ("k", "after")
    K_FIELD_NUMBER: _ClassVar[int]
    AFTER_FIELD_NUMBER: _ClassVar[int]
    k: int
    after: str
    def __init__(self, k: _Optional[int] = ..., after: _Optional[str] = ...) -> None: ...

class ListOrphansResponse(_message.Message):
    __slots__ = ("orphans",)
    ORPHANS_FIELD_NUMBER: _ClassVar[int]
    orphans: _containers.RepeatedCompositeFieldContainer[_common_pb2.Title]
    def __init__(self, orphans: _Optional[_Iterable[_Union[_common_pb2.Title, _Mapping]]] = ...) -> None: ...

class SuggestLinksRequest(_message.Message):
    __slots__ = ("target", "source", "text", "k")
    TARGET_FIELD_NUMBER: _ClassVar[int]
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    K_FIELD_NUMBER: _ClassVar[int]
    target: str
    source: str
    text: str
    k: int
    def __init__(self, target: _Optional[str] = ..., source: _Optional[str] = ..., text: _Optional[str] = ..., k: _Optional[int] = ...) -> None: ...

class SuggestLinksResponse(_message.Message):
    __slots__ = ("suggestions", "more")
    SUGGESTIONS_FIELD_NUMBER: _ClassVar[int]
    MORE_FIELD_NUMBER: _ClassVar[int]
    suggestions: _containers.RepeatedCompositeFieldContainer[LinkSuggestion]
    more: bool
    def __init__(self, suggestions: _Optional[_Iterable[_Union[LinkSuggestion, _Mapping]]] = ..., more: _Optional[bool] = ...) -> None: ...

class LinkSuggestion(_message.Message):
    __slots__ = ("source", "target", "score", "sentence", "words", "start")
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    TARGET_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    SENTENCE_FIELD_NUMBER: _ClassVar[int]
    WORDS_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    source: _common_pb2.Title
    target: _common_pb2.Title
    score: float
    sentence: str
    words: str
    start: int
    def __init__(self, source: _Optional[_Union[_common_pb2.Title, _Mapping]] = ..., target: _Optional[_Union[_common_pb2.Title, _Mapping]] = ..., score: _Optional[float] = ..., sentence: _Optional[str] = ..., words: _Optional[str] = ..., start: _Optional[int] = ...) -> None: ...

class GetStatusRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class IndexStatus(_message.Message):
    __slots__ = ("language", "pages", "links", "orphans", "generation", "pending_changes", "ranker", "encoder", "indices", "sources", "replication", "teaching", "encoding_due")
    LANGUAGE_FIELD_NUMBER: _ClassVar[int]
    PAGES_FIELD_NUMBER: _ClassVar[int]
    LINKS_FIELD_NUMBER: _ClassVar[int]
    ORPHANS_FIELD_NUMBER: _ClassVar[int]
    GENERATION_FIELD_NUMBER: _ClassVar[int]
    PENDING_CHANGES_FIELD_NUMBER: _ClassVar[int]
    RANKER_FIELD_NUMBER: _ClassVar[int]
    ENCODER_FIELD_NUMBER: _ClassVar[int]
    INDICES_FIELD_NUMBER: _ClassVar[int]
    SOURCES_FIELD_NUMBER: _ClassVar[int]
    REPLICATION_FIELD_NUMBER: _ClassVar[int]
    TEACHING_FIELD_NUMBER: _ClassVar[int]
    ENCODING_DUE_FIELD_NUMBER: _ClassVar[int]
    language: str
    pages: int
    links: int
    orphans: int
    generation: str
    pending_changes: int
    ranker: str
    encoder: str
    indices: _containers.RepeatedCompositeFieldContainer[VectorIndex]
    sources: _containers.RepeatedCompositeFieldContainer[_common_pb2.Source]
    replication: Replication
    teaching: Teaching
    encoding_due: bool
    def __init__(self, language: _Optional[str] = ..., pages: _Optional[int] = ..., links: _Optional[int] = ..., orphans: _Optional[int] = ..., generation: _Optional[str] = ..., pending_changes: _Optional[int] = ..., ranker: _Optional[str] = ..., encoder: _Optional[str] = ..., indices: _Optional[_Iterable[_Union[VectorIndex, _Mapping]]] = ..., sources: _Optional[_Iterable[_Union[_common_pb2.Source, _Mapping]]] = ..., replication: _Optional[_Union[Replication, _Mapping]] = ..., teaching: _Optional[_Union[Teaching, _Mapping]] = ..., encoding_due: _Optional[bool] = ...) -> None: ...

class Teaching(_message.Message):
    __slots__ = ("lists", "before", "after", "used")
    LISTS_FIELD_NUMBER: _ClassVar[int]
    BEFORE_FIELD_NUMBER: _ClassVar[int]
    AFTER_FIELD_NUMBER: _ClassVar[int]
    USED_FIELD_NUMBER: _ClassVar[int]
    lists: int
    before: float
    after: float
    used: bool
    def __init__(self, lists: _Optional[int] = ..., before: _Optional[float] = ..., after: _Optional[float] = ..., used: _Optional[bool] = ...) -> None: ...

class Replication(_message.Message):
    __slots__ = ("replica", "version", "lag_seconds")
    REPLICA_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    LAG_SECONDS_FIELD_NUMBER: _ClassVar[int]
    replica: bool
    version: int
    lag_seconds: float
    def __init__(self, replica: _Optional[bool] = ..., version: _Optional[int] = ..., lag_seconds: _Optional[float] = ...) -> None: ...

class VectorIndex(_message.Message):
    __slots__ = ("space", "kind", "vectors", "dimensions", "bytes")
    SPACE_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    VECTORS_FIELD_NUMBER: _ClassVar[int]
    DIMENSIONS_FIELD_NUMBER: _ClassVar[int]
    BYTES_FIELD_NUMBER: _ClassVar[int]
    space: str
    kind: str
    vectors: int
    dimensions: int
    bytes: int
    def __init__(self, space: _Optional[str] = ..., kind: _Optional[str] = ..., vectors: _Optional[int] = ..., dimensions: _Optional[int] = ..., bytes: _Optional[int] = ...) -> None: ...

class ListIndexesRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ListIndexesResponse(_message.Message):
    __slots__ = ("indexes",)
    INDEXES_FIELD_NUMBER: _ClassVar[int]
    indexes: _containers.RepeatedCompositeFieldContainer[ServedIndex]
    def __init__(self, indexes: _Optional[_Iterable[_Union[ServedIndex, _Mapping]]] = ...) -> None: ...

class ServedIndex(_message.Message):
    __slots__ = ("name", "available")
    NAME_FIELD_NUMBER: _ClassVar[int]
    AVAILABLE_FIELD_NUMBER: _ClassVar[int]
    name: str
    available: bool
    def __init__(self, name: _Optional[str] = ..., available: _Optional[bool] = ...) -> None: ...
