"""A separate table of links, joined to the pages that it names."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from seealso.errors import BadInput
from seealso.pages import Entry, Link, Page
from seealso.sources.io.parser_pool import Spool
from seealso.sources.options import ReadOptions, Warn
from seealso.sources.tables.records import PAGE_COLUMNS
from seealso.sources.tables.table import read_table

_COLUMNS = {
    "source": ("from", "src", "source id", "source title", "from id", "from title", "kaynak"),
    "target": ("to", "dst", "destination", "target id", "target title", "to id", "to title",
               "hedef", "bkz"),
    "words": ("anchor", "anchor text", "link text"),
    "section": ("bölüm",),
}  # fmt: skip
_VAGUE = {"source": ("page", "page id", "title", "başlık"), "target": ("link", "bağlantı")}


def _fold(name: str) -> str:
    return name.replace("İ", "i").replace("ı", "i").casefold()


def with_links(
    pages: Iterable[Page], table: Path, options: ReadOptions, warn: Warn
) -> Iterator[Page]:
    """A link's source is a page's id, title or alias, in that order, and then in any case."""
    links: dict[str, list[Link]] = defaultdict(list)
    chosen = ReadOptions(options.encoding, columns=link_columns(options))
    roles = ("source", "target")
    for batch in read_table(
        table, _COLUMNS, roles, chosen, vague=_VAGUE, headerless=roles, ragged=True, warn=warn
    ):
        more = (
            batch.strings(role, allow_empty=True) if role in batch else [""] * len(batch)
            for role in ("words", "section")
        )
        for source, *link in zip(*map(batch.strings, roles), *more, strict=True):
            links[source].append(Link(*link))
    wanted = set(map(_fold, links))
    owners: dict[str, list[tuple[int, str, str]]] = defaultdict(list)
    with Spool[Page]() as spool:
        last = None
        for page in pages:
            spool.append(page)
            names = (page.id, page.title, *page.aliases)
            for rank, name in enumerate(names if names != last else ()):
                if (key := _fold(name)) in wanted:
                    owners[key].append((min(rank, 2), page.id, name))
            last = names
        by_page: dict[str, list[Link]] = defaultdict(list)
        unknown = []
        for source, outgoing in links.items():
            if found := owners.get(_fold(source)):
                best = min((name != source, rank, page_id) for rank, page_id, name in found)
                by_page[best[2]] += outgoing
            else:
                unknown.append(source)
        if unknown:
            warn(f"{table}: no page for {len(unknown):,} of its sources, such as {unknown[0]!r}")
        for page in spool:
            if added := by_page.pop(page.id, None):
                first, *rest = page.entries or (Entry(""),)
                page = replace(page, entries=(replace(first, links=(*first.links, *added)), *rest))
            yield page


def is_link_table(path: Path, options: ReadOptions) -> bool:
    """Whether its header names a source and a target, and no text."""
    roles = _COLUMNS | {"text": PAGE_COLUMNS["text"]}
    try:
        for batch in read_table(path, roles, ("source", "target"), ReadOptions(options.encoding)):
            return "text" not in batch
    except BadInput:
        pass  # Reading it as pages reports what is wrong.
    return False


def link_columns(options: ReadOptions) -> dict[str, str]:
    return {role: name for role, name in options.columns.items() if role in _COLUMNS}
