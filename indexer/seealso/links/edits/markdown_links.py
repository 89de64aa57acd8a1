"""Puts one link into a Markdown text, and has a parser confirm that nothing else changes."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from itertools import takewhile
from operator import eq
from typing import NamedTuple
from zlib import crc32

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from seealso.links.mentions.names import NameSet
from seealso.links.mentions.prose import MASK, markdown_prose, without_front_matter
from seealso.queries import LinkSuggestion
from seealso.sources.markdown.syntax import parse_markdown

_COMPARED = 80  # Characters on either side, to try the likeliest place first.
_PLACES_TRIED = 20
_PROBE = "seealso:probe"
_PROSE_HOLDERS = {
    "paragraph", "blockquote", "bullet_list", "ordered_list", "list_item", "em", "strong", "s",
    "table", "thead", "tbody", "tr", "th", "td",
}  # fmt: skip
_WIKI_LINK = re.compile(r"\[\[([^\[\]|\n]+)(?:\|([^\[\]\n]*))?\]\]")
_TEMPLATE_TAG = re.compile(r"\{\{[^{}]*+\}\}|\{%[^{}]*%\}")
_HTML_TAG = re.compile(r"<(/?)(a|button|code|kbd|samp|tt|pre|script|style|svg|math)[\s>]", re.I)
# CommonMark reads these as text, but Obsidian or a site's generator does not.
_DIALECTS = re.compile(
    r"""
      \{%-?\s*+(?P<liquid>raw|highlight|comment|capture)\b (?s:.*?) (?:end(?P=liquid)\s*+-?%\}|\Z)
    | \{\{[<%]\s*+(?P<hugo>highlight|code|mermaid|katex|math)\b (?s:.*?) (?:/\s*+(?P=hugo)\b|\Z)
    | ^[ \t>]*+ (?:!!!|\?\?\?|:::|===[ ]|--8<--|\*\[) .*+  # Admonitions, snippets, abbreviations.
    | ^(?:import|export)[ ] .*+ (?:\n.++)*+                # The scripts of MDX.
    | \{ [^{}\n]*+ \}                                      # Attributes and expressions.
    | \[ [^\[\]]*+ \]                                      # A reference may be defined elsewhere.
    | (?<![\\$])\$ [^\s$] [^$\n]*+ (?<!\s)\$(?!\d) | \\\( .*? \\\)  # Formulas.
    | (?<!\S) [\#^] [\w/-]++                               # Tags and the ids of blocks.
    | :[\w+-]++:                                           # Emoji.
    """,
    re.VERBOSE | re.MULTILINE,
)


class _Event(NamedTuple):
    """A parser's token, without its place in the text."""

    kind: str
    content: str = ""
    details: str = ""


def with_link(
    text: str, link: LinkSuggestion, language: str, markup: Callable[[str, bool], str]
) -> str | None:
    """None if the link's words stand in its sentence nowhere that a link can.

    `markup` writes the link, given its words and whether they are in a table.
    """
    before = _parsed(text)
    for start, end in _places(text, link, language)[:_PLACES_TRIED]:
        head, words, tail = text[:start], text[start:end], text[end:]
        probed = f"{head}[{words}]({_PROBE}){tail}"
        around = _around_new_link(before, _parsed(probed))
        if around is not None and around <= _PROSE_HOLDERS and _is_in_sentence(probed, link):
            edited = head + markup(words, "table" in around) + tail
            if _around_new_link(before, _parsed(edited)) == around:
                return edited
    return None


def _is_in_sentence(probed: str, link: LinkSuggestion) -> bool:
    """Whether the probe has the sentence around it, in the text as the index would read it."""
    before, after = link.sentence[: link.start], link.sentence[link.start :]
    for block in parse_markdown(without_front_matter(probed), link.source.id, "plain")[0]:
        for (href, _), start in zip(block.links, block.link_starts, strict=True):
            if href == _PROBE:
                starts_so = _bare(block.text[:start]).endswith(_bare(before))
                return starts_so and _bare(block.text[start:]).startswith(_bare(after))
    return False


def _bare(text: str) -> str:
    """Without white space, and the sign that a quotation has where it is cut."""
    return re.sub(r"[\s…]", "", text)


def _places(text: str, link: LinkSuggestion, language: str) -> list[tuple[int, int]]:
    """Where the words stand, with the place most like the accepted sentence first."""
    names = NameSet()
    names.add(link.words, language)
    prose = markdown_prose(text, language, html=False).text
    # Code is masked by now, so that it opens none of the dialects' forms. Some of those are tags.
    tagged = list(prose)
    for tag in _TEMPLATE_TAG.finditer(text):
        tagged[tag.start() : tag.end()] = tag[0]
    masked = _DIALECTS.sub(lambda match: MASK * len(match[0]), "".join(tagged))
    spans = [
        mention[:2]
        for mention in names.mentions(prose, language)
        if not mention.inflected and MASK not in masked[mention.start : mention.end]
    ]
    accepted = _surroundings(link.sentence, link.start, link.start + len(link.words))
    return sorted(
        spans, key=lambda span: -sum(map(_shared_start, _surroundings(text, *span), accepted))
    )


def _surroundings(text: str, start: int, end: int) -> list[str]:
    """The letters before the words, backwards, and those from the words on."""
    sides = text[max(start - _COMPARED, 0) : start][::-1], text[start : end + _COMPARED]
    return [re.sub(r"[\W_]", "", side) for side in sides]


def _shared_start(one: str, other: str) -> int:
    return sum(takewhile(bool, map(eq, one, other)))


def _around_new_link(before: list[_Event], after: list[_Event]) -> set[str] | None:
    """If one more link is all that differs: the kinds of the elements that it stands in."""
    first = sum(takewhile(bool, map(eq, before, after)))
    opened = next((at for at in (first, first + 1) if _is_link_at(after, at)), None)
    if opened is None:
        return None
    closed = after.index(_Event("link_close"), opened)
    if _joined([*after[:opened], *after[opened + 1 : closed], *after[closed + 1 :]]) != before:
        return None
    around: list[str] = []
    for event in after[:opened]:
        tag = _HTML_TAG.match(event.content) if event.kind == "html_inline" else None
        if event.kind.endswith("_open") or (tag and not tag[1] and "/>" not in event.content):
            around.append(tag[2].lower() if tag else event.kind.removesuffix("_open"))
        elif (kind := tag[2].lower() if tag else event.kind.removesuffix("_close")) in around:
            del around[len(around) - 1 - around[::-1].index(kind)]
    return set(around)


def _is_link_at(events: list[_Event], at: int) -> bool:
    return at < len(events) and events[at].kind == "link_open"


def _parsed(text: str) -> list[_Event]:
    """A template's tag stands for a word, as the generator replaces it before it reads Markdown."""
    plain = _TEMPLATE_TAG.sub(
        lambda tag: f"tag{crc32(tag[0].encode(errors='replace'))}", without_front_matter(text)
    )
    return _joined(list(_events(_parser().parse(plain.replace("\ufeff", " ", 1)))))


def _events(tokens: list[Token]) -> Iterator[_Event]:
    for token in tokens:
        if token.type == "inline":
            yield from _events(token.children or [])
        elif token.type == "text" or token.nesting < 0:
            yield _Event(token.type, token.content)
        else:
            yield _Event(token.type, token.content, f"{token.tag} {token.attrs} {token.info}")


def _joined(events: list[_Event]) -> list[_Event]:
    """With one event for each run of text."""
    joined: list[_Event] = []
    for event in events:
        if event.kind == "text" and joined and joined[-1].kind == "text":
            joined[-1] = _Event("text", joined[-1].content + event.content)
        elif event != _Event("text"):
            joined.append(event)
    return joined


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    parser.inline.ruler.before("link", "wiki_link", _wiki_link)
    return parser


def _wiki_link(state: StateInline, silent: bool) -> bool:
    if not (link := _WIKI_LINK.match(state.src, state.pos, state.posMax)):
        return False
    if not silent and state.pending.endswith("!"):
        state.push("embed", "", 0).content = link[0]
    elif not silent:
        state.push("link_open", "a", 1).attrs = {"href": link[1]}
        state.push("text", "", 0).content = link[2] or link[1]
        state.push("link_close", "a", -1)
    state.pos = link.end()
    return True
