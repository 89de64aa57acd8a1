"""Intervals, AUCs and samples against SciPy, scikit-learn and counting."""

from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from scipy.stats import binomtest, norm
from sklearn.metrics import auc, roc_auc_score

from seealso.evaluation import intervals
from seealso.evaluation.health import in_link_bands
from seealso.evaluation.linked_pairs import separation
from seealso.evaluation.report import InLinkBand
from seealso.evaluation.sampler import Sampler


@pytest.mark.parametrize(("count", "n"), [(0, 1), (0, 9), (3, 10), (10, 10), (421, 1_000)])
def test_a_share_has_wilson_s_interval(count, n):
    expected = binomtest(count, n).proportion_ci(method="wilson")
    values = np.arange(n) < count
    for found in (intervals.counted(count, n, False), intervals.mean(values, False)):
        assert (found.low, found.high) == pytest.approx(expected, abs=1e-4)
    full = intervals.mean(values, complete=True)
    assert full.low == full.value == full.high == count / n


@pytest.mark.parametrize("digits", [0, 3])
def test_auc_and_curve_are_scikit_learn_s(digits):
    rng = np.random.default_rng(0)
    linked, unlinked = rng.normal(1.5, 1, 900).round(digits), rng.normal(0, 1, 700).round(digits)
    expected = roc_auc_score([1] * 900 + [0] * 700, [*linked, *unlinked])
    found = separation(linked, unlinked)
    assert found.auc.value == pytest.approx(expected, abs=1e-4)
    assert auc(*zip(*found.roc, strict=True)) == pytest.approx(expected, abs=2e-3)
    assert (found.roc[0], found.roc[-1]) == ((0, 0), (1, 1))
    assert len(found.roc) <= 101


def test_intervals_hold_the_truth_about_95_times_in_100():
    rng = np.random.default_rng(0)
    aucs = [separation(rng.normal(1, 1, 60), rng.normal(0, 1, 60)).auc for _ in range(300)]
    means = [intervals.mean(rng.binomial(10, 0.8, 80), False, 10) for _ in range(300)]
    for found, truth in ((aucs, norm.cdf(2**-0.5)), (means, 8)):
        assert 0.92 <= np.mean([each.low <= truth <= each.high for each in found]) <= 0.98


def test_random_pairs_are_unlinked_distinct_and_even():
    pages = np.array([2, 3, 5, 8, 9, 20])
    linked = np.array([[2, 3], [2, 20], [5, 8], [3, 8], [9, 20]])
    free = set(combinations(pages.tolist(), 2)) - set(map(tuple, linked.tolist()))
    everything = Sampler().unlinked_pairs(pages, linked, 99).tolist()
    assert sorted(map(tuple, everything)) == sorted(free)
    drawn = Counter(
        tuple(pair)
        for seed in range(500)
        for pair in Sampler(seed).unlinked_pairs(pages, linked, 2).tolist()
    )
    assert set(drawn) == free
    assert 70 < min(drawn.values()) <= max(drawn.values()) < 130
    for few in (0, 1, 2):
        assert len(Sampler().unlinked_pairs(pages[:few], linked[: few // 2], 5)) == 0


def test_in_link_bands_hold_every_page_once():
    assert in_link_bands(np.array([0, 0, 3, 5, 6, 20])) == tuple(
        InLinkBand(*band)
        for band in ((0, 0, 2), (1, 1, 0), (2, 2, 0), (3, 5, 2), (6, 10, 1), (11, 20, 1))
    )
