"""The sums over baskets, against plain loops."""

from collections import defaultdict

import numpy as np
import pytest

from seealso.feedback.events import baskets as module
from seealso.feedback.events import clicks
from seealso.feedback.events.baskets import Baskets, BasketTable, Entries

WIDTH = 12


def random_events(rng, count):
    visitors, sessions = (rng.integers(1, most, count).astype(np.uint64) for most in (25, 3))
    kinds = rng.integers(4, size=count).astype(np.uint8)
    return Entries(
        visitors << np.uint64(8), sessions, rng.integers(1, WIDTH, count), kinds, rng.random(count)
    )


def plain_walk(events, item):
    kinds, ends = defaultdict(dict), defaultdict(float)
    for visitor, session, other, kind, time in zip(*events, strict=True):
        basket = kinds[visitor, session]
        basket[other] = max(kind, basket.get(other, 0))
        ends[visitor, session] = max(time, ends[visitor, session])
    latest = {
        (name[0], other): name for name in sorted(ends, key=ends.get) for other in kinds[name]
    }
    weights = defaultdict(list)
    for (_, other), name in latest.items():
        if item in kinds[name]:
            size = len(kinds[name]) + module.SIZE_DAMPING
            weights[other].append(module.KIND_WEIGHTS[kinds[name][other]] / size)
    found = np.zeros(WIDTH)
    for other, each in weights.items():
        found[other] = sum(each) - np.average(each, weights=each)
    return found / found.sum()


@pytest.mark.parametrize("seed", range(5))
def test_a_walk_equals_the_plain_sum_however_the_events_came(seed):
    events = random_events(np.random.default_rng(seed), 300)
    whole = Baskets(BasketTable(events, WIDTH))
    parts = Baskets(BasketTable(events.where(slice(280)), WIDTH), events.where(slice(280, None)))
    for baskets in (whole, parts):
        found = baskets.walk(np.array([3]), np.ones(1))[0]
        assert found / found.sum() == pytest.approx(plain_walk(events, 3), abs=1e-5)
    assert parts.popularity[0] == pytest.approx(whole.popularity[0], abs=1e-5)
    assert parts.visitors_with(3).tolist() == whole.visitors_with(3).tolist()
    assert sorted(zip(*parts.events(), strict=True)) == sorted(zip(*whole.events(), strict=True))


def simulated_counts(rng, appeal):
    """Forty pages of five answers, which fewer visitors look at further down."""
    return [
        (page, other, other, 60, rng.binomial(60, appeal(page) * 0.3 / (1 + other)))
        for page in range(40)
        for other in range(5)
    ]


@pytest.mark.parametrize("seed", range(20))
def test_clicks_that_follow_only_position_and_page_count_for_nothing(seed):
    rng = np.random.default_rng(seed)
    assert not clicks.calibrate(simulated_counts(rng, lambda page: 0.2 + page / 50))
    assert clicks.calibrate(simulated_counts(rng, lambda page: rng.choice([0.1, 1])))
