"""Events as baskets of items, and sums over them that no single visitor can make.

A basket is a visitor's session, or all of their events that have no session. An item in it weighs
by its kind, divided by the basket's size. Four rules keep one visitor from counting for too much:

- A visitor counts once for an item, in their latest basket with it.
- All of a visitor's weights together stay under `VISITOR_WEIGHT`.
- Of the baskets that a walk reads for an item, at most `BASKETS_A_VISITOR` are one visitor's.
- Every sum leaves out one visitor's worth, so that a single visitor counts as none.
"""

from functools import cached_property, reduce
from typing import NamedTuple, Self

import numpy as np

from seealso.sparse.kernels import Array
from seealso.sparse.rows import positions

KIND_WEIGHTS = np.array([1, 1, 2, 4], np.float32)  # For a view, a click, a cart and a purchase.
SIZE_DAMPING = 10  # An item weighs 1 / (the size of its basket + this).
VISITOR_WEIGHT = 8.0  # About three large orders.
# An event's age is the share of all events that came after it, so no site's pace needs a setting.
HALF_LIVES = np.array([np.inf, 0.15, 0.04, 0.012], np.float32)
ERAS = 12
BASKETS_AN_ITEM = 2_000  # A walk reads an item's latest baskets,
ITEMS_A_WALK = 30_000  # and of those the heaviest, up to this many items in all.
BASKETS_A_VISITOR = 20
FIT_EVENTS = 2_000_000  # A fit reads this many of the latest events.
_CLOCK_SAMPLE = 200_000


class Entries(NamedTuple):
    """Columns of events, in any order. Items are numbered from 0."""

    visitors: Array  # uint64, like the sessions.
    sessions: Array
    items: Array
    kinds: Array
    times: Array

    def where(self, chosen: Array) -> Self:
        return type(self)(*(column[chosen] for column in self))

    def joined(self, other: "Entries") -> Self:
        return type(self)(*map(np.concatenate, zip(self, other, strict=True)))


def corroborated(sums: Array, squares: Array) -> Array:
    """Sums of visitors' weights less their weighted mean: n - 1 of n equal ones, and 0 of one."""
    rest = sums - squares / np.maximum(sums, 1e-12)
    return np.where(rest > 1e-5 * sums + 1e-12, rest, 0)


class BasketTable:
    """Baskets in the order of their last events, with one entry for each of their items."""

    def __init__(self, given: Entries, width: int, clock: tuple[Array, Array] | None = None):
        self.width = width
        _, first, basket = np.unique(given.visitors + given.sessions * np.uint64(2), True, True)
        ends = np.full(len(first), -np.inf)
        np.maximum.at(ends, basket, given.times)
        order = np.argsort(ends, kind="stable")
        self.ends = ends[order]
        self.visitors, self.sessions = given.visitors[first[order]], given.sessions[first[order]]
        cells = np.argsort(order)[basket] * width + given.items
        order = np.argsort(cells)
        runs = np.flatnonzero(np.diff(cells[order], prepend=-1))
        cells = cells[order[runs]]
        basket, self.items = cells // width, (cells % width).astype(np.int32)
        self.kinds = np.maximum.reduceat(given.kinds[order], runs)
        self.times = np.maximum.reduceat(given.times[order], runs)
        del cells, order, runs
        self.starts = np.searchsorted(basket, np.arange(len(first) + 1))
        sizes = np.diff(self.starts).astype(np.float32)
        self.shares = 1 / (sizes + SIZE_DAMPING)
        self.weights = KIND_WEIGHTS[self.kinds] * self.shares[basket]
        # How fully each basket counts, from 0 to 1. It is below 1 only for very busy visitors.
        self.says = np.ones(len(first), np.float32)
        walked = self._limit_visitors(basket)
        by_item = walked[np.argsort(self.items[walked], kind="stable")]
        self.holders = basket[by_item].astype(np.int32)
        self.holder_starts = np.searchsorted(self.items[by_item], np.arange(width + 1))
        self.clock = clock or self._clock()
        self.ages = self.clock[1][np.searchsorted(self.clock[0], self.times, "right")]

    def entries(self, baskets: Array) -> Array:
        """The places of these baskets' entries."""
        return positions(self.starts[baskets], self.starts[baskets + 1] - self.starts[baskets])

    def events_in(self, baskets: Array) -> Entries:
        at, owners = self.entries(baskets), np.repeat(baskets, np.diff(self.starts)[baskets])
        own = self.items[at], self.kinds[at], self.times[at]
        return Entries(self.visitors[owners], self.sessions[owners], *own)

    def tally(self, at: Array | slice = slice(None)) -> Array:
        """[row, item]: the weights and their squares under each half-life, then in each era."""
        items, weights, ages = self.items[at], self.weights[at].astype(float), self.ages[at]
        decayed = (weights * np.exp2(-ages / life) for life in HALF_LIVES)
        rows = [np.bincount(items, each**n, self.width) for each in decayed for n in (1, 2)]
        cells = np.minimum(ages * ERAS, ERAS - 1).astype(int) * self.width + items
        return np.vstack([*rows, np.bincount(cells, weights, ERAS * self.width).reshape(ERAS, -1)])

    @cached_property
    def whole_tally(self) -> Array:
        return self.tally()

    def near(self, items: Array, weights: Array) -> tuple[Array, Array]:
        """The baskets that hold these items, and the sum of the items' weights in each."""
        ends = self.holder_starts[items + 1]
        starts = np.maximum(self.holder_starts[items], ends - BASKETS_AN_ITEM)
        holders, each = (
            self.holders[positions(starts, ends - starts)],
            np.repeat(weights, ends - starts),
        )
        if len(holders) * 20 > len(self.ends):  # Counting over all baskets is then the quicker.
            sums = np.bincount(holders, each)
            return np.flatnonzero(sums), sums[sums != 0]
        baskets, places = np.unique(holders, return_inverse=True)
        return baskets, np.bincount(places, each, len(baskets))

    def _limit_visitors(self, basket: Array) -> Array:
        """Lower the weights and says of returning visitors. Return the entries that walks use."""
        people, person = np.unique(self.visitors, return_inverse=True)
        if len(people) == len(self.visitors):
            return np.arange(len(basket))
        cells = person[basket] * self.width + self.items
        order = np.argsort(cells, kind="stable")  # By visitor and item, then from early to late.
        self.weights[order[:-1][np.diff(cells[order]) == 0]] = 0
        sums = np.bincount(basket, self.weights)
        totals = np.bincount(person, sums)[person]
        self.says *= (sums > 0) * np.minimum(1, VISITOR_WEIGHT / totals)
        self.weights *= self.says[basket]
        order = order[self.says[basket[order]] > 0]
        cells, later = cells[order], BASKETS_A_VISITOR
        return np.sort(np.delete(order, np.flatnonzero(cells[:-later] == cells[later:])))

    def _clock(self) -> tuple[Array, Array]:
        """Ascending times, and the ages of events before the first and from each of them on."""
        step = len(self.times) // _CLOCK_SAMPLE + 1
        order = np.argsort(self.times[::step])
        passed = np.append(0, self.weights[::step][order].cumsum(dtype=float))
        return self.times[::step][order], (1 - passed / (passed[-1] or 1)).astype(np.float32)


class Baskets:
    """All baskets at one moment: a large table, and a small one for visitors with newer events."""

    def __init__(self, settled: BasketTable, newer: Entries | None = None) -> None:
        self.settled, self.width = settled, settled.width
        current = np.ones(len(settled.visitors), bool)
        self._tables = [(settled, current)]  # Each with a mark on the baskets that count.
        tally = settled.whole_tally
        if newer is not None:
            moved = np.flatnonzero(np.isin(settled.visitors, np.unique(newer.visitors)))
            current[moved] = False
            fresh = BasketTable(settled.events_in(moved).joined(newer), self.width, settled.clock)
            self._tables.append((fresh, np.ones(len(fresh.visitors), bool)))
            tally = tally - settled.tally(settled.entries(moved)) + fresh.tally()
        sums, squares = tally[:-ERAS:2], tally[1:-ERAS:2]
        counted = corroborated(sums, squares)
        # What one visitor weighs under each half-life, and each item's smoothed share of all.
        self.units = (squares.sum(axis=1) + 1e-4) / (sums.sum(axis=1) + 1e-3)
        totals = counted.sum(axis=1) + SIZE_DAMPING * self.units
        self.popularity = ((counted + self.units[:, None] / 2) / totals[:, None]).astype("f")
        self.support = (counted[0] / self.units[0]).astype("f")  # About the number of visitors.
        eras = np.maximum(tally[-ERAS:], 0) * counted[0] / np.maximum(sums[0], 1e-12)
        self._eras = (eras + self.units[0] / 2).astype("f")
        self._era_totals = eras.sum(axis=1) + SIZE_DAMPING * self.units[0]

    def walk(self, items: Array, weights: Array, power: int = 1) -> Array:
        """[2, item]: the shares of what else is in these items' baskets, at all times and lately.

        A row sums to less than 1 where few visitors stand behind it. A `power` above 1 favours
        the baskets that hold several of the items.
        """
        sums = np.zeros((2, 2, self.width))
        weights = weights / weights.max(initial=1e-9)
        for table, current in self._tables:
            baskets, nearness = table.near(items, weights)
            nearness = nearness**power * current[baskets]
            order = np.argsort(-nearness * table.shares[baskets], kind="stable")
            sizes = (table.starts[baskets + 1] - table.starts[baskets])[order]
            taken = order[sizes.cumsum() <= ITEMS_A_WALK]
            at = table.entries(baskets[taken])
            found, ever = table.items[at], np.repeat(nearness[taken], sizes[: len(taken)])
            ever = ever * table.weights[at]
            for row, each in enumerate((ever, ever * np.exp2(-table.ages[at] / HALF_LIVES[1]))):
                sums[0, row] += np.bincount(found, each, self.width)
                sums[1, row] += np.bincount(found, each * each, self.width)
        counted = corroborated(*sums)
        doubt = SIZE_DAMPING * self.units[:2]
        return counted / (counted.sum(axis=1) + doubt)[:, None]

    def by_chance(self, item: int, others: Array) -> Array:
        """The others' popularity at the times when this item was taken."""
        when = self._eras[:, item] / self._eras[:, item].sum()
        return when / self._era_totals @ self._eras[:, others]

    def visitors_with(self, item: int) -> Array:
        """For every item, how many visitors had it in a basket with this one; 0 for just one."""
        counts = np.zeros(self.width, int)
        for table, current in self._tables:
            baskets, _ = table.near(np.array([item]), np.ones(1))
            at = table.entries(baskets[current[baskets]])
            counts += np.bincount(table.items[at[table.weights[at] > 0]], minlength=self.width)
        return counts * (counts > 1)

    def events(self, visitor: np.uint64 | None = None, since: float = -np.inf) -> Entries:
        """One event for each item of each basket: all since a time, or a visitor's or session's."""
        parts = []
        for table, current in self._tables:
            chosen = current & (table.ends >= since)
            if visitor is not None:
                chosen &= (table.visitors == visitor) | (table.sessions == visitor)
            parts.append(table.events_in(np.flatnonzero(chosen)))
        return reduce(Entries.joined, parts)

    def latest_events(self, about: int) -> Entries:
        """The latest baskets, whole, with `about` so many events that are not repeats."""
        table = self.settled
        earlier = np.flatnonzero(table.weights)[:-about]
        if not len(earlier):
            return self.events()
        return self.events(
            since=table.ends[np.searchsorted(table.starts, earlier[-1], "right") - 1]
        )
