"""Reads visible pages out of the store as numbers: all of them for a build, some for a change."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby, repeat
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from seealso.sparse import rows
from seealso.sparse.kernels import Array
from seealso.sparse.rows import Rows
from seealso.storage import blocks
from seealso.storage.snapshot import Snapshot
from seealso.text.tokens import BODY, BREAK, QUALIFIER
from seealso.text.words import forms

_BREAK, _BODY, _QUALIFIER = (
    mark.to_bytes(4, "little", signed=True) for mark in (BREAK, BODY, QUALIFIER)
)
_NO_DAY = -(2**31)
_LISTED = "(SELECT value FROM json_each(:keys))"


class Corpus(NamedTuple):
    """Pages in the order of their ids, which no order of loading changes."""

    keys: Array
    titles: list[str]
    paths: list[str]  # The URL, or else the id.
    scopes: list[str]
    languages: list[str]
    tokens: Rows  # As `text.tokens` lays them out, but with the store's term ids.
    lengths: Array
    days: Array  # [page, (first, last)]
    recommendable: Array
    categories: list[list[str]]
    links: Array  # [link, (source key, target key)]: distinct, with an end among these pages.


def read_corpus(snapshot: Snapshot, only: Sequence[int] | None = None) -> Corpus:
    """Read the pages with these keys, or all. Hidden and deleted ones are left out."""
    db, keys_given = snapshot._db, {"keys": json.dumps(only)}

    def select(sql: str, column: str = "page") -> sqlite3.Cursor:
        condition = "1" if only is None else f"{column} IN {_LISTED}"
        return db.execute(sql.format(condition), keys_given)

    pages = select(
        """SELECT key, NOT disambiguation AND NOT EXISTS
               (SELECT 1 FROM marks WHERE page_id = id AND kind = 'never_recommend'),
               title, coalesce(url, id), scope, language
           FROM visible_pages WHERE {} ORDER BY id""",
        "key",
    ).fetchall()
    keys, recommendable, titles, paths, scopes, named = ([p[at] for p in pages] for at in range(6))
    del pages
    languages = [language or snapshot.language for language in named]
    number_of = {key: number for number, key in enumerate(keys)}

    def by_page(sql: str) -> Iterator[tuple[int, list[Any]]]:
        for key, group in groupby(select(sql), itemgetter(0)):
            if key in number_of:
                yield number_of[key], list(group)

    heads = [b""] * len(keys)
    for number, names in by_page(
        "SELECT page, kind, name, terms FROM names WHERE kind > 0 AND {} ORDER BY page"
    ):
        marked = [_marked(name, terms, languages[number]) for _, _, name, terms in sorted(names)]
        heads[number] = _BREAK.join(marked) + _BREAK + _BODY
    categories: list[list[str]] = [[] for _ in keys]
    for number, folded in by_page("SELECT page, folded FROM categories WHERE {} ORDER BY page"):
        categories[number] = sorted({name for _, name in folded})

    query = (
        f"SELECT page, key, block, slot, coalesce(day, {_NO_DAY}) FROM stored_entries WHERE {{}}"
    )
    entries = _array(select(query), 5)
    entries[:, 0] = np.fromiter(map(number_of.get, entries[:, 0].tolist(), repeat(-1)), np.int64)
    entries = entries[entries[:, 0] >= 0]
    owners, _, block, slot, day = entries[np.lexsort((entries[:, 1], entries[:, 0]))].T
    days = np.full((len(keys), 2), np.nan, np.float32)
    for column, extreme in enumerate((np.fmin, np.fmax)):
        extreme.at(days[:, column], owners[day != _NO_DAY], day[day != _NO_DAY])
    tokens, lengths = _tokens(db, heads, owners, block, slot)

    between = "SELECT DISTINCT page, resolved FROM stored_links WHERE resolved != page AND {}"
    links: Iterable[tuple[int, int]] = select(between)
    if only is not None:
        links = {*links, *select(between, "resolved")}
    facts = (lengths, days, np.array(recommendable, bool), categories, _array(links, 2))
    return Corpus(np.array(keys, np.int64), titles, paths, scopes, languages, tokens, *facts)


def _array(found: Iterable[tuple[int, ...]], width: int) -> Array:
    return np.fromiter(chain.from_iterable(found), np.int64).reshape(-1, width)


def _tokens(
    db: sqlite3.Connection, heads: list[bytes], owners: Array, block: Array, slot: Array
) -> tuple[Rows, Array]:
    """Each page's head and then its entries, which are given in order; and its count of words.

    The sizes are read first, so that each block is unpacked once, straight into its places.
    """
    by_block = np.argsort(block, kind="stable")
    block_keys, firsts = np.unique(block[by_block], return_index=True)
    groups = np.split(by_block, firsts[1:])

    def stored() -> Iterator[tuple[Array, bytes]]:
        query = f"SELECT data FROM term_blocks WHERE key IN {_LISTED} ORDER BY key"
        found = db.execute(query, {"keys": json.dumps(block_keys.tolist())})
        return ((group, data) for (data,), group in zip(found, groups, strict=False))

    words = np.zeros(len(owners), np.int64)
    for group, data in stored():
        words[group] = np.array(blocks.term_sizes(data))[slot[group]] // 4
    head_sizes = np.fromiter(map(len, heads), np.int64, len(heads)) // 4
    sizes = head_sizes + np.bincount(owners, words + 1, len(heads)).astype(np.int64)
    starts = np.cumsum(head_sizes)[owners] + np.cumsum(words + 1) - (words + 1)

    cells = np.full(sizes.sum(), BREAK, "<i4")
    cells[rows.positions(np.cumsum(sizes) - sizes, head_sizes)] = np.frombuffer(
        b"".join(heads), "<i4"
    )
    raw = cells.view(np.uint8).data
    for group, data in stored():
        terms = blocks.unpack_terms(data)
        for start, at in zip((4 * starts[group]).tolist(), slot[group].tolist(), strict=True):
            raw[start : start + len(terms[at])] = terms[at]
    return rows.packed(sizes, cells), np.bincount(owners, words, len(heads)).astype(np.int32)


def _marked(name: str, terms: bytes, language: str) -> bytes:
    """Mark where "Mercury (planet)" has its bracket, since texts mention it as "Mercury"."""
    bare, bracket, _ = name.partition(" (")
    if not (bracket and name.endswith(")")):
        return terms
    at = 4 * len(forms(bare, language))
    return terms[:at] + _QUALIFIER + terms[at:]


def own_vectors(snapshot: Snapshot, keys: Sequence[int]) -> Array | None:
    """The users' vectors of these pages, with zeros for the missing; None if the site has none."""
    db = snapshot._db
    (size,) = db.execute("SELECT max(length(vector)) FROM page_vectors").fetchone()
    if size is None:
        return None
    vectors = np.zeros((len(keys), size // 4), np.float32)
    query = """SELECT asked.key, vector FROM json_each(?) asked
               CROSS JOIN page_vectors ON page = asked.value"""
    for place, vector in db.execute(query, (json.dumps(list(map(int, keys))),)):
        vectors[place] = np.frombuffer(vector, "<f4")
    return vectors


def terms_by_text(snapshot: Snapshot) -> tuple[Array, Array]:
    """The ids of all terms in the order of their text, and which of them are stop words."""
    by_text = snapshot._db.execute("SELECT id, stop FROM terms ORDER BY text, stop").fetchall()
    ids, stop = np.array(by_text, np.int64).reshape(-1, 2).T
    return ids, stop.astype(bool)


def stop_marks(snapshot: Snapshot, ids: Array) -> Array:
    """Which of these sorted terms are stop words."""
    query = f"SELECT stop FROM terms WHERE id IN {_LISTED} ORDER BY id"
    marks = snapshot._db.execute(query, {"keys": json.dumps(ids.tolist())})
    return np.array([stop for (stop,) in marks], bool)


def anchor_words(snapshot: Snapshot, source: int, target: int) -> list[str]:
    """The words that a reader sees of each link from one page to another."""
    query = "SELECT words FROM links WHERE page = ? AND resolved = ? AND words != ''"
    return [words for (words,) in snapshot._db.execute(query, (source, target))]
