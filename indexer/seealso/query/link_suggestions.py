"""Links that are not there and should be."""

from collections.abc import Callable
from functools import cache

import numpy as np

from seealso.generation.page_text import PageText
from seealso.generation.parts import Query
from seealso.models.base import Scored
from seealso.queries import LinkSuggestion, ListOptions, Title
from seealso.query.reader import SCORE_DIGITS, Reader
from seealso.signals.links import IN, OUT, linked
from seealso.signals.mentions import Mentions
from seealso.sparse import rows
from seealso.sparse.kernels import Array

_MENTIONS_WEIGHED = 200
_LEAST_SCORE = 0.45  # An editor's time is dearer than a reader's glance, so the floor is higher.
_DOUBT_LEFT_BY_A_MENTION = 0.6  # Words that are already there make the best place for a link.


def links_to(reader: Reader, query: Query, k: int) -> list[LinkSuggestion]:
    """The pages that should link to this one."""
    (target,) = reader.titles(query.pages)
    if not reader.table.recommendable[query.page]:
        return []
    settled = reader.choices(target.id, "from accepted", "from rejected", "block", "from block")

    @cache
    def mention(source: int) -> tuple[str, str]:
        return PageText(reader.snapshot, reader.generation.query(source)).mention(query.page)

    pages, scores = _ranked(reader, query, IN, settled, k, mention)
    return [
        LinkSuggestion(title, target, score, *mention(source))
        for source, title, score in zip(pages, reader.titles(pages), _rounded(scores), strict=True)
    ]


def links_from(reader: Reader, query: Query, k: int) -> list[LinkSuggestion]:
    """The links that this page, or this draft, lacks."""
    source = reader.titles(query.pages)[0] if query.page >= 0 else Title("", "")
    settled = reader.choices(source.id, "accepted", "rejected", "block", "from block")
    mention = cache(PageText(reader.snapshot, query).mention)
    pages, scores = _ranked(reader, query, OUT, settled, k, mention)
    return [
        LinkSuggestion(source, title, score, *mention(target))
        for target, title, score in zip(pages, reader.titles(pages), _rounded(scores), strict=True)
    ]


def _ranked(
    reader: Reader,
    query: Query,
    direction: int,
    settled: tuple[int, ...],
    k: int,
    mention: Callable[[int], tuple[str, str]],
) -> Scored:
    model, own = reader.model("links"), query.source[Mentions]
    allowed = reader.allowed(ListOptions()).copy()
    allowed[list(settled)] = allowed[query.pages[query.pages >= 0]] = False
    allowed[linked(query, direction)] = False
    mentions = rows.row(own.mentioned_by if direction == IN else own.mentioned, query.row)["id"]
    worded = mentions[allowed[mentions]][: max(k, _MENTIONS_WEIGHED)]
    pages = np.union1d(model.propose(query, k, allowed, exact=False).pages, worded)
    plain = model.similarity(query, pages)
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
