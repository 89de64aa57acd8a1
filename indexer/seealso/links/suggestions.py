"""Links that are not there and should be: mentions that the site's writers would link, and pages
that the model `links` ranks high although nothing names them.
"""

import numpy as np

from seealso.cache import Lifetime, Slot
from seealso.generation.parts import Query
from seealso.links.mentions.finder import (
    MentionFinder,
    PageProse,
    Place,
    Wanted,
    draft_prose,
    stored_prose,
)
from seealso.links.mentions.scores import LEAST_SCORE, UNPROVEN, best_places, quotation
from seealso.links.predictor.model import LinkPredictor
from seealso.links.predictor.ranker import shipped_ranker
from seealso.models.base import Model
from seealso.queries import SCORE_DIGITS, LinkSuggestion, Title
from seealso.query.reader import Reader
from seealso.signals.links import IN, OUT, Links, linked
from seealso.signals.mentions import Mentions
from seealso.sparse import tables
from seealso.sparse.kernels import Array

ScoredPlace = tuple[float, Place | None]
Found = dict[int, ScoredPlace]  # By page number.

_SOURCES_READ = 30  # Pages that mention the target are read: this many more than were asked for.
_SPARE_FINDS = 10  # Or until this many more than that have words to link.
_NEWCOMERS_LINKS = 2  # A page with no more in-links than this counts as new.
_WORDLESS = 10  # At most this many pages are proposed without words to link.
_WORDLESS_SHARE = 0.75  # Of UNPROVEN, so that a link with words comes first.
_MOST_PAGES_TRAINED = 1_000
_FINDER = Slot[MentionFinder](Lifetime.GENERATION)


def finder_of(reader: Reader) -> MentionFinder:
    def times_named() -> Array:
        mentioning = tables.lengths(reader.generation[Mentions].mentioned_by)
        return np.bincount(reader.table.keys, mentioning[: len(reader.table.keys)])

    return reader.generation.cache.get(_FINDER, lambda: MentionFinder(reader.snapshot, times_named))


def links_to(reader: Reader, query: Query, k: int) -> list[LinkSuggestion]:
    """The pages that should link to this one."""
    (target,) = reader.titles(query.pages)
    if not reader.table.recommendable[query.page]:
        return []
    settled = reader.choices(target.id, "from accepted", "from rejected", "block", "from block")
    allowed = _allowed(reader, query, [*settled, *linked(query, IN)])
    found = _wordless(reader, query, allowed)
    sources = tables.row(query.source[Mentions].mentioned_by, query.row)["id"]
    sources = sources[allowed[sources]][: 10 * (k + _SOURCES_READ)].astype(np.int32)
    closest = np.argsort(-_predictor(reader).similarity(query, sources), kind="stable")
    finds = 0
    wanted = finder_of(reader).naming(reader.snapshot, int(reader.table.keys[query.page]))
    for source in sources[closest[: k + _SOURCES_READ]].tolist():
        asking = reader.generation.query(source)
        worded = _worded(reader, asking, _prose(reader, source, wanted), only=query.page)
        if query.page in worded:
            found[source] = _joined(worded[query.page], found.get(source))
            if (finds := finds + (worded[query.page][0] >= LEAST_SCORE)) == k + _SPARE_FINDS:
                break
    return [LinkSuggestion(best[0], target, *best[1:]) for best in _best(reader, found, k)]


def links_from(
    reader: Reader, query: Query, k: int, draft: str | None = None
) -> list[LinkSuggestion]:
    """The links that this page, or this draft, lacks."""
    if draft is None:
        source, document = reader.titles(query.pages)[0], _prose(reader, query.page)
    else:
        source, document = (
            Title("", ""),
            draft_prose(reader.snapshot, draft, reader.snapshot.language),
        )
    settled = reader.choices(source.id, "accepted", "rejected", "block", "from block")
    allowed = _allowed(
        reader, query, [*settled, *linked(query, OUT), *reader.numbers(document.linked)]
    )
    found = _wordless(reader, query, allowed)
    for page, worded in _worded(reader, query, document).items():
        if allowed[page]:
            found[page] = _joined(worded, found.get(page))
    return [LinkSuggestion(source, *rest) for rest in _best(reader, found, k)]


def _predictor(reader: Reader) -> Model:
    """On a larger site, training its own ranker would be most of the first call's wait."""
    generation = reader.generation
    if generation.facts.pages <= _MOST_PAGES_TRAINED:
        return reader.model("links")
    return LinkPredictor(generation, reader.snapshot, shipped_ranker(generation))


def _allowed(reader: Reader, query: Query, settled: list[int]) -> Array:
    """A link stays in its page's language or version."""
    table = reader.table
    allowed = table.recommendable.copy()
    if query.page >= 0:
        allowed &= table.scopes == table.scopes[query.page]
        allowed[query.page] = False
    allowed[settled] = False
    return allowed


def _prose(reader: Reader, page: int, wanted: Wanted | None = None) -> PageProse:
    key = int(reader.table.keys[page])
    return stored_prose(reader.snapshot, key, reader.snapshot.language_of(key), wanted)


def _wordless(reader: Reader, query: Query, allowed: Array) -> Found:
    model = _predictor(reader)
    pages = model.propose(query, _WORDLESS, allowed, exact=False).pages[:_WORDLESS]
    scores = _WORDLESS_SHARE * UNPROVEN * model.similarity(query, pages)
    return {
        page: (score, None) for page, score in zip(pages.tolist(), scores.tolist(), strict=True)
    }


def _worded(reader: Reader, query: Query, document: PageProse, only: int | None = None) -> Found:
    """The pages that the document names. With `only`, that page and its namesakes."""
    table = reader.table
    likely = table.keys[tables.row(query.source[Mentions].mentioned, query.row)["id"]].tolist()
    target = None if only is None else int(table.keys[only])
    places = finder_of(reader).places(reader.snapshot, document, likely, target)
    if not places:
        return {}
    pages = np.array(reader.numbers({place.target for place in places}), np.int32)
    pages = pages[_allowed(reader, query, [])[pages]]
    if not len(pages):
        return {}
    keys, scores = table.keys[pages], _predictor(reader).similarity(query, pages)
    newcomers = set(keys[reader.generation[Links].in_links[pages] <= _NEWCOMERS_LINKS].tolist())
    best = best_places(places, dict(zip(keys.tolist(), scores.tolist(), strict=True)), newcomers)
    return {reader.number(key): scored for key, scored in best.items()}


def _joined(worded: ScoredPlace, wordless: ScoredPlace | None) -> ScoredPlace:
    """The higher score, with the words if they are at least half as good as they need be."""
    if wordless is None or worded[0] >= wordless[0]:
        return worded
    return wordless[0], worded[1] if worded[0] >= LEAST_SCORE / 2 else None


def _best(reader: Reader, found: Found, k: int) -> list[tuple[Title, float, str, str, int]]:
    pages = sorted(
        (page for page in found if found[page][0] >= LEAST_SCORE),
        key=lambda page: (-found[page][0], page),
    )[:k]
    return [
        (title, round(score, SCORE_DIGITS), *(quotation(place) if place else ("", "", 0)))
        for title, (score, place) in zip(
            reader.titles(pages), map(found.__getitem__, pages), strict=True
        )
    ]
