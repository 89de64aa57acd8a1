"""What a build or a fit can be told. The defaults need no tuning, and shrink on small sites."""

from dataclasses import dataclass
from typing import Literal, get_args

from seealso.errors import BadInput

RatingModel = Literal["blend", "filled", "item-knn"]
RATING_MODELS: tuple[RatingModel, ...] = get_args(RatingModel)

_SMALL_SITE_PAGES = 40_000


@dataclass(frozen=True, slots=True)
class Settings:
    """Stored with the index, so that a rebuild uses them again."""

    skip_terms: int = 100  # `trm` and `con` leave out this many of the most frequent terms,
    terms: int = 20_000  # and use this many of the next.
    concepts: int = 20_000  # ESA concepts: the pages with most in-links
    concept_words: int = 100  # among those of this many words or more.
    targets: int = 10_000  # Targets: the longest pages
    target_in_links: int = 5  # among those with at most this many in-links.
    large_site: bool | None = None  # Force or forbid the search of large sites; None: by size.
    encoder: str = "auto"  # The sentence encoder: "auto", "none", a model's name or its folder.

    def is_large(self, pages: int) -> bool:
        return pages > _SMALL_SITE_PAGES if self.large_site is None else self.large_site

    def __post_init__(self) -> None:
        for name, least in (
            ("skip_terms", 0),
            ("terms", 1),
            ("concepts", 1),
            ("concept_words", 0),
            ("targets", 1),
            ("target_in_links", 0),
        ):
            if getattr(self, name) < least:
                raise BadInput(f"{name} must be at least {least}, not {getattr(self, name)}")
