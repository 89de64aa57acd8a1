"""Asks every signal at once: for candidates, for a pair's features and for a page's traits."""

from collections.abc import Sequence

import numpy as np

from seealso.cache import Lifetime, Slot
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


def candidates_of(
    generation: Generation, query: Query, count: int, allowed: Array, *others: Array
) -> tuple[Array, Array]:
    """Every signal's candidates and these others, each once and in order.

    Returns for each the place of its asking page in the query, and the candidate.
    """
    signals = signals_for(generation, query)
    lists = [found for signal in signals for found in signal.candidates(query, count, allowed)]
    found = np.concatenate([*lists, *others], axis=1)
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
