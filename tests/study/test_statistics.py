import numpy as np
import pytest
from scipy import stats

from seealso.study import statistics


def one_pair_a_target(ratings):
    return {str(target): [rating] for target, rating in enumerate(ratings)}


def test_with_one_pair_a_target_these_are_students_interval_and_paired_test():
    a, b = np.random.default_rng(0).uniform(1, 4, (2, 30))
    low, high = stats.ttest_1samp(a, 0).confidence_interval(0.95)
    assert statistics.margin(one_pair_a_target(a)) == pytest.approx((high - low) / 2)
    wanted = stats.ttest_rel(a, b)
    found = statistics.t_test(one_pair_a_target(a), one_pair_a_target(b))
    assert found == pytest.approx((wanted.statistic, wanted.df, wanted.pvalue))


def test_intervals_and_tests_hold_their_level_when_a_targets_pairs_are_alike():
    chance = np.random.default_rng(1)
    covered = rejected = 0
    for _ in range(600):
        levels = chance.normal(2.5, 0.6, 40)
        a = {str(t): list(chance.normal(level, 0.3, 3)) for t, level in enumerate(levels)}
        # As good a model, which has lists for half the targets and shares a pair in each.
        b = {t: [a[t][0], chance.normal(levels[int(t)], 0.3)] for t in list(a)[:20]}
        covered += abs(statistics.mean(a) - 2.5) <= statistics.margin(a)
        rejected += statistics.t_test(a, b)[2] < 0.05
    assert 0.92 < covered / 600 < 0.98
    assert 0.02 < rejected / 600 < 0.08


def test_means_that_agree_by_chance_do_not_close_the_interval():
    low, high = stats.ttest_1samp([2, 3, 4], 0).confidence_interval(0.95)
    assert statistics.margin({"a": [2, 4], "b": [3]}, [2, 4, 3]) >= (high - low) / 2
    agreeing = one_pair_a_target([3] * 30)
    assert statistics.margin(agreeing, [1, 4, 4] * 30) == pytest.approx(0.31, abs=0.01)
    assert statistics.margin(agreeing, [3] * 30) == pytest.approx(3 / 30, abs=0.01)


def test_too_little_data_gives_no_figure():
    assert statistics.mean({}) is None
    assert statistics.margin({"a": [1, 4]}) is None
    assert statistics.t_test({"a": [1], "b": [2]}, {"a": [3]}) is None
    assert statistics.t_test({"a": [1], "b": [2]}, {"a": [1], "b": [2]}) is None


def test_holm():
    assert statistics.holm([0.04, 0.01, 0.03, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.9])


def test_agreement_leaves_out_readers_who_never_vary_or_share_too_few_pairs():
    rising = dict(enumerate([1, 1, 2, 3, 4, 4]))
    falling = {pair: 5 - rating for pair, rating in rising.items()}
    readers = [rising, falling, dict.fromkeys(rising, 2), {0: 1, 5: 4}]
    assert statistics.correlations(readers) == pytest.approx([-1])
