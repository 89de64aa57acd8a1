import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from seealso.errors import DamagedIndex, DiskFull
from seealso_server.failures import Failure
from seealso_server.queues import DeadlineExceeded, Lane, Overloaded, Turn
from support.server_sites import eventually


def queue_up(pool, lane, work):
    """Return once the call stands in line."""
    joined = threading.Event()

    def call():
        with Turn(lane, wanted=lambda: joined.set() or True):
            work()

    future = pool.submit(call)
    eventually(joined.is_set)
    return future


def test_calls_go_in_order_and_a_long_one_lets_others_by():
    lane, order = Lane(4), []
    with ThreadPoolExecutor(3) as pool, Turn(lane) as turn:
        for number in range(3):
            queue_up(pool, lane, lambda number=number: order.append(number))
        with pytest.raises(Overloaded), Turn(lane):
            pass
        assert order == []
        turn.let_others_by()
        assert order == [0, 1, 2]


def test_a_call_that_waits_past_its_deadline_gives_its_place_back():
    lane = Lane(2)
    with Turn(lane):
        for _ in range(3):
            with pytest.raises(DeadlineExceeded), Turn(lane, timeout=0.01):
                pass


def test_no_work_starts_for_a_caller_who_has_left():
    with pytest.raises(DeadlineExceeded), Turn(Lane(1), wanted=lambda: False):
        pass


def test_an_error_while_standing_aside_frees_the_lane():
    lane = Lane(1)
    with pytest.raises(KeyError), Turn(lane) as turn, turn.aside():
        raise KeyError
    with Turn(lane, timeout=5) as turn:
        turn.let_others_by()


@pytest.mark.parametrize("kind", [RuntimeError, OSError, DiskFull, DamagedIndex])
def test_the_servers_own_trouble_goes_to_the_log_and_not_to_the_caller(kind, caplog):
    failure = Failure(kind("in /srv/private"))
    assert "private" not in failure.error.message
    (record,) = caplog.records
    assert "private" in f"{record.fields} {record.exc_info}"
