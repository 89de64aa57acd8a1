"""Where a page's article ends, in a tree that has the probes of `html_file`."""

from collections.abc import Callable, Mapping
from typing import Any

from seealso.sources.html.document import chrome_of, main_content

_WRAPPERS = {"div", "section", "article", "main", "form", "center"}
_TEXT_FLOW = {"p", "h1", "h2", "h3", "h4", "h5", "h6", "pre", "blockquote", "dl", "-text"}


class ArticleEnd:
    """`sizes` has the length of each text by its probe, and `probes_in` gives a node's probes."""

    def __init__(
        self, tree: Any, sizes: Mapping[int, int], probes_in: Callable[[Any], list[int]]
    ) -> None:
        self._probes_in, content = probes_in, main_content(tree)
        articles = [article for article in content.css("article") if article.css_first("h1")]
        content = articles[0] if len(articles) == 1 else content  # <main> may hold the margins too.
        margins = chrome_of(content, content.css_first("h1"))
        self._margins = {at for node in margins for at in probes_in(node)}
        self._text = {at: size for at, size in sizes.items() if at not in self._margins}
        linked = {at for link in content.css("a") for at in probes_in(link)}
        self._prose = {at: size for at, size in self._text.items() if at not in linked}
        self.holder = self._holder(content)

    def first_margin(self) -> Any | None:
        """The holder's first footer, menu or the like that comes after all of its text."""
        last = max(filter(self._text.__contains__, self._probes_in(self.holder)), default=-1)
        for child in self.holder.iter():
            probes = self._probes_in(child)
            if probes and probes[0] > last and not self._margins.isdisjoint(probes):
                return child
        return None

    def _holder(self, node: Any) -> Any:
        """The element in which the paragraphs follow each other. Those around it may be rows."""
        titled = node
        while not any(map(self._is_text, node.iter(include_text=True))):
            if (node := self._column(node)) is None:
                return titled
            titled = node if node.css_first("h1") else titled
        return node

    def _is_text(self, node: Any) -> bool:
        if node.tag == "-text":
            return bool(node.text_content.strip())
        return node.tag in _TEXT_FLOW and self._size(node) > 0

    def _column(self, row: Any) -> Any | None:
        """The child that has most of the prose, unless the article goes on after it."""
        children = [(child, size) for child in row.iter() if (size := self._size(child))]
        half = sum(size for _, size in children) / 2
        for at, (child, size) in enumerate(children):
            if size > half and child.tag in _WRAPPERS:
                later = [other for other, _ in children[at + 1 :]]
                is_whole = child.tag == "article" or child.css_first("h1")
                if not later or (is_whole and not _are_parts(child, later[0])):
                    return child
        return None

    def _size(self, node: Any) -> int:
        return sum(self._prose.get(at, 0) for at in self._probes_in(node))


def _are_parts(one: Any, other: Any) -> bool:
    """Whether they are alike, as the sections of one text are."""
    names = one.attributes.get("class")
    is_alike = bool(names) and names == other.attributes.get("class")
    return is_alike or one.tag == other.tag == "section"
