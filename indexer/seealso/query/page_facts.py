"""Facts about pages and the site, as readers may see them."""

from itertools import compress
from operator import attrgetter
from typing import Literal

import numpy as np

from seealso.models.teaching.correction import Correction
from seealso.queries import PageInfo, Status, Title, VectorIndex
from seealso.query.reader import Reader
from seealso.signals.links import OUT, Links, linked
from seealso.signals.meaning import Meaning
from seealso.signals.spaces import spaces_of
from seealso.sparse.kernels import Array
from seealso.storage.generations import is_provisional
from seealso.storage.provenance import known_sources
from seealso.storage.reads import page_facts
from seealso.storage.snapshot import Snapshot

_EXCERPT_CHARACTERS = 300
_ROWS_AT_ONCE = 1_000
_FROM_THE_CARD = ("id", "title", "url", "scope", "date", "image", "summary")


def page_ids(reader: Reader, only_targets: bool = False) -> list[str]:
    ids = page_facts.visible_ids(reader.snapshot)
    numbers = reader.table.numbers_of(np.array(list(ids), np.int64))
    wanted = (reader.generation[Links].targets if only_targets else reader.table.shown)[numbers]
    return list(compress(ids.values(), wanted))


def page_info(reader: Reader, key: int) -> PageInfo:
    snapshot, query = reader.snapshot, reader.page(key)
    (card,) = reader.cards([key])
    return PageInfo(
        **{name: getattr(card, name) for name in _FROM_THE_CARD},
        fields={**card.fields},
        language=snapshot.language_of(key),
        aliases=tuple(page_facts.aliases(snapshot, key)),
        categories=tuple(page_facts.categories(snapshot, key)),
        excerpt=_excerpt(snapshot, key),
        entries=page_facts.entry_count(snapshot, key),
        words=int(reader.table.lengths[query.page]),
        in_links=int(reader.generation[Links].in_links[query.page]),
        out_links=len(linked(query, OUT)),
    )


def _excerpt(snapshot: Snapshot, key: int) -> str:
    text = page_facts.opening(snapshot, key, _EXCERPT_CHARACTERS + 1)
    if len(text) <= _EXCERPT_CHARACTERS:
        return text
    return text[:_EXCERPT_CHARACTERS].rsplit(" ", 1)[0] + " …"


def orphans(reader: Reader, k: int, after: str) -> list[Title]:
    lonely = orphaned(reader)
    count = int(np.count_nonzero(lonely))
    if count**2 <= k * len(lonely):  # Then they are fewer than the pages that hold k of them.
        titles = sorted(reader.titles(np.flatnonzero(lonely)), key=attrgetter("id"))
        return [title for title in titles if title.id > after][:k]
    found: list[Title] = []
    step = min(k * len(lonely) // count + k, _ROWS_AT_ONCE)
    while len(found) < k and (pages := page_facts.titles_after(reader.snapshot, after, step)):
        titles = list(pages.values())
        found += compress(titles, lonely[reader.table.numbers_of(np.array(list(pages), np.int64))])
        after = titles[-1].id
    return found[:k]


def orphaned(reader: Reader) -> Array:
    """Mark the orphans. A page that is never recommended needs no links, and so is none."""
    return (reader.generation[Links].in_links == 0) & reader.table.recommendable


def status(reader: Reader, ranker: Literal["site", "default"]) -> Status:
    snapshot = reader.snapshot
    state, in_links = snapshot.state(), reader.generation[Links].in_links
    built = reader.generation.facts.pages
    return Status(
        language=snapshot.language,
        pages=int(np.count_nonzero(reader.table.shown)),
        links=int(in_links.sum()),
        orphans=int(np.count_nonzero(orphaned(reader))),
        generation=state.generation,
        pending_changes=len(snapshot.changed_since(state.built_at)),
        ranker=ranker,
        encoder="".join(reader.generation[Meaning].encoded_by[:1].tolist()),
        teaching=reader.generation[Correction].teaching(),
        encoding_due=is_provisional(snapshot),
        sources=tuple(one.state(for_editors=False) for one in known_sources(snapshot)),
        indices=tuple(
            VectorIndex(
                name, space.index.kind, built, len(space.scales), len(space.index.serialised)
            )
            for name, space in spaces_of(reader.generation).items()
        ),
    )
