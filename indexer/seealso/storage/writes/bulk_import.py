"""The import into an empty store: rows first, indices afterwards."""

import sqlite3
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import chain, islice, repeat
from pathlib import Path
from typing import Any

from seealso.pages import Page
from seealso.progress import Progress
from seealso.storage import page_rows
from seealso.storage.connections import write_meta
from seealso.storage.link_resolver import ID, Resolver, exact_names
from seealso.storage.marks import restore_marks
from seealso.storage.writes.analysis import NAME, Analysis, link_rows
from seealso.storage.writes.loader import Loader, decode_links
from seealso.storage.writes.records import day_of
from seealso.text.language import detect_language
from seealso.workers import Workers

_ENTRIES_AT_ONCE = 5_000
_TEXTS_FOR_A_GUESS = 200


def import_pages(
    db: sqlite3.Connection,
    folder: Path,
    sources: Iterable[tuple[str, Iterable[Page]]],
    language: str | None,
    workers: Workers,
    progress: Progress,
) -> None:
    """Fill the store from the records of each source key, and detect the language if need be."""
    indices = _drop_indices(db)
    loader = Loader(db, progress)
    texts = chain.from_iterable(loader.loading(records, source) for source, records in sources)
    # The workers split texts while the rest is still being read, in the language of the first.
    first = list(islice(texts, _TEXTS_FOR_A_GUESS))
    guess = language or detect_language([text for text, _ in first])
    with ExitStack() as stack:
        analysis = stack.enter_context(Analysis(guess, folder, workers))
        analysis.split(chain(first, texts))
        db.execute(indices.pop("entries_by_page"))
        language = language or detect_language(loader.sample())
        write_meta(db, language=language)
        (entries,) = db.execute("SELECT count(*) FROM entries").fetchone()
        if language != guess or entries != loader.entries_read:  # Some were sent twice.
            stack.close()
            analysis = stack.enter_context(Analysis(language, folder, workers))
            stored = db.execute("SELECT text, markup FROM entries ORDER BY key")
            analysis.split(stored, progress, entries)
        heads = (page.head.page() for page in loader.pages.values())
        names = ((name, NAME) for head in heads for name in page_rows.names_of(head))
        analysis.split(names, in_front=True)
        # Links need no lemmas, so they are stored while the workers find those.
        aside = ThreadPoolExecutor(1)
        stack.callback(aside.shutdown, wait=False)
        lemmatised, notes = aside.submit(analysis.lemmatise_first), analysis.notes()
        progress("Resolving links", 0, None)
        _store_pages(db, loader, notes, language)
        db.execute(indices.pop("names_by_folded"))
        for done in _store_links(db, notes, language):
            progress("Resolving links", done, entries)
        db.execute("DROP TABLE listed_links")
        last = indices.pop("entry_terms_by_page")
        for done, statement in enumerate(indices.values(), 1):
            db.execute(statement)
            progress("Sorting tables", done, len(indices))
        progress("Finding lemmas", 0, None)
        lemmatised.result()
        _store_terms(db, analysis.terms(db))
    db.execute(last)


def _drop_indices(db: sqlite3.Connection) -> dict[str, str]:
    query = "SELECT name, sql FROM sqlite_schema WHERE type = 'index' AND sql IS NOT NULL"
    indices = dict(db.execute(query))
    for name in indices:
        db.execute(f"DROP INDEX {name}")
    return indices


def _store_pages(
    db: sqlite3.Connection, loader: Loader, notes: Iterator[Any], language: str
) -> None:
    """The names are stored without their terms."""
    results = zip(notes, repeat(b""))
    for loaded in loader.pages.values():
        page = loaded.head.page()
        page_rows.insert_page(db, page, loaded.source, loaded.key)
        db.executemany(
            page_rows.INSERT_NAME, page_rows.name_rows(loaded.key, page, results, language)
        )
        if page.categories:
            page_rows.insert_categories(db, loaded.key, page.categories, language)
        restore_marks(db, page)
    for source, digests in loader.digests.items():
        db.executemany(
            "INSERT INTO imports VALUES (?, ?, ?, ?)",
            (
                (source, page_id, loader.pages[page_id].key, digests[page_id])
                for page_id in sorted(digests)
            ),
        )


def _store_links(db: sqlite3.Connection, notes: Iterator[Any], language: str) -> Iterator[int]:
    """Resolve and store each entry's links, yielding how many entries are done."""
    exact, resolve = exact_names(db).get, Resolver(db, language).resolve
    entries = db.execute(
        "SELECT key, page, links FROM entries LEFT JOIN listed_links ON entry = key ORDER BY key"
    )
    done = 0
    while batch := entries.fetchmany(_ENTRIES_AT_ONCE):
        links: list[tuple[Any, ...]] = []
        for (key, page, listed), marked in zip(batch, notes, strict=False):
            for link in marked:
                links.append((page, key, *link, 0, exact(link[0]) or resolve(link[0], link[1])))
            if listed:
                for link in link_rows(decode_links(listed), language):
                    links.append((page, key, *link, 1, exact(link[0]) or resolve(link[0], link[1])))
        db.executemany(page_rows.INSERT_LINK, links)
        done += len(batch)
        yield done


def _store_terms(db: sqlite3.Connection, terms: Iterator[bytes]) -> None:
    names = db.execute(f"SELECT rowid FROM names WHERE kind != {ID} ORDER BY rowid").fetchall()
    db.executemany(
        "UPDATE names SET terms = ? WHERE rowid = ?",
        ((found, row) for (row,), found in zip(names, terms, strict=False)),
    )
    entries = db.execute("SELECT key, page, date FROM entries ORDER BY key")
    db.executemany(
        page_rows.INSERT_TERMS,
        (
            (key, page, day_of(date), found)
            for (key, page, date), found in zip(entries, terms, strict=True)
        ),
    )
