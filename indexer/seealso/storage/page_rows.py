"""A page as rows of the store, and back."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from seealso.pages import Entry, Link, Page
from seealso.storage.link_resolver import ALIAS, ID, TITLE
from seealso.text.folding import fold_accents, fold_case

API = ""  # The source of what was not read from a file.

INSERT_NAME = "INSERT INTO names VALUES (?, ?, ?, ?, ?, ?, ?)"
INSERT_TERMS = "INSERT INTO entry_terms VALUES (?, ?, ?, ?)"
INSERT_LINK = "INSERT INTO links VALUES (?, ?, ?, ?, ?, ?, ?, ?)"


class NameRow(NamedTuple):
    page: int
    kind: int
    name: str
    folded: str
    plain: str
    terms: bytes
    former: int = 0


class StoredEntry(NamedTuple):
    key: int
    source: str
    entry: Entry


def names_of(page: Page) -> list[str]:
    """The names whose words count: the title, then the aliases."""
    return list(dict.fromkeys((page.title, *page.aliases))) if page.aliases else [page.title]


def name_rows(
    key: int, page: Page, results: Iterator[tuple[list[str], bytes]], language: str
) -> list[NameRow]:
    """The id's row, and one for each of `names_of(page)`, whose analyses are next in `results`."""
    named = [
        NameRow(key, TITLE if name == page.title else ALIAS, name, folded, plain, terms)
        for name, ((folded, plain), terms) in zip(names_of(page), results, strict=False)
    ]
    if page.id == page.title:
        folded, plain = named[0].folded, named[0].plain
    else:
        folded, plain = fold_case(page.id, language), fold_accents(page.id, language)
    return [NameRow(key, ID, page.id, folded, plain, b""), *named]


def insert_page(db: sqlite3.Connection, page: Page, source: str, key: int | None = None) -> int:
    flags = (1 if page.hidden else 0, 1 if page.disambiguation else 0)
    values = (key, page.id, page.title, page.url, source, *flags)
    return db.execute("INSERT INTO pages VALUES (?, ?, ?, ?, ?, ?, ?)", values).lastrowid or 0


def insert_categories(
    db: sqlite3.Connection, key: int, categories: Iterable[str], language: str
) -> None:
    db.executemany(
        "INSERT INTO categories VALUES (?, ?, ?)",
        [(key, name, fold_case(name, language)) for name in categories],
    )


def key_of(db: sqlite3.Connection, page_id: str) -> int | None:
    row = db.execute("SELECT key FROM pages WHERE id = ?", (page_id,)).fetchone()
    return row[0] if row else None


def stored_names(db: sqlite3.Connection, key: int) -> list[NameRow]:
    rows = db.execute("SELECT * FROM names WHERE page = ? ORDER BY rowid", (key,))
    return list(map(NameRow._make, rows))


def stored_head(db: sqlite3.Connection, key: int) -> tuple[Page, str]:
    """The page without its entries, and its source."""
    page_id, title, url, source, hidden, disambiguation = db.execute(
        "SELECT id, title, url, source, hidden, disambiguation FROM pages WHERE key = ?", (key,)
    ).fetchone()
    aliases = db.execute(
        f"SELECT name FROM names WHERE page = ? AND kind = {ALIAS} ORDER BY rowid", (key,)
    )
    categories = db.execute("SELECT name FROM categories WHERE page = ? ORDER BY rowid", (key,))
    page = Page(
        title=title,
        id=page_id,
        aliases=tuple(name for (name,) in aliases),
        categories=tuple(name for (name,) in categories),
        url=url,
        hidden=bool(hidden),
        disambiguation=bool(disambiguation),
    )
    return page, source


def stored_entries(db: sqlite3.Connection, key: int, column: str = "page") -> list[StoredEntry]:
    """The entries of a page in order or, with `column="key"`, that one entry."""
    links: defaultdict[int, list[Link]] = defaultdict(list)
    owner = "page" if column == "page" else "entry"
    for entry, *link in db.execute(
        f"SELECT entry, target, words, section FROM links WHERE {owner} = ? AND listed"
        " ORDER BY rowid",
        (key,),
    ):
        links[entry].append(Link(*link))
    rows = db.execute(
        f"SELECT key, source, text, id, date, markup FROM entries WHERE {column} = ? ORDER BY key",
        (key,),
    )
    return [
        StoredEntry(row, source, Entry(text, name, date, tuple(links.get(row, ())), bool(markup)))
        for row, source, text, name, date, markup in rows
    ]
