"""The parts of a text in which a link may be put: not code, addresses, markup or other links."""

import re
from collections.abc import Iterable
from itertools import accumulate
from textwrap import dedent
from typing import Any, NamedTuple

from seealso.pages import Link
from seealso.sources.text_formats import detect_text_format
from seealso.text.markup import parse_links

MASK = "\0"  # Stands for each character that is not prose. No name holds it.

# Every part stops at the next mark that could open it, so a search takes linear time.
_INLINE = r"""
  (?= [^\w\s] | ^[ \t] | (?<![\w.+-])[\w.+-]++[:@] | www\. ) (?:  # A quick test for the rest.
    (?P<fence> ^[ \t>]*+ (?P<ticks>`{3,}+|~{3,}+) (?s:.*?) (?:(?P=ticks)|\Z) )
  | (?P<quoted> (?<!`)(?P<marks>`++) (?:[^`\n]++|\n(?![ \t\r]*+\n))++
               (?:`[^`\n]*+){0,8}? (?P=marks) )
  | (?P<wiki> !?\[\[ (?:[^\[\]]++|\[\[[^\[\]]++\]\])++ \]\] \w*+ )
  | (?P<see> \((?i:bkz)[.: ] (?:[^()\n]++|\([^()\n]*+\))++ \) )
  | !?\[ (?P<words>(?:[^\[\]]++|\[[^\[\]]*+\])*+) \]
    (?: \( \s*+ (?P<href><[^<>\n]*+>|(?:[^()\s]++|\([^()\s]*+\))*+) [^()]*+ \) | \[[^\[\]]*+\] )
  | ^[ ]{0,3}\[ (?P<label>[^\[\]^]++) \]: [ \t]*+ (?P<defined>\S++) .*+
  | (?i: <a\s [^<>]*? \bhref\s*=\s*["']? (?P<url>[^"'<>]*+) [^<>]*+ >
         (?P<shown>(?:[^<]++|<(?!/?a\b))*+) (?:</a\s*>)? )
  | (?i: <(?P<tag>code|pre|kbd|samp|tt|script|style|math|nowiki|syntaxhighlight|h[1-6])\b
         (?s:.*?) (?:</(?P=tag)\s*>|\Z) )
  | (?i: <(?P<closed>head|title|textarea|button|select|svg|template|noscript|nav|ref)\b
         [^<>]*+(?<!/)> (?:[^<]++|<(?!/?(?P=closed)\b))*+ </(?P=closed)\s*+> )
  | ^[ \t]*+ =++ [^=\n] .*+ (?:(?<==)|(?<==\s))                     # A wiki's heading,
  | \[ (?:https?:)?// [^\[\]\n]*+ \]                               # its outside link,
  | (?i: \[url\b [^\[\]]*+ \] [^\[]*+ \[/url\] )                   # and a forum's.
  | <!-- (?s:.*?) (?:-->|\Z) | </?[A-Za-z][^<>]*+> | &\#?\w++;
  | \{\{ (?:[^{}]++|\{\{[^{}]*+\}\})*+ \}\}
  | \{% [^{}]* %\} | %% [^%]++ %% | \$\$ [^$]++ \$\$ | \[[!^] [^\[\]\s]++ \]
  | (?<![\w.+/\\~@-]) (?:
        [A-Za-z][\w+.-]*+ :// [^\s<>]*+ | www\.\S++         # URLs,
      | [\w.+-]++ @ [\w-]++ \. [\w.-]++                     # mail addresses,
      | (?: [~.]*+ [/\\] | [A-Za-z]:\\ ) [\w.~][^\s<>]*+    # and paths from a root.
    )
  )
"""
_NOT_PROSE = re.compile(_INLINE, re.VERBOSE | re.MULTILINE)
_FRONT_MATTER = re.compile(
    r"\ufeff?(---|\+\+\+)[ \t]*\r?\n.*?^(?:\1|\.\.\.)[ \t]*\r?$", re.S | re.M
)
_BRACKETED = re.compile(r"\[([^\[\]]++)\]")
_SENTENCE_END = re.compile(r"[^\W\d]{2}[.!?…][\"”’)]?(?:\s|$)")
_BLOCK_MARKS = ("```", "~~~", "</", "<!--", "{{", "{%", "%%", "$$")
_BARE_LINE = 60  # Characters on either side.
_LINE_START = re.compile(r"\A|\r\n?|\n")


class Prose(NamedTuple):
    text: str  # As long as the original, with MASK in place of all else.
    links: list[Link]  # Those written in it, in any markup. A target is a name or an address.


def prose_of(text: str, language: str) -> Prose:
    """The prose of a text that may hold wiki, sözlük, inline Markdown or HTML markup."""
    links: list[Link] = []

    def mask(match: re.Match[str]) -> str:
        if match["wiki"] or match["see"] or (match["quoted"] and language == "tr"):
            links.extend(parse_links(match[0], language)[1])
        elif match["words"] is not None and match[0][0] != "!":
            links.append(Link((match["href"] or "").strip("<>"), match["words"]))
        elif match["label"]:
            links.append(Link(match["defined"].strip("<>"), match["label"]))
        elif match["url"] is not None:
            links.append(Link(match["url"], re.sub("<[^<>]*+>", "", match["shown"])))
        return MASK * len(match[0])

    return Prose(_NOT_PROSE.sub(mask, text), links)


def document_prose(text: str, language: str) -> Prose:
    """The prose of a whole document in any format. Only Markdown has rules for whole lines."""
    if (text_format := detect_text_format(dedent(text))) in ("html", "wikitext"):
        return prose_of(text, language)
    return markdown_prose(text, language, strict=text_format == "markdown")


def markdown_prose(text: str, language: str, strict: bool = True, html: bool = True) -> Prose:
    """The prose of a whole document, without its front matter, headings and code blocks.

    Writers indent paragraphs too. So an indented block is code only if it has no sentence and,
    unless the text is `strict`ly Markdown, a colon announces it.
    Unless `html` is set, blocks of HTML are masked too: a Markdown link is not read in them.
    """
    from markdown_it import MarkdownIt
    from markdown_it.common.utils import normalizeReference

    def is_closed(kind: str, start: int, end: int) -> bool:
        if kind == "code_block":
            is_announced = text[max(start - _BARE_LINE, 0) : start].rstrip().endswith(":")
            return (strict or is_announced) and not _SENTENCE_END.search(text, start, end)
        return kind in ("fence", "heading_open") or (kind == "html_block" and not html)

    text = without_front_matter(text)
    found: dict[str, Any] = {}
    starts = [*(match.end() for match in _LINE_START.finditer(text)), len(text)]
    parser = MarkdownIt("commonmark").disable("inline")
    blocks = (
        (block.type, starts[block.map[0]], starts[min(block.map[1], len(starts) - 1)])
        for block in parser.parse(dedent(text.replace("\ufeff", "", 1)), found)
        if block.map
    )
    closed = [block[1:] for block in blocks if is_closed(*block)]
    # Links in headings still count as links, so they are read before the blocks are masked.
    prose, links = prose_of(text, language)
    labels = found.get("references", ())
    references = (  # Those of the short form, [label], which only a definition makes a link.
        match.span()
        for match in _BRACKETED.finditer(prose)
        if normalizeReference(match[1]) in labels
    )
    return Prose(masked(masked(prose, references), closed), links)


def paragraphs(text: str) -> Iterable[tuple[int, str]]:
    """Each with its start. A text stays whole if code or a comment may span several."""
    parts = [text] if any(mark in text for mark in _BLOCK_MARKS) else text.split("\n\n")
    return zip(accumulate((len(part) + 2 for part in parts), initial=0), parts, strict=False)


def without_front_matter(text: str) -> str:
    """The text with spaces in place of its front matter."""
    front = _FRONT_MATTER.match(text)
    return re.sub(r"[^\r\n]", " ", front[0]) + text[front.end() :] if front else text


def in_bare_line(text: str, start: int, end: int) -> bool:
    """Whether the words are in a short paragraph that is no sentence, as a heading is."""
    before = text[max(start - _BARE_LINE, 0) : start].rpartition("\n\n")
    after = text[end : end + _BARE_LINE].partition("\n\n")
    opened = bool(before[1]) or start <= _BARE_LINE
    return opened and bool(after[1]) and not re.search(r"[.!?:]\W*(\s|$)", after[0])


def masked(text: str, spans: Iterable[tuple[int, int]]) -> str:
    """The text with MASK in these spans, which are in order and do not overlap."""
    parts: list[str] = []
    done = 0
    for start, end in spans:
        parts += (text[done:start], MASK * (end - start))
        done = end
    return "".join(parts) + text[done:]
