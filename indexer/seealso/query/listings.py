"""A list before it has a form. The library, the server and the files each give it their own."""

from collections.abc import Iterable, Sequence
from itertools import repeat
from math import floor
from typing import NamedTuple

from seealso.queries import Reason, Related, RelatedList
from seealso.storage.reads.facets import Card

SCORE_DIGITS = 6
_SCORE_STEPS = 10**SCORE_DIGITS

NO_PAGE = Card("", "", None, "", None, None, None, {})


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


def rounded(scores: Iterable[float]) -> list[float]:
    """`round` takes five times as long."""
    return [floor(score * _SCORE_STEPS + 0.5) / _SCORE_STEPS for score in scores]
