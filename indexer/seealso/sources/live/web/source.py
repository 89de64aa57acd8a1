"""Finding out what kind of site an address leads to."""

import re
from collections.abc import Iterator
from pkgutil import resolve_name

import requests

from seealso.errors import BadInput
from seealso.pages import Page
from seealso.sources import addresses
from seealso.sources.html.blocks import parse_html
from seealso.sources.live.base import LiveJob, LiveSource
from seealso.sources.live.web import listings
from seealso.sources.live.web.fetcher import (
    AGENT,
    MAX_LISTING_SIZE,
    Answer,
    Fetcher,
    with_query,
)
from seealso.sources.live.web.visit import Entrance, Visit, is_within, recall

_READERS = {
    "wordpress": "seealso.sources.live.web.wordpress:read_blog",
    "mediawiki": "seealso.sources.live.web.mediawiki:read_wiki",
    "html": "seealso.sources.live.web.crawl:read_site",
}
_WORDPRESS_API = "https://api.w.org/"  # The name of a relation, which is never fetched.
_ARCHIVE = re.compile(r"wp(?:/|%2F)v2(?:/|%2F)(categories|tags)(?:/|%2F)(\d+)$")
_CLOSED = (401, 403, 404, 410)

Links = list[dict[str, str]]


class Website(LiveSource):
    def public_address(self, address: str) -> str:
        url = addresses.split(address.strip())
        if "@" in url.netloc:
            raise BadInput(
                "a site is read as an anonymous visitor, so its address takes no user or password"
            )
        try:
            host = url.netloc.lower().encode("idna").decode()
            if not url.hostname or url.port == 0 or url.scheme not in ("http", "https"):
                raise ValueError
        except ValueError:
            raise BadInput("a site's address looks like https://wiki.example/") from None
        host = host.removesuffix(":443" if url.scheme == "https" else ":80")
        return url._replace(netloc=host, path=url.path.rstrip("/"), fragment="").geturl()

    def pages(self, job: LiveJob) -> Iterator[Page]:
        if job.options.format not in (None, "html"):
            raise BadInput("with a site's address, --format can only be html")
        address = self.public_address(job.address)
        with Fetcher(address) as fetcher:
            if not (entrance := recall(job, "entrance", Entrance)):
                job.checkpoint.notes.clear()
                entrance = _find_entrance(job, fetcher, address)
            visit = Visit(job, fetcher, entrance)
            yield from resolve_name(_READERS[entrance.kind])(visit)
            visit.note("entrance", entrance)


def _find_entrance(job: LiveJob, fetcher: Fetcher, address: str) -> Entrance:
    path = addresses.url_parts(address)[1]
    page = fetcher.get(
        _slashed(address) if job.address.endswith("/") else address, limit=MAX_LISTING_SIZE
    )
    if page.status in _CLOSED and path and _slashed(page.url) != page.url:
        page = fetcher.get(_slashed(page.url))
    start, home = page.url, addresses.split("/", page.url).geturl()
    if listings.kind_of(page):
        return Entrance("html", home, listings=[start])
    if not is_within(landed := addresses.url_parts(start)[1], path):
        path = landed
    links, shows_posts = _links_of(page)
    entrance = _api_of(links, start, path, shows_posts)
    if entrance and job.options.format is None:
        if not (obstacle := _obstacle(fetcher, entrance)):
            return entrance
        job.warn(f"{address}: its API is not used, since {obstacle}; its pages are read as HTML")
    if page.refusal:
        raise page.failure()
    found = listings.find(fetcher, start, links)
    if page.status != 200 and not found:  # With a sitemap, it needs no page of its own.
        raise page.failure()
    return Entrance("html", start, path, listings=found)


def _links_of(page: Answer) -> tuple[Links, bool]:
    """The links of its header and its head, and whether it is WordPress's page of all posts."""
    tree = parse_html(page.body.decode(errors="replace"), page.url)
    links = requests.utils.parse_header_links(page.headers.get("Link", ""))
    for node in tree.css("link[rel][href]"):
        named = {name: value or "" for name, value in node.attributes.items()}
        links.append(named | {"url": addresses.split(named["href"], page.url).geturl()})
    return links, tree.css_first("body.blog") is not None


def _slashed(url: str) -> str:
    parts = addresses.split(url)
    return parts._replace(path=parts.path.rstrip("/") + "/").geturl()


def _api_of(links: Links, start: str, path: str, shows_posts: bool) -> Entrance | None:
    for link in links:
        url = link["url"]
        if link.get("rel") == "EditURI" and url.endswith("?action=rsd"):
            return Entrance("mediawiki", start, path, url.partition("?")[0])
        if link.get("rel") == _WORDPRESS_API:
            root = addresses.url_parts(url)[1]
            home = re.sub(r"(^|/)(index\.php/?)?(wp-json)?$", "", root)
            if path in (home, root, f"{home}/index.php".lstrip("/")):
                path = ""
            terms = (_ARCHIVE.search(one["url"]) for one in links if one.get("rel") == "alternate")
            archive = {found[1]: found[2] for found in terms if found}
            if path and shows_posts:
                archive = {"status": "publish"}
            return Entrance("wordpress", start, "" if archive else path, url, archive)
    return None


def _obstacle(fetcher: Fetcher, entrance: Entrance) -> str:
    """Why the API is closed to us, if it is. An API that only fails is not."""
    if entrance.kind == "wordpress":
        probe = with_query(f"{entrance.api}wp/v2/posts", {"per_page": 1, "_fields": "id"})
    else:
        probe = with_query(entrance.api, {"action": "query", "format": "json"})
    answer = fetcher.get(probe)
    if answer.refusal:
        own = fetcher.is_own(answer.url)
        return f"robots.txt does not allow it to {AGENT!r}" if own else "it is on another host"
    return f"it answers with status {answer.status}" if answer.status in _CLOSED else ""
