"""The default model: text, links and mentions, weighed by a ranker that learned from links."""

import numpy as np

from seealso.graph.links import IN, OUT
from seealso.ranking.candidates import LINKED_CANDIDATES
from seealso.ranking.features import Examined, Wanted, examine
from seealso.ranking.generation import Generation
from seealso.ranking.model import Model, Scored
from seealso.ranking.network import logits
from seealso.ranking.signals import DIRECTION, TEXT, Effort, Scratch, new_scratch
from seealso.ranking.site import Site
from seealso.sparse.kernels import Array, kernel
from seealso.sparse.postings import EXHAUSTIVE

EFFORT = Effort(postings=8_000, nearest=64, seeds=40, fan_out=300, candidates=128)
# A build ranks every page, and `exposure` holds only if it does so just as queries do.
LARGE_SITE_EFFORT = Effort(postings=4_000, nearest=48, seeds=24, fan_out=200, candidates=120)
LOWEST_LOGIT = -8.5  # Odds of 1 in 5,000 that an author would link the two.

_EXACT_CANDIDATES = 1_500
_NONE = np.empty(0, np.int32)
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


class Examiner:
    """Gathers candidates and their features, in working memory of its own."""

    def __init__(self, large: bool) -> None:
        self._quick = LARGE_SITE_EFFORT if large else EFFORT
        self._exact = self._quick._replace(postings=EXHAUSTIVE, candidates=_EXACT_CANDIDATES)
        self._scratch = new_scratch(0, 0, 0)

    def __call__(
        self,
        site: Site,
        page: int,
        *,
        linked: bool = False,
        reach: int = 0,
        allowed: Array | None = None,
        given: Array = _NONE,
        exact: bool = False,
    ) -> Examined:
        wanted = Wanted(linked, reach, site.shown if allowed is None else allowed, given)
        effort = self._exact if exact else self._quick
        return examine(site, int(page), effort, wanted, self._fitted(site))

    def _fitted(self, site: Site) -> Scratch:
        held = self._scratch
        pages, terms = len(site.pages), len(site.postings.built.bounds)
        categories = len(site.members.bounds)
        if (
            pages > len(held.slot_of)
            or terms > len(held.counts)
            or categories > len(held.categories)
        ):
            self._scratch = new_scratch(2 * pages, 2 * terms, 2 * categories)
        return self._scratch


class Blend(Model):
    floor = float(as_scores(np.array(LOWEST_LOGIT)))

    def __init__(self, generation: Generation) -> None:
        super().__init__(generation)
        self._examine = Examiner(generation.large)

    def propose(self, page: int, count: int, allowed: Array, exact: bool) -> Scored:
        site = self.generation.site
        reach = count if count > EFFORT.seeds else 0
        found = self._examine(site, page, linked=True, reach=reach, allowed=allowed, exact=exact)
        return (
            Scored(found.pages, self._listed(page, found)).where(allowed[found.pages]).best_first()
        )

    def score(self, page: int, others: Array) -> Array:
        found = self._examine(self.generation.site, page, linked=True, given=others)
        return self._listed(page, found)[found.own :]

    def similarity(self, page: int, others: Array) -> Array:
        """Without what depends on the rest of a list, or on other lists."""
        found = self._examine(self.generation.site, page, given=others)
        features, directions = found.features[found.own :], found.directions[found.own :]
        logit = logits(self.generation.network, features) + _BACK_LINK_BONUS * (directions != 0)
        in_common = features[:, :DIRECTION].any(axis=1) | (directions != 0)
        return (as_scores(logit) * in_common).astype(np.float32)

    def _listed(self, page: int, found: Examined) -> Array:
        logit = logits(self.generation.network, found.features)
        if not self.generation.site.shown[page]:
            # Authors rarely link to a page's double, but it is what a pasted text asks for first.
            cosines = found.features[:, TEXT] ** 2
            logit += _DRAFT_LIFT * np.maximum(cosines - _DRAFT_LIFT_FROM, 0)
        _adjust(logit, found, self.generation.site.exposure)
        return as_scores(logit)


@kernel
def _adjust(logit: Array, found: Examined, exposure: Array) -> None:
    """Compare with the query's own candidates only, so that no filter changes a score."""
    directions = found.directions
    adjusted = np.empty(len(logit), np.float32)
    best_back_link = -1
    for at in range(len(logit)):
        adjusted[at] = logit[at] + exposure[found.pages[at]]
        if directions[at] == 0:
            shared = 0.0
            for column in range(DIRECTION):
                shared += found.features[at, column]
            adjusted[at] = adjusted[at] if shared > 0 else -np.inf
            continue
        ahead = LINKED_CANDIDATES  # For one that only a wider reach has found.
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
