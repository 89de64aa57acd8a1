"""WordPress exports. A first pass learns each post's addresses, so that links can be resolved."""

import html
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from urllib.parse import SplitResult, parse_qs, unquote
from xml.etree.ElementTree import Element

from seealso.errors import BadInput
from seealso.pages import Page
from seealso.sources import addresses
from seealso.sources.html.blocks import blocks_of, entry_of, parse_html, squeeze
from seealso.sources.io.xml_records import read_records, text_of
from seealso.sources.options import ReadOptions, Warn
from seealso.sources.tables.dates import is_scheduled, iso_or_none

_RECORDS = ("item", "wp:comment", "wp:author", "wp:category", "wp:tag", "wp:term")
_INTERNAL_TYPES = re.compile(r"attachment|revision|nav_menu_item|custom_css|oembed_cache|wp_.*")
_DEFAULT_CATEGORIES = {"uncategorized", "genel"}
_SHORTCODE = re.compile(r"\[(/?)([a-z][\w-]*+)([^\[\]]*)\]")
_CORE_SHORTCODES = {"gallery", "playlist", "audio", "video"}
_BARE_URL = re.compile(r"(?:^|(?<=\[embed\]))(https?://[^\s<>\"\[]+)(?=$|\[/embed)", re.MULTILINE)


class _Addresses:
    def __init__(self) -> None:
        self._hosts: set[str] = set()
        self._ids: set[str] = set()
        self._by_route: dict[str, str] = {}
        self._by_slug: dict[str, str | None] = {}  # None where posts share it.

    def add(self, post_id: str, item: Element) -> None:
        self._ids.add(post_id)
        link, guid = (addresses.split(text_of(item, tag)) for tag in ("link", "guid"))
        self._hosts.add(addresses.host(link))
        if not link.query and (route := _route(link)):
            self._by_route[route] = post_id
        if guid.netloc and not guid.query:  # Its address when it was written.
            self._by_route.setdefault(addresses.host(guid) + "/" + _route(guid), post_id)
        old_slugs = [value for key, value in _meta(item) if key == "_wp_old_slug"]
        for slug in {unquote(slug).lower() for slug in (text_of(item, "wp:post_name"), *old_slugs)}:
            self._by_slug[slug] = None if slug in self._by_slug or not slug else post_id

    def resolve(self, base: str, href: str) -> str | None:
        url = addresses.split(href, base)
        host, route = addresses.host(url), _route(url)
        if url.scheme not in ("", "http", "https"):
            return None
        if host not in self._hosts:
            return self._by_route.get(f"{host}/{route}")
        query = parse_qs(url.query)
        for number in query.get("p", []) + query.get("page_id", []):
            return number if number in self._ids else None
        if route in self._by_route or re.search(r"(^|/)(category|tag|author|wp-content)/", route):
            return self._by_route.get(route)
        return self._by_slug.get(route.rpartition("/")[2])  # As WordPress itself redirects.


def _route(url: SplitResult) -> str:
    return addresses.route(addresses.file_path(url))


def _meta(item: Element) -> list[tuple[str, str]]:
    return [
        (text_of(meta, "wp:meta_key"), text_of(meta, "wp:meta_value"))
        for meta in item
        if meta.tag == "wp:postmeta"
    ]


def read_export(path: Path, options: ReadOptions, warn: Warn) -> Iterator[Page]:
    known, other_types = _Addresses(), Counter[str]()
    for _, post_id, item in _posts(path, options, other_types):
        known.add(post_id, item)
    if other_types:
        counts = ", ".join(f"{count} {kind!r}" for kind, count in other_types.most_common(5))
        warn(f"{path}: only posts and pages are read; left out {counts}")
    for place, post_id, item in _posts(path, options, Counter()):
        slug = unquote(text_of(item, "wp:post_name"))
        title = re.sub(r"</?(em|i|b|strong|code|span)\b[^<>]*>", "", text_of(item, "title"))
        title = squeeze(html.unescape(title)) or slug or post_id
        date = iso_or_none(text_of(item, "wp:post_date_gmt") + "Z") or iso_or_none(
            text_of(item, "wp:post_date")
        )
        if _is_hidden(item, date):
            yield Page(title, id=post_id, hidden=True)
            continue
        link = text_of(item, "link")
        blocks = blocks_of(parse_html(_as_html(text_of(item, "content:encoded")), place).body)
        categories = (
            squeeze(html.unescape(category.text or ""))
            for category in item.iterfind("category")
            if category.get("domain") in (None, "category", "post_tag", "tag")
            and category.get("nicename") not in _DEFAULT_CATEGORIES
        )
        yield Page(
            title,
            (entry_of(blocks, partial(known.resolve, link), post_id, date),),
            post_id,
            categories=tuple(dict.fromkeys(filter(None, categories))),
            url=_url(link, options.base_url),
            hidden=False,
        )


def _posts(
    path: Path, options: ReadOptions, other_types: Counter[str]
) -> Iterator[tuple[str, str, Element]]:
    for line, item in read_records(path, _RECORDS, options.encoding):
        if item.tag != "item":
            continue
        kind = text_of(item, "wp:post_type") or "post"
        if kind in ("post", "page"):
            post_id = text_of(item, "wp:post_id") or text_of(item, "link") or text_of(item, "title")
            if not post_id:
                raise BadInput(f"{path}, line {line}: the post has no id, link or title")
            yield f"{path}, line {line}", post_id, item
        elif not _INTERNAL_TYPES.fullmatch(kind):
            other_types[kind] += 1


def _is_hidden(item: Element, date: str | None) -> bool:
    return (
        text_of(item, "wp:status").lower() not in ("publish", "")
        or bool(text_of(item, "wp:post_password"))
        or is_scheduled(date)
        or any(  # As the usual search-engine plug-ins store it.
            (key.endswith("noindex") and value in ("1", "on"))
            or (key.endswith("robots") and "noindex" in value)
            or (key == "_seopress_robots_index" and value == "yes")
            for key, value in _meta(item)
        )
    )


def _as_html(content: str) -> str:
    """Drop shortcodes, and do what WordPress does on display to blank lines and lone URLs."""
    content = _BARE_URL.sub(r'<a href="\1"></a>', content)
    paired = _CORE_SHORTCODES | set(re.findall(r"\[/([\w-]+)\]", content))
    content = _SHORTCODE.sub(lambda m: " " if m[2] in paired or "=" in m[3] else m[0], content)
    return re.sub(r"\n[ \t]*\n", "<hr>", content)


def _url(link: str, base_url: str | None) -> str | None:
    if base_url and link:
        url = addresses.split(link)
        return addresses.split(url._replace(scheme="", netloc="").geturl(), base_url).geturl()
    return link or None
