"""Finding a page by its URL, however a browser or a template spells it."""

import sqlite3
import zlib

from seealso.sources.addresses import addresses_of, url_parts

_TRACKERS = ("utm_", "fbclid", "gclid", "ref")


def _hash(path: str, query: set[tuple[str, str]]) -> int:
    return zlib.crc32(repr((path, sorted(query))).encode(errors="replace")) - 2**31


def url_hash(url: str | None) -> int | None:
    return _hash(*url_parts(url)[1:]) if url else None


def pages_at(db: sqlite3.Connection, url: str) -> list[int]:
    """The pages, hidden or not, at this very URL, apart from parameters that track a visit."""
    host, path, query = url_parts(url)
    for asked in (query, {pair for pair in query if not pair[0].startswith(_TRACKERS)}):
        rows = db.execute("SELECT key, url FROM pages WHERE url_hash = ?", (_hash(path, asked),))
        places = [(key, url_parts(own)) for key, own in rows]
        for hosts in ({host}, {""} if host else {own[0] for _, own in places}):
            if found := [
                key for key, own in places if own[0] in hosts and own[1:] == (path, asked)
            ]:
                return found
    return []


def pages_at_address(db: sqlite3.Connection, address: str) -> list[int]:
    """The pages that a link to this address leads to. One to another host leads to none."""
    rows = db.execute("SELECT key, url FROM pages WHERE url_hash = ?", (url_hash(address),))
    return [key for key, url in rows if address in addresses_of(url)]


def find_by_url(db: sqlite3.Connection, url: str) -> int | None:
    """The visible page at this path. Its host only breaks ties, so that a preview finds it too.

    Parameters that the page's own URL lacks, such as those that track a visit, are ignored.
    """
    host, path, query = url_parts(url)
    queries = [query, *({pair} for pair in sorted(query))]
    # At the root or in a script, a parameter names the page: /?p=13 is not the home page.
    is_script = not path or path.endswith(".php")
    if not is_script or all(name.startswith(_TRACKERS) for name, _ in query):
        queries.append(set())
    for asked in queries:
        rows = db.execute(
            "SELECT key, id, url FROM visible_pages WHERE url_hash = ?", (_hash(path, asked),)
        )
        fitting = [
            (own != url, url_parts(own)[0] != host, page_id, key)
            for key, page_id, own in rows
            if url_parts(own)[1:] == (path, asked)
        ]
        if fitting:
            return min(fitting)[-1]
    return None
