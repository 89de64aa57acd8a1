"""Links that are not there and should be."""

import numpy as np

from seealso.graph import links
from seealso.live.answering import SCORE_DIGITS, Answerer
from seealso.queries import LinkSuggestion, ListOptions
from seealso.ranking.model import Scored
from seealso.ranking.wording import Wording
from seealso.storage.snapshot import Snapshot
from seealso.vectors import rows
from seealso.vectors.kernels import Array

_MENTIONS_WEIGHED = 200
_LEAST_SCORE = 0.45  # An editor's time is dearer than a reader's glance, so the floor is higher.
_DOUBT_LEFT_BY_A_MENTION = 0.6  # Words that are already there make the best place for a link.


def links_to(answerer: Answerer, snapshot: Snapshot, page: int, k: int) -> list[LinkSuggestion]:
    """The pages that should link to this one."""
    generation = answerer.generation
    (target,) = answerer.titles(snapshot, [page])
    if not generation.roster.recommendable[page]:
        return []
    settled = answerer.choices(
        snapshot, target.id, "from accepted", "from rejected", "block", "from block"
    )
    found = _ranked(answerer, snapshot, page, links.IN, settled, k)
    return [
        LinkSuggestion(title, target, score, *Wording(snapshot, generation, source).mention(page))
        for source, title, score in zip(
            found.pages, answerer.titles(snapshot, found.pages), _rounded(found.scores), strict=True
        )
    ]


def links_from(
    answerer: Answerer, snapshot: Snapshot, page: int, k: int, draft: str | None = None
) -> list[LinkSuggestion]:
    """The links that this page, or this draft, lacks."""
    (source,) = answerer.titles(snapshot, [page])
    settled = answerer.choices(snapshot, source.id, "accepted", "rejected", "block", "from block")
    found = _ranked(answerer, snapshot, page, links.OUT, settled, k)
    wording = Wording(snapshot, answerer.generation, page, draft)
    return [
        LinkSuggestion(source, title, score, *wording.mention(target))
        for target, title, score in zip(
            found.pages, answerer.titles(snapshot, found.pages), _rounded(found.scores), strict=True
        )
    ]


def _ranked(
    answerer: Answerer,
    snapshot: Snapshot,
    page: int,
    direction: int,
    settled: tuple[int, ...],
    k: int,
) -> Scored:
    site, blend = answerer.generation.site, answerer.model("blend")
    allowed = answerer.allowed(snapshot, ListOptions()).copy()
    allowed[[page, *settled]] = allowed[links.neighbours(site.links, page, direction)] = False
    mentions = rows.row(site.mentioned_by if direction == links.IN else site.mentions, page)["id"]
    worded = mentions[allowed[mentions]][: max(k, _MENTIONS_WEIGHED)]
    pages = np.union1d(blend.propose(page, k, allowed, exact=False).pages, worded)
    scores = blend.similarity(page, pages)
    scores = np.where(np.isin(pages, mentions), 1 - _DOUBT_LEFT_BY_A_MENTION * (1 - scores), scores)
    return Scored(pages, scores).where(scores >= _LEAST_SCORE).best_first().where(slice(k))


def _rounded(scores: Array) -> list[float]:
    return [round(score, SCORE_DIGITS) for score in scores.tolist()]
