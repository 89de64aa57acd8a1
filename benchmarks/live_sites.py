"""Count the bytes of a site's first reading, and of a sync that finds no change.

PYTHONPATH=tests python -m benchmarks.live_sites foldoc.jsonl.gz

The site's first 10,000 pages are written straight into the databases of a real WordPress and a
real MediaWiki, and are also served as HTML with a sitemap. Headers are counted too.
"""

import argparse
import html
import socket
import sqlite3
import tempfile
from contextlib import closing
from itertools import islice
from pathlib import Path
from unittest import mock

from seealso.pages import Page
from seealso.sources.reading import read_pages
from support import small_site
from support.databases import MariaDB
from support.real_sites import MediaWiki, WordPress
from support.site_mirror import Mirror


def as_html(page: Page) -> str:
    return "".join(f"<p>{html.escape(part)}</p>" for part in page.entries[0].text.split("\n\n"))


def fill_blog(blog: WordPress, pages: list[Page]) -> None:
    rows = [
        (100 + n, page.title, as_html(page), f"post-{n}", *["2020-01-01"] * 4)
        for n, page in enumerate(pages)
    ]
    with closing(blog.database.connect()) as connection, connection.cursor() as cursor:
        cursor.execute("SET sql_mode = ''")
        cursor.executemany(
            """INSERT INTO wp_posts (ID, post_title, post_content, post_name, post_date,
            post_date_gmt, post_modified, post_modified_gmt)
            VALUES (%s, %s, %s, %s, %s, %s, %s, %s)""",
            rows,
        )


def fill_wiki(wiki: MediaWiki, pages: list[Page]) -> None:
    """Each page's rows are those of the main page, under another number."""
    with closing(sqlite3.connect(wiki.folder / "data" / "my_wiki.sqlite")) as db, db:
        for n, page in enumerate(pages, 100):
            text = page.entries[0].text
            changes = {
                "text": {"old_id": n, "old_text": text},
                "content": {"content_id": n, "content_address": f"tt:{n}"},
                "slots": {"slot_revision_id": n, "slot_content_id": n, "slot_origin": n},
                "revision": {"rev_id": n, "rev_page": n},
                "revision_comment_temp": {"revcomment_rev": n},
                "page": {"page_id": n, "page_latest": n, "page_title": f"Article_{n}"},
            }
            for table, values in changes.items():
                first = db.execute(f"SELECT * FROM {table} LIMIT 1")
                row = dict(
                    zip((column[0] for column in first.description), first.fetchone(), strict=True)
                )
                marks = ", ".join("?" * len(row))
                db.execute(f"INSERT INTO {table} VALUES ({marks})", list((row | values).values()))


def fill_html(site: small_site.SmallSite, pages: list[Page]) -> None:
    for n, page in enumerate(pages):
        site.answers[f"/{n}/"] = small_site.html(html.escape(page.title), as_html(page))
    dates = {site.url + path: "2020-01-01T00:00:00Z" for path in site.answers}
    site.answers |= {"/sitemap.xml": small_site.sitemap(dates), "/robots.txt": small_site.ROBOTS}


def measure(name: str, url: str, folder: Path) -> None:
    mirror, port, read = Mirror(url, folder), int(url.rpartition(":")[2]), socket.SocketIO.readinto
    received = []

    def counting(stream: socket.SocketIO, buffer: memoryview) -> int:
        count = read(stream, buffer)
        if stream._sock.getsockname()[1] != port:  # Not the server's own end.
            received[-1] += count
        return count

    with mock.patch.object(socket.SocketIO, "readinto", counting):
        for _ in range(2):
            received.append(0)
            mirror.sync()
    first, sync = received
    print(
        f"{name}: {len(mirror.pages):,} pages, first reading {first:,} bytes, "
        f"sync {sync:,} bytes ({sync / first:.2%})"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("site", type=Path)
    parser.add_argument("--pages", type=int, default=10_000)
    arguments = parser.parse_args()
    pages = list(islice(read_pages(arguments.site), arguments.pages))
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        with MariaDB() as database, WordPress(folder / "blog", database) as blog:
            fill_blog(blog, pages)
            measure("WordPress", blog.url, folder)
        with MediaWiki(folder / "wiki") as wiki:
            fill_wiki(wiki, pages)
            measure("MediaWiki", wiki.url, folder)
        with small_site.small_site() as site:
            fill_html(site, pages)
            measure("Sitemap", site.url, folder)
            paths = [path for path, _, _ in site.requests]
            print("Its sync asked for", *paths[paths.index("/robots.txt", 1) :])


if __name__ == "__main__":
    main()
