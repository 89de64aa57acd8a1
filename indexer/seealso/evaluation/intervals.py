"""95 % intervals. All are Wilson's, which stay within bounds and stay wide on few cases."""

import math

import numpy as np

from seealso.evaluation.report import Estimate
from seealso.sparse.kernels import Array

_Z = 1.959964
_DIGITS = 4


def share(value: float, n: int, independent: float | None = None) -> Estimate:
    """A share of `n` cases, which weigh as much as `independent` unrelated ones."""
    spread = _Z**2 / (independent or n)
    middle = (value + spread / 2) / (1 + spread)
    margin = math.sqrt(spread * value * (1 - value) + spread**2 / 4) / (1 + spread)
    return _rounded(value, max(middle - margin, 0), min(middle + margin, 1), n)


def with_variance(value: float, variance: float, n: int) -> Estimate:
    """A figure in 0 to 1 whose variance was estimated from `n` cases."""
    return share(value, n, value * (1 - value) / variance if variance > 1e-12 else None)


def counted(count: int, n: int, complete: bool) -> Estimate:
    """A share of every page if `complete`, else of a random sample."""
    value = count / n
    return _rounded(value, value, value, n) if complete else share(value, n)


def mean(values: Array, complete: bool, most: int = 1) -> Estimate | None:
    """Of values in 0 to `most`: those of every page if `complete`, else of a random sample."""
    if not len(values):
        return None
    value, n = float(np.mean(values)), len(values)
    if complete:
        return _rounded(value, value, value, n)
    scaled = with_variance(value / most, float(np.var(values / most)) / n, n)
    return _rounded(value, scaled.low * most, scaled.high * most, n)


def _rounded(value: float, low: float, high: float, n: int) -> Estimate:
    return Estimate(round(value, _DIGITS), round(low, _DIGITS), round(high, _DIGITS), n)
