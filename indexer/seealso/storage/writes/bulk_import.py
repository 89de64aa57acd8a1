"""The import into an empty store: rows first, indices afterwards.

The caller's thread does what needs Python. One lane writes to the store, and another splits
texts. The caller uses the store only after waiting for its lane.
"""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import chain, islice
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from seealso.changes import marks_in
from seealso.pages import Page
from seealso.progress import Progress
from seealso.sources.io.parser_pool import Spool
from seealso.sources.live.base import Checkpoint
from seealso.storage import blocks, page_rows
from seealso.storage.bulk_rows import insert_columns, insert_rows
from seealso.storage.connections import write_meta
from seealso.storage.link_resolver import ID, BulkResolver
from seealso.storage.marks import restore_marks
from seealso.storage.page_rows import LINK_COLUMNS, PAGE_COLUMNS, LinkRow, NameRow
from seealso.storage.provenance import KnownSource, keep_notes, remember
from seealso.storage.reads.numbers import all_numbers_in
from seealso.storage.store import Store
from seealso.storage.writes.analysis import Analysis
from seealso.storage.writes.loader import EntryRun, Loader
from seealso.storage.writes.steps import NAME
from seealso.text.language import detect_language
from seealso.workers import Lane, Workers

_PAGES_AT_ONCE = 8_192
_BLOCKS_AT_ONCE = 64
_TEXTS_FOR_A_GUESS = 200

_Source = tuple[str, KnownSource | None, Iterable[Page], Checkpoint]  # With its key and records.


def import_pages(
    store: Store,
    sources: list[_Source],
    language: str | None,
    workers: Workers,
    progress: Progress,
) -> None:
    """Fill the store from the records of each source, and detect the language if need be."""
    with store.write() as db, Lane() as lane, ExitStack() as stack:
        if language:
            write_meta(db, named_language=language)
        write_meta(db, language_open=not (language or sources))
        indices = _drop_indices(db)
        loader = Loader(db, lane, stack.enter_context(Spool(store.folder)), progress)
        parts = chain.from_iterable(loader.load(records, key) for key, _, records, _ in sources)
        # Texts are split while the rest is still being read, in the language of the first.
        first = list(islice(parts, 1))
        guess = language or _likely_language(first)
        attempt = stack.enter_context(ExitStack())
        analysis, links = _split(chain(first, parts), guess, store.folder, workers, attempt)
        loader.settle()
        for _, known, _, checkpoint in sources:
            if known:
                remember(db, known)
                keep_notes(db, known.key, checkpoint.notes)
        language = language or loader.site_language()
        if loader.revised or (language != guess and not loader.all_name_a_language()):
            attempt.close()
            analysis, links = _split(loader.stored(), language, store.folder, workers, attempt)
        write_meta(db, language=language)

        progress("Resolving links", 0, None)
        _store_pages(db, lane, loader.pages(), analysis, language)
        loader.store_digests()
        lane.wait()
        for needed_by_links in ("names_by_plain", "names_by_page", "pages_by_url"):
            db.execute(indices.pop(needed_by_links))
        marked = map(msgspec.msgpack.decode, links)
        _store_links(db, lane, chain(marked, loader.listed_links()), language, progress)
        lane.put(page_rows.check_vector_lengths, db)
        progress("Finding lemmas", 0, None)
        lane.put(_create_indices, db, indices.values())
        analysis.lemmatise(None)
        lane.wait()
        progress("Storing terms", 0, None)
        analysis.store_lemmas(db)
        _store_terms(db, lane, analysis)


def _likely_language(parts: list[EntryRun]) -> str:
    pairs = (pair for part in parts for pair in zip(part.texts, part.languages, strict=True))
    return detect_language([text for text, own in pairs if not own][:_TEXTS_FOR_A_GUESS])


def _split(
    parts: Iterable[EntryRun], language: str, folder: Path, workers: Workers, stack: ExitStack
) -> tuple[Analysis, Spool[bytes]]:
    """The entries' words, and the rows of the links that are marked up in them."""
    analysis = stack.enter_context(Analysis(folder, workers, first=True))
    links: Spool[bytes] = stack.enter_context(Spool(folder))
    for part in parts:
        marked = analysis.add(part.texts, part.markup, [own or language for own in part.languages])
        rows = page_rows.marked_link_rows(zip(part.pages, part.keys, marked, strict=True))
        links.append(msgspec.msgpack.encode(rows))
    return analysis, links


def _drop_indices(db: sqlite3.Connection) -> dict[str, str]:
    query = "SELECT name, sql FROM sqlite_schema WHERE type = 'index' AND sql IS NOT NULL"
    indices = dict(db.execute(query))
    for name in indices:
        db.execute(f"DROP INDEX {name}")
    return indices


def _create_indices(db: sqlite3.Connection, statements: Iterable[str]) -> None:
    for statement in statements:
        db.execute(statement.replace(" INDEX ", " INDEX IF NOT EXISTS ", 1))


def _store_pages(
    db: sqlite3.Connection,
    lane: Lane,
    pages: Iterator[tuple[int, Page, str]],
    analysis: Analysis,
    language: str,
) -> None:
    """Store the pages' heads. Names get zeros for terms, so that the rows need not grow later."""

    def write(rows: list[tuple[Any, ...]], names: list[NameRow], heads: dict[int, Page]) -> None:
        insert_rows(db, "pages", PAGE_COLUMNS, rows)
        page_rows.insert_names(db, names)
        page_rows.insert_categories(db, ((k, one.categories) for k, one in heads.items()), language)
        for page in filter(marks_in, heads.values()):
            restore_marks(db, page)

    while some := list(islice(pages, _PAGES_AT_ONCE)):
        heads = {key: page for key, page, _ in some}
        named = [(name, page) for page in heads.values() for name in page_rows.names_of(page)]
        languages = [page.language or language for _, page in named]
        plains = analysis.add([name for name, _ in named], [NAME] * len(named), languages)
        analyses = ((plain, bytes(4 * plain.count(" ") + 4)) for plain in plains)
        names = []
        for key, page in heads.items():
            names += page_rows.with_id(page.id, page_rows.name_rows(key, page, analyses))
        rows = [page_rows.page_row(page, source, key) for key, page, source in some]
        lane.put(write, rows, names, heads)


def _store_links(
    db: sqlite3.Connection,
    lane: Lane,
    parts: Iterable[list[LinkRow]],
    language: str,
    progress: Progress,
) -> None:
    resolver, done = None, 0
    for rows in filter(None, parts):
        resolver = resolver or BulkResolver(db, language)
        columns = dict(zip(LINK_COLUMNS.split(", "), zip(*rows, strict=True), strict=True))
        known = resolver.known(columns["target"])
        lane.wait()
        aims = [
            aim or resolver.aim(target, resolver.scopes.get(page, ""))
            for aim, page, target in zip(known, columns["page"], columns["target"], strict=True)
        ]
        columns["target"], columns["target_hash"], columns["resolved"] = zip(*aims, strict=True)
        lane.put(insert_columns, db, "stored_links", **columns)
        progress("Resolving links", done := done + len(rows), None)


def _store_terms(db: sqlite3.Connection, lane: Lane, analysis: Analysis) -> None:
    """Store the terms, which the analysis gives for the entries by key and then for the names."""
    _, block, slot = all_numbers_in(db, ("key", "block", "slot"), "stored_entries")
    names = all_numbers_in(db, ["rowid"], "stored_names", f"kind != {ID}")[0].data
    # A block's entries follow one another, but for the empty ones that the loader has moved.
    slots = np.zeros(block.max(initial=0) + 1, np.int64)
    np.maximum.at(slots, block, slot + 1)
    starts, sizes = np.cumsum(slots) - slots, np.zeros(slots.sum(), np.int32)
    sizes[starts[block] + slot] = analysis.sizes[: len(block)]
    keys = np.flatnonzero(slots)
    totals = np.add.reduceat(sizes, starts[keys]).tolist()
    terms = analysis.terms(chain(totals, analysis.sizes[len(block) :]))
    for at in range(0, len(keys), _BLOCKS_AT_ONCE):
        some = keys[at : at + _BLOCKS_AT_ONCE].tolist()
        own = (sizes[starts[key] : starts[key] + slots[key]].tolist() for key in some)
        packed = list(map(blocks.pack_terms, own, terms))
        lane.put(insert_columns, db, "term_blocks", key=some, data=packed)
    lane.wait()
    statement = "UPDATE stored_names SET terms = ? WHERE rowid = ?"
    db.executemany(statement, zip(terms, names, strict=True))
