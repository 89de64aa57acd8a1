"""Reads visible pages out of the store as numbers: all of them for a build, some for a change."""

import sqlite3
import sys
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np

from seealso.sparse import rows
from seealso.sparse.kernels import Array
from seealso.sparse.rows import Rows
from seealso.storage import blocks
from seealso.storage.connections import LISTED, as_list
from seealso.storage.marks import is_navigation
from seealso.storage.reads.facets import cards
from seealso.storage.reads.numbers import all_numbers_in, numbers_in
from seealso.storage.snapshot import Snapshot
from seealso.text.tokens import BODY, BREAK, QUALIFIER
from seealso.text.words import forms

_BREAK, _BODY, _QUALIFIER = (
    mark.to_bytes(4, "little", signed=True) for mark in (BREAK, BODY, QUALIFIER)
)
_NO_DAY = -(2**31)
_ROWS_AT_ONCE = 50_000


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
    fields: list[dict[str, Any]]  # Empty, unless `with_fields` has filled them.
    links: Array  # [link, (source key, target key)]: distinct, with an end among these pages.


def read_corpus(snapshot: Snapshot, only: Sequence[int] | None = None) -> Corpus:
    """Read the pages with these keys, or all. Hidden and deleted ones are left out."""
    chosen = _Chosen(snapshot._db, only)
    keys, recommendable = array("q"), bytearray()
    titles, paths, scopes, languages = list[str](), list[str](), list[str](), list[str]()
    for key, shown, page_id, title, url, scope, language in chosen.columns(
        f"""SELECT key, NOT {is_navigation("visible_pages")} AND NOT EXISTS
               (SELECT 1 FROM marks WHERE page_id = id AND kind = 'never_recommend'),
               id, own_title, url, scope, language
           FROM {{}} ORDER BY +id""",  # Sorting is quicker than reading rows out of their order.
        "visible_pages",
        "key",
    ):
        keys.extend(key)
        recommendable.extend(shown)
        titles += (own or name for own, name in zip(title, page_id, strict=True))
        paths += (name if own is None else own for own, name in zip(url, page_id, strict=True))
        scopes += map(sys.intern, scope)
        languages += (sys.intern(own or snapshot.language) for own in language)
    key_array = np.array(keys, np.int64)
    numbers_of = _numbering(key_array)

    categories: list[list[str]] = [[]] * len(titles)  # Those without any share one list.
    for page, folded in chosen.columns("SELECT page, folded FROM {}", "categories"):
        for number, name in zip(numbers_of(page).tolist(), folded, strict=True):
            if number >= 0 and name not in categories[number]:
                categories[number] = sorted([*categories[number], name])

    no_fields: list[dict[str, Any]] = [{}] * len(keys)
    heads = _heads(chosen, numbers_of, titles, languages)
    owners, block, slot, days = _entries(chosen, numbers_of, len(titles))
    tokens, lengths = _tokens(snapshot._db, *heads, owners, block, slot)
    facts = (
        lengths,
        days,
        np.array(recommendable, bool),
        categories,
        no_fields,
        _links(chosen),
    )
    return Corpus(key_array, titles, paths, scopes, languages, tokens, *facts)


def page_tokens(snapshot: Snapshot, key: int, with_text: bool) -> Array:
    """A visible page's row of `Corpus.tokens`, or without its text the row's names alone."""
    chosen, title = _Chosen(snapshot._db, [key]), snapshot.titles([key])[key].title
    numbers_of = partial(np.zeros_like, dtype=np.int64)
    sizes, heads = _heads(chosen, numbers_of, [title], [snapshot.language_of(key)])
    if not with_text:
        return heads
    return _tokens(snapshot._db, sizes, heads, *_entries(chosen, numbers_of, 1)[:3])[0].cells


def with_fields(snapshot: Snapshot, corpus: Corpus) -> Corpus:
    found = cards(snapshot, keys := corpus.keys.tolist())
    return corpus._replace(fields=[found[key].fields if key in found else {} for key in keys])


class _Chosen:
    """Queries for the rows of some pages, or of all."""

    def __init__(self, db: sqlite3.Connection, only: Sequence[int] | None) -> None:
        self._db = db
        self.keys = () if only is None else (as_list(sorted(set(map(int, only)))),)

    def columns(self, sql: str, table: str, page: str = "page") -> Iterator[Iterator[Any]]:
        """Of some rows at a time. The table's chosen rows take the place of `{}`."""
        found = self._db.execute(
            sql.format(_listed(table, page) if self.keys else table), self.keys
        )
        while some := found.fetchmany(_ROWS_AT_ONCE):
            yield zip(*some, strict=True)

    def numbers(
        self, columns: Sequence[str], table: str, condition: str = "1", page: str = "page"
    ) -> list[Array]:
        if not self.keys:
            return all_numbers_in(self._db, columns, table, condition)
        wanted = f"{_listed(table, page)} WHERE {condition}"
        return numbers_in(self._db, columns, wanted, *self.keys)


def _listed(table: str, column: str) -> str:
    """In the list's order. `IN` would first make a table of the list, which slows a small read."""
    return f"(SELECT value AS asked FROM json_each(?)) CROSS JOIN {table} ON {column} = asked"


def _numbering(keys: Array) -> Callable[[Any], Array]:
    """A function from keys to their places among these, or to -1."""
    order = keys.argsort()
    ascending, numbers = np.concatenate([keys[order], [-1]]), np.concatenate([order, [-1]])

    def numbers_of(wanted: Any) -> Array:
        at = ascending[:-1].searchsorted(wanted := np.asarray(wanted))
        at[ascending[at] != wanted] = -1
        return numbers[at]

    return numbers_of


def _heads(
    chosen: _Chosen, numbers_of: Callable[[Any], Array], titles: list[str], languages: list[str]
) -> tuple[Array, Array]:
    """The size of each page's names as tokens, and those tokens end to end."""
    heads = [b""] * len(titles)
    aliases: defaultdict[int, list[tuple[str, bytes]]] = defaultdict(list)
    query = "SELECT page, alias, terms FROM {} WHERE kind > 0"
    for pages, *columns in chosen.columns(query, "stored_names"):
        for number, alias, terms in zip(numbers_of(pages).tolist(), *columns, strict=True):
            if number >= 0:
                marked = _marked(alias or titles[number], terms, languages[number])
                if alias:
                    aliases[number].append((alias, marked))
                else:
                    heads[number] = marked
    for number, others in aliases.items():
        heads[number] = _BREAK.join([heads[number], *(terms for _, terms in sorted(others))])
    sizes = np.fromiter(map(len, heads), np.int64, len(heads)) // 4 + 2
    cells, end = bytearray(), _BREAK + _BODY
    for start in range(0, len(heads), _ROWS_AT_ONCE):  # `join` takes 80 bytes for each item.
        cells += end.join(heads[start : start + _ROWS_AT_ONCE]) + end
    return sizes, np.frombuffer(cells, "<i4")


def _entries(
    chosen: _Chosen, numbers_of: Callable[[Any], Array], count: int
) -> tuple[Array, Array, Array, Array]:
    """The page, block and slot of each entry, in order; and each page's first and last day."""
    wanted = ("key", "page", "block", "slot", f"coalesce(day, {_NO_DAY})")
    _, page, block, slot, day = chosen.numbers(wanted, "stored_entries")
    owners = numbers_of(page)
    days = np.full((count, 2), np.nan, np.float32)
    if (dated := (day != _NO_DAY) & (owners >= 0)).any():
        for column, extreme in enumerate((np.fmin, np.fmax)):
            extreme.at(days[:, column], owners[dated], day[dated].astype(np.float32))
    order = owners.argsort(kind="stable")[np.count_nonzero(owners < 0) :]
    return owners[order], block[order], slot[order], days


def _links(chosen: _Chosen) -> Array:
    ends = ("page", "resolved")
    found = [
        chosen.numbers(ends, "stored_links", "resolved != page", end)
        for end in (ends if chosen.keys else ends[:1])
    ]
    pairs = np.sort(np.concatenate([source << 32 | target for source, target in found]))
    pairs = pairs[_firsts(pairs)]
    return np.column_stack([pairs >> 32, pairs & 0xFFFFFFFF])


def _firsts(ascending: Array) -> Array:
    """Where each run of equal values starts."""
    starts = np.ones(len(ascending), bool)
    starts[1:] = ascending[1:] != ascending[:-1]
    return starts.nonzero()[0]


def _tokens(
    db: sqlite3.Connection,
    head_sizes: Array,
    heads: Array,
    owners: Array,
    block: Array,
    slot: Array,
) -> tuple[Rows, Array]:
    """Each page's head and then its entries, which are given in order; and its count of words.

    The sizes are read first, so that each block is unpacked once, straight into its places.
    """
    by_block = block.argsort(kind="stable")
    firsts = _firsts(block[by_block])
    block_keys, slot = as_list(block[by_block[firsts]].tolist()), slot[by_block]
    bounds = list(pairwise([*firsts.tolist(), len(block)]))

    def stored() -> Iterator[tuple[tuple[bytes], tuple[int, int]]]:
        query = f"SELECT data FROM {_listed('term_blocks', 'key')}"
        return zip(db.execute(query, (block_keys,)), bounds, strict=False)

    counted = array("i")
    for (data,), (first, end) in stored():
        counted.extend(map(blocks.term_sizes(data).__getitem__, slot[first:end].tolist()))
    words = np.empty(len(owners), np.int64)
    words[by_block] = counted
    sizes = head_sizes + np.bincount(owners, words + 1, len(head_sizes)).astype(np.int64)
    starts = 4 * (head_sizes.cumsum()[owners] + (words + 1).cumsum() - (words + 1))[by_block]

    cells = np.full(sizes.sum(), BREAK, "<i4")
    page_starts, done = sizes.cumsum() - sizes, 0
    for first in range(0, len(sizes), _ROWS_AT_ONCE):
        some = slice(first, first + _ROWS_AT_ONCE)
        places = rows.positions(page_starts[some], head_sizes[some])
        cells[places] = heads[done : (done := done + len(places))]
    raw = cells.view(np.uint8).data
    for (data,), (first, end) in stored():
        own, terms = blocks.unpack_terms(data)
        before = list(accumulate(own, initial=0))
        for start, at in zip(starts[first:end].tolist(), slot[first:end].tolist(), strict=True):
            raw[start : start + 4 * own[at]] = terms[4 * before[at] : 4 * before[at + 1]]
    return rows.packed(sizes, cells), np.bincount(owners, words, len(sizes)).astype(np.int32)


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
    for place, vector in db.execute(query, (as_list(list(map(int, keys))),)):
        vectors[place] = np.frombuffer(vector, "<f4")
    return vectors


def terms_by_text(snapshot: Snapshot) -> tuple[Array, Array]:
    """The ids of all terms in the order of their text, and which of them are stop words."""
    by_text = snapshot._db.execute("SELECT id, stop FROM terms ORDER BY text, stop").fetchall()
    ids, stop = np.array(by_text, np.int64).reshape(-1, 2).T
    return ids, stop.astype(bool)


def all_lemmas(snapshot: Snapshot) -> Iterator[Iterator[Any]]:
    """The forms of the site's language and the ids of their terms, some at a time."""
    query = "SELECT form, term FROM lemmas WHERE language = ?"
    found = snapshot._db.execute(query, (snapshot.language,))
    while some := found.fetchmany(_ROWS_AT_ONCE // 10):
        yield zip(*some, strict=True)


def terms_starting(snapshot: Snapshot, start: str, language: str) -> Array:
    """The ids of the terms of the forms that begin so."""
    query = "SELECT DISTINCT term FROM lemmas WHERE language = ? AND form BETWEEN ? AND ?"
    found = snapshot._db.execute(query, (language, start, start + chr(sys.maxunicode)))
    return np.array([term for (term,) in found], np.int64)


def stop_marks(snapshot: Snapshot, ids: Array) -> Array:
    """Which of these sorted terms are stop words."""
    query = f"SELECT stop FROM terms WHERE id IN {LISTED} ORDER BY id"
    marks = snapshot._db.execute(query, (as_list(ids.tolist()),))
    return np.array([stop for (stop,) in marks], bool)


def anchor_words(snapshot: Snapshot, source: int, target: int) -> list[str]:
    """The words that a reader sees of each link from one page to another."""
    query = "SELECT words FROM links WHERE page = ? AND resolved = ? AND words != ''"
    return [words for (words,) in snapshot._db.execute(query, (source, target))]
