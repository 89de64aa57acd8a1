"""What a writer can ask of a live index. A `Page` is a change too: it adds or replaces the page,
except that entries with ids add or replace those entries alone.

A page is named by its id, title, alias or URL, or with `ById` by its id alone. Applying a change
twice does what applying it once does.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from msgspec import UNSET, UnsetType

from seealso.pages import FieldValue, Page

MAX_CHANGES = 10_000  # In one batch. `add` takes any number of pages.
MAX_BATCH_CHARACTERS = 64_000_000
MAX_TEXT_CHARACTERS = 16 * 2**20  # Of one entry.
MAX_NAME_CHARACTERS = 4_096  # Of an id, title, alias, category or request id.
MAX_FIELDS_BYTES = 2**16  # Of one page's fields, as JSON.
MAX_VECTOR_LENGTH = 8_192
REQUEST_ID_SECONDS = 24 * 3600  # How long a request id is remembered.


@dataclass(unsafe_hash=True, slots=True)
class MarkedPage(Page):
    """A page with the editors' choices about it, as a dump carries them. They are only added."""

    marks: tuple[tuple[str, str], ...] = ()  # The kind, and the other page's id if there is one.


@dataclass(unsafe_hash=True, slots=True)
class PageWithDigest(Page):
    """A page with its sender's digest of it, which the index lists until the page changes."""

    digest: str = ""


def marks_in(page: Page) -> tuple[tuple[str, str], ...]:
    return page.marks if isinstance(page, MarkedPage) else ()


@dataclass(frozen=True, slots=True)
class ById:
    """Names the page with exactly this id, and never one that has it as a title or alias."""

    id: str


@dataclass(frozen=True, slots=True)
class ByPath:
    """All pages, now or later, whose id or URL path matches this pattern, as in .gitignore."""

    pattern: str


PageName = str | ById
Pages = PageName | ByPath


@dataclass(frozen=True, slots=True)
class DeletePage:
    """Takes an id or a URL. It takes a title only if that is unlike every id, and no alias."""

    page: PageName


@dataclass(frozen=True, slots=True)
class DeleteEntry:
    entry_id: str


@dataclass(frozen=True, slots=True)
class Rename:
    """The old title stays as an alias, so that old links resolve."""

    page: PageName
    title: str


@dataclass(frozen=True, slots=True)
class Hide:
    """An editor's hide, which no import clears."""

    page: Pages
    on: bool = True


@dataclass(frozen=True, slots=True)
class NeverRecommend:
    """The page stands in no list, but keeps a list of its own."""

    page: Pages
    on: bool = True


@dataclass(frozen=True, slots=True)
class Pin:
    """`other` comes first in the list of `page`."""

    page: PageName
    other: PageName
    on: bool = True


@dataclass(frozen=True, slots=True)
class Block:
    """Neither page stands in the other's list."""

    page: PageName
    other: PageName
    on: bool = True


@dataclass(frozen=True, slots=True)
class JudgeLink:
    """An editor's answer to the suggestion that `source` link to `target`; None takes it back.

    With the `sentence` of the suggestion, the link is written into that sentence and no other.
    """

    source: PageName
    target: PageName
    verdict: Literal["accepted", "rejected"] | None
    sentence: str | UnsetType = UNSET  # Unset, it is no part of a request's digest.


@dataclass(frozen=True, slots=True)
class MarkAnswer:
    """An editor's opinion of `other` as an answer in the list of `page`; None takes it back.

    A bad one leaves that list at once, unless it is pinned. The next build learns from both.
    """

    page: PageName
    other: PageName
    mark: Literal["good", "bad"] | None


@dataclass(frozen=True, slots=True)
class SetFields:
    """Set these fields of a page and keep its others; None removes one. No text is analysed."""

    page: PageName
    fields: Mapping[str, FieldValue | None]


@dataclass(frozen=True, slots=True)
class Unless:
    """Fails its batch if this choice stands, so that one editor does not overrule another unawares.

    The pages are named by id, and a block counts in either direction.
    """

    kind: Literal["pin", "block", "accepted", "rejected", "good", "bad"]
    page: PageName
    other: PageName


Change = (
    Page
    | DeletePage
    | DeleteEntry
    | Rename
    | Hide
    | NeverRecommend
    | Pin
    | Block
    | JudgeLink
    | MarkAnswer
    | SetFields
    | Unless
)


@dataclass(frozen=True, slots=True)
class SourceState:
    """How the syncs of a source have gone. Times are in seconds since 1970, and 0 for never."""

    id: str
    name: str
    succeeded_at: float
    failed_at: float
    failing: bool  # The last sync failed.
    error: str  # Why, at `failed_at`.


@dataclass(frozen=True, slots=True)
class Receipt:
    """A batch is on disk, and the next query of every reader sees it."""

    position: int  # The head of the change log after it.
    changed: int  # How many pages it changed, or changed a choice about.
    missing: tuple[str, ...] = ()  # Pages and entries to delete that were not there.
    repeated: bool = False  # The request id was known: this is the first answer again.
