"""The box's markup, and its place in a file of HTML, whose other bytes all stay as they are."""

import codecs
import re
from collections.abc import Iterable, Iterator
from html import escape
from typing import Any

from seealso.sources.html.blocks import parse_html
from seealso.sources.html.document import main_content
from seealso.sources.html.fragments import BOX_ATTRIBUTE

HEADINGS = {
    "de": "Siehe auch", "en": "See also", "es": "Véase también", "fr": "Voir aussi",
    "it": "Vedi anche", "ja": "関連項目", "ko": "같이 보기", "nl": "Zie ook", "pl": "Zobacz też",
    "pt": "Ver também", "ru": "См. также", "tr": "Ayrıca bakınız", "zh": "另请参阅",
}  # fmt: skip
_ATTRIBUTES = r"""(?:=\s*+"[^"]*+"|=\s*+'[^']*+'|[^<>])*+"""
# Comments, elements whose content is not part of the page, and tags.
_TOKEN = re.compile(
    rf"<!--.*?(?:-->|\Z)|<(?P<raw>script|style|textarea|title|template)\b.*?(?:</(?P=raw)\s*>|\Z)"
    rf"|<(?P<end>/?)(?P<tag>[a-z][\w:-]*+){_ATTRIBUTES}>",
    re.DOTALL | re.IGNORECASE | re.ASCII,
)
_MARKER = re.compile(r"<!--\s*seealso\s*-->|<(?!script)\w+\s(?:[^<>]*\s)?data-seealso[\s=>]")


def box_of(heading: str, links: Iterable[tuple[str, str]]) -> str:
    """From hrefs and titles. It is ASCII, and so fits a file in any encoding."""
    items = "".join(f'<li><a href="{escape(to)}">{escape(title)}</a></li>' for to, title in links)
    label = escape(heading or HEADINGS["en"])
    top = f"<h2>{label}</h2>" if heading else ""
    box = f'<nav class="seealso" {BOX_ATTRIBUTE} aria-label="{label}">{top}<ul>{items}</ul></nav>'
    return box.encode("ascii", "xmlcharrefreplace").decode() if items else ""


class Document:
    """A file of HTML, without the box that an earlier run wrote."""

    def __init__(self, data: bytes, name: object) -> None:
        # Latin-1 gives every byte back, and shows the tags of every encoding but UTF-16.
        wide = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
        self._name, self._encoding = name, wide.get(data[:2], "latin-1")
        self._html = data.decode(self._encoding, "surrogatepass")
        while box := self._old_box():
            self._html = self._html[: box[0]] + self._html[box[1] :]

    @property
    def has_base(self) -> bool:
        return bool(re.search(r"<base\s", self._html, re.IGNORECASE))

    def with_box(self, box: str, only_at_marker: bool = False) -> bytes:
        html = self._html
        if box and (at := self._marker() or (not only_at_marker and self._end_of_content())):
            html = html[:at] + box + html[at:]
        return html.encode(self._encoding, "surrogatepass")

    def _tags(self, name: str, start: int = 0) -> Iterator[re.Match[str]]:
        tokens = _TOKEN.finditer(self._html, start)
        return (token for token in tokens if token["tag"] and token["tag"].lower() == name)

    def _old_box(self) -> tuple[int, int] | None:
        for tag in self._tags("nav") if BOX_ATTRIBUTE in self._html else ():
            if BOX_ATTRIBUTE in tag[0] and (end := self._end_tag(tag)):
                return tag.start(), end.end()
        return None

    def _end_tag(self, start: re.Match[str]) -> re.Match[str] | None:
        depth = 0
        for tag in self._tags(start["tag"].lower(), start.start()):
            depth += -1 if tag["end"] else 1
            if not depth:
                return tag
        return None

    def _marker(self) -> int | None:
        tokens = _TOKEN.finditer(self._html) if "seealso" in self._html else ()
        return next((token.end() for token in tokens if _MARKER.match(token[0])), None)

    def _end_of_content(self) -> int:
        tree = parse_html(self._html, self._name)
        node = main_content(tree)
        articles = [article for article in node.css("article") if article.css_first("h1")]
        node = articles[0] if len(articles) == 1 else node  # <main> may hold the margins too.
        if node.tag == "body":
            footers = tree.css("body > footer")
            if footers and (footer := self._start_tag(tree, footers[-1])):
                return footer.start()
        elif (start := self._start_tag(tree, node)) and (end := self._end_tag(start)):
            return end.start()
        ends = [tag.start() for name in ("html", "body") for tag in self._tags(name) if tag["end"]]
        return ends[-1] if ends else len(self._html)

    def _start_tag(self, tree: Any, node: Any) -> re.Match[str] | None:
        """The parser tells no positions, so an element is found by its number among its kind."""
        parsed = [other.mem_id for other in tree.css(node.tag)]
        written = [tag for tag in self._tags(node.tag) if not tag["end"]]
        return written[parsed.index(node.mem_id)] if len(parsed) == len(written) else None
