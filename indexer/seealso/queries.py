"""The options of a query and the shapes of its answers."""

from dataclasses import dataclass
from typing import Literal, get_args

from seealso.errors import BadInput, TooLarge

Model = Literal["blend", "links", "trm", "con", "bck", "ref", "rnd"]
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
    "shared_neighbours",
    "taken_together",
]
MODELS: tuple[Model, ...] = get_args(Model)

MAX_K = 1_000
MAX_OFFSET = 10_000
MAX_EXAMPLES = 100
MAX_QUERY_CHARACTERS = 1_000_000


@dataclass(frozen=True, slots=True)
class ListOptions:
    """How to rank and filter a list. A filter changes no score."""

    k: int = 10
    offset: int = 0  # Paging: skip this many.
    model: Model = "blend"
    exclude_linked: ExcludeLinked = "none"  # "out": pages that this one links to; "both" ways.
    exclude: tuple[str, ...] = ()  # Ids or titles to leave out; unknown ones are ignored.
    categories: tuple[str, ...] = ()  # Answers have at least one of these,
    exclude_categories: tuple[str, ...] = ()  # and none of these.
    max_in_links: int | None = None
    targets: bool = False  # Only targets as answers and, in an export, as queries.
    min_score: float | None = None  # None: the model's own floor.
    diversity: float = 0.0  # 0 to 1: how far to avoid answers that resemble earlier ones.
    keep_copies: bool = False  # Give each near copy its own slot.
    exact: bool = False  # No approximate search.
    reasons: bool = False

    def __post_init__(self) -> None:
        for name, allowed in (("model", MODELS), ("exclude_linked", get_args(ExcludeLinked))):
            if getattr(self, name) not in allowed:
                choices = ", ".join(allowed)
                raise BadInput(f"{name} must be one of {choices}, not {getattr(self, name)!r}")
        for name in ("exclude", "categories", "exclude_categories"):
            value = getattr(self, name)
            object.__setattr__(self, name, (value,) if isinstance(value, str) else tuple(value))
        check_page_size(self.k, self.offset)
        if self.max_in_links is not None and self.max_in_links < 0:
            raise BadInput(f"max_in_links must be at least 0, not {self.max_in_links}")
        if self.min_score is not None and not self.min_score >= 0:
            raise BadInput(f"min_score must be at least 0, not {self.min_score}")
        if not 0 <= self.diversity <= 1:
            raise BadInput(f"diversity must lie in 0 to 1, not {self.diversity}")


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
class Reason:
    """Why a page is in a list: `text` is English; the other fields serve any language."""

    kind: ReasonKind
    text: str
    items: tuple[str, ...] = ()  # Words as written, or names of concepts, categories or pages.
    count: int = 0  # For the kinds that count pages.


@dataclass(frozen=True, slots=True)
class Related:
    id: str
    title: str
    score: float
    url: str | None = None
    reasons: tuple[Reason, ...] = ()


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


@dataclass(frozen=True, slots=True)
class LinkSuggestion:
    """`source` should link to `target`. A draft's `source` has an empty id."""

    source: Title
    target: Title
    score: float
    sentence: str = ""  # Of the source, where one mentions the target,
    words: str = ""  # and the words in it to link.


@dataclass(frozen=True, slots=True)
class Status:
    language: str
    pages: int  # That readers may see.
    links: int
    orphans: int
    generation: str
    pending_changes: int  # Pages changed since the generation was built.
    ranker: Literal["site", "default"]  # Whose weights the blend uses.
