"""What goes into `Ratings` and `Events`, and what comes out of them."""

import math
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from typing import Any, Literal, TypeAlias, get_args

from seealso.errors import BadInput
from seealso.queries import ModelName
from seealso.settings import RatingModel

# What a prediction rests on.
Basis = Literal[
    "ratings",  # The user's ratings, and other people's ratings of the item.
    "content",  # The user's ratings, and the page or genres of an item that nobody has rated.
    "user_mean",  # The user's ratings alone.
    "item_ratings",  # An unknown user: other people's ratings of the item.
    "item_content",  # An unknown user and an unrated item: the ratings of items like it.
    "global_mean",  # Nothing is known of either.
]
MatchStatus = Literal["given", "matched", "doubtful", "unmatched"]
EventKind = Literal["view", "click", "cart", "purchase"]
EVENT_KINDS: tuple[EventKind, ...] = get_args(EventKind)

MAX_SHOWN = 100
MAX_RECENT = 1_000
MAX_ID_CHARACTERS = 1_000
MAX_GENRES = 1_000
MAX_BECAUSE = 20
MAX_RATINGS_SENT_ALONG = 10_000
MAX_RATING = 1e12

# The path of a table, a pandas or Polars frame, or an iterable of records, dicts or tuples.
Given: TypeAlias = Any
Id = str | int  # 1 and "1" are one id.


@dataclass(frozen=True, slots=True)
class Rating:
    user: Id
    item: Id
    rating: float
    time: float | None = None  # Seconds since 1970. Without it, the rating is given now.


@dataclass(frozen=True, slots=True)
class Item:
    """A rated thing. It is matched to a page by its title, unless `page` names one."""

    id: Id
    title: str = ""  # The id, unless given. It may end in a year: "Heat (1995)".
    year: int | None = None
    genres: tuple[str, ...] = ()
    page: str | None = None  # A page's id, title or alias; "" for an item that has no page.


@dataclass(frozen=True, slots=True)
class Mix:
    """The weights of the three similarities. Only their proportions matter."""

    text: float = 1.0
    categories: float = 1.0
    links: float = 1.0

    def __post_init__(self) -> None:
        weights = astuple(self)
        if not all(math.isfinite(weight) and weight >= 0 for weight in weights) or not any(weights):
            raise BadInput(
                "the weights of text, categories and links must be at least 0, and not all 0"
            )

    @classmethod
    def parse(cls, text: str) -> "Mix":
        """Read "text", "text,links" or "text=2,categories=1". What is not named weighs 0."""
        weights = {"text": 0.0, "categories": 0.0, "links": 0.0}
        for part in text.split(","):
            name, _, weight = (word.strip().lower() for word in part.partition("="))
            if name not in weights:
                raise BadInput(f"a similarity is text, categories or links, not {name!r}")
            try:
                weights[name] = float(weight or 1)
            except ValueError:
                raise BadInput(f"the weight of {name} is not a number: {weight!r}") from None
        return cls(**weights)


@dataclass(frozen=True, slots=True)
class Influence:
    """One of the user's ratings, and how far it moved the answer."""

    item: str
    title: str
    rating: float
    effect: float


@dataclass(frozen=True, slots=True)
class Prediction:
    user: str
    item: str
    rating: float  # Within the scale of the stored ratings.
    basis: Basis
    because: tuple[Influence, ...] = ()  # The strongest first.


@dataclass(frozen=True, slots=True)
class Recommendation:
    item: str
    title: str
    score: float  # Orders the list. For `blend`, the chance that it is chosen next and liked.
    rating: float  # As predicted.
    basis: Basis
    page: str | None = None  # The id of its page.
    url: str | None = None
    because: tuple[Influence, ...] = ()


@dataclass(frozen=True, slots=True)
class SimilarItem:
    """`score` lies in 0 to 1. For a `Mix`, it is the mean of the three similarities, in 0 to 5."""

    item: str
    title: str
    score: float
    text: float
    categories: float
    links: float
    page: str | None = None
    url: str | None = None


@dataclass(frozen=True, slots=True)
class Match:
    item: str
    title: str
    page: str | None  # The id of its page.
    status: MatchStatus
    note: str = ""  # Why it is doubtful or unmatched.
    others: tuple[str, ...] = ()  # Ids of other pages that it might be.


@dataclass(frozen=True, slots=True)
class RatingsStatus:
    ratings: int
    users: int
    items: int
    items_with_page: int
    model: RatingModel
    scale: tuple[float, float] | None  # The lowest and highest rating; None with no ratings.
    changes_since_fit: int | None  # None before the first fit.


@dataclass(frozen=True, slots=True)
class Event:
    """Somebody viewed, clicked, chose or bought something. It needs a user, a session or both."""

    user: Id = ""
    item: Id = ""  # An item's id, or a page's id, title, alias or URL.
    kind: EventKind = "view"
    time: float | None = None  # Seconds since 1970. Without it, the event is of now.
    session: Id = ""  # A visit, a basket or an order.
    id: Id = ""  # With an id or a time, an event that is sent again is stored once.


@dataclass(frozen=True, slots=True)
class Impression:
    """A list that a visitor saw under a page, and what they clicked in it."""

    user: Id
    page: str
    shown: Sequence[str]  # The pages, in the order in which they stood.
    clicked: Sequence[str] = ()
    model: ModelName = "blend"  # That made the list.
    fixed: bool = False  # Every visitor gets this model there, so it counts in no comparison.


@dataclass(frozen=True, slots=True)
class EventReceipt:
    stored: int
    repeated: int  # They were stored already.
    unknown: int  # They name no item or page, and are not stored.
    unknown_items: tuple[str, ...] = ()  # The most frequent of those names.
    expired: int = 0  # They are older than events are kept.


@dataclass(frozen=True, slots=True)
class ListedItem:
    """An item in a list made from events. Without a catalogue, `item` is its page's id."""

    item: str
    title: str
    score: float
    page: str | None = None
    url: str | None = None
    visitors: int = 0  # In a trending list: how many took it lately.


@dataclass(frozen=True, slots=True)
class BoxSettings:
    on: bool = False  # Whether the box reports what it shows and what is clicked.
    compare: tuple[ModelName, ...] = ()  # None, or the two models between which visitors are split.


@dataclass(frozen=True, slots=True)
class EventsStatus:
    events: int
    visitors: int
    pages: int  # And items, that have events.
    impressions: int  # Answers that visitors were shown.
    keep_days: int
    box_on: bool
    compare: tuple[ModelName, ...]
    clicks_count: bool  # Whether clicks differ enough from chance to move the default lists.
