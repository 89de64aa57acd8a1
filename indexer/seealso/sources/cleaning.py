"""The step that every page takes on its way in, from a file, from Python or from the API.

It cuts members-only text, and parses Markdown, HTML and wiki text into the words that a reader
sees and their links. Its result is marked "verbatim", so cleaning a page twice changes nothing.
The parsers are imported when they are first needed.
"""

import posixpath
import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING
from urllib.parse import unquote

from msgspec import UNSET

from seealso.pages import Entry, Page, parsed_entry
from seealso.sources import addresses
from seealso.sources.options import DEFAULTS
from seealso.sources.paywalls import is_paid, public_part
from seealso.sources.text_formats import checked_text_format, detect_text_format, may_have_markup

if TYPE_CHECKING:
    from seealso.sources.html.blocks import TextBlock

_PLACE = "the text"
_DOCUMENT = re.compile(r"<(?:html|head|body)[\s>]", re.IGNORECASE)
_CODE_OR_LINK = re.compile(r"`[^`]*+`|(\[\[[^\W\d]|\((?i:bkz))")
_ATTACHMENT = re.compile(r"\.(png|jpe?g|gif|svg|webp|pdf|zip|mp[34])$", re.IGNORECASE)


def is_clean(page: Page) -> bool:
    """Whether the page is plain text with nothing to cut, and declares no format."""
    for entry in page.entries:
        if entry.text_format is not UNSET or (may_have_markup(entry.text) and not _is_plain(entry)):
            return False
    return not page.summary or _is_plain(Entry(page.summary))


def cleaned(page: Page) -> Page:
    """The page as it is stored. It is hidden if its text says that it is a draft."""
    if is_clean(page):
        return page
    entries, summary = [], page.summary
    declared = page.entries[0].text_format if page.entries else ""
    if summary and declared != "verbatim":
        summary = _summary(summary, checked_text_format(declared) if declared else "")
    page = replace(page, summary=summary or None)
    for entry in page.entries:
        page, entry = _read(page, entry, public_part)
        entries.append(entry)
    return replace(page, entries=tuple(entries))


def read_free_text(text: str) -> Entry:
    """A text that somebody asks about. It is parsed as a page is, but nothing in it is cut."""
    return _read(Page(""), Entry(text), lambda text, paid=False: text)[1]


def _is_plain(entry: Entry) -> bool:
    return _format_of(entry) == "plain" and public_part(entry.text) == entry.text


def _format_of(entry: Entry) -> str:
    if entry.text_format:
        return checked_text_format(entry.text_format)
    return detect_text_format(entry.text) if entry.markup else "plain"


def _summary(summary: str, declared: str) -> str:
    text = _read(Page(""), Entry(summary, text_format=declared), public_part)[1].text
    return summary if text == summary else " ".join(text.split())


def _read(page: Page, entry: Entry, cut: Callable[..., str]) -> tuple[Page, Entry]:
    """The page with what the entry's text says about it, and the entry as it is stored."""
    text_format = _format_of(entry)
    if text_format not in _PARSERS:
        text = cut(entry.text) if text_format == "plain" else entry.text
        return page, replace(entry, text=text, text_format="verbatim")
    page, parsed = _PARSERS[text_format](page, re.sub(r"\r\n?", "\n", entry.text), cut)
    # Writers type [[links]] and the sözlük forms into HTML too. But code now stands between
    # backticks, as a sözlük link does, so a text with code and no such link has no markup.
    marks = _CODE_OR_LINK.findall(parsed.text)
    has_markup = not marks or any(marks) or (text_format == "html" and "`" in entry.text)
    markup = entry.markup and has_markup and text_format != "wikitext"
    links = tuple(dict.fromkeys(entry.links + parsed.links))
    return page, replace(parsed, id=entry.id, date=entry.date, links=links, markup=markup)


def _html(page: Page, text: str, cut: Callable[..., str]) -> tuple[Page, Entry]:
    from seealso.sources.html.blocks import entry_of
    from seealso.sources.html.document import parse_document
    from seealso.sources.html.fragments import fragment_blocks

    if _DOCUMENT.search(text[:2000]):
        document = parse_document(text, page.id, _PLACE, DEFAULTS, [])
        page, blocks = _hidden_if(document.noindex, page), document.blocks
    else:
        blocks = fragment_blocks(cut(text), _PLACE)
    return page, entry_of(_untitled(blocks, page), partial(_target, page), page.id, None)


def _markdown(page: Page, text: str, cut: Callable[..., str]) -> tuple[Page, Entry]:
    from seealso.sources.html.blocks import entry_of
    from seealso.sources.markdown import front_matter
    from seealso.sources.markdown.syntax import BY_NAME, parse_markdown

    def target(href: str) -> str | None:
        is_name = href.startswith(BY_NAME)
        name = unquote(href.removeprefix(BY_NAME))
        return (None if _ATTACHMENT.search(name) else name) if is_name else _target(page, href)

    fields, body, _ = front_matter.split_front_matter(text)
    page = _hidden_if(front_matter.is_hidden(fields) or front_matter.is_out_of_date(fields), page)
    is_for_members = any(is_paid(key, front_matter.scalar(fields, key)) for key in fields)
    blocks, _ = parse_markdown(cut(body, is_for_members), _PLACE, "row")
    return page, entry_of(_untitled(blocks, page), target, page.id, None)


def _wikitext(page: Page, text: str, cut: Callable[..., str]) -> tuple[Page, Entry]:
    from seealso.sources.wiki.wikitext import Article, Wiki

    article = Article(page.title, cut(text), Wiki())
    page = replace(
        _hidden_if(article.noindex, page),
        categories=tuple(dict.fromkeys((*page.categories, *article.categories))),
        disambiguation=page.disambiguation or article.disambiguation,
        summary=page.summary or article.summary,
    )
    return page, parsed_entry(article.text, article.links, article.unlinkable)


_PARSERS = {"html": _html, "markdown": _markdown, "wikitext": _wikitext}


def _hidden_if(is_hidden: bool, page: Page) -> Page:
    return replace(page, hidden=True) if is_hidden else page


def _untitled(blocks: list["TextBlock"], page: Page) -> list["TextBlock"]:
    """Without a first heading that only repeats the title."""
    repeats = blocks and blocks[0].level == 1 and blocks[0].text == page.title
    return blocks[1:] if repeats else blocks


def _target(page: Page, href: str) -> str | None:
    """The address, id or name of the page that a link leads to, if it can lead to another page."""
    written = addresses.split(href)
    path = addresses.file_path(written)
    if written.scheme not in ("", "http", "https") or _ATTACHMENT.search(path):
        return None
    if not (written.netloc or path or written.query):
        return None
    if not written.netloc and path.endswith((".md", ".markdown", ".mdx")):
        beside = posixpath.join("/", posixpath.dirname(page.id), posixpath.splitext(path)[0])
        return posixpath.normpath(beside).lstrip("/")
    if not (page.url or written.netloc or href.startswith(("/", "?"))):
        return path.removeprefix("./")
    address = addresses.address_of(addresses.split(href, page.url or "").geturl())
    return None if address in addresses.addresses_of(page.url) else address
