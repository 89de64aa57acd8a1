"""The "See also" sections that a site's editors wrote: finding them, and cutting them out."""

import re
from dataclasses import replace

from seealso.pages import Entry, Link, Page
from seealso.text.markup import parse_links
from seealso.text.see_also import HEADING, PHRASES

# A sentence that opens with the phrase. A line may break after a comma.
_SENTENCE = re.compile(
    rf"(?:^|(?<=[.!?)] ))(?:{PHRASES})\b(?:\[\[[^\[\]]*+\]\]|,\s*+|\.(?=\w)|[^.\n])*+\.?",
    re.IGNORECASE | re.MULTILINE,
)
_MOST_SECTIONS = 50  # Of one entry. Each costs a pass over its text.
_LINE = re.compile(r"\s*+[-*•` ]*+(.++)")


def cut_sections(page: Page, language: str) -> tuple[Page, list[str]]:
    """The page without its sections' text and links, and the targets of those links."""
    cut = [_cut(entry, page.language or language) for entry in page.entries]
    targets = [link.target for _, links in cut for link in links]
    return replace(page, entries=tuple(entry for entry, _ in cut)), targets


def _cut(entry: Entry, language: str) -> tuple[Entry, list[Link]]:
    def marked(text: str) -> list[Link]:
        return parse_links(text, language)[1] if entry.markup else []

    headed = [link for link in entry.links if HEADING.fullmatch(link.section)]
    shown = tuple(map(_words, entry.links))
    text, pieces, awaited = entry.text, [], headed
    # From the end, since a table of contents may repeat the heading.
    for heading in reversed(list(HEADING.finditer(text))[-_MOST_SECTIONS:]):
        # Stored text does not mark the next heading, so a section ends with its last link.
        end = heading.end()
        for link in awaited:
            if link.words and (at := text.find(link.words, end)) >= 0:
                end = at + len(link.words)
        end = line_end if (line_end := text.find("\n", end)) >= 0 else len(text)
        while (line := _LINE.match(text, end)) and (
            marked(line[1]) or line[1].casefold().startswith(shown)
        ):
            end = line.end()
        pieces.append(text[heading.start() : end])
        text = text[: heading.start()] + text[end:]
        awaited = [link for link in awaited if link.words not in pieces[-1]]
    pieces += _SENTENCE.findall(text)

    gone = "\n".join(pieces)
    folded = gone.casefold()
    # The heading's words are sought only if no link is known to stand under such a heading.
    named = dict.fromkeys(headed or (one for one in entry.links if _stands_in(folded, _words(one))))
    if not (links := [*named, *marked(gone)]):
        return entry, []
    kept = tuple(link for link in entry.links if link not in named)
    return replace(entry, text=_SENTENCE.sub("", text), links=kept), links


def _words(link: Link) -> str:
    return (link.words or link.target).casefold()


def _stands_in(text: str, words: str) -> bool:
    return words in text and bool(re.search(rf"(?<!\w){re.escape(words)}(?!\w)", text))
