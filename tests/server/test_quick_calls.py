"""Which lists the port's own thread may compute."""

import pytest

from seealso_server import quick_calls
from seealso_server.quick_calls import QuickCalls


class Clock:
    now = 1.0

    def monotonic(self):
        return self.now


@pytest.fixture
def clock(monkeypatch):
    monkeypatch.setattr(quick_calls, "time", clock := Clock())
    return clock


def test_only_a_kind_that_was_last_answered_quickly(clock):
    calls = QuickCalls()
    for seconds, allowed in ((0.001, True), (0.1, False), (0.002, True)):
        with calls.timing("a"):
            clock.now += seconds
        assert (calls.allow("a"), calls.allow("b")) == (allowed, False)
    with pytest.raises(LookupError), calls.timing("b"):
        raise LookupError
    assert not calls.allow("b")


@pytest.mark.parametrize(("seconds", "too_soon", "later"), [(0.001, 0, 0.001), (0.1, 0.9, 0.2)])
def test_not_for_a_call_that_has_waited_nor_soon_after_a_slow_one(clock, seconds, too_soon, later):
    calls = QuickCalls()
    with calls.timing("a"):
        pass
    with calls.timing("b", on_the_port=True):
        clock.now += seconds
    clock.now += too_soon
    assert not calls.allow("a")
    clock.now += later
    assert calls.allow("a")
