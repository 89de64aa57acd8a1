"""HTML as blocks of text, each with its links."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from itertools import islice, zip_longest
from typing import Any
from unicodedata import normalize

import msgspec
from selectolax.lexbor import LexborHTMLParser

from seealso.errors import TooLarge
from seealso.pages import Entry, Link, parsed_entry
from seealso.sources.io.limits import MAX_NESTING

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BLOCKS = {
    *_HEADINGS, "p", "div", "li", "ul", "ol", "dl", "dt", "dd", "tr", "table", "pre", "section",
    "article", "blockquote", "figure", "figcaption", "caption", "header", "footer", "aside", "nav",
    "details", "summary", "hr", "address", "form", "main", "center",
}  # fmt: skip
_CODE = {"pre", "code", "kbd", "samp", "tt"}
_ANCHOR_SIGNS = {"#", "¶", "§", "🔗", "\u200b"}
_SPACED = {"br", "td", "th", "img"}
_UNSEEN = {
    "script", "style", "noscript", "template", "svg", "iframe", "object", "canvas", "audio",
    "video", "button", "select", "textarea", "title", "dialog", "annotation", "-comment",
    "rt", "rp", "rtc",  # Furigana, which would stand between the letters of a word.
}  # fmt: skip
_SELF_ENDING = re.compile(
    r"p|li|d[dt]|t[dhr]|t(body|head|foot)|opt(ion|group)|a|[bhw]b?r|img|input|link|meta|col|area"
    r"|source|track|param|embed|r[btp]"
)
_LINK_MARK = "\0"  # The parser lets none through.
_TAG = re.compile(r"<(/?)([a-zA-Z][\w-]*)")


class TextBlock(msgspec.Struct, array_like=True):
    text: str
    level: int  # Of a heading; 0 for other text.
    links: list[tuple[str, str]]  # The href as written, and its words.
    link_starts: list[int] = []  # Where in the text each link's words are.


def parse_html(html: str, name: object) -> LexborHTMLParser:
    if html.count("<") > MAX_NESTING:
        _check_nesting(html, name)
    return LexborHTMLParser(html)


def _check_nesting(html: str, name: object) -> None:
    """Refuse deep nesting before parsing, whose time grows with the square of the depth."""
    unclosed: Counter[str] = Counter()
    depth = 0
    for closing, tag in _TAG.findall(html):
        if closing:
            if unclosed[tag]:
                unclosed[tag] -= 1
                depth -= 1
        elif unclosed[tag] or not _SELF_ENDING.fullmatch(tag.lower()):
            unclosed[tag] += 1
            depth += 1
            # Shapes in SVG close themselves, and do not count.
            if depth > MAX_NESTING + unclosed["path"] + unclosed["circle"] + unclosed["rect"]:
                raise TooLarge(f"{name}: nested deeper than the limit of {MAX_NESTING} elements")


def squeeze(text: str) -> str:
    return normalize("NFC", " ".join(text.split()))


def opening(blocks: Iterable[TextBlock]) -> str:
    """Enough of the text to tell its language."""
    return " ".join(islice((block.text for block in blocks if block.text), 5))[:200]


def blocks_of(root: Any, code_mark: str = "`") -> list[TextBlock]:
    """An element's text in blocks, such as paragraphs, headings and list items.

    Code stands between two `code_mark`s, so that no link is suggested inside it.
    """
    blocks: list[TextBlock] = []
    parts: list[str] = []
    links: list[tuple[str, str]] = []
    href: str | None = None
    link_start = level = 0
    code_start: int | None = None

    def end_link() -> None:
        if href is not None:
            links.append((href, squeeze("".join(parts[link_start:]))))

    def end_block() -> None:
        nonlocal parts, links, link_start
        pieces = "".join(parts).split(_LINK_MARK)
        text = squeeze("".join(pieces))
        if text:
            end_link()  # A link may span blocks.
        if text or links:
            blocks.append(TextBlock(text, level, links, _link_starts(text, links, pieces)))
        parts, links = [] if href is None else [_LINK_MARK], []
        link_start = len(parts)

    stack: list[Any] = [root.child] if root is not None else []
    while stack:
        node = stack.pop()
        if node is None:
            continue
        if type(node) is str:  # The end of an element with this tag.
            if node == "a":
                end_link()
                href = None
            elif node == "code":
                if code := "".join(parts[code_start:]).strip().replace("`", "'"):
                    parts[code_start:] = [code_mark, code, code_mark]
                code_start = None
            else:
                end_block()
                level = 0 if node in _HEADINGS else level
            continue
        stack.append(node.next)
        tag = node.tag
        if tag == "-text":
            parts.append(node.text_content or "")
        elif tag not in _UNSEEN:
            if tag in _BLOCKS and code_start is None:
                end_block()
                level = _HEADINGS.get(tag, level)
                stack.append(tag)
            elif tag in _SPACED or tag in _BLOCKS:
                parts.append(" ")
            elif tag == "a" and (target := node.attributes.get("href")):
                if target.startswith("#") and node.text().strip() in _ANCHOR_SIGNS:
                    continue
                parts.append(_LINK_MARK)
                href, link_start = target.strip(), len(parts)
                stack.append(tag)
            if tag in _CODE and code_mark and code_start is None and not level and href is None:
                code_start = len(parts)
                stack.append("code")
            stack.append(node.child)
    end_block()
    return blocks


def _link_starts(text: str, links: list[tuple[str, str]], pieces: list[str]) -> list[int]:
    """`pieces` are the text before it was squeezed, cut at the start of each link."""
    starts, at = [], 0
    for (_, words), before in zip(links, pieces, strict=False):
        at += len(squeeze(before))
        starts.append(at := max(text.find(words, at), at))
    return starts


def entry_of(
    blocks: Iterable[TextBlock], resolve: Callable[[str], str | None], own_id: str, date: str | None
) -> Entry:
    """The blocks as one entry.

    `resolve` gives the page that an href leads to. A link's section is its outermost heading.
    """
    texts, links, unlinkable, offset = [], [], [], 0
    section, section_level = "", 7
    for block in blocks:
        if block.level and block.level <= max(section_level, 2):
            section, section_level = block.text, block.level
        closed = [(0, len(block.text))] if block.level else []
        for (href, words), start in zip_longest(block.links, block.link_starts):
            if (target := resolve(href)) and target != own_id:
                links.append(Link(target, words, section))
            elif start is not None and not block.level:
                closed.append((start, start + len(words)))
        if block.text:
            texts.append(block.text)
            unlinkable += [(offset + start, offset + end) for start, end in closed if end > start]
            offset += len(block.text) + 2
    return parsed_entry("\n\n".join(texts), links, unlinkable, date)
