"""What a writer can ask of a live index. A `Page` is a change too: it adds or replaces the page,
except that entries with ids add or replace those entries alone.

Pages are named by id, title or alias. Applying a change twice does what applying it once does.
"""

from dataclasses import dataclass
from typing import Literal

from seealso.pages import Page


@dataclass(frozen=True, slots=True)
class DeletePage:
    page: str


@dataclass(frozen=True, slots=True)
class DeleteEntry:
    entry_id: str


@dataclass(frozen=True, slots=True)
class Rename:
    """The old title stays as an alias, so that old links resolve."""

    page: str
    title: str


@dataclass(frozen=True, slots=True)
class Hide:
    """An editor's hide, which no import clears."""

    page: str
    on: bool = True


@dataclass(frozen=True, slots=True)
class NeverRecommend:
    """The page stands in no list, but keeps a list of its own."""

    page: str
    on: bool = True


@dataclass(frozen=True, slots=True)
class Pin:
    """`other` comes first in the list of `page`."""

    page: str
    other: str
    on: bool = True


@dataclass(frozen=True, slots=True)
class Block:
    """Neither page stands in the other's list."""

    page: str
    other: str
    on: bool = True


@dataclass(frozen=True, slots=True)
class JudgeLink:
    """An editor's answer to the suggestion that `source` link to `target`; None takes it back."""

    source: str
    target: str
    verdict: Literal["accepted", "rejected"] | None


Change = (
    Page | DeletePage | DeleteEntry | Rename | Hide | NeverRecommend | Pin | Block | JudgeLink
)
