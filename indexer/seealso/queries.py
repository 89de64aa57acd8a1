"""The options of a query and the shapes of its answers."""

import dataclasses
from dataclasses import Field, dataclass, field
from types import NoneType, UnionType
from typing import Any, Literal, NamedTuple, TypeVar, get_args, get_origin

from seealso.changes import SourceState
from seealso.errors import BadInput, TooLarge

ModelName = Literal["blend", "links", "together", "trm", "con", "bck", "ref", "rnd"]
Space = Literal["terms", "concepts", "meaning"]
ExcludeLinked = Literal["none", "out", "both"]
ReasonKind = Literal[
    "pinned",
    "links_here",
    "linked_from_here",
    "mentions_this",
    "mentioned_here",
    "shared_words",
    "shared_concepts",
    "shared_categories",
    "linked_from_same",
    "links_to_same",
    "linked_with_similar",
    "similar_meaning",
    "similar_title",
    "same_section",
    "same_field",
    "shared_neighbours",
    "taken_together",
]
# The models that need nothing but the pages. Evaluations and studies compare these.
MODELS: tuple[ModelName, ...] = tuple(model for model in get_args(ModelName) if model != "together")
SPACES: tuple[Space, ...] = get_args(Space)

MAX_K = 1_000
MAX_OFFSET = 10_000
MAX_EXAMPLES = 100
MAX_QUERY_CHARACTERS = 1_000_000

ANY_SCOPE = "any"
SCORE_DIGITS = 6  # About what a 32-bit float holds.

Value = TypeVar("Value")


def option(
    default: Value,
    number: int,
    meaning: str,
    metavar: str = "",
    flag: str = "",
    most: int = 0,
    narrows: bool = False,
) -> Value:
    """Declare an option; `Declaration` explains the arguments."""
    details = {"number": number, "meaning": meaning, "metavar": metavar, "flag": flag}
    return field(default=default, metadata=details | {"most": most, "narrows": narrows})


@dataclass(frozen=True, slots=True)
class ListOptions:
    """How to rank and filter a list. A filter changes no score.

    This is the options' one declaration. The command's flags, the server's parsing and the
    filters' cache keys are made from it as they run, and `make generated` writes the .proto's
    fields and the client's keywords.
    """

    k: int = option(10, 2, "The length of a list, at most 1,000.", "N", "-k")
    offset: int = option(0, 6, "Skip this many answers first, at most 10,000.", "N")
    model: ModelName = option("blend", 7, "How to score.")
    exclude_linked: ExcludeLinked = option(
        "none",
        8,
        "Leave out the pages that this one links to (out), and also those that link to it (both).",
    )
    exclude: tuple[str, ...] = option(
        (), 9, "Pages to leave out; unknown ones are ignored.", "TITLE", most=10_000
    )
    categories: tuple[str, ...] = option(
        (), 10, "Only pages in one of these categories.", "C", "--category", 1_000, narrows=True
    )
    exclude_categories: tuple[str, ...] = option(
        (), 11, "No pages in these categories.", "C", "--exclude-category", 1_000, narrows=True
    )
    max_in_links: int | None = option(
        None, 12, "Only pages with at most this many in-links.", "N", narrows=True
    )
    targets: bool = option(
        False,
        13,
        "Only targets, the long pages with few in-links. An export has only their lists.",
        narrows=True,
    )
    min_score: float | None = option(
        None, 14, "The lowest score to list, in place of the model's own floor.", "S"
    )
    diversity: float = option(
        0.0, 15, "From 0 to 1: how far to avoid answers that resemble earlier ones.", "D"
    )
    keep_copies: bool = option(False, 16, "Give each near copy of a page its own slot.")
    exact: bool = option(False, 17, "Use no approximate search. This is slow on a large site.")
    reasons: bool = option(False, 18, "Say why each page is listed.")
    scope: str = option(
        "",
        19,
        "The version or translation to list pages of, or any. By default it is the page's own.",
        "NAME|any",
        narrows=True,
    )
    section: tuple[str, ...] = option(
        (),
        20,
        "Only pages under one of these paths, such as blog or docs/api.",
        "PATH",
        most=100,
        narrows=True,
    )
    exclude_section: tuple[str, ...] = option(
        (), 26, "No pages under any of these paths.", "PATH", most=100, narrows=True
    )
    where: tuple[str, ...] = option(
        (),
        21,
        "Only pages whose fields meet all of these conditions, such as price<50 or in_stock=true. "
        "With brand=@brand, a page must have the brand of the page asked about.",
        "CONDITION",
        most=100,
        narrows=True,
    )
    prefer_recent: float = option(
        0.0,
        22,
        "Rank recent pages higher, by a bonus that halves with every so many days of age.",
        "DAYS",
    )
    ignore_pins: bool = option(False, 23, "List what the model finds, without editors' pins.")

    def __post_init__(self) -> None:
        for name, choices in _CHOICES:
            if (value := getattr(self, name)) not in choices:
                raise BadInput(f"{name} must be one of {', '.join(choices)}, not {value!r}")
        for name in _REPEATED:
            if type(value := getattr(self, name)) is not tuple:
                object.__setattr__(self, name, (value,) if isinstance(value, str) else tuple(value))
        check_page_size(self.k, self.offset)
        for name in ("max_in_links", "min_score", "prefer_recent"):
            if (value := getattr(self, name)) and not value >= 0:
                raise BadInput(f"{name} must be at least 0, not {value}")
        if not 0 <= self.diversity <= 1:
            raise BadInput(f"diversity must lie in 0 to 1, not {self.diversity}")


class Declaration(NamedTuple):
    name: str
    default: Any
    kind: type  # The type of one value: bool, int, float or str.
    choices: tuple[str, ...]  # The texts that it takes, if not all.
    repeated: bool
    number: int  # Its field's number in RelatedTitlesRequest, which must never change.
    meaning: str
    metavar: str  # What the command's help calls the value.
    flag: str  # The command's flag, where that is not the name.
    most: int  # How many values a server takes.
    narrows: bool  # Whether it is a filter that marks the pages which may be listed.


def _declaration(declared: "Field[Any]") -> Declaration:
    origin, arguments = get_origin(declared.type), get_args(declared.type)
    choices = arguments if origin is Literal else ()
    kind: Any = str if choices else declared.type
    if origin in (tuple, UnionType):
        kind = next(each for each in arguments if each is not NoneType)
    return Declaration(
        declared.name, declared.default, kind, choices, origin is tuple, **declared.metadata
    )


DECLARATIONS = {each.name: _declaration(each) for each in dataclasses.fields(ListOptions)}
_CHOICES = [(each.name, each.choices) for each in DECLARATIONS.values() if each.choices]
_REPEATED = [each.name for each in DECLARATIONS.values() if each.repeated]


def check_page_size(k: int, offset: int = 0) -> None:
    for name, value, least, most in (("k", k, 1, MAX_K), ("offset", offset, 0, MAX_OFFSET)):
        if value < least:
            raise BadInput(f"{name} must be at least {least}, not {value}")
        if value > most:
            raise TooLarge(f"{name} must be at most {most:,}, not {value:,}")


@dataclass(frozen=True, slots=True)
class Title:
    """A page, named."""

    id: str
    title: str
    url: str | None = None


@dataclass(frozen=True, slots=True)
class TitleMatch(Title):
    """A page that a search found."""

    alias: str = ""  # The alias that matched, where the title did not match as well.


@dataclass(frozen=True, slots=True)
class Reason:
    """Why a page is in a list: `text` is English; the other fields serve any language."""

    kind: ReasonKind
    text: str
    items: tuple[str, ...] = ()  # Words as written, or names of concepts, categories or pages.
    count: int = 0  # For the kinds that count pages.


@dataclass(slots=True, unsafe_hash=True)  # A frozen one takes four times as long to make.
class Related:
    """One page of a list. What its score means depends on the model."""

    id: str
    title: str
    score: float
    url: str | None = None
    reasons: tuple[Reason, ...] = ()
    fields: dict[str, Any] = field(default_factory=dict, hash=False)  # Such as a price.
    date: str | None = None  # These three are as the page publishes them. The date is ISO 8601.
    image: str | None = None
    summary: str | None = None


@dataclass(frozen=True, slots=True)
class RelatedList:
    """`id`, `title` and `url` are those of the first page asked about; empty for a text."""

    id: str
    title: str
    related: tuple[Related, ...]
    url: str | None = None
    note: str = ""  # Why the list is empty, when it is.
    more: bool = False  # Whether a larger offset would give more.


@dataclass(frozen=True, slots=True)
class PageInfo:
    """What `Index.page` tells of a page."""

    id: str
    title: str
    url: str | None
    aliases: tuple[str, ...]
    categories: tuple[str, ...]
    excerpt: str  # The start of its text, without markup.
    entries: int
    words: int
    in_links: int
    out_links: int
    scope: str = ""
    language: str = ""
    fields: dict[str, Any] = field(default_factory=dict, hash=False)
    date: str | None = None
    image: str | None = None
    summary: str | None = None


@dataclass(frozen=True, slots=True)
class LinkSuggestion:
    """`source` should link to `target`. A draft's `source` has an empty id."""

    source: Title
    target: Title
    score: float
    sentence: str = ""  # The source's sentence that mentions the target, if it has one.
    words: str = ""  # The words to link in that sentence.
    start: int = 0  # How many of its characters stand before those words.


@dataclass(frozen=True, slots=True)
class VectorIndex:
    """The FAISS inner-product index of one space."""

    space: str
    kind: str  # "exact", "compressed" or "clustered"
    vectors: int
    dimensions: int
    bytes: int


FEWEST_LISTS_TO_LEARN_FROM = 20


@dataclass(frozen=True, slots=True)
class Teaching:
    """What the last build learned from the site's see-also lists, pins, blocks and marks."""

    lists: int = 0  # The pages that have any.
    before: float | None = None  # nDCG@10 on them by the shipped ranker,
    after: float | None = None  # and by a correction that had not seen them. None: too few.
    used: bool = False

    @property
    def sentence(self) -> str:
        if self.before is None or self.after is None:
            return (
                f"nothing yet: {self.lists:,} pages have see-also lists or marks, "
                f"and it takes {FEWEST_LISTS_TO_LEARN_FROM}"
            )
        figures = f"nDCG {self.before:.3f} to {self.after:.3f} on lists held out"
        outcome = "in use" if self.used else "no clear gain, so not in use"
        return f"from {self.lists:,} pages' lists and marks: {figures}; {outcome}"


@dataclass(frozen=True, slots=True)
class Status:
    """What `Index.status` tells of a site."""

    language: str
    pages: int  # Hidden pages do not count.
    links: int
    orphans: int
    generation: str
    pending_changes: int  # Pages changed since the generation was built.
    ranker: Literal["site", "default"]  # "site" once `links` has learned weights of its own.
    encoder: str = ""  # The name of the sentence encoder that the index was built with, if any.
    indices: tuple[VectorIndex, ...] = ()
    teaching: Teaching = field(default_factory=Teaching)
    encoding_due: bool = False  # Whether the index still answers without its encoder's vectors.
    sources: tuple[SourceState, ...] = ()  # `indexing.sources_of` adds their paths and errors.
