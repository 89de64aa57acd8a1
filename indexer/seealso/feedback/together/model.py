"""What visitors take with a page: its baskets, with content filling in where they are few."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from seealso.cache import Lifetime, Slot
from seealso.feedback.events.event_log import EventLog, LoggedEvents, event_log
from seealso.feedback.together.evidence import AlikeItems, Evidence, learn_weights
from seealso.generation.page_text import PageText
from seealso.generation.pages import PageTable
from seealso.generation.parts import Generation, Query
from seealso.models.base import NOTHING, Model, Scored
from seealso.models.blend.model import Blend
from seealso.models.blend.neighbours import NEAREST
from seealso.models.paper import Trm
from seealso.queries import Reason
from seealso.sparse.kernels import Array
from seealso.storage.snapshot import Snapshot

NEIGHBOURS = 50
WORDS_SHARE = 0.6  # Two pages' likeness is this much words, and the rest relatedness.
LEAST_COSINE = 0.05
LEAST_TOLD = 3  # A reason gives no smaller number of visitors.
_EVENT_LOG = Slot[EventLog](Lifetime.GENERATION)


class _Known(NamedTuple):
    item: int
    evidence: Evidence
    found: Scored  # In the order of page numbers.


class Together(Model):
    def __init__(self, generation: Generation, snapshot: Snapshot) -> None:
        super().__init__(generation, snapshot)
        self._table = generation[PageTable]
        self._words, self._blend = Trm(generation, snapshot), Blend(generation, snapshot)
        self._known: dict[tuple[int, int], _Known] = {}

    @cached_property
    def logged(self) -> LoggedEvents:
        log = self.generation.cache.get(_EVENT_LOG, lambda: event_log(self.snapshot.folder))
        return log.at(self.snapshot)

    def propose(self, query: Query, count: int, allowed: Array, exact: bool) -> Scored:
        found = self._about(query).found
        found = found.where(allowed[found.pages])
        if len(found.pages) < count:  # Filters have left few, so more are sought by content.
            more = self._words.propose(query, count, allowed, exact).pages
            pages = np.union1d(found.pages, more)
            found = Scored(pages, self.score(query, pages))
        return found.best_first().where(slice(count))

    def score(self, query: Query, others: Array) -> Array:
        _, evidence, found = self._about(query)
        listed = np.isin(others, found.pages)
        scores = np.zeros(len(others), np.float32)
        scores[listed] = found.scores[np.searchsorted(found.pages, others[listed])]
        if len(rest := others[~listed]):
            likeness = self._likeness(query, rest, NOTHING)
            scores[~listed] = evidence.scores(self.logged.weights, self._items(rest), likeness)
        return scores

    def reasons(self, asked: PageText, pages: Array) -> list[list[Reason]]:
        item, evidence, _ = self._about(asked.query)
        visitors, found = self.logged.baskets.visitors_with(item), super().reasons(asked, pages)
        for other, reasons in zip(self._items(pages).tolist(), found, strict=True):
            if (count := int(visitors[other])) >= LEAST_TOLD:
                text = f"taken together by {count:,} visitors"
                reasons.insert(0, Reason("taken_together", text, count=count))
            elif count or evidence.lent[:, other].any():
                text = "taken together with this page, or with pages like it"
                reasons.append(Reason("taken_together", text))
        return found

    def learn_weights(self) -> str:
        """The weights that suit the stored events, as JSON."""
        pages = self._table.numbers_of(self.logged.pages)

        def neighbours(item: int) -> AlikeItems:
            if pages[item] < 0:
                return AlikeItems(np.zeros(0, int), np.zeros(0))
            return self._neighbours(self.generation.query(pages[item]))[1]

        return learn_weights(self.logged.baskets, neighbours)

    def _neighbours(self, query: Query) -> tuple[Array, AlikeItems]:
        """The pages nearest in content, and the same as items."""
        shown = self._table.shown.copy()
        shown[query.pages[query.pages >= 0]] = False
        related = self._blend.propose(query, NEAREST, shown, exact=False)
        related = related.where(related.scores >= self._blend.floor)
        pages = np.union1d(
            self._words.propose(query, NEIGHBOURS, shown, False).pages, related.pages
        )
        near = Scored(pages, self._likeness(query, pages, related)).best_first()
        near = near.where(near.scores > 0)
        return near.pages, AlikeItems(self._items(near.pages), near.scores)

    def _likeness(self, query: Query, pages: Array, related: Scored) -> Array:
        """How alike the pages are to the one that asks. They ascend, and hold all `related`."""
        cosines = self._words.score(query, pages.astype(np.int32))
        likeness = WORDS_SHARE * cosines * (cosines >= LEAST_COSINE)
        likeness[np.searchsorted(pages, related.pages)] += (1 - WORDS_SHARE) * related.scores
        return likeness

    def _about(self, query: Query) -> _Known:
        key = (id(query.source), query.row)
        if key not in self._known:
            item = int(self._items(query.pages)[0]) if query.page >= 0 else 0
            pages, near = self._neighbours(query)
            evidence = Evidence(self.logged.baskets, item, near)
            reached = self._table.numbers_of(self.logged.pages[evidence.items[len(pages) :]])
            scores = evidence.scores(self.logged.weights, evidence.items, evidence.likeness)
            found = Scored(np.append(pages, reached), scores.astype(np.float32))
            found = found.where(found.pages >= 0)
            self._known[key] = _Known(item, evidence, found.where(np.argsort(found.pages)))
        return self._known[key]

    def _items(self, pages: Array) -> Array:
        return self.logged.items_of(self._table.keys[pages])
