"""Blank, impossible and expired times of events and ratings."""

import time

import pytest

from seealso.events import Event
from seealso.ratings import Rating
from seealso.storage.feedback.event_rows import DAY
from support import film_site

ODD_CELLS = ["", "0", "2099-01-01", "1900-01-01"]


def export(folder, days_ago, odd=(), count=60):
    then = time.time() - days_ago * DAY
    rows = [f"u{n},Gas stove,{then + n:.0f}" for n in range(count)]
    rows += [f"odd{n},Paper kite,{cell}" for n, cell in enumerate(odd)]
    (folder / "events.csv").write_text("\n".join(["user,item,time", *rows]))
    return folder / "events.csv"


@pytest.mark.parametrize("days_ago", [30, 1_800])
@pytest.mark.parametrize("cell", ODD_CELLS)
def test_odd_times_in_an_export_take_those_of_their_neighbours(
    empty_shop, tmp_path, days_ago, cell
):
    file, warnings = export(tmp_path, days_ago, [cell] * 8), []
    assert empty_shop.add(file, warn=warnings.append).stored == 68
    assert "8 events have a blank or impossible time" in warnings[0]
    found = [(each.title, each.visitors) for each in empty_shop.trending()]
    assert found == [("Gas stove", 60), ("Paper kite", 8)]
    assert empty_shop.add(file).repeated == 68


def test_a_few_recent_events_do_not_cost_an_archive(empty_shop):
    old = [Event(n, "Gas stove", time=time.time() - 1_800 * DAY) for n in range(40)]
    undated = [Event(n, "Chain oil") for n in range(20)]
    assert empty_shop.add([*old, *undated, Event(1, "Paper kite", time=time.time())]).stored == 61


@pytest.mark.parametrize(("days_ago", "limit"), [(200, 90), (800, 730), (1_800, 1_000)])
def test_expired_events_do_not_come_back(empty_shop, tmp_path, days_ago, limit):
    file = export(tmp_path, days_ago)
    assert empty_shop.add(file).stored == empty_shop.expire(limit) == 60
    assert empty_shop.add(file).expired == 60
    assert empty_shop.add([Event("ada", "Gas stove", time=time.time() - days_ago * DAY)]).expired
    assert empty_shop.status().events == 0


@pytest.mark.parametrize(("days_ago", "limit", "later"), [(10, None, 725), (800, 900, 101)])
def test_nor_do_those_that_expire_with_time(
    empty_shop, tmp_path, monkeypatch, days_ago, limit, later
):
    file, now = export(tmp_path, days_ago), time.time()
    empty_shop.add(file)
    assert empty_shop.expire(limit) == 0
    monkeypatch.setattr(time, "time", lambda: now + later * DAY)
    assert empty_shop.expire() == empty_shop.add(file).expired == 60


@pytest.fixture
def film():
    return film_site.pages()[0].title


@pytest.mark.parametrize("ahead", [lambda now: now * 1_000, lambda now: now + 3_600])
@pytest.mark.parametrize("store", ["add_ratings", "fit"])
def test_a_future_time_blocks_no_correction(fitted, film, ahead, store):
    getattr(fitted, store)([Rating("ada", film, 5, ahead(time.time()))])
    assert fitted.add_ratings([Rating("ada", film, 1, time.time())]) == 1
    assert fitted.ratings_of("ada")[0].rating == 1


def test_nor_does_one_that_is_stored_already(fitted, film, monkeypatch):
    later = time.time() + 400 * DAY
    with monkeypatch.context() as wrong_clock:
        wrong_clock.setattr(time, "time", lambda: later)
        fitted.add_ratings([Rating("ada", film, 5)])
    assert fitted.add_ratings([Rating("ada", film, 1, time.time())]) == 1


@pytest.mark.parametrize("cell", ODD_CELLS)
def test_an_odd_time_in_an_old_export_undoes_no_later_rating(fitted, film, tmp_path, cell):
    file = tmp_path / "ratings.csv"
    file.write_text(f"user,item,rating,time\nbob,{film},4,2020-01-01\nada,{film},5,{cell}\n")
    fitted.add_ratings([Rating("ada", film, 1)])
    fitted.add_ratings(file)
    assert [fitted.ratings_of(user)[0].rating for user in ("ada", "bob")] == [1, 4]
