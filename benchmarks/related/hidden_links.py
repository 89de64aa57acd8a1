"""Hide some of a site's links, to see which system finds the linked pages again."""

import random
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace

from seealso.pages import Entry, Link, Page
from seealso.text.markup import parse_links
from seealso.text.normal_forms import fold_case

HIDDEN_SHARE = 0.1
# Whatever may be a link. `parse_links` says whether it is one, and to where.
MARKUP = re.compile(r"\[\[[^\[\]]*\]\]|\((?i:bkz)(?:[^()\n]|\([^()\n]*\))*\)|`[^`\n]+`")

Partners = dict[str, set[str]]
Resolve = Callable[[str], str | None]


def hide_links(
    pages: list[Page], language: str, seed: int
) -> tuple[list[Page], Partners, Partners]:
    """Return the pages without a tenth of the linked pairs, the partners lost, and those kept.

    A hidden link goes in both directions and takes its words along, which would give it away.
    """
    resolve = _resolver(pages, language)
    pairs = _linked_pairs(pages, language, resolve)
    chosen = random.Random(seed).sample(sorted(pairs), round(len(pairs) * HIDDEN_SHARE))
    gone = _partners(chosen)

    def without(entry: Entry, partners: set[str]) -> Entry:
        def stays(link: Link) -> bool:
            return resolve(link.target) not in partners

        def rewrite(markup: re.Match[str]) -> str:
            return markup[0] if all(map(stays, parse_links(markup[0], language)[1])) else " "

        text = MARKUP.sub(rewrite, entry.text) if entry.markup else entry.text
        return replace(entry, text=text, links=tuple(filter(stays, entry.links)))

    left = [
        replace(page, entries=tuple(without(entry, gone[page.id]) for entry in page.entries))
        if page.id in gone
        else page
        for page in pages
    ]
    kept = _linked_pairs(left, language, resolve)
    return left, _partners(pairs - kept), _partners(kept)


def _resolver(pages: list[Page], language: str) -> Resolve:
    exact = {alias: page.id for page in pages for alias in page.aliases}
    exact |= {page.title: page.id for page in pages} | {page.id: page.id for page in pages}
    folded = {fold_case(name, language): page for name, page in exact.items()}
    return lambda name: exact.get(name) or folded.get(fold_case(name, language))


def _linked_pairs(pages: list[Page], language: str, resolve: Resolve) -> set[tuple[str, str]]:
    pairs = set()
    for page in pages:
        for entry in page.entries:
            written = parse_links(entry.text, language)[1] if entry.markup else []
            for link in (*entry.links, *written):
                if (other := resolve(link.target)) and other != page.id:
                    pairs.add((min(page.id, other), max(page.id, other)))
    return pairs


def _partners(pairs: Iterable[tuple[str, str]]) -> Partners:
    partners = defaultdict(set)
    for a, b in pairs:
        partners[a].add(b)
        partners[b].add(a)
    return dict(partners)
