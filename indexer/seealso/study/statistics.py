"""Means, t-tests and agreement for ratings that come in clusters.

The pairs of one target share a page, and two models may share a pair, so ratings are not
independent. Standard errors are therefore clustered by target. With one pair a target, the
interval is Student's and the test is the paired t-test.
"""

import math
from collections.abc import Mapping, Sequence
from itertools import combinations
from statistics import fmean, stdev

import scipy  # It loads `stats` on first use, so that a server does not wait for it.

Clusters = Mapping[str, Sequence[float]]  # A target's id -> the mean rating of each of its pairs.

LEAST_SHARED_PAIRS = 5  # Fewer give a correlation that is mostly noise.
_NO_SPREAD = 1e-12


def mean(clusters: Clusters) -> float | None:
    return fmean(x for ratings in clusters.values() for x in ratings) if clusters else None


def margin(clusters: Clusters, ratings: Sequence[float] = ()) -> float | None:
    """Half the width of the mean's 95 % interval. One target gives none.

    A few targets' means can agree by chance. So it is at least as wide as for the single `ratings`
    taken as independent, and allows for targets one step away that were too rare to be drawn.
    """
    if (targets := len(clusters)) < 2:
        return None
    error = math.hypot(*_influences(clusters).values())
    if len(ratings) > 1:
        error = max(error, stdev(ratings) / math.sqrt(len(ratings)))
    unseen_share = 1 - 0.05 ** (1 / targets)
    return max(float(scipy.stats.t.ppf(0.975, targets - 1)) * error, unseen_share)


def t_test(a: Clusters, b: Clusters) -> tuple[float, int, float] | None:
    """t, the degrees of freedom and the two-sided p for the difference of the two means.

    The degrees of freedom are one less than the smaller number of rated targets.
    """
    freedom = min(len(a), len(b)) - 1
    if freedom < 1:
        return None
    of_a, of_b = _influences(a), _influences(b)
    error = math.hypot(*(of_a.get(target, 0) - of_b.get(target, 0) for target in of_a | of_b))
    if error < _NO_SPREAD:
        return None
    t = ((mean(a) or 0) - (mean(b) or 0)) / error
    return t, freedom, float(2 * scipy.stats.t.sf(abs(t), freedom))


def holm(p_values: Sequence[float]) -> list[float]:
    """The p-values, adjusted for there being several tests."""
    adjusted, highest = [0.0] * len(p_values), 0.0
    for rank, at in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        adjusted[at] = highest = min(1.0, max(highest, (len(p_values) - rank) * p_values[at]))
    return adjusted


def correlations(readers: Sequence[Mapping[int, int]]) -> list[float]:
    """Spearman's rho for every two readers, over the pairs that both rated, where it is defined."""
    found = []
    for one, other in combinations(readers, 2):
        shared = one.keys() & other.keys()
        x, y = [one[pair] for pair in shared], [other[pair] for pair in shared]
        if len(shared) >= LEAST_SHARED_PAIRS and len(set(x)) > 1 and len(set(y)) > 1:
            found.append(float(scipy.stats.spearmanr(x, y).statistic))
    return found


def _influences(clusters: Clusters) -> dict[str, float]:
    """Each target's pull on the mean, scaled so that the squares add up to the mean's variance."""
    centre, targets = mean(clusters) or 0, len(clusters)
    scale = math.sqrt(targets / (targets - 1)) / sum(map(len, clusters.values()))
    return {target: scale * sum(x - centre for x in xs) for target, xs in clusters.items()}
