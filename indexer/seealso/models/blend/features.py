"""Asks every signal at once: for candidates, for a pair's features and for a page's traits."""

from collections.abc import Sequence

import numpy as np

from seealso.generation.parts import Generation, Query
from seealso.signals import SIGNALS
from seealso.signals.base import Features, Pairs, Signal
from seealso.sparse.kernels import Array

FEATURES = list(dict.fromkeys(name for kind in SIGNALS for name in kind.FEATURES))
TRAITS = [name for kind in SIGNALS for name in kind.TRAITS]
_ROW_OF = {name: row for row, name in enumerate(FEATURES)}


def rows_of(names: Sequence[str]) -> Array:
    return np.array([_ROW_OF[name] for name in names])


def signals_for(generation: Generation, query: Query) -> list[Signal]:
    source = query.source
    if (signals := source.memo.get(Signal)) is None:
        signals = source.memo[Signal] = [
            generation[kind] for kind in SIGNALS if not source[kind].blank
        ]
    return signals


def candidates_of(generation: Generation, query: Query, count: int, allowed: Array) -> Array:
    """[asking page, place]: every signal's candidates, each once, in order among -1s."""
    signals = signals_for(generation, query)
    lists = [found for signal in signals for found in signal.candidates(query, count, allowed)]
    found = np.concatenate(lists, axis=1)
    found.sort(axis=1)
    repeated = found == query.pages[:, None]
    repeated[:, 1:] |= found[:, 1:] == found[:, :-1]
    found[repeated] = -1
    return found


def pairs_in(query: Query, found: Array) -> Pairs:
    real = found >= 0
    return Pairs(query.some(real.nonzero()[0]), found[real])


def features_of(generation: Generation, pairs: Pairs) -> Array:
    """[feature, pair]"""
    signals = signals_for(generation, pairs.asking)
    return joined([signal.features(pairs) for signal in signals], len(pairs.others))


def joined(named: list[Features], pairs: int) -> Array:
    """Where two signals give a feature of one name, the stronger counts."""
    found = np.zeros((len(FEATURES), pairs), np.float32)
    for features in named:
        for name, values in features.items():
            row = found[_ROW_OF[name]]
            np.maximum(row, values, out=row)
    return found


def traits_of(generation: Generation, query: Query) -> Array:
    """[page, trait], as logarithms."""
    found = np.zeros((len(query.rows), len(TRAITS)), np.float32)
    for signal in signals_for(generation, query):
        for name, counts in signal.traits(query).items():
            found[:, TRAITS.index(name)] = counts
    return np.log1p(found)
