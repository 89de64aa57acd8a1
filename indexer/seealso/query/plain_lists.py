"""The usual request, for one page or for thousands: stored lists with nothing to filter.

It gives what `lists.make_list` gives, several times sooner, and leaves to that every page for which
there is more to do than read.
"""

from array import array
from dataclasses import replace
from functools import cache, lru_cache
from typing import Any

import numpy as np

from seealso.generation.pages import PageTable
from seealso.generation.parts import Generation
from seealso.models.blend.neighbours import Neighbours
from seealso.models.blend.ranker import HIGHEST_STEPS, LOWEST_STEPS, as_scores
from seealso.models.blend.stored_lists import StoredLists
from seealso.models.copies import Copies
from seealso.queries import ListOptions
from seealso.query.listings import KeyedList, rounded
from seealso.query.lists import FAILING_AT_THE_END
from seealso.sparse.kernels import kernel, unless_loaded

_PAGES_WORTH_LOADING = 8_000
_PAGE_BITS = 2**32 - 1


@lru_cache(64)
def is_plain(options: ListOptions) -> bool:
    return replace(options, k=1, offset=0) == ListOptions(k=1)


class PlainLists:
    """Editors' choices and visitors' clicks are not in them."""

    def __init__(self, generation: Generation) -> None:
        table, stored = generation[PageTable], generation[StoredLists]
        pools, originals = generation[Neighbours].pools, generation[Copies].originals
        self._is_large = generation.facts.pages >= _PAGES_WORTH_LOADING
        self._width = pools.shape[1]
        arrays = (
            *(table.numbers, table.keys, table.scopes, table.recommendable, originals),
            *(pools, stored.logits, stored.exposure, stored.changed, stored.joined),
        )
        # Python reads a cell of these several times sooner than one of an array.
        self._site = (*(a.view("u1" if a.dtype == bool else a.dtype).ravel().data for a in arrays),)

    def of(self, keys: list[int], options: ListOptions) -> list[KeyedList | None]:
        """None for a page whose list is not stored, current and filled."""
        read = _read if self._is_large and len(keys) > 1 else unless_loaded(_read)
        return self._lists(read, keys, options)

    def load(self) -> None:
        """Compile the reading of lists, which a few lists are not worth."""
        self._lists(_read, [], ListOptions())

    def _lists(self, read: Any, keys: list[int], options: ListOptions) -> list[KeyedList | None]:
        count, k = len(keys), min(options.k, self._width)
        answers, scores = array("q", bytes(8 * k * count)), array("d", bytes(8 * k * count))
        sizes, order = array("q", keys), array("q", bytes(8 * self._width))
        read(self._site, _scores_by_step(), options.offset, k, order, sizes, answers, scores)
        lists: list[KeyedList | None] = []
        for key, size, at in zip(keys, sizes, range(0, k * count, k), strict=True):
            shown = slice(at, at + min(size, k))
            found = answers[shown].tolist(), scores[shown].tolist(), size > k
            lists.append(KeyedList(key, *found) if size > 0 else None)
        return lists


@cache
def _scores_by_step() -> memoryview:
    return rounded(as_scores(np.arange(LOWEST_STEPS, 2 * HIGHEST_STEPS))).data


@kernel
def _read(
    site: Any, by_step: Any, offset: int, k: int, order: Any, keys: Any, answers: Any, scores: Any
) -> None:
    """Each key is replaced with its list's length after the offset, up to k + 1."""
    numbers, key_of, scopes, offered, originals, pools, logits, exposure, changed, joined = site
    width = len(order)
    for at in range(len(keys)):
        page = numbers[keys[at]] - 1
        scope, stale, passing, failing = scopes[page], changed[page] | joined[page], 0, 0
        for place in range(page * width, (page + 1) * width):
            other = pools[place] - 1
            if other >= 0 and not stale:
                stale = changed[other]
                if offered[other] and scopes[other] == scope:
                    steps = logits[place] + exposure[other] - LOWEST_STEPS
                    if steps < 0:
                        failing += 1
                        continue
                    rank, to = steps << 32 | _PAGE_BITS - other, passing
                    while to and order[to - 1] < rank:
                        order[to] = order[to - 1]
                        to -= 1
                    order[to] = rank
                    passing += 1

        size = 0  # Near copies take one slot, so the front of `order` comes to hold originals.
        for place in range(0 if stale else passing):
            rank = order[place]
            other = _PAGE_BITS - (rank & _PAGE_BITS)
            order[size] = original = originals[other]
            first = 0
            while order[first] != original:
                first += 1
            if first == size:
                size += 1
                if size > offset + k:
                    break
                if size > offset:
                    slot = at * k + size - offset - 1
                    answers[slot], scores[slot] = key_of[other], by_step[rank >> 32]
        keys[at] = size - offset if size > offset + k or failing >= FAILING_AT_THE_END else 0
