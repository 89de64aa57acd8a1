"""The phrase matcher: finds every place where any of many phrases stands in a run of tokens.

A token is a number, and a negative one is a mark that no phrase crosses. Each phrase has owners,
which are numbers too. The table is plain arrays, so that a generation can map it from a file.
"""

from typing import NamedTuple

import numpy as np

from seealso.sparse import rows
from seealso.sparse.kernels import Array, kernel, leaf
from seealso.sparse.memory import address_of, prefetch
from seealso.sparse.rows import Rows

MATCH = np.dtype([("start", "<i4"), ("end", "<i4"), ("owner", "<i4"), ("by_variant", "?")])

_MOST_OWNERS = 8
_PREFIX = -1  # In place of an owner: a longer phrase starts so.
_SLOT = np.dtype([("hash", "<u8"), ("page", "<i4")])  # In a generation, the owners are pages.
_AHEAD = 8
_FULLEST = 0.7
_NO_ROWS = rows.packed(np.empty(0, np.int64), np.empty(0, np.int32))


class PhraseTable(NamedTuple):
    """An open-addressed table from the hash of a phrase's tokens to its owners."""

    slots: Array  # Hash 0 marks a free one.
    used: Array  # One number.


def new_table(entries: int = 0) -> PhraseTable:
    return PhraseTable(np.zeros(entries * 7 // 4 + 16, _SLOT), np.zeros(1, np.int64))


def with_phrases(table: PhraseTable, phrases: Rows, owners: Array) -> PhraseTable:
    """Add a phrase for each row, without its marks. It changes the table while that has room."""
    entries = int(table.used[0] + rows.lengths(phrases).sum())
    if entries > _FULLEST * len(table.slots):
        table = resized(table, entries)
    _fill(table, table.slots[:0], phrases, owners.astype(np.int32))
    return table


def resized(table: PhraseTable, entries: int) -> PhraseTable:
    copy = new_table(entries)
    _fill(copy, table.slots[table.slots["hash"] != 0], _NO_ROWS, _NO_ROWS.cells)
    return copy


def forget(table: PhraseTable, owners: Array) -> None:
    table.slots["page"][np.isin(table.slots["page"], owners)] = _PREFIX


def matches(table: PhraseTable, tokens: Array, variants: Rows = _NO_ROWS) -> Array:
    """Every `MATCH`, by its start and then its end.

    `variants` has a row for each token, with the tokens that it may stand for at a phrase's end.
    """
    found = np.empty(len(tokens), MATCH)
    while (count := _scan(table.slots, tokens, variants, found)) > len(found):
        found = np.empty(count, MATCH)
    return found[:count]


@leaf
def _extended(phrase: np.uint64, token: int) -> np.uint64:
    mixed = (phrase + np.uint64(token + 1)) * np.uint64(0x9E3779B97F4A7C15)
    return (mixed ^ (mixed >> np.uint64(29))) | np.uint64(1)


@leaf
def _home(slots: Array, phrase: np.uint64) -> int:
    return int(np.int64(phrase >> np.uint64(33))) * len(slots) >> 31


@leaf
def _after(slots: Array, at: int) -> int:
    return at + 1 if at + 1 < len(slots) else 0


@leaf
def _insert(table: PhraseTable, phrase: np.uint64, owner: int | np.int32) -> None:
    slots = table.slots
    at = _home(slots, phrase)
    owners = 0
    while slots[at]["hash"]:
        if slots[at]["hash"] == phrase:
            owners += 1
            if owner == _PREFIX or slots[at]["page"] == owner or owners > _MOST_OWNERS:
                return
        at = _after(slots, at)
    slots[at]["hash"], slots[at]["page"] = phrase, owner
    table.used[0] += 1


@kernel
def _fill(table: PhraseTable, slots: Array, phrases: Rows, owners: Array) -> None:
    for at in range(len(slots)):
        _insert(table, slots[at]["hash"], slots[at]["page"])
    for number in range(len(owners)):
        phrase = np.uint64(0)
        for at in range(phrases.starts[number], phrases.ends[number]):
            if phrases.cells[at] >= 0:
                if phrase:
                    _insert(table, phrase, np.int32(_PREFIX))
                phrase = _extended(phrase, phrases.cells[at])
        if phrase:
            _insert(table, phrase, owners[number])


@kernel
def _scan(slots: Array, tokens: Array, variants: Rows, found: Array) -> int:
    """Returns the number of matches, of which `found` holds as many as fit."""
    count = 0
    for start in range(len(tokens)):
        if start + _AHEAD + 1 < len(tokens):  # A large site's table is not in the cache.
            first = _extended(np.uint64(0), tokens[start + _AHEAD])
            for ahead in (first, _extended(first, tokens[start + _AHEAD + 1])):
                prefetch(address_of(slots) + slots.itemsize * _home(slots, ahead))
        begun, last, goes_on = np.uint64(0), start, True
        while goes_on and last < len(tokens) and tokens[last] >= 0:
            others = variants.ends[last] - variants.starts[last] if len(variants.starts) else 0
            goes_on = False
            for other in range(1 + others):
                token = variants.cells[variants.starts[last] + other - 1] if other else tokens[last]
                phrase = _extended(begun, token)
                at = _home(slots, phrase)
                while slots[at]["hash"]:
                    if slots[at]["hash"] == phrase:
                        goes_on |= other == 0
                        if slots[at]["page"] != _PREFIX:
                            if count < len(found):
                                match = found[count]
                                match["start"], match["end"] = start, last + 1
                                match["owner"], match["by_variant"] = slots[at]["page"], other > 0
                            count += 1
                    at = _after(slots, at)
            begun, last = _extended(begun, tokens[last]), last + 1
    return count
