from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Event(_message.Message):
    __slots__ = ("user", "item", "kind", "time", "session", "id")
    USER_FIELD_NUMBER: _ClassVar[int]
    ITEM_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    SESSION_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    user: str
    item: str
    kind: str
    time: float
    session: str
    id: str
    def __init__(self, user: _Optional[str] = ..., item: _Optional[str] = ..., kind: _Optional[str] = ..., time: _Optional[float] = ..., session: _Optional[str] = ..., id: _Optional[str] = ...) -> None: ...

class AddEventsRequest(_message.Message):
    __slots__ = ("events",)
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    events: _containers.RepeatedCompositeFieldContainer[Event]
    def __init__(self, events: _Optional[_Iterable[_Union[Event, _Mapping]]] = ...) -> None: ...

class Impression(_message.Message):
    __slots__ = ("user", "page", "shown", "clicked", "model", "fixed")
    USER_FIELD_NUMBER: _ClassVar[int]
    PAGE_FIELD_NUMBER: _ClassVar[int]
    SHOWN_FIELD_NUMBER: _ClassVar[int]
    CLICKED_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    FIXED_FIELD_NUMBER: _ClassVar[int]
    user: str
    page: str
    shown: _containers.RepeatedScalarFieldContainer[str]
    clicked: _containers.RepeatedScalarFieldContainer[str]
    model: str
    fixed: bool
    def __init__(self, user: _Optional[str] = ..., page: _Optional[str] = ..., shown: _Optional[_Iterable[str]] = ..., clicked: _Optional[_Iterable[str]] = ..., model: _Optional[str] = ..., fixed: _Optional[bool] = ...) -> None: ...

class AddImpressionsRequest(_message.Message):
    __slots__ = ("impressions",)
    IMPRESSIONS_FIELD_NUMBER: _ClassVar[int]
    impressions: _containers.RepeatedCompositeFieldContainer[Impression]
    def __init__(self, impressions: _Optional[_Iterable[_Union[Impression, _Mapping]]] = ...) -> None: ...

class EventReceipt(_message.Message):
    __slots__ = ("stored", "repeated", "unknown", "unknown_items", "expired")
    STORED_FIELD_NUMBER: _ClassVar[int]
    REPEATED_FIELD_NUMBER: _ClassVar[int]
    UNKNOWN_FIELD_NUMBER: _ClassVar[int]
    UNKNOWN_ITEMS_FIELD_NUMBER: _ClassVar[int]
    EXPIRED_FIELD_NUMBER: _ClassVar[int]
    stored: int
    repeated: int
    unknown: int
    unknown_items: _containers.RepeatedScalarFieldContainer[str]
    expired: int
    def __init__(self, stored: _Optional[int] = ..., repeated: _Optional[int] = ..., unknown: _Optional[int] = ..., unknown_items: _Optional[_Iterable[str]] = ..., expired: _Optional[int] = ...) -> None: ...

class TrendingRequest(_message.Message):
    __slots__ = ("k", "offset", "categories", "days")
    K_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    CATEGORIES_FIELD_NUMBER: _ClassVar[int]
    DAYS_FIELD_NUMBER: _ClassVar[int]
    k: int
    offset: int
    categories: _containers.RepeatedScalarFieldContainer[str]
    days: float
    def __init__(self, k: _Optional[int] = ..., offset: _Optional[int] = ..., categories: _Optional[_Iterable[str]] = ..., days: _Optional[float] = ...) -> None: ...

class RecommendFromEventsRequest(_message.Message):
    __slots__ = ("user", "recent", "k", "offset", "categories", "exclude")
    USER_FIELD_NUMBER: _ClassVar[int]
    RECENT_FIELD_NUMBER: _ClassVar[int]
    K_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    CATEGORIES_FIELD_NUMBER: _ClassVar[int]
    EXCLUDE_FIELD_NUMBER: _ClassVar[int]
    user: str
    recent: _containers.RepeatedScalarFieldContainer[str]
    k: int
    offset: int
    categories: _containers.RepeatedScalarFieldContainer[str]
    exclude: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, user: _Optional[str] = ..., recent: _Optional[_Iterable[str]] = ..., k: _Optional[int] = ..., offset: _Optional[int] = ..., categories: _Optional[_Iterable[str]] = ..., exclude: _Optional[_Iterable[str]] = ...) -> None: ...

class ListedItems(_message.Message):
    __slots__ = ("items",)
    ITEMS_FIELD_NUMBER: _ClassVar[int]
    items: _containers.RepeatedCompositeFieldContainer[ListedItem]
    def __init__(self, items: _Optional[_Iterable[_Union[ListedItem, _Mapping]]] = ...) -> None: ...

class ListedItem(_message.Message):
    __slots__ = ("item", "title", "score", "page", "url", "visitors")
    ITEM_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    PAGE_FIELD_NUMBER: _ClassVar[int]
    URL_FIELD_NUMBER: _ClassVar[int]
    VISITORS_FIELD_NUMBER: _ClassVar[int]
    item: str
    title: str
    score: float
    page: str
    url: str
    visitors: int
    def __init__(self, item: _Optional[str] = ..., title: _Optional[str] = ..., score: _Optional[float] = ..., page: _Optional[str] = ..., url: _Optional[str] = ..., visitors: _Optional[int] = ...) -> None: ...

class GetClickThroughRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ClickThrough(_message.Message):
    __slots__ = ("models", "comparison")
    MODELS_FIELD_NUMBER: _ClassVar[int]
    COMPARISON_FIELD_NUMBER: _ClassVar[int]
    models: _containers.RepeatedCompositeFieldContainer[ModelClicks]
    comparison: Comparison
    def __init__(self, models: _Optional[_Iterable[_Union[ModelClicks, _Mapping]]] = ..., comparison: _Optional[_Union[Comparison, _Mapping]] = ...) -> None: ...

class ModelClicks(_message.Message):
    __slots__ = ("model", "lists", "clicked", "rate", "low", "high", "positions")
    MODEL_FIELD_NUMBER: _ClassVar[int]
    LISTS_FIELD_NUMBER: _ClassVar[int]
    CLICKED_FIELD_NUMBER: _ClassVar[int]
    RATE_FIELD_NUMBER: _ClassVar[int]
    LOW_FIELD_NUMBER: _ClassVar[int]
    HIGH_FIELD_NUMBER: _ClassVar[int]
    POSITIONS_FIELD_NUMBER: _ClassVar[int]
    model: str
    lists: int
    clicked: int
    rate: float
    low: float
    high: float
    positions: _containers.RepeatedCompositeFieldContainer[PositionClicks]
    def __init__(self, model: _Optional[str] = ..., lists: _Optional[int] = ..., clicked: _Optional[int] = ..., rate: _Optional[float] = ..., low: _Optional[float] = ..., high: _Optional[float] = ..., positions: _Optional[_Iterable[_Union[PositionClicks, _Mapping]]] = ...) -> None: ...

class PositionClicks(_message.Message):
    __slots__ = ("position", "shown", "clicked", "rate")
    POSITION_FIELD_NUMBER: _ClassVar[int]
    SHOWN_FIELD_NUMBER: _ClassVar[int]
    CLICKED_FIELD_NUMBER: _ClassVar[int]
    RATE_FIELD_NUMBER: _ClassVar[int]
    position: int
    shown: int
    clicked: int
    rate: float
    def __init__(self, position: _Optional[int] = ..., shown: _Optional[int] = ..., clicked: _Optional[int] = ..., rate: _Optional[float] = ...) -> None: ...

class Comparison(_message.Message):
    __slots__ = ("first", "second", "difference", "low", "high", "first_rate", "second_rate", "winner")
    FIRST_FIELD_NUMBER: _ClassVar[int]
    SECOND_FIELD_NUMBER: _ClassVar[int]
    DIFFERENCE_FIELD_NUMBER: _ClassVar[int]
    LOW_FIELD_NUMBER: _ClassVar[int]
    HIGH_FIELD_NUMBER: _ClassVar[int]
    FIRST_RATE_FIELD_NUMBER: _ClassVar[int]
    SECOND_RATE_FIELD_NUMBER: _ClassVar[int]
    WINNER_FIELD_NUMBER: _ClassVar[int]
    first: str
    second: str
    difference: float
    low: float
    high: float
    first_rate: float
    second_rate: float
    winner: str
    def __init__(self, first: _Optional[str] = ..., second: _Optional[str] = ..., difference: _Optional[float] = ..., low: _Optional[float] = ..., high: _Optional[float] = ..., first_rate: _Optional[float] = ..., second_rate: _Optional[float] = ..., winner: _Optional[str] = ...) -> None: ...

class GetEventsStatusRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class EventsStatus(_message.Message):
    __slots__ = ("events", "visitors", "pages", "impressions", "keep_days", "box_on", "compare", "clicks_count")
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    VISITORS_FIELD_NUMBER: _ClassVar[int]
    PAGES_FIELD_NUMBER: _ClassVar[int]
    IMPRESSIONS_FIELD_NUMBER: _ClassVar[int]
    KEEP_DAYS_FIELD_NUMBER: _ClassVar[int]
    BOX_ON_FIELD_NUMBER: _ClassVar[int]
    COMPARE_FIELD_NUMBER: _ClassVar[int]
    CLICKS_COUNT_FIELD_NUMBER: _ClassVar[int]
    events: int
    visitors: int
    pages: int
    impressions: int
    keep_days: int
    box_on: bool
    compare: _containers.RepeatedScalarFieldContainer[str]
    clicks_count: bool
    def __init__(self, events: _Optional[int] = ..., visitors: _Optional[int] = ..., pages: _Optional[int] = ..., impressions: _Optional[int] = ..., keep_days: _Optional[int] = ..., box_on: _Optional[bool] = ..., compare: _Optional[_Iterable[str]] = ..., clicks_count: _Optional[bool] = ...) -> None: ...
