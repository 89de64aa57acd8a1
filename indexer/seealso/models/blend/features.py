"""Asks every signal at once: for candidates, for a pair's features and for a page's traits."""

from collections.abc import Callable, Sequence

import numpy as np

from seealso.cache import Lifetime, Slot
from seealso.generation.pages import PageTable
from seealso.generation.parts import Generation, Query
from seealso.signals import SIGNALS
from seealso.signals.base import Features, Pairs, Signal
from seealso.sparse.kernels import Array, kernel

FEATURES = list(dict.fromkeys(name for kind in SIGNALS for name in kind.FEATURES))
TRAITS = [name for kind in SIGNALS for name in kind.TRAITS]
_NOT_BLANK = Slot[list[Signal]](Lifetime.STATE)
_ROW_OF = {name: row for row, name in enumerate(FEATURES)}
_ROW_OF_TRAIT = {name: row for row, name in enumerate(TRAITS)}


def rows_of(names: Sequence[str]) -> Array:
    return np.array([_ROW_OF[name] for name in names])


def signals_for(generation: Generation, query: Query) -> list[Signal]:
    source = query.source
    return source.cache.get(
        _NOT_BLANK, lambda: [generation[kind] for kind in SIGNALS if not source[kind].blank]
    )


def candidates_of(signals: list[Signal], query: Query, count: int, allowed: Array) -> list[Array]:
    return [found for signal in signals for found in signal.candidates(query, count, allowed)]


def candidates_in_scope(
    generation: Generation, signals: list[Signal], query: Query, count: int
) -> tuple[Array, Array]:
    """The signals' candidates for each page among those of its scope, as `distinct` gives them."""
    return in_scope(
        generation, query, lambda some, allowed: candidates_of(signals, some, count, allowed)
    )


def in_scope(
    generation: Generation, query: Query, find: Callable[[Query, Array], list[Array]]
) -> tuple[Array, Array]:
    """Call `find` for the pages of each scope, with the mask of what may be offered to them."""
    table = generation[PageTable]
    if query.is_draft:
        return distinct(query, find(query, table.recommendable))
    scopes, pieces = query.source[PageTable].scopes[query.rows], []
    for scope in set(scopes.tolist()) or [0]:
        some = query.some(places := (scopes == scope).nonzero()[0])
        asking, others = distinct(some, find(some, table.offered_in(scope)))
        pieces.append((places[asking], others))
    if len(pieces) == 1:
        return pieces[0]
    asking, others = map(np.concatenate, zip(*pieces, strict=True))
    order = np.argsort(asking, kind="stable")
    return asking[order], others[order]


def distinct(query: Query, lists: list[Array]) -> tuple[Array, Array]:
    """Each page's candidates in these lists, once and in order, without the page itself.

    Returns for each the place of its asking page in the query, and the candidate.
    """
    found = np.concatenate(lists, axis=1, dtype=np.int32)
    found.sort(axis=1)
    asking, pages = np.empty(found.size, np.int64), np.empty(found.size, np.int32)
    size = _distinct(found, query.pages, asking, pages)
    return asking[:size], pages[:size]


@kernel
def _distinct(found: Array, own: Array, asking: Array, pages: Array) -> int:
    size = 0
    for row in range(len(found)):
        last = -1
        for place in range(found.shape[1]):
            asking[size], pages[size] = row, found[row, place]
            size += pages[size] != last and pages[size] != own[row]
            last = found[row, place]
    return size


def pairs_in(query: Query, found: Array) -> Pairs:
    real = found >= 0
    return Pairs(query.some(real.nonzero()[0]), found[real])


def features_of(generation: Generation, pairs: Pairs) -> Array:
    """[feature, pair]"""
    signals = signals_for(generation, pairs.asking)
    return joined([signal.features(pairs) for signal in signals], len(pairs.others))


def joined(named: list[Features], size: int, row_of: dict[str, int] = _ROW_OF) -> Array:
    """Where two signals give a feature of one name, the stronger counts."""
    found, given = np.zeros((len(row_of), size), np.float32), set()
    for features in named:
        for name, values in features.items():
            row = row_of[name]
            found[row] = np.maximum(found[row], values) if row in given else values
            given.add(row)
    return found


def traits_of(generation: Generation, query: Query) -> Array:
    """[trait, page]"""
    named = [signal.traits(query) for signal in signals_for(generation, query)]
    return joined(named, len(query.rows), _ROW_OF_TRAIT)
