"""Facts about pages and the site, as readers may see them."""

import numpy as np

from seealso.graph import links
from seealso.queries import PageInfo, Status, Title
from seealso.ranking.generation import Generation
from seealso.storage.reads import page_facts
from seealso.storage.snapshot import Snapshot

_EXCERPT_CHARACTERS = 300
_ROWS_AT_ONCE = 1_000


def page_ids(snapshot: Snapshot, generation: Generation, only_targets: bool) -> list[str]:
    pages = page_facts.visible_ids(snapshot).items()
    numbers = generation.numbers(np.array([key for key, _ in pages], np.int64))
    wanted = (generation.roster.targets if only_targets else generation.site.shown)[numbers]
    return [page_id for (_, page_id), keep in zip(pages, wanted, strict=True) if keep]


def keys_of(snapshot: Snapshot, ids: list[str]) -> list[int]:
    return page_facts.keys_of(snapshot, ids)


def page_info(snapshot: Snapshot, generation: Generation, key: int) -> PageInfo:
    page = int(generation.roster.numbers[key]) - 1
    title, facts = snapshot.titles([key])[key], generation.site.pages[page]
    return PageInfo(
        title.id,
        title.title,
        title.url,
        aliases=tuple(page_facts.aliases(snapshot, key)),
        categories=tuple(page_facts.categories(snapshot, key)),
        excerpt=_excerpt(snapshot, key),
        entries=page_facts.entry_count(snapshot, key),
        words=int(facts["length"]),
        in_links=int(facts["in_links"]),
        out_links=len(links.neighbours(generation.site.links, page, links.OUT)),
    )


def _excerpt(snapshot: Snapshot, key: int) -> str:
    text = page_facts.opening(snapshot, key, _EXCERPT_CHARACTERS + 1)
    if len(text) <= _EXCERPT_CHARACTERS:
        return text
    return text[:_EXCERPT_CHARACTERS].rsplit(" ", 1)[0] + " …"


def orphans(snapshot: Snapshot, generation: Generation, k: int, after: str) -> list[Title]:
    """A page that is never recommended needs no links, so it does not count as one."""
    found: list[Title] = []
    while len(found) < k and (pages := page_facts.titles_after(snapshot, after, _ROWS_AT_ONCE)):
        numbers, titles = generation.numbers(np.array(list(pages), np.int64)), list(pages.values())
        unlinked = generation.site.pages["in_links"][numbers] == 0
        lonely = unlinked & generation.roster.recommendable[numbers]
        found += [titles[at] for at in np.flatnonzero(lonely)]
        after = titles[-1].id
    return found[:k]


def status(snapshot: Snapshot, generation: Generation) -> Status:
    state, in_links = snapshot.state(), generation.site.pages["in_links"]
    return Status(
        language=snapshot.language,
        pages=int(np.count_nonzero(generation.site.shown)),
        links=int(in_links.sum()),
        orphans=int(np.count_nonzero((in_links == 0) & generation.roster.recommendable)),
        generation=state.generation,
        pending_changes=len(snapshot.changed_since(state.built_at)),
        ranker="site" if generation.trained else "default",
    )
