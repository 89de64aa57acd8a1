import threading

import pytest

from seealso.errors import DamagedIndex, DiskFull
from seealso_server.admission import Deadline, DeadlineExceeded, Overloaded, Queue
from seealso_server.failures import Failure
from seealso_server.transport.reply_cache import ReplyCache


def test_a_full_queue_refuses_until_a_call_leaves():
    queue = Queue(1)
    queue.enter()
    with pytest.raises(Overloaded):
        queue.enter()
    queue.leave()
    queue.enter()


def test_a_call_waits_for_its_turn_no_longer_than_its_deadline():
    turns = threading.Semaphore(1)
    with Deadline().holding(turns), pytest.raises(DeadlineExceeded), Deadline(0.01).holding(turns):
        pass
    assert turns.acquire(blocking=False)


def test_no_work_starts_for_a_caller_who_has_left():
    with (
        pytest.raises(DeadlineExceeded),
        Deadline(gone=lambda: True).holding(threading.Semaphore()),
    ):
        pass


def test_a_kept_reply_is_for_one_version_and_the_oldest_make_room():
    cache = ReplyCache(most_bytes=100_000)
    for number in range(100):
        cache.put((number, b"x" * 5_000), "v1", b"x" * 5_000)
    assert min(number for number in range(100) if cache.get((number, b"x" * 5_000), "v1")) > 90
    assert cache.get((99, b"x" * 5_000), "v1") and cache.get((99, b"x" * 5_000), "v2") is None


@pytest.mark.parametrize("kind", [RuntimeError, OSError, DiskFull, DamagedIndex])
def test_the_servers_own_trouble_goes_to_the_log_and_not_to_the_caller(kind, caplog):
    failure = Failure(kind("in /srv/private"))
    assert "private" not in failure.error.message
    (record,) = caplog.records
    assert "private" in f"{record.fields} {record.exc_info}"
