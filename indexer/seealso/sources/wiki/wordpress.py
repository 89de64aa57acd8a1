"""WordPress exports. A first pass learns each post's addresses, so that links can be resolved."""

import html
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from urllib.parse import SplitResult, parse_qs, unquote
from xml.etree.ElementTree import Element

from seealso.errors import BadInput
from seealso.pages import Page
from seealso.sources import addresses
from seealso.sources.fields import named_fields
from seealso.sources.html.blocks import entry_of, squeeze
from seealso.sources.html.fragments import fragment_blocks, public_line
from seealso.sources.html.navigation import Outline
from seealso.sources.io.limits import MAX_PAGE_SIZE, page_too_large
from seealso.sources.io.xml_records import read_records, text_of
from seealso.sources.options import ReadOptions, Warn, ignore
from seealso.sources.paywalls import public_part
from seealso.sources.scopes import Clues, language_tag, scopes_of
from seealso.sources.tables.columns import header_key
from seealso.sources.tables.dates import is_scheduled, iso_or_none

_RECORDS = ("item", "wp:comment", "wp:author", "wp:category", "wp:tag", "wp:term")
INTERNAL_TYPES = re.compile(r"attachment|revision|nav_menu_item|custom_css|oembed_cache|wp_.*")
_DEFAULT_CATEGORIES = {"uncategorized", "genel"}
_PATTERN = re.compile(r'<!-- wp:block \{[^<>]*?"ref": ?"?(\d+)[^<>]*/-->')
_DEEPEST_PATTERN = 5
# The custom fields in which membership plug-ins note who may read a post.
_AUDIENCE_KEY = re.compile(
    r"_?(jetpack_newsletter_access|is_paid|rcp_(subscription|access|user)_level|members_access_role"
    r"|wpmem_(block|products)|pms-content-restrict-(user-status|subscription-plan)|groups-read"
    r"|s2member_ccaps_req|ihc_mb_who|patreon-level|passster_activate_protection|.*members?_only"
    r"|issuem_leaky_paywall_visibility|swpm_protect.*|mepr_(access|rules?).*|memberful_acl)"
)
_EVERYBODY = re.compile(r"|0|no|false|none|all|everybody|everyone|public|default|a:0:\{\}", re.I)


@dataclass(frozen=True)
class Post:
    """A post or a page, as an export or the API gives it. Its texts are HTML."""

    place: str
    id: str
    kind: str
    title: str
    slug: str
    link: str
    date: str | None
    is_public: bool
    content: str
    excerpt: str
    terms: list[tuple[str, str]]  # The slug and the name of each category and tag.
    meta: dict[str, str]
    image: str | None


class Addresses:
    """The post that each address leads to."""

    def __init__(self) -> None:
        self._hosts: set[str] = set()
        self._ids: set[str] = set()
        self._by_route: dict[str, str] = {}
        self._by_slug: dict[str, str | None] = {}  # None where posts share it.

    def add(self, post_id: str, permalink: str, first_url: str, slugs: Iterable[str]) -> None:
        self._ids.add(post_id)
        link, guid = addresses.split(permalink), addresses.split(first_url)
        self._hosts.add(addresses.host(link))
        if not link.query and (route := _route(link)):
            self._by_route[route] = post_id
        if guid.netloc and not guid.query:  # Its address when it was written.
            self._by_route.setdefault(addresses.host(guid) + "/" + _route(guid), post_id)
        for slug in {unquote(slug).lower() for slug in slugs}:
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


class _Export:
    """An export, with the addresses, patterns and images that its posts refer to."""

    def __init__(self, path: Path, options: ReadOptions, warn: Warn) -> None:
        self._path, self._options = path, options
        self._known = Addresses()
        self._patterns: dict[str, str] = {}
        self._images: dict[str, str] = {}
        clues, other_types = {}, Counter[str]()
        for _, kind, item_id, item in self.items(warn):
            if kind in ("post", "page"):
                slugs = [value for key, value in _meta(item) if key == "_wp_old_slug"]
                slugs.append(text_of(item, "wp:post_name"))
                self._known.add(item_id, text_of(item, "link"), text_of(item, "guid"), slugs)
                clues[item_id] = Clues(_language(item), text_of(item, "title"))
            elif kind == "wp_block" and _is_public(item):
                self._patterns[item_id] = text_of(item, "content:encoded")
            elif kind == "attachment":
                self._images[item_id] = text_of(item, "wp:attachment_url")
            elif not INTERNAL_TYPES.fullmatch(kind):
                other_types[kind] += 1
        self._scopes = scopes_of(clues)
        if other_types:
            counts = ", ".join(f"{count} {kind!r}" for kind, count in other_types.most_common(5))
            warn(f"{path}: only posts and pages are read; left out {counts}")

    def items(self, warn: Warn = ignore) -> Iterator[tuple[str, str, str, Element]]:
        """Each item's place, type, id and element."""
        for line, item in read_records(self._path, _RECORDS, self._options.encoding, warn):
            if item.tag == "item":
                place, kind = f"{self._path}, line {line}", text_of(item, "wp:post_type") or "post"
                names = (text_of(item, tag) for tag in ("wp:post_id", "link", "title"))
                if not (item_id := next(filter(None, names), "")) and kind in ("post", "page"):
                    raise BadInput(f"{place}: the post has no id, link or title")
                yield place, kind, item_id, item

    def page(self, place: str, kind: str, post_id: str, item: Element) -> Page:
        meta = dict(_meta(item))
        post = Post(
            place=place,
            id=post_id,
            kind=kind,
            title=text_of(item, "title"),
            slug=text_of(item, "wp:post_name"),
            link=text_of(item, "link"),
            date=iso_or_none(text_of(item, "wp:post_date_gmt") + "Z")
            or iso_or_none(text_of(item, "wp:post_date")),
            is_public=_is_public(item),
            content=self._with_patterns(text_of(item, "content:encoded"), place),
            excerpt=text_of(item, "excerpt:encoded"),
            terms=[
                (term.get("nicename", ""), term.text or "")
                for term in item.iterfind("category")
                if term.get("domain") in (None, "category", "post_tag", "tag")
            ],
            meta=meta,
            image=self._images.get(meta.get("_thumbnail_id", "")) or None,
        )
        return page_of(post, self._known, self._scopes[post_id], self._options)

    def _with_patterns(self, content: str, place: str) -> str:
        """The content with each reference to a synced pattern replaced by that pattern."""
        for _ in range(_DEEPEST_PATTERN):
            added = sum(len(self._patterns.get(ref, "")) for ref in _PATTERN.findall(content))
            if len(content) + added > MAX_PAGE_SIZE:
                raise page_too_large(place)
            content = _PATTERN.sub(lambda ref: self._patterns.get(ref[1], ""), content)
        return content


def read_export(path: Path, options: ReadOptions, warn: Warn) -> Iterator[Page]:
    export, wanted = _Export(path, options, warn), options.path_filter()
    pages = (export.page(*item) for item in export.items() if item[1] in ("post", "page"))
    yield from (page for page in pages if wanted(*addresses.paths_of(page)))


def page_of(post: Post, known: Addresses, scope: tuple[str, str], options: ReadOptions) -> Page:
    """`scope` holds the post's scope and its language."""
    slug, place, meta = unquote(post.slug), post.place, post.meta
    title = public_line(post.title, place) or slug or post.id
    if not post.is_public or is_scheduled(post.date) or _is_noindex(meta):
        return Page(title, id=post.id, hidden=True)
    blocks = fragment_blocks(public_part(post.content, _is_paid(meta)), place)
    resolve = partial(known.resolve, post.link)
    categories = (
        squeeze(html.unescape(name)) for key, name in post.terms if key not in _DEFAULT_CATEGORIES
    )
    return Page(
        title,
        (entry_of(blocks, resolve, post.id, post.date),),
        post.id,
        categories=tuple(dict.fromkeys(filter(None, categories))),
        url=addresses.served_at(post.link, options.base_url),
        hidden=False,
        disambiguation=post.kind == "page"
        and Outline(blocks, resolve, post.id).is_utility(title, slug),
        scope=scope[0],
        language=scope[1],
        fields=named_fields({header_key(key): meta[key] for key in meta}, options, place),
        date=post.date,
        image=post.image,
        summary=public_line(post.excerpt, place) or None,
    )


def _language(item: Element) -> str:
    """The post's language, as the plug-in Polylang stores it."""
    terms = item.iterfind("category[@domain='language']")
    return next((language_tag(term.get("nicename")) for term in terms), "")


def _is_paid(meta: dict[str, str]) -> bool:
    return bool(
        re.search(r'_um_custom_access_settings";(b|i):1', meta.get("um_content_restriction", ""))
    ) or any(
        _AUDIENCE_KEY.fullmatch(key) and not _EVERYBODY.fullmatch(value)
        for key, value in meta.items()
    )


def _is_public(item: Element) -> bool:
    is_published = text_of(item, "wp:status").lower() in ("publish", "")
    return is_published and not text_of(item, "wp:post_password")


def _is_noindex(meta: dict[str, str]) -> bool:
    """As the usual search-engine plug-ins store it."""
    return any(
        (key.endswith("noindex") and value in ("1", "on"))
        or (key.endswith("robots") and "noindex" in value)
        or (key == "_seopress_robots_index" and value == "yes")
        for key, value in meta.items()
    )
