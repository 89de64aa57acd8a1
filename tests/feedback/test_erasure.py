"""Erasing takes all that a person left, and nothing of anybody else."""

import time

from seealso import Index, indexing
from seealso.events import Event, Events
from seealso.feedback.erasure import repeat_erasures
from seealso.ratings import Ratings
from seealso.storage.feedback.event_rows import DAY


def browse(shop, session, page, clicked=None):
    visitor = shop.visitor_of("8.8.4.4", session)
    shop.add_from_box(
        visitor, session, "Firefox", page, "blend", ["Chain oil", "Oven stone"], clicked
    )


def counts(events):
    return events.status().events, events.status().impressions


def test_a_session_of_the_box_takes_its_clicks_along(empty_shop):
    empty_shop.set_box(True)
    empty_shop.add([], items=[("Gas stove", "Gas stove")])  # Its events now name an item.
    browse(empty_shop, "tab", "Gas stove", "Chain oil")
    browse(empty_shop, "other tab", "Rye flour")
    assert empty_shop.erase_user("tab") == 4
    assert counts(empty_shop) == (1, 2)
    assert empty_shop.erase_user("8.8.4.4") == 3
    assert counts(empty_shop) == (0, 0)


def test_a_user_takes_along_what_they_did_before_logging_in(empty_shop):
    empty_shop.add([Event("", "Gas stove", session="s"), Event("ada", "Chain oil", session="s")])
    empty_shop.add_impressions([("s", "Gas stove", ["Chain oil"], ["Chain oil"])])
    assert empty_shop.erase_user("ada") == 3
    assert counts(empty_shop) == (0, 0)


def test_users_and_sessions_with_the_same_numbers_stay_apart(empty_shop):
    empty_shop.add([Event(7, "Gas stove", session=8), Event(8, "Chain oil", session=7)])
    assert empty_shop.erase_user(7) == 1
    assert "Chain oil" not in [each.title for each in empty_shop.recommend(8, k=20)]


def test_a_backup_loses_what_was_erased_or_expired_since(empty_shop, tmp_path):
    ratings, old = Ratings(empty_shop.index), time.time() - 200 * DAY
    empty_shop.erase_user("bob")  # He came back before the backup.
    for user in ("ada", "bob"):
        empty_shop.add([Event(user, "Gas stove"), Event(user, "Chain oil", time=old)])
        empty_shop.add_impressions([(user, "Gas stove", ["Chain oil"])])
        ratings.add_ratings([(user, "Gas stove", 5)])
    indexing.backup(empty_shop.index.folder, tmp_path / "backup")
    empty_shop.erase_user("ada")
    empty_shop.expire(90)
    with Index(tmp_path / "backup") as backup, empty_shop.store.read() as replaced:
        restored = Events(backup)
        assert [repeat_erasures(replaced, restored.store) for _ in range(2)] == [1, 0]
        assert (*counts(restored), restored.status().keep_days) == (1, 1, 90)
        assert [len(Ratings(backup).ratings_of(user)) for user in ("ada", "bob")] == [0, 1]


def test_a_name_that_only_the_user_rated_goes_too(fitted):
    fitted.add_ratings([("ada", "My diary", 5), ("ada", "A book", 4), ("bob", "A book", 3)])
    assert fitted.erase_user("ada") == 2
    assert fitted.unknown_items(["My diary", "A book"]) == ["My diary"]
