"""A table of the pages' names, and the scan that finds them in tokens."""

from typing import NamedTuple

import numpy as np

from seealso.sparse import rows
from seealso.sparse.kernels import Array, kernel, leaf, scratch
from seealso.sparse.memory import address_of, prefetch
from seealso.sparse.rows import Rows
from seealso.text.tokens import BREAK

MENTIONS_KEPT = 256
LONGEST_NAME = 16  # Terms. Nobody writes a longer title out by chance.
_NAMESAKES = 8  # Pages kept under one name.
_PREFIX = -1  # In place of a page: a longer name starts so.
_SLOT = np.dtype([("hash", "<u8"), ("page", "<i4")])
_AHEAD = 8
_FULLEST = 0.7


class Phrases(NamedTuple):
    """An open-addressed table from the hash of a name's terms to its pages."""

    slots: Array  # Hash 0 marks a free one.
    used: Array  # One number.


def new_phrases(entries: int) -> Phrases:
    return Phrases(np.zeros(entries * 7 // 4 + 16, _SLOT), np.zeros(1, np.int64))


@leaf
def _extended(phrase: np.uint64, term: int) -> np.uint64:
    mixed = (phrase + np.uint64(term + 1)) * np.uint64(0x9E3779B97F4A7C15)
    return (mixed ^ (mixed >> np.uint64(29))) | np.uint64(1)


@leaf
def _home(slots: Array, phrase: np.uint64) -> int:
    return int(np.int64(phrase >> np.uint64(33))) * len(slots) >> 31


@leaf
def _after(slots: Array, at: int) -> int:
    return at + 1 if at + 1 < len(slots) else 0


@leaf
def _insert(phrases: Phrases, phrase: np.uint64, page: int | np.int32) -> None:
    slots = phrases.slots
    at = _home(slots, phrase)
    namesakes = 0
    while slots[at]["hash"]:
        if slots[at]["hash"] == phrase:
            namesakes += 1
            if page == _PREFIX or slots[at]["page"] == page or namesakes > _NAMESAKES:
                return
        at = _after(slots, at)
    slots[at]["hash"], slots[at]["page"] = phrase, page
    phrases.used[0] += 1


@kernel
def _fill(phrases: Phrases, slots: Array, names: Rows, pages: Array, idf: Array) -> None:
    for at in range(len(slots)):
        _insert(phrases, slots[at]["hash"], slots[at]["page"])
    for number in range(len(pages)):
        phrase, telling, size = np.uint64(0), False, 0
        for at in range(names.starts[number], names.ends[number]):
            term = names.cells[at]
            if term >= 0:
                if 0 < size < LONGEST_NAME:
                    _insert(phrases, phrase, np.int32(_PREFIX))
                phrase, telling, size = _extended(phrase, term), telling or idf[term] > 0, size + 1
            elif telling and size <= LONGEST_NAME:
                _insert(phrases, phrase, pages[number])
            if term == BREAK:
                phrase, telling, size = np.uint64(0), False, 0


def with_names(phrases: Phrases, names: Rows, pages: Array, idf: Array) -> Phrases:
    """Add the pages' names, in place while there is room. A name of stop words is left out."""
    entries, kept = int(phrases.used[0] + rows.lengths(names).sum()), phrases.slots[:0]
    if entries > _FULLEST * len(phrases.slots):
        phrases, kept = new_phrases(entries), phrases.slots[phrases.slots["hash"] != 0]
    _fill(phrases, kept, names, pages.astype(np.int32), idf)
    return phrases


def phrases_of(names: Rows, pages: Array, idf: Array) -> Phrases:
    """In no more slots than they need: many names begin alike."""
    roomy = with_names(new_phrases(0), names, pages, idf)
    phrases, kept = new_phrases(int(roomy.used[0])), roomy.slots[roomy.slots["hash"] != 0]
    _fill(phrases, kept, names, np.empty(0, np.int32), idf)
    return phrases


def forget_names(phrases: Phrases, pages: Array) -> None:
    phrases.slots["page"][np.isin(phrases.slots["page"], pages)] = _PREFIX


@kernel
def _scan(
    slots: Array, tokens: Rows, pages: Array, idf: Array, sums: Array, found: Rows, worth: Array
) -> int:
    terms, cells, count = tokens.cells, found.cells, 0
    for number in range(len(pages)):
        found.starts[number], end = count, tokens.ends[number]
        entry_start = covered = 0
        for start in range(tokens.starts[number], end):
            if start + _AHEAD + 1 < len(terms):
                first = _extended(np.uint64(0), terms[start + _AHEAD])
                for ahead in (first, _extended(first, terms[start + _AHEAD + 1])):
                    prefetch(address_of(slots) + slots.itemsize * _home(slots, ahead))
            if terms[start] < 0:
                entry_start = start
                continue
            phrase, rarity, hits = np.uint64(0), np.float32(0), 0
            longest = start
            while longest < end and terms[longest] >= 0:
                phrase, rarity = _extended(phrase, terms[longest]), rarity + idf[terms[longest]]
                longest += 1
                at = _home(slots, phrase)
                known = False
                while slots[at]["hash"]:
                    if slots[at]["hash"] == phrase:
                        known = True
                        page = slots[at]["page"]
                        if page >= 0:
                            hits = longest
                        if page >= 0 and page != pages[number] and count < len(cells):
                            if sums[page] == 0:
                                cells[count]["id"], worth[count] = page, rarity
                                count += 1
                            # A name counts for less inside a longer one, and for more early on.
                            inside = longest <= covered or _goes_on(slots, phrase, terms, longest)
                            early = 1 + 100 / (50 + start - entry_start)
                            sums[page] += 0.1 if inside else early
                    at = _after(slots, at)
                if not known:
                    break
            covered = max(covered, hits)
        found.ends[number] = count
        for at in range(found.starts[number], count):
            cells[at]["value"] = np.log1p(sums[cells[at]["id"]])
            worth[at] *= cells[at]["value"]
            sums[cells[at]["id"]] = 0
    return count


@leaf
def _goes_on(slots: Array, phrase: np.uint64, terms: Array, after: int) -> bool:
    """Whether one more term makes a longer name. Every entry ends in a BREAK, so there is one."""
    longer = _extended(phrase, terms[after])
    at = _home(slots, longer)
    while terms[after] >= 0 and slots[at]["hash"]:
        if slots[at]["hash"] == longer and slots[at]["page"] >= 0:
            return True
        at = _after(slots, at)
    return False


def find_mentions(phrases: Phrases, tokens: Rows, pages: Array, idf: Array, width: int) -> Rows:
    """For the tokens of these pages: the pages mentioned, and how much."""
    room = min(2 * _NAMESAKES * len(tokens.cells), width * len(pages))
    found, worth = rows.room(tokens, room), np.empty(room, np.float32)
    size = _scan(phrases.slots, tokens, pages, idf, scratch("sums", width), found, worth)
    found = Rows(found.starts, found.ends, found.cells[:size])
    return rows.heaviest(found, MENTIONS_KEPT, worth[:size]) if size > MENTIONS_KEPT else found
