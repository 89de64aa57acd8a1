"""A table of the pages' names, and the scan that finds them in tokens."""

from typing import NamedTuple

import numpy as np

from seealso.sparse import rows
from seealso.sparse.kernels import Array, Number, inner, kernel
from seealso.sparse.rows import Rows
from seealso.text.tokens import BREAK

MENTIONS_KEPT = 256
LONGEST_NAME = 16  # Terms. Nobody writes a longer title out by chance.
_NAMESAKES = 8  # Pages kept under one name.
_PREFIX = -1  # In place of a page: a longer name starts so.
_SLOT = np.dtype([("hash", "<u8"), ("page", "<i4"), ("rarity", "<f4")])


class Phrases(NamedTuple):
    """An open-addressed table from the hash of a name's terms to its pages."""

    slots: Array  # A power of two of them, at most half in use. Hash 0 marks a free one.
    used: Array  # One number.


def new_phrases(entries: int) -> Phrases:
    return Phrases(np.zeros(1 << (2 * entries + 16).bit_length(), _SLOT), np.zeros(1, np.int64))


@inner
def _extended(phrase: np.uint64, term: int) -> np.uint64:
    mixed = (phrase + np.uint64(term + 1)) * np.uint64(0x9E3779B97F4A7C15)
    return (mixed ^ (mixed >> np.uint64(29))) | np.uint64(1)


@inner
def _home(slots: Array, phrase: np.uint64) -> int:
    return int(np.int64(phrase >> np.uint64(8))) & (len(slots) - 1)


@inner
def _insert(phrases: Phrases, phrase: np.uint64, page: int | np.int32, rarity: Number) -> None:
    slots = phrases.slots
    at = _home(slots, phrase)
    namesakes = 0
    while slots[at]["hash"]:
        if slots[at]["hash"] == phrase:
            namesakes += 1
            if page == _PREFIX or slots[at]["page"] == page or namesakes > _NAMESAKES:
                return
        at = (at + 1) & (len(slots) - 1)
    slots[at]["hash"], slots[at]["page"], slots[at]["rarity"] = phrase, page, rarity
    phrases.used[0] += 1


@kernel
def _insert_names(phrases: Phrases, names: Rows, pages: Array, idf: Array) -> None:
    for number in range(len(pages)):
        phrase, rarity, size = np.uint64(0), np.float32(0), 0
        for term in names.cells[names.bounds[number, 0] : names.bounds[number, 1]]:
            if term >= 0:
                if 0 < size < LONGEST_NAME:
                    _insert(phrases, phrase, np.int32(_PREFIX), rarity)
                phrase, rarity, size = _extended(phrase, term), rarity + idf[term], size + 1
            elif rarity > 0 and size <= LONGEST_NAME:
                _insert(phrases, phrase, pages[number], rarity)
            if term == BREAK:
                phrase, rarity, size = np.uint64(0), np.float32(0), 0


@kernel
def _insert_slots(phrases: Phrases, slots: Array) -> None:
    for at in range(len(slots)):
        _insert(phrases, slots[at]["hash"], slots[at]["page"], slots[at]["rarity"])


def with_names(phrases: Phrases, names: Rows, pages: Array, idf: Array) -> Phrases:
    """Add the pages' names, in place while there is room. A name of stop words is left out."""
    entries = int(phrases.used[0]) + len(names.cells)
    if 2 * entries > len(phrases.slots):
        kept = phrases.slots[phrases.slots["hash"] != 0]
        phrases = new_phrases(entries)
        if len(kept):
            _insert_slots(phrases, kept)
    _insert_names(phrases, names, pages.astype(np.int32), idf)
    return phrases


def forget_names(phrases: Phrases, pages: Array) -> None:
    phrases.slots["page"][np.isin(phrases.slots["page"], pages)] = _PREFIX


@kernel
def _scan(
    phrases: Phrases, tokens: Rows, numbers: Array, pages: Array, width: int, room: int
) -> tuple[Array, Array, Array]:
    slots, terms = phrases.slots, tokens.cells
    sums = np.zeros(width, np.float32)
    sizes = np.zeros(len(pages), np.int64)
    found = np.empty(room, np.int32)
    weights = np.empty((len(found), 2), np.float32)
    count = 0
    for number in range(len(pages)):
        first, end = count, tokens.bounds[numbers[number], 1]
        entry_start = covered = 0
        for start in range(tokens.bounds[numbers[number], 0], end):
            if terms[start] < 0:
                entry_start = start
                continue
            phrase, hits = np.uint64(0), 0
            longest = start
            while longest < end and terms[longest] >= 0:
                phrase = _extended(phrase, terms[longest])
                longest += 1
                at = _home(slots, phrase)
                known = False
                while slots[at]["hash"]:
                    if slots[at]["hash"] == phrase:
                        known = True
                        page = slots[at]["page"]
                        if page >= 0:
                            hits = longest
                        if page >= 0 and page != pages[number] and count < len(found):
                            if sums[page] == 0:
                                found[count], weights[count, 1] = page, slots[at]["rarity"]
                                count += 1
                            # A name counts for less inside a longer one, and for more early on.
                            inside = longest <= covered or _goes_on(slots, phrase, terms, longest)
                            early = 1 + 100 / (50 + start - entry_start)
                            sums[page] += 0.1 if inside else early
                    at = (at + 1) & (len(slots) - 1)
                if not known:
                    break
            covered = max(covered, hits)
        for at in range(first, count):
            weights[at, 0] = np.log1p(sums[found[at]])
            sums[found[at]] = 0
        sizes[number] = count - first
    return sizes, found[:count], weights[:count]


@inner
def _goes_on(slots: Array, phrase: np.uint64, terms: Array, after: int) -> bool:
    """Whether one more term makes a longer name. Every entry ends in a BREAK, so there is one."""
    longer = _extended(phrase, terms[after])
    at = _home(slots, longer)
    while terms[after] >= 0 and slots[at]["hash"]:
        if slots[at]["hash"] == longer and slots[at]["page"] >= 0:
            return True
        at = (at + 1) & (len(slots) - 1)
    return False


def find_mentions(phrases: Phrases, tokens: Rows, numbers: Array, pages: Array, width: int) -> Rows:
    """For these rows of tokens, which are these pages, the pages mentioned and how much."""
    room = int(np.minimum(2 * _NAMESAKES * rows.lengths(tokens, numbers), width).sum())
    sizes, found, weights = _scan(
        phrases, tokens, numbers.astype(np.int64), pages.astype(np.int32), width, room
    )
    mentioned = rows.packed(sizes, rows.cells_of(found, weights[:, 0]))
    return rows.heaviest(mentioned, MENTIONS_KEPT, weights[:, 0] * weights[:, 1])
