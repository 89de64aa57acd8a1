"""Sitemaps and feeds: the URLs that a site lists, and when it says that each last changed."""

import io
import re
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from seealso.errors import BadInput, TooLarge
from seealso.sources import addresses
from seealso.sources.io.xml_records import read_records, text_of
from seealso.sources.live.web.fetcher import MAX_LISTING_SIZE, Answer, Fetcher
from seealso.sources.options import Warn

MAX_SITEMAPS = 2_000
_USUAL_NAMES = ("sitemap.xml", "sitemap_index.xml", "sitemap.xml.gz")
_ROOT = re.compile(rb"<(?:\w+:)?([a-zA-Z]+)[\s>]")
_KINDS = {
    b"urlset": "sitemap", b"sitemapindex": "sitemap", b"rss": "feed", b"feed": "feed",
    b"RDF": "feed",
}  # fmt: skip


def kind_of(answer: Answer) -> str:
    """ "sitemap", "urls" for a sitemap in plain text, "feed", or "" for anything else."""
    start = answer.body[: 2**13]
    with suppress(zlib.error):
        start = zlib.decompressobj(wbits=31).decompress(start, 2**13)
    if answer.status != 200:
        return ""
    if re.match(rb"(\xef\xbb\xbf)?\s*https?://", answer.body):
        return "urls"
    root = _ROOT.search(re.sub(rb"(?s)<!--.*?(-->|\Z)", b"", start))
    return _KINDS.get(root[1], "") if root else ""


def find(fetcher: Fetcher, start: str, links: list[dict[str, str]]) -> list[str]:
    """The sitemaps of the site, or else the feeds, given a page's <link> elements."""

    def existing(urls: list[str]) -> Iterator[str]:
        unique = list(dict.fromkeys(urls))[:MAX_SITEMAPS]
        return (url for url in unique if kind_of(fetcher.get(url, limit=MAX_LISTING_SIZE)))

    named = [addresses.split(url, start).geturl() for url in fetcher.robots(start)[1].sitemaps]
    named += [link["url"] for link in links if link.get("rel") == "sitemap"]
    found = list(existing(named))
    # A site in a folder of its host has its own sitemap there, which robots.txt seldom names.
    path = addresses.split(start).path
    folder = path if "." not in path.rpartition("/")[2] else path.rpartition("/")[0]
    while (folder := folder.rstrip("/")) or not found:
        guesses = [addresses.split(f"{folder}/{name}", start).geturl() for name in _USUAL_NAMES]
        if guess := next(existing(guesses), None):
            return list(dict.fromkeys([*found, guess]))
        if not folder:
            break
        folder = folder.rpartition("/")[0]
    feeds = [link["url"] for link in links if re.search(r"(rss|atom)\+xml", link.get("type", ""))]
    return found or list(existing(feeds[:3]))


def read(fetcher: Fetcher, urls: list[str], warn: Warn) -> Iterator[tuple[str, str, bool]]:
    """Each listed URL, its date as written, and whether a sitemap gave it and not a feed."""
    waiting, seen = list(urls), set(urls)
    for url in waiting:
        answer = fetcher.get(url, limit=MAX_LISTING_SIZE)
        kind = kind_of(answer)
        if kind == "feed":
            yield from ((link, date, False) for link, date in _feed_entries(answer))
        elif kind == "urls":
            yield from (
                (line, "", True) for line in answer.body.decode("utf-8-sig", "replace").split()
            )
        elif kind == "sitemap":
            for tag, link, date in _sitemap_entries(answer):
                if tag == "url":
                    yield link, date, True
                elif link not in seen:
                    seen.add(link)
                    waiting.append(link)
            if len(waiting) > MAX_SITEMAPS:
                raise TooLarge(f"{url}: more than the limit of {MAX_SITEMAPS:,} sitemaps")
        elif url in urls or answer.status == 200:
            raise answer.failure(
                "this is no sitemap or feed, so the site may be down; "
                "if it has changed for good, sync with --full"
            )
        else:
            warn(f"{answer.failure()}; this sitemap is left out")


def _sitemap_entries(answer: Answer) -> Iterator[tuple[str, str, str]]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "sitemap"
        path.write_bytes(answer.body)
        try:
            for _, entry in read_records(path, ("url", "sitemap"), None):
                link = addresses.split(text_of(entry, "loc"), answer.url).geturl()
                yield entry.tag, link, text_of(entry, "lastmod")
        except BadInput as error:
            raise answer.failure(str(error).removeprefix(str(path)).lstrip(",: ")) from None


def _feed_entries(answer: Answer) -> Iterator[tuple[str, str]]:
    import feedparser

    if b"<!ENTITY" in answer.body:
        raise answer.failure("the feed declares XML entities, which are not allowed")
    # Given anything but a stream, it would open that as a file or a URL.
    feed = feedparser.parse(io.BytesIO(answer.body), sanitize_html=False)
    for entry in feed.entries:
        if link := entry.get("link"):
            # The date of publication, for which feedparser would stand in, tells of no edit.
            yield addresses.split(link, answer.url).geturl(), dict(entry).get("updated", "")
