"""How well `suggest-links` finds hidden links again, when their words stay in the text.

    python -m benchmarks.link_suggestions foldoc.jsonl.gz vault/ [--seed N]

A tenth of the links is hidden in two ways: all the links of a tenth of the pages, and a tenth of
the linked pairs anywhere. Every other suggestion counts as wrong, however good a link it would be.
The figure is the precision at the score that finds half of the hidden links.
"""

import argparse
import random
import re
import tempfile
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from seealso import Index
from seealso.indexing import build_index
from seealso.pages import Page
from seealso.queries import MAX_K, LinkSuggestion
from seealso.settings import Settings
from seealso.sources.reading import read_pages
from seealso.text.markup import parse_links

Hidden = dict[tuple[str, str], str]  # The words of the link, by the ids of its ends.
WIKI_LINK = re.compile(r"\[\[([^\[\]|]+)(?:\|([^\[\]]*))?\]\]")


def ids_by_name(pages: list[Page]) -> dict[str, str]:
    aliases = {alias: page.id for page in pages for alias in page.aliases}
    return aliases | {page.title: page.id for page in pages} | {page.id: page.id for page in pages}


def worded_links(pages: list[Page]) -> Hidden:
    ids = ids_by_name(pages)
    return {
        (page.id, ids[link.target]): link.words
        for page in pages
        for entry in page.entries
        for link in (*entry.links, *(parse_links(entry.text, "en")[1] if entry.markup else ()))
        if link.words and ids.get(link.target, page.id) != page.id
    }


def without(pages: list[Page], hidden: Hidden) -> Iterable[Page]:
    ids = ids_by_name(pages)
    for page in pages:

        def stays(target: str, source: str = page.id) -> bool:
            return (source, ids.get(target)) not in hidden

        entries = (
            replace(
                entry,
                text=WIKI_LINK.sub(lambda m: m[0] if stays(m[1]) else m[2] or m[1], entry.text),
                links=tuple(link for link in entry.links if stays(link.target)),
            )
            for entry in page.entries
        )
        yield replace(page, entries=tuple(entries))


def suggestions(pages: list[Page], hidden: Hidden, sources: Iterable[str]) -> list[LinkSuggestion]:
    with tempfile.TemporaryDirectory() as scratch:
        build_index(
            without(pages, hidden),
            Path(scratch, "index"),
            language="en",
            settings=Settings(encoder="none"),
        )
        with Index(Path(scratch, "index")) as index:
            found = [link for page in sources for link in index.suggest_links_from(page, k=MAX_K)]
    return sorted((link for link in found if link.words), key=lambda link: -link.score)


def report(name: str, found: list[LinkSuggestion], hidden: Hidden) -> None:
    right = 0
    for offered, link in enumerate(found, 1):
        right += (link.source.id, link.target.id) in hidden
        if 2 * right >= len(hidden):
            print(
                f"  {name:42} {right / offered:6.1%} from a score of {link.score:.2f}", flush=True
            )
            return
    print(f"  {name:42} recall ends at {right / len(hidden):.1%}", flush=True)


def measure(source: Path, seed: int) -> None:
    pages = [page for page in read_pages(source) if not page.hidden]
    links, chance = worded_links(pages), random.Random(seed)
    print(f"{source.name}: {len(links):,} links; precision at 50 % recall")

    bare = set(chance.sample([page.id for page in pages], len(pages) // 10))
    hidden = {pair: words for pair, words in links.items() if pair[0] in bare}
    report("a tenth of the pages, without their links", suggestions(pages, hidden, bare), hidden)

    hidden = dict(chance.sample(sorted(links.items()), len(links) // 10))
    found = suggestions(pages, hidden, (page.id for page in pages))
    lost: dict[str, list[str]] = {}
    for (page, _), words in hidden.items():
        lost.setdefault(page, []).append(words)
    on_pages = [link for link in found if link.source.id in lost]
    beside = [link for link in on_pages if any(w in link.sentence for w in lost[link.source.id])]
    report("a tenth of the links, in their sentences", beside, hidden)
    report("the same, on their pages", on_pages, hidden)
    report("the same, on the whole site", found, hidden)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="+", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    for path in arguments.sources:
        measure(path, arguments.seed)
