"""What every model can do."""

from abc import ABC, abstractmethod
from typing import NamedTuple, Self

import numpy as np

from seealso.generation.page_text import PageText
from seealso.generation.parts import Generation, Query
from seealso.queries import Reason, ReasonKind
from seealso.signals import SIGNALS
from seealso.sparse.kernels import Array
from seealso.storage.snapshot import Snapshot

_PLAIN_REASONS: tuple[ReasonKind, ...] = (
    *("links_here", "mentions_this", "linked_from_here", "mentioned_here", "shared_words"),
    *("linked_from_same", "links_to_same", "shared_categories", "shared_concepts"),
)


class Scored(NamedTuple):
    pages: Array
    scores: Array

    def where(self, chosen: Array | slice) -> Self:
        return type(self)(self.pages[chosen], self.scores[chosen])

    def best_first(self) -> Self:
        """Ties go by page number, which follows the order of ids."""
        return self.where(np.lexsort((self.pages, -self.scores)))


NOTHING = Scored(np.empty(0, np.int32), np.empty(0, np.float32))


class Model(ABC):
    """Scores pages for one that asks. It is made for one snapshot, and changes nothing."""

    floor = 1e-6  # The lowest score that a list shows by default.
    self_similarity: float | None = 1.0  # None: whatever `score` gives.
    # Whether a short list comes from candidates that no filter changes. Such a model has to be
    # asked for more before its list is known to end, and its near copies take one slot.
    reranks = False
    stores_lists = False  # Whether those candidates are stored, and never hold the page itself.
    ends_at_floor = False  # Whether several of those below the floor show that no more are above.

    def __init__(self, generation: Generation, snapshot: Snapshot) -> None:
        self.generation, self.snapshot = generation, snapshot

    @abstractmethod
    def propose(self, query: Query, count: int, allowed: Array, exact: bool) -> Scored:
        """The best `count` allowed pages or more, best first, as far as there are any."""

    @abstractmethod
    def score(self, query: Query, others: Array) -> Array:
        """How related each of the others is, as `propose` would score it."""

    def adjusted(self, query: Query, found: Scored, allowed: Array) -> Scored:
        """A last say on what `propose` found, for the list of one page alone."""
        return found

    def similarity(self, query: Query, others: Array) -> Array:
        """One direction of a pair's similarity."""
        return self.score(query, others)

    def similarities(self, pages: Array, others: Array) -> Array:
        """The same from each of these pages to the other in its place."""
        found, order = np.zeros(len(pages)), np.argsort(pages, kind="stable")
        distinct, starts = np.unique(pages[order], return_index=True)
        for page, places in zip(distinct, np.split(order, starts[1:]), strict=False):
            found[places] = self.similarity(self.generation.query(page), others[places])
        return found

    def reasons(self, asked: PageText, pages: Array) -> list[list[Reason]]:
        """For each page, what it has in common with the one that asks."""
        signals = [self.generation[kind] for kind in SIGNALS]
        found = (
            {reason.kind: reason for signal in signals for reason in signal.reasons(asked, page)}
            for page in pages.tolist()
        )
        return [[reasons[kind] for kind in _PLAIN_REASONS if kind in reasons] for reasons in found]
