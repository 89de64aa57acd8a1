"""Reads visible pages out of the store as numbers: all of them for a build, some for a change."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from seealso.sparse import rows
from seealso.sparse.rows import Array, Rows
from seealso.storage.snapshot import Snapshot
from seealso.text.tokens import BODY, BREAK, QUALIFIER
from seealso.text.words import forms

_BREAK, _BODY, _QUALIFIER = (
    mark.to_bytes(4, "little", signed=True) for mark in (BREAK, BODY, QUALIFIER)
)
_LISTED = "(SELECT value FROM json_each(:keys))"


class Corpus(NamedTuple):
    """Pages in the order of their ids, which no order of loading changes."""

    keys: Array
    titles: list[str]
    paths: list[str]  # The URL, or else the id.
    tokens: Rows  # As `text.tokens` lays them out, but with the store's term ids.
    lengths: Array
    days: Array  # [page, (first, last)]
    recommendable: Array
    categories: list[list[str]]
    links: Array  # [link, (source key, target key)]: distinct, with an end among these pages.


def read_corpus(snapshot: Snapshot, only: Sequence[int] | None = None) -> Corpus:
    """Read the pages with these keys, or all. Hidden and deleted ones are left out."""
    db, keys_given = snapshot.db, {"keys": json.dumps(only)}

    def select(sql: str, column: str = "page") -> sqlite3.Cursor:
        condition = "1" if only is None else f"{column} IN {_LISTED}"
        return db.execute(sql.format(condition), keys_given)

    pages = select(
        """SELECT key, NOT disambiguation AND NOT EXISTS
               (SELECT 1 FROM marks WHERE page_id = id AND kind = 'never_recommend'),
               title, coalesce(url, id)
           FROM visible_pages WHERE {} ORDER BY id""",
        "key",
    ).fetchall()
    number_of = {key: number for number, (key, *_) in enumerate(pages)}

    def by_page(sql: str) -> Iterator[tuple[int, list[Any]]]:
        for key, group in groupby(select(sql), itemgetter(0)):
            if key in number_of:
                yield number_of[key], list(group)

    texts = [b""] * len(pages)
    lengths = np.zeros(len(pages), np.int32)
    days = np.full((len(pages), 2), np.nan, np.float32)
    categories: list[list[str]] = [[] for _ in pages]
    for number, names in by_page(
        "SELECT page, kind, name, terms FROM names WHERE kind > 0 AND {} ORDER BY page"
    ):
        marked = (_marked(name, terms, snapshot.language) for _, _, name, terms in sorted(names))
        texts[number] = _BREAK.join(marked) + _BREAK + _BODY
    for number, entries in by_page(
        "SELECT page, day, terms FROM entry_terms WHERE {} ORDER BY page, entry"
    ):
        body = _BREAK.join([terms for _, _, terms in entries]) + _BREAK
        texts[number] += body
        lengths[number] = len(body) // 4 - len(entries)
        if dated := [day for _, day, _ in entries if day is not None]:
            days[number] = min(dated), max(dated)
    for number, named in by_page("SELECT page, folded FROM categories WHERE {} ORDER BY page"):
        categories[number] = sorted({name for _, name in named})

    between = "SELECT DISTINCT page, resolved FROM links WHERE resolved != page AND {}"
    links: Iterable[tuple[int, int]] = select(between)
    if only is not None:
        links = {*links, *select(between, "resolved")}
    sizes = np.fromiter(map(len, texts), np.int64, len(texts)) // 4
    return Corpus(
        np.array([page[0] for page in pages], np.int64),
        [page[2] for page in pages],
        [page[3] for page in pages],
        rows.packed(sizes, np.frombuffer(bytearray().join(texts), "<i4")),
        lengths,
        days,
        np.array([page[1] for page in pages], bool),
        categories,
        np.fromiter(chain.from_iterable(links), np.int64).reshape(-1, 2),
    )


def _marked(name: str, terms: bytes, language: str) -> bytes:
    """Mark where "Mercury (planet)" has its bracket, since texts mention it as "Mercury"."""
    bare, bracket, _ = name.partition(" (")
    if not (bracket and name.endswith(")")):
        return terms
    at = 4 * len(forms(bare, language))
    return terms[:at] + _QUALIFIER + terms[at:]


def terms_by_text(snapshot: Snapshot) -> tuple[Array, Array]:
    """The ids of all terms in the order of their text, and which of them are stop words."""
    by_text = snapshot.db.execute("SELECT id, stop FROM terms ORDER BY text").fetchall()
    ids, stop = np.array(by_text, np.int64).reshape(-1, 2).T
    return ids, stop.astype(bool)


def stop_marks(snapshot: Snapshot, ids: Array) -> Array:
    """Which of these sorted terms are stop words."""
    query = f"SELECT stop FROM terms WHERE id IN {_LISTED} ORDER BY id"
    marks = snapshot.db.execute(query, {"keys": json.dumps(ids.tolist())})
    return np.array([stop for (stop,) in marks], bool)


def anchor_words(snapshot: Snapshot, source: int, target: int) -> list[str]:
    """The words that a reader sees of each link from one page to another."""
    query = "SELECT words FROM links WHERE page = ? AND resolved = ? AND words != ''"
    return [words for (words,) in snapshot.db.execute(query, (source, target))]
