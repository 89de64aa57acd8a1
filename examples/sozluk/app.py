"""A small sözlük on SQLite that sends its entries to seealso, and shows what comes back.

    seealso index --empty --language tr --out sozluk.index
    seealso serve sozluk.index &
    python examples/sozluk/app.py sozluk.db --seed cli/seealso_cli/demo_data/sozluk.jsonl

It has no accounts, so it listens on loopback only. The site works on while seealso is away, and
`reconcile` sends what was missed.
"""

import argparse
import json
import logging
import sqlite3
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import closing
from hashlib import sha256
from html import escape
from pathlib import Path
from socketserver import ThreadingMixIn
from typing import Any
from urllib.parse import parse_qsl, urlencode
from wsgiref.simple_server import WSGIServer, make_server

from seealso_client import Client, ClientError, Entry, Page, UnknownTitle, changes

READ_SECONDS, WRITE_SECONDS, SECONDS_BETWEEN_RECONCILINGS = 0.5, 2.0, 300
LONGEST_FORM = 100_000
SCHEMA = """CREATE TABLE IF NOT EXISTS entries (
    id INTEGER PRIMARY KEY AUTOINCREMENT, title TEXT NOT NULL, text TEXT NOT NULL)"""
PAGE = """<!doctype html><meta charset="utf-8"><title>sözlük</title>
<body style="max-width: 40em; margin: 2em auto; font-family: sans-serif">
<h1><a href="/">sözlük</a> {title}</h1><ol>{entries}</ol><h2>{heading}</h2>{links}
<form method="post" action="/">
<p><input id="typed" name="title" value="{title}" placeholder="title" required autocomplete="off">
<div id="similar" aria-live="polite"></div>
<p><textarea name="text" rows="4" cols="60" required></textarea><p><button>Write</button></form>
<script>
const title = document.getElementById("typed");
let timer;
title.oninput = () => {{
  clearTimeout(timer);
  timer = setTimeout(async (typed) => {{
    const html = await (await fetch("/similar?title=" + encodeURIComponent(typed))).text();
    if (typed === title.value) document.getElementById("similar").innerHTML = html;
  }}, 150, title.value);
}};
</script>"""
ENTRY = """<li><form method="post" action="/">{text} <input type="hidden" name="title"
value="{title}"><button name="delete" value="{id}">Delete</button></form>"""


class Sozluk:
    def __init__(self, database: Path, seealso: Client) -> None:
        self.database, self.seealso = database, seealso
        self.sql(SCHEMA)
        self.sql("CREATE INDEX IF NOT EXISTS entries_by_title ON entries (title)")

    def sql(self, statement: str, *values: object) -> list[Any]:
        with closing(sqlite3.connect(self.database)) as db, db:
            return db.execute(statement, values).fetchall()

    def titles(self) -> list[str]:
        return [title for (title,) in self.sql("SELECT DISTINCT title FROM entries")]

    def entries(self, title: str) -> list[tuple[int, str]]:
        return self.sql("SELECT id, text FROM entries WHERE title = ? ORDER BY id", title)

    def write(self, title: str, text: str) -> None:
        ((number,),) = self.sql("INSERT INTO entries VALUES (NULL, ?, ?) RETURNING id", title, text)
        self.send(Page(title=title, entry_id=str(number), text=text))

    def delete(self, number: str) -> None:
        for (title,) in self.sql("DELETE FROM entries WHERE id = ? RETURNING title", number):
            is_last = not self.entries(title)
            self.send(
                changes.delete_page(title, by_id=True) if is_last else changes.delete_entry(number)
            )

    def send(self, change: Any) -> None:
        try:
            self.seealso.apply([change], timeout=WRITE_SECONDS)
        except ClientError as error:
            logging.warning("a change waits for the next reconciling: %s", error)

    def reconcile(self) -> int:
        """Make the index hold what the database does. Returns how many titles were sent."""
        # The index is listed first, so that an entry that is written meanwhile is not deleted.
        reply = self.seealso.list_pages()
        indexed = {page.id: page for page in reply.pages}
        while reply.more:
            reply = self.seealso.list_pages(after=reply.pages[-1].id)
            indexed |= {page.id: page for page in reply.pages}
        sent = 0
        for title in self.titles():
            entries = [Entry(id=str(number), text=text) for number, text in self.entries(title)]
            digest = sha256(repr([(one.id, one.text) for one in entries]).encode()).hexdigest()
            old = indexed.pop(title, None)
            if entries and not (old and old.digest == digest):
                gone = set(old.entry_ids if old else ()) - {entry.id for entry in entries}
                page = Page(title=title, entries=entries, digest=digest)
                self.seealso.apply([*map(changes.delete_entry, gone), page])
                sent += 1
        for title in indexed:
            self.seealso.apply([changes.delete_page(title, by_id=True)])
        return sent

    def see_also(self, title: str) -> list[str]:
        try:
            reply = self.seealso.related(title, k=5, timeout=READ_SECONDS)
        except (UnknownTitle, ClientError):
            return []
        return [page.title for page in reply.related]

    def similar_titles(self, typed: str) -> list[str]:
        """Those that start so, and then those that are about the same."""
        try:
            found = [page.title for page in self.seealso.search(typed, 3, timeout=READ_SECONDS)]
            reply = self.seealso.related(text=typed, k=5, timeout=READ_SECONDS)
        except ClientError:
            return []
        return list(dict.fromkeys(found + [page.title for page in reply.related]))[:5]

    def __call__(self, request: dict[str, Any], respond: Callable[..., Any]) -> list[bytes]:
        if request["REQUEST_METHOD"] == "POST":
            size = min(int(request.get("CONTENT_LENGTH") or 0), LONGEST_FORM)
            form = dict(parse_qsl(request["wsgi.input"].read(size).decode(errors="replace")))
            title = " ".join(form.get("title", "").split())
            if "delete" in form:
                self.delete(form["delete"])
            elif title and form.get("text"):
                self.write(title, form["text"])
            respond("303 See Other", [("Location", address_of(title))])
            return []
        title = dict(parse_qsl(request.get("QUERY_STRING", ""))).get("title", "").strip()
        if request["PATH_INFO"] == "/similar":
            similar = self.similar_titles(title) if title else []
            html = f"Similar titles:{links_to(similar)}" if similar else ""
        else:
            html = self.page(title)
        respond("200 OK", [("Content-Type", "text/html; charset=utf-8")])
        return [html.encode()]

    def page(self, title: str) -> str:
        entries = (
            ENTRY.format(id=number, text=escape(text), title=escape(title))
            for number, text in self.entries(title)
        )
        return PAGE.format(
            title=escape(title),
            entries="".join(entries),
            heading="See also" if title else "Titles",
            links=links_to(self.see_also(title) if title else self.titles()[-50:]),
        )


class ThreadingServer(ThreadingMixIn, WSGIServer):
    daemon_threads = True


def address_of(title: str) -> str:
    return "/?" + urlencode({"title": title})


def links_to(titles: Iterable[str]) -> str:
    items = (f'<li><a href="{address_of(title)}">{escape(title)}</a>' for title in titles)
    return f"<ul>{''.join(items)}</ul>"


def keep_reconciling(site: Sozluk) -> None:
    while True:
        try:
            logging.info("reconciled; %d titles were sent", site.reconcile())
            time.sleep(SECONDS_BETWEEN_RECONCILINGS)
        except ClientError as error:
            logging.warning("cannot reconcile: %s", error)
            time.sleep(5)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("database", type=Path)
    parser.add_argument("--seed", type=Path, help="JSON Lines with which an empty sözlük starts.")
    parser.add_argument("--seealso", default="127.0.0.1:50051")
    parser.add_argument("--port", type=int, default=8000)
    arguments = parser.parse_args()
    logging.basicConfig(level=logging.INFO)
    site = Sozluk(arguments.database, Client(arguments.seealso))
    if arguments.seed and not site.titles():
        for row in map(json.loads, arguments.seed.read_text("utf-8").splitlines()):
            site.sql("INSERT INTO entries VALUES (NULL, ?, ?)", row["title"], row["text"])
    threading.Thread(target=keep_reconciling, args=[site], daemon=True).start()
    with make_server("127.0.0.1", arguments.port, site, ThreadingServer) as server:
        print(f"The sözlük is at http://127.0.0.1:{server.server_port}/", flush=True)
        server.serve_forever()


if __name__ == "__main__":
    main()
