from contextlib import contextmanager
from itertools import count

import pytest

from seealso_server.open_views import OpenViews


@pytest.fixture
def still_open():
    return set()


@pytest.fixture
def views(still_open):
    numbers = count()

    @contextmanager
    def view():
        still_open.add(number := next(numbers))
        try:
            yield number
        finally:
            still_open.remove(number)

    return OpenViews(view)


def test_a_view_serves_one_version_and_one_call_at_a_time(views, still_open):
    assert [views.ask(7, int), views.ask(7, int)] == [0, 0]
    assert views.ask(7, lambda outer: (outer, views.ask(7, int))) == (0, 1)
    assert views.ask(8, lambda _: set(still_open)) == {2}


def test_a_view_ends_with_its_call_after_a_release_or_an_error(views, still_open):
    assert views.ask(7, lambda _: views.release() or set(still_open)) == {0}
    assert not still_open
    with pytest.raises(ZeroDivisionError):
        views.ask(7, lambda view: view / 0)
    assert not still_open
