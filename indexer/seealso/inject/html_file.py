"""Takes the box out of a file of HTML and puts one in. Every other byte stays as it is.

The parser follows the HTML standard, but does not tell where in the text a node came from. So it
is given a copy with a numbered probe at every angle bracket. A probe that stands between two tags
becomes a comment in the tree, which ties that place in the tree to its offset in the text. Inside
a script, a comment or an attribute, a probe stays text.
"""

import codecs
import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property
from html.parser import HTMLParser
from itertools import pairwise
from typing import Any

from seealso.errors import BadInput
from seealso.inject.placement import ArticleEnd
from seealso.sources.html.blocks import parse_html
from seealso.sources.html.fragments import BOX_ATTRIBUTE

_MARKER_ATTRIBUTE = "data-seealso"
_MARKER_COMMENT = re.compile(r"<!--\s*seealso\s*-->")
_PROBED = re.compile(r"(?=<[A-Za-z/!])|(?<=>)|\Z")
_PROBE_COMMENT = re.compile(r"<!--seealso@(\d+)-->")
_PLACES_TRIED = 8  # After one that cannot hold a box, such as a marker inside a paragraph.
# Release 0.2.0 could append boxes to a file that ends inside a comment or a script.
_LAST_BOX = re.compile(rf'<nav class="seealso" {BOX_ATTRIBUTE} [^<>]*>(?:(?!</?nav).)*</nav>\Z')
# Latin-1 gives every byte back, and shows the tags of every encoding but UTF-16.
_ENCODINGS = {
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "latin-1",
    b"": "latin-1",
}


class HtmlFile:
    """A file without the boxes that earlier runs wrote, wherever those stood."""

    def __init__(self, data: bytes, name: object) -> None:
        self._name, self._mark = name, next(filter(data.startswith, _ENCODINGS), b"")
        try:
            html = data[len(self._mark) :].decode(_ENCODINGS[self._mark], "surrogatepass")
        except UnicodeDecodeError:
            raise BadInput(f"{name}: its UTF-16 is cut short") from None
        self._html = _without_boxes(html, name) if BOX_ATTRIBUTE in html else html
        self.without_box = self._encoded(self._html)

    @property
    def has_base(self) -> bool:
        return self._probed.tree.css_first("base[href]") is not None

    @property
    def language(self) -> str:
        """The tag that the file declares, if any."""
        declared = root.attributes if (root := self._probed.tree.root) is not None else {}
        return declared.get("lang") or declared.get("xml:lang") or ""

    @property
    def has_marker(self) -> bool:
        return self._marker is not None

    def with_box(self, box: str) -> bytes | None:
        """None if there is no place at which the file parses to the same page plus the box."""
        if "\0" in self._html[:1_000]:  # It is compressed, or in an encoding that hides its tags.
            return None
        page, own = (
            _outline(parse_html(self._html, self._name)),
            _shown(parse_html(box, self._name)),
        )
        for at in self._places():
            html = self._html[:at] + box + self._html[at:]
            tree = parse_html(html, self._name)
            boxes = tree.css(f"nav[{BOX_ATTRIBUTE}]")
            if len(boxes) == 1 and _shown(boxes[0]) == own:
                boxes[0].decompose()
                if _outline(tree) == page:
                    return self._encoded(html)
        return None

    def _encoded(self, html: str) -> bytes:
        return self._mark + html.encode(_ENCODINGS[self._mark], "surrogatepass")

    @cached_property
    def _probed(self) -> "_ProbedHtml":
        return _ProbedHtml(self._html, self._name)

    @cached_property
    def _marker(self) -> int | None:
        if "seealso" not in self._html:
            return None
        unused = {at for node in self._probed.tree.css("template") for at in _probes_in(node)}
        for start, end in self._probed.tokens():
            token = self._html[start:end]
            is_marker = _MARKER_COMMENT.match(token) or _has_attribute(token, _MARKER_ATTRIBUTE)
            if is_marker and start not in unused and not token.lower().startswith("<script"):
                return end
        return None

    def _places(self) -> Iterator[int]:
        """The best first: at the marker, after the article's text, at the end of the body."""
        offsets = self._probed.offsets
        if self._marker is not None:
            yield from offsets[bisect_left(offsets, self._marker) :][:_PLACES_TRIED]
        tokens = ((start, self._html[start:end].strip()) for start, end in self._probed.tokens())
        sizes = {start: len(text) for start, text in tokens if text and text[0] != "<"}
        end = ArticleEnd(self._probed.tree, sizes, _probes_in)
        if (margin := end.first_margin()) is not None:
            yield offsets[bisect_left(offsets, _probes_in(margin)[0]) - 1]
        if end.holder.tag != "body" and (inside := _probes_in(end.holder)):
            yield from offsets[bisect_left(offsets, max(inside)) :][:_PLACES_TRIED]
        for tag in ("</body", "</html"):
            yield from [at for at in offsets if self._html[at : at + len(tag)].lower() == tag][-1:]
        yield len(self._html)


class _ProbedHtml:
    def __init__(self, html: str, name: object) -> None:
        self.tree = parse_html(_PROBED.sub(lambda at: f"<!seealso@{at.start()}>", html), name)
        self.offsets = sorted({*_probes_in(self.tree)})

    def tokens(self) -> Iterator[tuple[int, int]]:
        """The span of each tag, comment and text. A script is one with its two tags."""
        return pairwise(self.offsets)


def _probes_in(node: Any) -> list[int]:
    return [int(offset) for offset in _PROBE_COMMENT.findall(node.html or "")]


def _without_boxes(html: str, name: object) -> str:
    """It goes by tags and not by the tree, in which a misplaced box may have fallen apart."""
    kept, done, opened = [], 0, None
    for start, end in _ProbedHtml(html, name).tokens():
        token = html[start:end]
        if opened is None and token[:4].lower() == "<nav" and _has_attribute(token, BOX_ATTRIBUTE):
            opened = start
        elif opened is not None and re.fullmatch(r"</nav\s*>", token, re.IGNORECASE):
            kept.append(html[done:opened])
            done, opened = end, None
    if opened is not None:
        raise BadInput(f"{name}: its old box has no end tag; build the site anew")
    html = "".join(kept) + html[done:]
    while last := _LAST_BOX.match(html, max(html.rfind("<nav"), 0)):
        html = html[: last.start()]
    return html


class _StartTag(HTMLParser):
    names: tuple[str, ...] = ()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.names = self.names or tuple(name for name, _ in attrs)


def _has_attribute(token: str, name: str) -> bool:
    if name not in token or not re.match("<[A-Za-z]", token):
        return False
    (tag := _StartTag()).feed(token)
    return name in tag.names


def _outline(tree: Any) -> str:
    """Without white space, which leaves an unclosed paragraph when a box closes it."""
    return "".join(tree.html.split())


def _shown(node: Any) -> list[tuple[str | None, str]]:
    return [(link.attributes.get("href"), link.text()) for link in node.css("a")]
