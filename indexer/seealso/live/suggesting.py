"""Links that are not there and should be."""

from collections.abc import Callable
from functools import cache

import numpy as np

from seealso.graph import links
from seealso.live.answering import SCORE_DIGITS, Answerer
from seealso.queries import LinkSuggestion, ListOptions
from seealso.ranking.model import Scored
from seealso.ranking.wording import Wording
from seealso.sparse import rows
from seealso.sparse.kernels import Array
from seealso.storage.snapshot import Snapshot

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
    mention = cache(lambda source: Wording(snapshot, generation, source).mention(page))
    found = _ranked(answerer, snapshot, page, links.IN, settled, k, mention)
    return [
        LinkSuggestion(title, target, score, *mention(source))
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
    mention = cache(Wording(snapshot, answerer.generation, page, draft).mention)
    found = _ranked(answerer, snapshot, page, links.OUT, settled, k, mention)
    return [
        LinkSuggestion(source, title, score, *mention(target))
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
    mention: Callable[[int], tuple[str, str]],
) -> Scored:
    site, blend = answerer.generation.site, answerer.model("blend")
    allowed = answerer.allowed(snapshot, ListOptions()).copy()
    allowed[[page, *settled]] = allowed[links.neighbours(site.links, page, direction)] = False
    mentions = rows.row(site.mentioned_by if direction == links.IN else site.mentions, page)["id"]
    worded = mentions[allowed[mentions]][: max(k, _MENTIONS_WEIGHED)]
    pages = np.union1d(blend.propose(page, k, allowed, exact=False).pages, worded)
    plain = blend.similarity(page, pages)
    mentioned = np.isin(pages, mentions)
    scores = np.where(mentioned, 1 - _DOUBT_LEFT_BY_A_MENTION * (1 - plain), plain)
    # Only mentions that can reach the list are read, to see that their words are the name.
    kept = 0
    for at in np.lexsort((pages, -scores)):
        if kept == k or scores[at] < _LEAST_SCORE:
            break
        if mentioned[at] and not any(mention(pages[at])):
            scores[at] = plain[at]
        else:
            kept += 1
    return Scored(pages, scores).where(scores >= _LEAST_SCORE).best_first().where(slice(k))


def _rounded(scores: Array) -> list[float]:
    return [round(score, SCORE_DIGITS) for score in scores.tolist()]
