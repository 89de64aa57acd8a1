"""Facts about pages and the site, as readers may see them."""

import json

import numpy as np

from seealso.graph import links
from seealso.queries import PageInfo, Status, Title
from seealso.ranking.generation import Generation
from seealso.storage.snapshot import Snapshot
from seealso.text.markup import parse_links

_EXCERPT_CHARACTERS = 300
_ROWS_AT_ONCE = 1_000


def page_ids(snapshot: Snapshot, generation: Generation, only_targets: bool) -> list[str]:
    pages = snapshot.db.execute("SELECT key, id FROM visible_pages ORDER BY id").fetchall()
    numbers = generation.numbers(np.array([key for key, _ in pages], np.int64))
    wanted = (generation.roster.targets if only_targets else generation.site.shown)[numbers]
    return [page_id for (_, page_id), keep in zip(pages, wanted, strict=True) if keep]


def keys_of(snapshot: Snapshot, ids: list[str]) -> list[int]:
    found = snapshot.db.execute(
        "SELECT key FROM visible_pages WHERE id IN (SELECT value FROM json_each(?)) ORDER BY id",
        (json.dumps(ids),),
    )
    return [key for (key,) in found]


def page_info(snapshot: Snapshot, generation: Generation, key: int) -> PageInfo:
    def column(sql: str) -> tuple:  # type: ignore[type-arg]
        return tuple(value for (value,) in snapshot.db.execute(sql, (key,)))

    page = int(generation.roster.numbers[key]) - 1
    title, facts = snapshot.titles([key])[key], generation.site.pages[page]
    return PageInfo(
        title.id,
        title.title,
        title.url,
        aliases=column("SELECT name FROM names WHERE page = ? AND kind = 2 ORDER BY rowid"),
        categories=column("SELECT name FROM categories WHERE page = ? ORDER BY rowid"),
        excerpt=_excerpt(snapshot, key),
        entries=column("SELECT count(*) FROM entries WHERE page = ?")[0],
        words=int(facts["length"]),
        in_links=int(facts["in_links"]),
        out_links=len(links.neighbours(generation.site.links, page, links.OUT)),
    )


def _excerpt(snapshot: Snapshot, key: int) -> str:
    first = """SELECT substr(text, 1, ?), markup FROM entries
               WHERE page = ? AND text != '' ORDER BY key LIMIT 1"""
    text, markup = snapshot.db.execute(first, (10 * _EXCERPT_CHARACTERS, key)).fetchone() or ("", 0)
    text = " ".join((parse_links(text, snapshot.language)[0] if markup else text).split())
    if len(text) <= _EXCERPT_CHARACTERS:
        return text
    return text[:_EXCERPT_CHARACTERS].rsplit(" ", 1)[0] + " …"


def orphans(snapshot: Snapshot, generation: Generation, k: int, after: str) -> list[Title]:
    """A page that is never recommended needs no links, so it does not count as one."""
    found: list[Title] = []
    later = "SELECT key, id, title, url FROM visible_pages WHERE id > ? ORDER BY id LIMIT ?"
    while len(found) < k and (
        pages := snapshot.db.execute(later, (after, _ROWS_AT_ONCE)).fetchall()
    ):
        numbers = generation.numbers(np.array([page[0] for page in pages], np.int64))
        unlinked = generation.site.pages["in_links"][numbers] == 0
        lonely = unlinked & generation.roster.recommendable[numbers]
        found += [Title(*pages[at][1:]) for at in np.flatnonzero(lonely)]
        after = pages[-1][1]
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
