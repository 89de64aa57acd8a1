"""Every relative link of the docs leads to a file, and to a heading in it."""

import re
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

from support.doc_examples import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])


def parsed(page):
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))


def anchors(page):
    """The headings as GitHub names them."""
    tokens = parsed(page)
    headings = [tokens[n + 1] for n, token in enumerate(tokens) if token.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", each.content.lower()).replace(" ", "-") for each in headings}


def leads_somewhere(page, link):
    target = page.parent / unquote(link.path) if link.path else page
    return target.exists() and (not link.fragment or unquote(link.fragment) in anchors(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_relative_links_resolve(page):
    inline = [child.attrs for token in parsed(page) for child in token.children or ()]
    links = [urlsplit(attrs[key]) for attrs in inline for key in ("href", "src") if key in attrs]
    relative = [link for link in links if not link.scheme]
    assert [link.geturl() for link in relative if not leads_somewhere(page, link)] == []
