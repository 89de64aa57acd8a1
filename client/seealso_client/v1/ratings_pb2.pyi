from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class UserItem(_message.Message):
    __slots__ = ("user", "item")
    USER_FIELD_NUMBER: _ClassVar[int]
    ITEM_FIELD_NUMBER: _ClassVar[int]
    user: str
    item: str
    def __init__(self, user: _Optional[str] = ..., item: _Optional[str] = ...) -> None: ...

class Rating(_message.Message):
    __slots__ = ("user", "item", "rating", "time")
    USER_FIELD_NUMBER: _ClassVar[int]
    ITEM_FIELD_NUMBER: _ClassVar[int]
    RATING_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    user: str
    item: str
    rating: float
    time: float
    def __init__(self, user: _Optional[str] = ..., item: _Optional[str] = ..., rating: _Optional[float] = ..., time: _Optional[float] = ...) -> None: ...

class PredictRatingsRequest(_message.Message):
    __slots__ = ("pairs", "because")
    PAIRS_FIELD_NUMBER: _ClassVar[int]
    BECAUSE_FIELD_NUMBER: _ClassVar[int]
    pairs: _containers.RepeatedCompositeFieldContainer[UserItem]
    because: int
    def __init__(self, pairs: _Optional[_Iterable[_Union[UserItem, _Mapping]]] = ..., because: _Optional[int] = ...) -> None: ...

class PredictRatingsResponse(_message.Message):
    __slots__ = ("predictions",)
    PREDICTIONS_FIELD_NUMBER: _ClassVar[int]
    predictions: _containers.RepeatedCompositeFieldContainer[Prediction]
    def __init__(self, predictions: _Optional[_Iterable[_Union[Prediction, _Mapping]]] = ...) -> None: ...

class Prediction(_message.Message):
    __slots__ = ("user", "item", "rating", "basis", "because")
    USER_FIELD_NUMBER: _ClassVar[int]
    ITEM_FIELD_NUMBER: _ClassVar[int]
    RATING_FIELD_NUMBER: _ClassVar[int]
    BASIS_FIELD_NUMBER: _ClassVar[int]
    BECAUSE_FIELD_NUMBER: _ClassVar[int]
    user: str
    item: str
    rating: float
    basis: str
    because: _containers.RepeatedCompositeFieldContainer[Influence]
    def __init__(self, user: _Optional[str] = ..., item: _Optional[str] = ..., rating: _Optional[float] = ..., basis: _Optional[str] = ..., because: _Optional[_Iterable[_Union[Influence, _Mapping]]] = ...) -> None: ...

class Influence(_message.Message):
    __slots__ = ("item", "title", "rating", "effect")
    ITEM_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    RATING_FIELD_NUMBER: _ClassVar[int]
    EFFECT_FIELD_NUMBER: _ClassVar[int]
    item: str
    title: str
    rating: float
    effect: float
    def __init__(self, item: _Optional[str] = ..., title: _Optional[str] = ..., rating: _Optional[float] = ..., effect: _Optional[float] = ...) -> None: ...

class RecommendRequest(_message.Message):
    __slots__ = ("user", "k", "ratings", "offset", "exclude", "genres", "because")
    class RatingsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    USER_FIELD_NUMBER: _ClassVar[int]
    K_FIELD_NUMBER: _ClassVar[int]
    RATINGS_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    EXCLUDE_FIELD_NUMBER: _ClassVar[int]
    GENRES_FIELD_NUMBER: _ClassVar[int]
    BECAUSE_FIELD_NUMBER: _ClassVar[int]
    user: str
    k: int
    ratings: _containers.ScalarMap[str, float]
    offset: int
    exclude: _containers.RepeatedScalarFieldContainer[str]
    genres: _containers.RepeatedScalarFieldContainer[str]
    because: int
    def __init__(self, user: _Optional[str] = ..., k: _Optional[int] = ..., ratings: _Optional[_Mapping[str, float]] = ..., offset: _Optional[int] = ..., exclude: _Optional[_Iterable[str]] = ..., genres: _Optional[_Iterable[str]] = ..., because: _Optional[int] = ...) -> None: ...

class RecommendResponse(_message.Message):
    __slots__ = ("recommendations",)
    RECOMMENDATIONS_FIELD_NUMBER: _ClassVar[int]
    recommendations: _containers.RepeatedCompositeFieldContainer[Recommendation]
    def __init__(self, recommendations: _Optional[_Iterable[_Union[Recommendation, _Mapping]]] = ...) -> None: ...

class Recommendation(_message.Message):
    __slots__ = ("item", "title", "score", "rating", "basis", "page", "url", "because")
    ITEM_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    RATING_FIELD_NUMBER: _ClassVar[int]
    BASIS_FIELD_NUMBER: _ClassVar[int]
    PAGE_FIELD_NUMBER: _ClassVar[int]
    URL_FIELD_NUMBER: _ClassVar[int]
    BECAUSE_FIELD_NUMBER: _ClassVar[int]
    item: str
    title: str
    score: float
    rating: float
    basis: str
    page: str
    url: str
    because: _containers.RepeatedCompositeFieldContainer[Influence]
    def __init__(self, item: _Optional[str] = ..., title: _Optional[str] = ..., score: _Optional[float] = ..., rating: _Optional[float] = ..., basis: _Optional[str] = ..., page: _Optional[str] = ..., url: _Optional[str] = ..., because: _Optional[_Iterable[_Union[Influence, _Mapping]]] = ...) -> None: ...

class ListRatingsRequest(_message.Message):
    __slots__ = ("user",)
    USER_FIELD_NUMBER: _ClassVar[int]
    user: str
    def __init__(self, user: _Optional[str] = ...) -> None: ...

class ListRatingsResponse(_message.Message):
    __slots__ = ("ratings",)
    RATINGS_FIELD_NUMBER: _ClassVar[int]
    ratings: _containers.RepeatedCompositeFieldContainer[Rating]
    def __init__(self, ratings: _Optional[_Iterable[_Union[Rating, _Mapping]]] = ...) -> None: ...

class GetRatingsStatusRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class RatingsStatus(_message.Message):
    __slots__ = ("ratings", "users", "items", "items_with_page", "model", "scale", "changes_since_fit")
    RATINGS_FIELD_NUMBER: _ClassVar[int]
    USERS_FIELD_NUMBER: _ClassVar[int]
    ITEMS_FIELD_NUMBER: _ClassVar[int]
    ITEMS_WITH_PAGE_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    SCALE_FIELD_NUMBER: _ClassVar[int]
    CHANGES_SINCE_FIT_FIELD_NUMBER: _ClassVar[int]
    ratings: int
    users: int
    items: int
    items_with_page: int
    model: str
    scale: _containers.RepeatedScalarFieldContainer[float]
    changes_since_fit: int
    def __init__(self, ratings: _Optional[int] = ..., users: _Optional[int] = ..., items: _Optional[int] = ..., items_with_page: _Optional[int] = ..., model: _Optional[str] = ..., scale: _Optional[_Iterable[float]] = ..., changes_since_fit: _Optional[int] = ...) -> None: ...

class AddRatingsRequest(_message.Message):
    __slots__ = ("ratings",)
    RATINGS_FIELD_NUMBER: _ClassVar[int]
    ratings: _containers.RepeatedCompositeFieldContainer[Rating]
    def __init__(self, ratings: _Optional[_Iterable[_Union[Rating, _Mapping]]] = ...) -> None: ...

class DeleteRatingsRequest(_message.Message):
    __slots__ = ("pairs",)
    PAIRS_FIELD_NUMBER: _ClassVar[int]
    pairs: _containers.RepeatedCompositeFieldContainer[UserItem]
    def __init__(self, pairs: _Optional[_Iterable[_Union[UserItem, _Mapping]]] = ...) -> None: ...

class Item(_message.Message):
    __slots__ = ("id", "title", "year", "genres", "page")
    ID_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    YEAR_FIELD_NUMBER: _ClassVar[int]
    GENRES_FIELD_NUMBER: _ClassVar[int]
    PAGE_FIELD_NUMBER: _ClassVar[int]
    id: str
    title: str
    year: int
    genres: _containers.RepeatedScalarFieldContainer[str]
    page: str
    def __init__(self, id: _Optional[str] = ..., title: _Optional[str] = ..., year: _Optional[int] = ..., genres: _Optional[_Iterable[str]] = ..., page: _Optional[str] = ...) -> None: ...

class AddItemsRequest(_message.Message):
    __slots__ = ("items",)
    ITEMS_FIELD_NUMBER: _ClassVar[int]
    items: _containers.RepeatedCompositeFieldContainer[Item]
    def __init__(self, items: _Optional[_Iterable[_Union[Item, _Mapping]]] = ...) -> None: ...

class AddItemsResponse(_message.Message):
    __slots__ = ("matches",)
    MATCHES_FIELD_NUMBER: _ClassVar[int]
    matches: _containers.RepeatedCompositeFieldContainer[Match]
    def __init__(self, matches: _Optional[_Iterable[_Union[Match, _Mapping]]] = ...) -> None: ...

class Match(_message.Message):
    __slots__ = ("item", "title", "page", "status", "note", "others")
    ITEM_FIELD_NUMBER: _ClassVar[int]
    TITLE_FIELD_NUMBER: _ClassVar[int]
    PAGE_FIELD_NUMBER: _ClassVar[int]
    STATUS_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    OTHERS_FIELD_NUMBER: _ClassVar[int]
    item: str
    title: str
    page: str
    status: str
    note: str
    others: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, item: _Optional[str] = ..., title: _Optional[str] = ..., page: _Optional[str] = ..., status: _Optional[str] = ..., note: _Optional[str] = ..., others: _Optional[_Iterable[str]] = ...) -> None: ...

class DeleteItemsRequest(_message.Message):
    __slots__ = ("items",)
    ITEMS_FIELD_NUMBER: _ClassVar[int]
    items: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, items: _Optional[_Iterable[str]] = ...) -> None: ...

class EraseUserRequest(_message.Message):
    __slots__ = ("user",)
    USER_FIELD_NUMBER: _ClassVar[int]
    user: str
    def __init__(self, user: _Optional[str] = ...) -> None: ...

class Count(_message.Message):
    __slots__ = ("count",)
    COUNT_FIELD_NUMBER: _ClassVar[int]
    count: int
    def __init__(self, count: _Optional[int] = ...) -> None: ...
