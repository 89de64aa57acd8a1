"""The link predictor: text, links and mentions, weighed by a ranker that learned from links."""

import numpy as np

from seealso.cache import Lifetime, Slot
from seealso.generation.parts import Generation, Query
from seealso.links.predictor.candidates import LINKED_CANDIDATES
from seealso.links.predictor.features import EFFORT, NO_PAGES, Examined, Wanted, examine_page
from seealso.links.predictor.ranker import LOWEST_LOGIT, LinkRanker, ranker_of
from seealso.links.predictor.site_arrays import SiteArrays, site_arrays
from seealso.links.predictor.walk import DIRECTION, TEXT, Asker
from seealso.models.base import Model, Scored
from seealso.models.network import logits
from seealso.signals.links import IN, OUT
from seealso.sparse.kernels import Array, allocating_kernel
from seealso.storage.snapshot import Snapshot

_MIDPOINT, _TEMPERATURE = -4.0, 1.5
_DRAFT_LIFT, _DRAFT_LIFT_FROM = 12, 0.3
_BACK_LINK_BONUS = 0.7
_BEST_BACK_LINKS_PLACE = 5
# A page shows its own links already, and a hub's back-links would fill any list. So each further
# one of them has to be better by this much.
_OUT_LINK_STEP, _BACK_LINK_STEP = 0.7, 0.25


def as_scores(logit: Array) -> Array:
    """0.5 stands for odds of 1 in 55 that an author would link the two, 0.9 for 1 in 2."""
    return 0.5 + 0.5 * np.tanh((logit - _MIDPOINT) / (2 * _TEMPERATURE))


_SITE = Slot[SiteArrays](Lifetime.STATE)


class LinkPredictor(Model):
    floor = float(as_scores(np.array(LOWEST_LOGIT)))
    reranks = True

    def __init__(
        self, generation: Generation, snapshot: Snapshot, ranker: LinkRanker | None = None
    ) -> None:
        super().__init__(generation, snapshot)
        self._ranker = ranker or ranker_of(generation, snapshot)
        self._site = self._arrays_of(generation)

    def propose(self, query: Query, count: int, allowed: Array, exact: bool) -> Scored:
        reach = count if count > EFFORT.seeds else 0
        found = self._examine(query, Wanted(True, reach, allowed, NO_PAGES), exact)
        scored = Scored(found.pages, self._listed(query, found))
        return scored.where(allowed[found.pages]).best_first()

    def score(self, query: Query, others: Array) -> Array:
        found = self._examine(query, Wanted(True, 0, self._site.shown, others))
        return self._listed(query, found)[found.own :]

    def similarity(self, query: Query, others: Array) -> Array:
        """A pair's own score, without the adjustments that depend on whole lists."""
        found = self._examine(query, Wanted(False, 0, self._site.shown, others))
        features, directions = found.features[found.own :], found.directions[found.own :]
        logit = logits(self._ranker.network, features) + _BACK_LINK_BONUS * (directions != 0)
        in_common = features[:, :DIRECTION].any(axis=1) | (directions != 0)
        return (as_scores(logit) * in_common).astype(np.float32)

    def _arrays_of(self, generation: Generation) -> SiteArrays:
        return generation.cache.get(_SITE, lambda: site_arrays(generation, self._ranker.typical))

    def _examine(self, query: Query, wanted: Wanted, exact: bool = False) -> Examined:
        asker = Asker(self._arrays_of(query.source), query.row, query.page)
        return examine_page(self._site, asker, self.generation.facts.large, wanted, exact)

    def _listed(self, query: Query, found: Examined) -> Array:
        logit = logits(self._ranker.network, found.features)
        if query.page < 0:
            # Authors rarely link to a page's double, but it is what a pasted text asks for first.
            cosines = found.features[:, TEXT] ** 2
            logit += _DRAFT_LIFT * np.maximum(cosines - _DRAFT_LIFT_FROM, 0)
        _adjust(logit, found, self._ranker.exposure)
        return as_scores(logit)


@allocating_kernel
def _adjust(logit: Array, found: Examined, exposure: Array) -> None:
    """Adds exposure and the rules for linked pages to the logits.

    It compares only with the query's own candidates, so that no filter changes a score.
    """
    directions = found.directions
    adjusted = np.empty(len(logit), np.float32)
    best_back_link = -1
    for at in range(len(logit)):
        adjusted[at] = logit[at]
        if found.pages[at] < len(exposure):
            adjusted[at] += exposure[found.pages[at]]
        if directions[at] == 0:
            shared = 0.0
            for column in range(DIRECTION):
                shared += found.features[at, column]
            adjusted[at] = adjusted[at] if shared > 0 else -np.inf
            continue
        ahead = LINKED_CANDIDATES  # This stays for a page that only a wider search found.
        for other in range(found.own):
            ahead -= LINKED_CANDIDATES * (found.pages[other] == found.pages[at])
            alike = directions[other] != 0 and (directions[other] == IN) == (directions[at] == IN)
            ahead += alike and logit[other] > logit[at]
        step = _BACK_LINK_STEP if directions[at] == IN else _OUT_LINK_STEP
        adjusted[at] += _BACK_LINK_BONUS * (directions[at] != OUT) - step * ahead
        # An author's link is evidence enough to stay above the floor, in the ranker's order.
        adjusted[at] = max(adjusted[at], LOWEST_LOGIT + 0.01 + 0.2 / (1 + np.exp(-logit[at] / 4)))
        if at < found.own and directions[at] != OUT:
            best_back_link = (
                at
                if best_back_link < 0 or adjusted[at] > adjusted[best_back_link]
                else best_back_link
            )

    if best_back_link >= 0:
        level = np.inf
        for _ in range(_BEST_BACK_LINKS_PLACE):
            below = -np.inf
            for at in range(found.own):
                below = max(below, adjusted[at]) if adjusted[at] < level else below
            level = below
        for at in range(len(logit)):
            if found.pages[at] == found.pages[best_back_link]:
                adjusted[at] = max(adjusted[at], level + 0.01)
    for at in range(len(logit)):
        logit[at] = adjusted[at]
