"""A list before it has a form. The library, the server and the files each give it their own."""

from collections.abc import Iterable, Sequence
from itertools import repeat
from typing import NamedTuple

import numpy as np

from seealso.queries import Reason, Related, RelatedList
from seealso.sparse.kernels import Array
from seealso.storage.reads.facets import Card

SCORE_DIGITS = 6
_SCORE_STEPS = 10**SCORE_DIGITS

NO_PAGE = Card("", "", None, "", None, None, None, {})


class KeyedList(NamedTuple):
    """A `Listing` with the keys of its pages in place of their cards."""

    own: int
    keys: list[int]
    scores: list[float]
    more: bool
    note: str = ""
    reasons: Sequence[tuple[Reason, ...]] = ()


class Listing(NamedTuple):
    """Other queries share its cards, so never change their fields."""

    own: Card  # Of the first page asked about.
    cards: list[Card]
    scores: list[float]
    more: bool
    note: str = ""
    reasons: Sequence[tuple[Reason, ...]] = ()  # For each answer, if they were asked for.

    def answers(self) -> Iterable[tuple[Card, float, tuple[Reason, ...]]]:
        return zip(self.cards, self.scores, self.reasons or repeat(()), strict=False)

    def related_list(self) -> RelatedList:
        related = [
            Related(c.id, c.title, score, c.url, why, {**c.fields}, c.date, c.image, c.summary)
            for c, score, why in self.answers()
        ]
        own = self.own
        return RelatedList(own.id, own.title, tuple(related), own.url, self.note, self.more)


def rounded(scores: Array) -> Array:
    return np.rint(scores.astype(float) * _SCORE_STEPS) / _SCORE_STEPS
