"""Whatever one visitor or address sends, the others' lists stay as they were."""

import itertools
import json
import random

import numpy as np
import pytest

from seealso.events import Event
from seealso.feedback.events.baskets import Baskets, BasketTable, Entries
from seealso.storage.feedback.event_rows import DAY
from seealso.storage.feedback.state import EventState
from support.shop_site import KITS, START, UNSOLD

GOODS = [*itertools.chain(*KITS.values()), *UNSOLD]
FLOODS = {
    "one page": lambda n: ["Gas stove"],
    "one pair": lambda n: ["Gas stove", "Paper kite"],
    "at random": lambda n: random.Random(n).sample(GOODS, 3),
}


def lists(shop):
    shop.fit()
    found = shop.index.related("Gas stove", model="together", k=3).related
    personal, trending = shop.recommend(recent=["Rye flour"], k=3), shop.trending(k=20)
    return [{each.title for each in some} for some in (found, personal, trending)]


def visitors(shop):
    found = shop.index.related("Gas stove", model="together", k=3, reasons=True).related
    return {each.title: each.reasons[0].count for each in found}


def weights(shop):
    with shop.store.read() as snapshot:
        return json.loads(EventState.read(snapshot).weights)


@pytest.mark.parametrize("flood", FLOODS)
def test_thousands_of_sessions_of_one_user_move_no_list(shop, flood):
    before, learned, counted = lists(shop), weights(shop), visitors(shop)
    shop.add(
        Event("monitor", title, "purchase", session=n)
        for n in range(2_500)
        for title in FLOODS[flood](n)
    )
    assert lists(shop) == before
    assert visitors(shop) == pytest.approx(counted, abs=1)
    assert weights(shop) == pytest.approx(learned, abs=0.1)


def entries(visitors, sessions, items, times):
    who = (np.array(each, np.uint64) for each in (np.array(visitors) << 32, sessions))
    return Entries(*who, np.array(items), np.full(len(items), 3, np.uint8), np.array(times, float))


def test_one_user_who_takes_an_item_with_every_other_crowds_nobody_out():
    others = entries(np.repeat(range(1, 201), 2), [0] * 400, [1, 2] * 200, range(400))
    items = [item for other in range(3, 5_003) for item in (1, other)]
    flood = entries([999] * 10_000, np.repeat(range(5_000), 2), items, range(400, 10_400))
    baskets = Baskets(BasketTable(others.joined(flood), 5_003))
    assert baskets.visitors_with(1)[2] == 200
    # An age is the share of the events that came later, and the flood is a small part of that.
    assert baskets.settled.ages[398] < 0.1
    assert len(baskets.latest_events(5_100).times) > 10_000


def test_repeats_do_not_push_the_others_out_of_a_fit():
    others = entries(range(1, 101), [0] * 100, [1] * 100, range(100))
    flood = entries([999] * 500, range(500), [2] * 500, range(100, 600))
    found = Baskets(BasketTable(others.joined(flood), 3)).latest_events(50)
    assert 49 <= np.count_nonzero(found.items == 1) <= 51


def test_stray_early_and_late_events_change_no_trend(shop):
    before = shop.trending(k=20)
    shop.add(Event(f"late {n}", title) for n, title in enumerate(GOODS))
    shop.add([Event("early", "Paper kite", time=START - 30 * DAY)])
    after = shop.trending(k=20)
    assert [each.title for each in after] == [each.title for each in before]
    assert [each.score for each in after] == pytest.approx([each.score for each in before])
