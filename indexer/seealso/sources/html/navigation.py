"""Telling a page that only leads to others: an index, contents, teasers or a search form."""

from collections.abc import Callable

from seealso.sources.html.blocks import Block

_LABEL = 50  # Characters: a table's cell,
_CAPTION = 120  # a link with a few words of explanation,
_BLURB = 600  # a teaser or the help beside a search box,
_INTRODUCTION = 1200  # and what may stand above a chapter's contents.


class Outline:
    """A page's blocks, sorted by whether they are there to lead to other pages of the site."""

    def __init__(
        self, blocks: list[Block], resolve: Callable[[str], str | None], own_id: str
    ) -> None:
        self.prose: list[Block] = []
        self._listed: set[str | None] = set()
        self._item_size = self._bare_links = self._teasers = 0
        for block in blocks:
            links = [(resolve(href), words) for href, words in block.links if words]
            links = [link for link in links if link[0] not in (None, own_id)]
            words = [words for _, words in links]
            if block.level > 1 and block.text in words:
                self._teasers += 1
            elif words and _is_item(block.text, words):
                self._item_size += len(block.text)
                self._bare_links += block.text in words
                self._listed.update(target for target, _ in links)
            else:
                self.prose.append(block)

    def is_navigation(self, has_search_box: bool) -> bool:
        size = sum(len(block.text) for block in self.prose if not block.level)
        headings = sum(block.level > 1 for block in self.prose)
        listed = len(self._listed)
        share = self._item_size / max(size + self._item_size, 1)
        paragraphs = len(self.prose) - headings
        many = self._bare_links >= 15
        return (
            (has_search_box and size < _BLURB)
            or (listed >= 3 and share > 0.8)
            or (listed >= 10 and share > 0.6)
            or (listed >= 5 and share > 0.3 and size < _INTRODUCTION)
            # Contents that list the sections of a few pages, and a table of links with labels.
            or (many and self._bare_links > paragraphs and share > 0.35)
            or (many and 3 * self._bare_links > paragraphs and size < _LABEL * paragraphs)
            or (self._teasers >= 2 and self._teasers > 2 * headings)
            or (self._teasers == 1 and not headings and size < _BLURB)
        )


def _is_item(text: str, link_words: list[str]) -> bool:
    mostly_link = 2 * sum(map(len, link_words)) > len(text)
    return mostly_link or (len(text) < _CAPTION and text.startswith(link_words[0]))
