import random
import shutil

import pytest

from seealso import Index, ListOptions
from seealso.errors import BadInput, NotReady
from seealso.events import Events, Impression
from seealso.storage.feedback import click_rows

FIVE = ListOptions(5)


@pytest.fixture
def site(topics, tmp_path):
    with Index(shutil.copytree(topics.folder, tmp_path / "site")) as index:
        yield Events(index)


@pytest.fixture
def lists(site, topic_pages):
    found = {page.title: ids(site.index.related(page.title, k=5)) for page in topic_pages[:40]}
    return dict(list({page: each for page, each in found.items() if len(each) == 5}.items())[:10])


def ids(found):
    return [each.id for each in found.related]


def visit(site, lists, appeal, visitors=150):
    rng = random.Random(0)
    site.add_impressions(
        Impression(
            visitor,
            page,
            shown,
            [each for at, each in enumerate(shown) if rng.random() < appeal(n, at) / (1 + at)],
        )
        for visitor in range(visitors)
        for n, (page, shown) in enumerate(lists.items())
    )


def test_an_answer_that_is_clicked_more_than_its_position_rises(site, lists):
    visit(site, lists, lambda n, at: 0.9 if at == n % 5 else 0.05)
    risen = [
        ids(site.index.related(page)).index(lists[page][n % 5]) for n, page in enumerate(lists)
    ]
    assert sum(risen) < sum(n % 5 for n in range(10)) / 2


def test_random_clicks_and_one_eager_visitor_change_nothing(site, lists):
    before = [site.index.related(page) for page in lists]
    visit(site, lists, lambda n, at: 0.3)
    eager = [Impression("eager", page, shown, shown[-1:]) for page, shown in lists.items()]
    assert site.add_impressions(eager * 100).stored == 50
    assert [site.index.related(page) for page in lists] == before


def test_erasing_the_visitors_brings_the_lists_back(site, lists):
    before = [site.index.related(page) for page in lists]
    visit(site, lists, lambda n, at: 5 * (at == n % 5), visitors=6)
    assert [site.index.related(page) for page in lists] != before
    for visitor in range(6):
        site.erase_user(visitor)
    assert [site.index.related(page) for page in lists] == before


def test_the_box_is_off_until_it_is_turned_on(site, lists):
    page, shown = next(iter(lists.items()))
    assert all(ids(site.list_for(f"v{n}", page, FIVE)[0]) == shown for n in range(20))
    with pytest.raises(NotReady):
        site.add_from_box("v", "s", "Firefox", page, "blend", shown)
    site.set_box(True)
    site.add_from_box("v", "s", "Googlebot/2.1", page, "blend", shown)
    assert site.status().impressions == 0
    for clicked in (None, shown[1], shown[1]):
        site.add_from_box("v", "s", "Firefox", page, "blend", shown, clicked)
    assert (site.status().events, site.status().impressions) == (2, 5)
    assert [each.clicked for each in site.click_through().models[0].positions] == [0, 1, 0, 0, 0]


def test_some_lists_end_in_a_page_from_further_down(site, lists):
    page, shown = next(iter(lists.items()))
    site.set_box(True)
    found = [ids(site.list_for(f"v{n}", page, ListOptions(3))[0]) for n in range(100)]
    assert all(each[:2] == shown[:2] for each in found)
    assert 5 < sum(each[2] != shown[2] for each in found) < 50
    assert found[:5] == [ids(site.list_for(f"v{n}", page, ListOptions(3))[0]) for n in range(5)]


def test_two_models_are_compared(site, lists):
    with pytest.raises(BadInput):
        site.set_box(True, ["trm", "trm"])
    site.set_box(True, ["blend", "trm"])
    page, seen = next(iter(lists)), []
    for visitor in range(300):
        found, model = site.list_for(str(visitor), page, FIVE)
        clicked = ids(found)[: visitor % 10 < (7 if model == "trm" else 2)]
        seen.append(Impression(visitor, page, ids(found), clicked, model))
    site.add_impressions(seen)
    report = site.click_through()
    assert all(
        100 < each.lists < 200 and each.low < each.rate < each.high for each in report.models
    )
    assert report.comparison.second == "trm"
    assert 0.1 < report.comparison.low < report.comparison.difference < report.comparison.high
    assert report.comparison.winner == "trm"


def test_only_lists_whose_model_chance_chose_are_compared(site, lists):
    (page, shown), visitors = next(iter(lists.items())), list(map(str, range(24)))

    def see(visitor, model, clicked=None, fixed=False):
        site.add_from_box(visitor, "s", "Firefox", page, model, shown, clicked, fixed)

    site.set_box(True)
    for visitor in visitors:
        see(visitor, "blend", shown[0])
        see(visitor, "trm", shown[0], fixed=True)
    assert site.click_through().comparison is None

    site.set_box(True, ["blend", "trm"])
    sides = {visitor: site.list_for(visitor, page, FIVE)[1] for visitor in visitors}
    for visitor, model in sides.items():
        see(visitor, model, shown[1] if model == "blend" else None)
        see(visitor, "trm", shown[2], fixed=True)
    pair = site.click_through().comparison
    assert (pair.first_rate, pair.second_rate, pair.difference) == (1, 0, -1)
    site.set_box(True)
    assert site.click_through().comparison == pair


def test_a_public_address_is_one_visitor_whatever_sessions_it_claims(site):
    site.set_box(True)
    assert site.visitor_of("8.8.4.4", "a") == site.visitor_of("::ffff:8.8.4.4", "b")
    assert "8.8" not in site.visitor_of("8.8.4.4", "a")
    assert site.visitor_of("127.0.0.1", "a") != site.visitor_of("127.0.0.1", "b")


@pytest.mark.parametrize("clicks", [slice(0), slice(None), slice(1, None), slice(0, None, 2)])
def test_one_address_cannot_turn_the_learning_off_or_on(site, lists, topic_pages, clicks):
    everything = [page.title for page in topic_pages]

    def flood(address):
        seen = [(page, shown[::-1] + everything[-20:]) for page, shown in lists.items()]
        seen += [(page, everything[:20]) for page in everything]
        site.add_impressions((address, page, shown, shown[clicks]) for page, shown in seen)

    before = [site.index.related(page) for page in lists]
    visit(site, lists, lambda n, at: 0.1, visitors=12)
    flood("8.8.4.4")
    assert [site.index.related(page) for page in lists] == before
    for visitor in ("8.8.4.4", *range(12)):
        site.erase_user(visitor)

    visit(site, lists, lambda n, at: 5 * (at == n % 5), visitors=12)
    learned = [ids(site.index.related(page))[0] for page in lists]
    assert learned != [ids(each)[0] for each in before]
    flood("8.8.4.4")
    assert site.status().clicks_count
    assert [ids(site.index.related(page))[0] for page in lists] == learned


def test_what_one_visitor_can_store_is_bounded(site, topic_pages, monkeypatch):
    monkeypatch.setattr(click_rows, "MOST_IMPRESSIONS", 30)
    shown = [page.title for page in topic_pages[:10]]
    site.add_impressions(("eager", page, shown, shown) for page in shown[:2])
    site.add_impressions(("eager", page, shown, shown) for page in shown)
    positions = site.click_through().models[0].positions
    assert sum(each.shown for each in positions) == site.status().impressions == 30
    assert sum(each.clicked for each in positions) == 3 * click_rows.MOST_CLICKS
