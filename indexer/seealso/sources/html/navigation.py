"""Telling articles from navigation: indices, teasers, search forms and pages about the site."""

import re
from collections.abc import Callable
from urllib.parse import unquote

from seealso.sources import addresses
from seealso.sources.html.blocks import TextBlock
from seealso.sources.site_pages import is_about_the_site, is_an_entry_on

_LABEL = 50  # Characters: a table's cell,
_CAPTION = 120  # a link with a few words of explanation,
_BLURB = 600  # a teaser or the help beside a search box,
_INTRODUCTION = 1200  # and what may stand above a chapter's contents.

# An article may have one of these names too, so they count only for a page with little prose.
_OF_A_LIST = re.compile(
    r"(?:[a-z]{2}(?:-[a-z]{2,4})?/)?(?:_?pages?/)?(?:search|arama?|archives?|ar[sş]iv|press|talks"
    "|privacy|terms|login|subscribe|cart|checkout|sepet|warenkorb|panier|carrito"
    "|(?:blog/)?(?:tags?|categor(?:y|ies)|authors?|etiket(?:ler)?|kategori(?:ler)?)"
    r")(?:\.[a-z]{2})?"
)
_OF_A_TERM = re.compile(
    r"(.*/)?((tags?|categor(y|ies)|authors?|etiket(ler)?|kategori(ler)?)/[^/]+|page/\d+)"
)
_SEE_ALSO = re.compile(r"see also|related.*|further reading|ayrıca bakınız|ilgili.*", re.IGNORECASE)


class Outline:
    """A page's blocks, sorted by whether they are there to lead to other pages of the site."""

    def __init__(
        self, blocks: list[TextBlock], resolve: Callable[[str], str | None], own_id: str
    ) -> None:
        self.prose: list[TextBlock] = []
        self._listed: set[str | None] = set()
        self._item_size = self._bare_links = self._teasers = 0
        see_also = False
        for block in blocks:
            if block.level:
                see_also = bool(_SEE_ALSO.fullmatch(block.text.rstrip(":")))
            if see_also:  # An article's own list of related pages.
                continue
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

        self._size = sum(len(block.text) for block in self.prose if not block.level)
        self._share = self._item_size / max(self._size + self._item_size, 1)

    def unlinked_prose(self) -> list[TextBlock]:
        """What a navigation page keeps: its links would make every page a neighbour of all."""
        return [TextBlock(block.text, block.level, []) for block in self.prose]

    def is_utility(self, title: str, *paths: str, like_a_post: bool = False) -> bool:
        """Whether it is about the site, or a tag or search page. `paths` lead to it in the site."""
        text = "\n".join(block.text for block in self.prose if block.text and not block.level)
        is_thin = self._size < _BLURB or self._share > 0.3
        return is_about_the_site(title, text, *paths, like_a_post=like_a_post) or any(
            (_OF_A_LIST.fullmatch(route) and is_thin and not is_an_entry_on(title, text))
            or (_OF_A_TERM.fullmatch(route) and (self._share > 0.3 or self._teasers > 0))
            for route in {addresses.route(unquote(path)) for path in paths}
        )

    def is_link_list(self) -> bool:
        listed = len(self._listed)
        return (listed >= 3 and self._share > 0.8) or (listed >= 10 and self._share > 0.6)

    def is_navigation(self, has_search_box: bool) -> bool:
        """For built pages. Written notes are short and link freely, so there it says too much."""
        size, share, listed = self._size, self._share, len(self._listed)
        headings = sum(block.level > 1 for block in self.prose)
        paragraphs = len(self.prose) - headings
        many = self._bare_links >= 15
        return (
            (has_search_box and size < _BLURB)
            or self.is_link_list()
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
