import random
import time

import pytest

from seealso import Index, build_index
from seealso.errors import BadInput, NotReady
from seealso.events import Event, Events
from seealso.ratings import Item
from seealso.storage.feedback.event_rows import DAY
from support.shop_site import KITS, START, orders

CAMPING = KITS["Camping"]


def together(events, *titles, **options):
    found = events.index.related(*titles, model="together", **options).related
    return [each.title for each in found]


def is_taken_with_the_vase(events):
    """The kite, which may also be listed for its content."""
    found = events.index.related("Glass vase", model="together", reasons=True).related
    kinds = [reason.kind for each in found if each.title == "Paper kite" for reason in each.reasons]
    return "taken_together" in kinds


def titles(found):
    return [each.title for each in found]


def files_of(events):
    return b"".join(path.read_bytes() for path in events.store.folder.glob("store.sqlite*"))


def test_together_lists_what_is_bought_with_an_item_and_says_so(shop):
    assert set(together(shop, "Gas stove", k=3)) == set(CAMPING) - {"Gas stove"}
    (first,) = shop.index.related("Gas stove", model="together", k=1, reasons=True).related
    bought = {title: {e.user for e in orders() if e.item == title} for title in CAMPING}
    assert first.reasons[0].kind == "taken_together"
    assert first.reasons[0].count == len(bought["Gas stove"] & bought[first.title])


def test_a_cart_and_filters(shop):
    assert set(together(shop, *CAMPING[:2], k=2)) == set(CAMPING[2:])
    assert together(shop, "Gas stove", where="price<12", categories="Camping") == ["Canvas tent"]


def test_content_serves_an_item_without_events(empty_shop):
    assert together(empty_shop, "Canvas tent deluxe", k=1) == ["Canvas tent"]
    empty_shop.add(orders())
    assert set(together(empty_shop, "Canvas tent deluxe", k=4)) == set(CAMPING)


def test_what_a_few_large_baskets_share_by_chance_does_not_displace_content(tmp_path):
    rng = random.Random(0)

    def abstract(topic):
        own = [f"topic{topic}word{n}" for n in rng.sample(range(40), 20)]
        return " ".join(own + [f"word{n}" for n in rng.sample(range(2_000), 40)])

    def library():
        interests = rng.sample(range(50), 6)
        return [f"paper{topic + 50 * n}" for topic in interests for n in rng.sample(range(8), 4)]

    topics = {f"paper{n}": n % 50 for n in range(400)}
    build_index([(t, abstract(n)) for t, n in topics.items()], tmp_path / "i", language="en")
    with Index(tmp_path / "i") as index:
        events, asked = Events(index), list(topics)[:50]

        def on_topic():
            return sum(topics[t] == topics[a] for a in asked for t in together(events, a, k=5))

        by_content = on_topic()
        events.add(Event(f"u{n}", title) for n in range(20) for title in library())
        events.fit()
        assert on_topic() >= 0.95 * by_content > 200


def test_new_events_count_in_another_open_index(shop):
    with Index(shop.store.folder) as other:
        assert not is_taken_with_the_vase(Events(other))
        shop.add(Event(f"v{n}", title) for n in range(3) for title in ("Glass vase", "Paper kite"))
        assert is_taken_with_the_vase(Events(other))


def test_one_visitor_moves_no_list_and_shows_in_none(shop):
    def lists():
        personal = titles(shop.recommend(recent=["Gas stove"], k=3))
        return (
            set(together(shop, "Gas stove", k=3)),
            set(personal),
            set(titles(shop.trending(k=20))),
        )

    before = lists()
    pairs = [("Gas stove", "Paper kite"), ("Glass vase", "Chain oil")] * 200
    shop.add(Event("bot", t, "purchase", session=n) for n, pair in enumerate(pairs) for t in pair)
    assert lists() == before
    found = shop.index.related("Glass vase", model="together", reasons=True).related
    assert not any(reason.count for each in found for reason in each.reasons)
    assert together(shop, "Glass vase", k=1) != ["Chain oil"]


def test_personal_lists(shop):
    own = {event.item for event in orders() if event.user == "customer-0"}
    assert titles(shop.recommend("customer-0", k=1)) == list(set(CAMPING) - own)
    assert shop.recommend("order-0") == shop.recommend("customer-0")
    assert set(titles(shop.recommend(recent=["Rye flour"], k=3))) == set(KITS["Baking"][1:])
    assert set(titles(shop.recommend(categories=["cycling"]))) == set(KITS["Cycling"])
    with Index(shop.store.folder) as other:  # It reads the stored fit.
        assert Events(other).recommend("customer-0") == shop.recommend("customer-0")


def test_no_events_are_no_personal_list(empty_shop):
    assert empty_shop.trending() == []
    with pytest.raises(NotReady, match="events add"):
        empty_shop.recommend("ada")


def test_trending_prefers_a_rise_to_a_steady_seller(empty_shop):
    steady = [Event(f"s{n}", "Rye flour", time=START + n * DAY / 2) for n in range(70)]
    rising = [Event(f"r{n}", "Chain oil", time=START + 33 * DAY + n) for n in range(10)]
    over = [Event(f"o{n}", "Gas stove", time=START + n) for n in range(200)]
    empty_shop.add([*steady, *rising, *over, Event("late", "Glass vase")])
    assert titles(empty_shop.trending()) == ["Chain oil", "Rye flour"]
    assert empty_shop.trending()[0].visitors == 10
    assert titles(empty_shop.trending(categories=["baking"])) == ["Rye flour"]


def test_a_hidden_page_is_in_no_list_and_a_renamed_one_keeps_its_events(shop):
    from seealso.changes import Hide, Rename

    shop.recommend()
    shop.index.apply([Hide("Wool blanket"), Rename("Brass lantern", "Storm lamp")])
    personal = titles(shop.recommend(recent=["Gas stove"]))
    for found in (together(shop, "Gas stove"), titles(shop.trending(k=20)), personal):
        assert "Wool blanket" not in found and "Storm lamp" in found
    assert shop.add([Event("ada", "Wool blanket")]).unknown == 1


def test_events_of_a_catalogue(empty_shop):
    items = [
        Item("a-s", page="Canvas tent"),
        Item("a-xl", page="Canvas tent"),
        Item("b", "Gas stove"),
    ]
    events = [Event(n, item) for n in range(4) for item in (["a-s", "a-xl"][n % 2], "b", "c")]
    assert empty_shop.add(events, items=[*items, Item("c", "Gift wrap")]).stored == 12
    assert together(empty_shop, "Gas stove", k=1) == ["Canvas tent"]
    assert {each.item for each in empty_shop.recommend(recent=["a-xl"])} == {"b", "c"}


def test_a_retry_is_stored_once_and_unknown_items_are_reported(shop):
    batch = [Event("ada", "Gas stove", id="e1"), Event("ada", "Teapot"), *orders(2)]
    first, second = shop.add(batch), shop.add(batch)
    assert (first.stored, first.repeated, first.unknown_items) == (1, 6, ("Teapot",))
    assert (second.stored, second.repeated, second.unknown) == (0, 7, 1)
    for n in range(40):  # Segments merge.
        shop.add([Event(n, "Paper kite")])
        assert shop.status().visitors == 92 + n
    assert shop.status().events == 270 + 41


@pytest.mark.parametrize(
    "event", [Event("", "Gas stove"), Event("a", ""), Event("a", "b", "like"), Event(1.5, "b")]
)
def test_a_bad_event_stores_nothing(empty_shop, event):
    with pytest.raises(BadInput, match=r"events\[1\]"):
        empty_shop.add([Event("ada", "Gas stove"), event])
    assert empty_shop.status().events == 0


def test_no_id_is_stored_and_a_user_can_be_erased(shop):
    shop.add(
        Event(user, title) for user in ("ada", "8.8.4.4") for title in ("Glass vase", "Paper kite")
    )
    assert is_taken_with_the_vase(shop)
    assert not any(name in files_of(shop) for name in (b"customer-", b"order-1", b"8.8.4.4"))
    assert [shop.erase_user(name) for name in ("ada", "ada", "order-3")] == [2, 0, 3]
    assert not is_taken_with_the_vase(shop)
    assert shop.status().visitors == 90


def test_old_events_expire(empty_shop, monkeypatch):
    now = time.time()
    ages = [0, 1, 400, 800]
    receipt = empty_shop.add(Event(age, "Gas stove", time=now - age * DAY) for age in ages)
    assert (receipt.stored, receipt.expired) == (3, 1)
    assert empty_shop.add([Event("archive", "Gas stove", time=now - 5_000 * DAY)]).stored == 1
    for later, left in ((400, 3), (800, 0)):
        monkeypatch.setattr(time, "time", lambda later=later: now + later * DAY)
        empty_shop.expire()
        assert empty_shop.status().events == left


def test_a_shorter_time_counts_at_once_and_stays(shop):
    shop.add([Event("ada", "Gas stove")])
    assert shop.expire(30) == 270
    assert (shop.status().events, shop.status().keep_days) == (1, 30)
