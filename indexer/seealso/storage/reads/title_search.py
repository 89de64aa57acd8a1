"""Finds pages by the start of a title or alias, or by the starts of any of its words."""

import re
import sqlite3
from collections.abc import Iterator
from itertools import chain, islice

from seealso.queries import TitleMatch
from seealso.storage.link_resolver import ID
from seealso.storage.reads.lookup import could_be_a_name
from seealso.storage.snapshot import Snapshot
from seealso.text.normal_forms import fold_accents, fold_case

_RESORTED = 500  # Among this many first matches, names with the accents that were typed come first.
_MOST_WORDS = 12
_LAST_CHARACTER = chr(0x10FFFF)
_EDGE = "[^a-z0-9ß-ῼ]"  # What bounds a word. In scripts without spaces, any character does.
_WORD = re.compile(r"[^\s/\\,:;()\"“”_–—-]+")
_NAMES = f"""SELECT id, title, url, coalesce(alias, ''), coalesce(alias, title) AS name, plain
             FROM stored_names INDEXED BY names_by_plain CROSS JOIN visible_pages ON key = page
             WHERE kind != {ID}"""
_SHORT_FIRST = "kind, length(name), plain, id"

Row = tuple[str, str, str | None, str, str, str]


def search_titles(snapshot: Snapshot, typed: str, k: int, offset: int = 0) -> list[TitleMatch]:
    """Visible pages with a name that starts with the prefix, then those that hold its words."""
    if not could_be_a_name(typed):
        return []
    folded, plain = fold_case(typed, snapshot.language), fold_accents(typed, snapshot.language)
    ended = " " * (bool(plain) and typed[-1].isspace())

    def accents_first(rows: Iterator[Row]) -> Iterator[Row]:
        def rank(row: Row) -> tuple[bool, bool]:
            return row[5] != plain, folded not in fold_case(row[4], snapshot.language)

        yield from sorted(islice(rows, _RESORTED), key=rank)
        yield from rows

    found: dict[str, TitleMatch] = {}
    tiers = _starting(snapshot._db, plain + ended), _holding(snapshot._db, plain, ended)
    for page_id, title, url, alias, _, _ in chain.from_iterable(map(accents_first, tiers)):
        found.setdefault(page_id, TitleMatch(page_id, title, url, alias))
        if len(found) == offset + k:
            break
    return list(found.values())[offset:]


def word_conditions(column: str, plain: str, ended: str = "") -> tuple[str, list[str]]:
    """A condition, with its parameters, that each typed word starts some word of the column."""
    words = list(dict.fromkeys(_WORD.findall(plain)))[:_MOST_WORDS]
    patterns = ["*" + _EDGE + re.sub(r"[][*?]", lambda m: _escaped(m[0]), w) for w in words]
    patterns = [pattern + _EDGE * bool(ended) + "*" for pattern in patterns]
    # The plain search for each word is several times quicker, and turns most names away.
    tests = [f"instr({column}, ?)"] * len(words) + [f"' ' || {column} || ' ' GLOB ?"] * len(words)
    return " AND ".join(tests) or "0", words + patterns


def _escaped(character: str) -> str:
    return character if character == "]" else f"[{character}]"


def _starting(db: sqlite3.Connection, plain: str) -> Iterator[Row]:
    order = f"plain != ?1, {_SHORT_FIRST}" if plain else "plain, id"
    query = f"{_NAMES} AND plain >= ?1 AND plain < ?2 ORDER BY {order}"
    yield from db.execute(query, (plain, plain + _LAST_CHARACTER))


def _holding(db: sqlite3.Connection, plain: str, ended: str) -> Iterator[Row]:
    """Names that hold the typed words as whole words come first."""
    begun, begun_values = word_conditions("plain", plain, ended)
    whole, whole_values = word_conditions("plain", plain, " ")
    query = f"{_NAMES} AND plain >= '' AND {begun} ORDER BY NOT ({whole}), {_SHORT_FIRST}"
    yield from db.execute(query, begun_values + whole_values)
