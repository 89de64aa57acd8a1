"""How much work a worker takes on, and for how long a caller wants it."""

import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Literal

from seealso.errors import SeealsoError

# Each kind of call has a queue of its own, so a flood of one kind leaves room for the others.
QueueName = Literal["plain", "lists", "ratings", "events", "writes", "builds"]

# How many calls of a kind run side by side on one index. More would only compete with plain lists
# for the interpreter, and writes take turns in the store anyway.
AT_ONCE: dict[QueueName, int] = {
    "plain": 4,
    "lists": 2,
    "ratings": 2,
    "events": 1,
    "writes": 1,
    "builds": 16,
}

_SECONDS_BETWEEN_CHECKS = 0.25


class Overloaded(SeealsoError):
    """The queue is full."""


class DeadlineExceeded(SeealsoError):
    """The caller no longer waits for the answer."""

    def __str__(self) -> str:
        return "the deadline passed"


class Queue:
    """Counts the calls that wait or run, and refuses those past the limit."""

    def __init__(self, limit: int) -> None:
        self._limit, self._lock = limit, threading.Lock()
        self.calls = 0

    def enter(self) -> None:
        with self._lock:
            if self.calls >= self._limit:
                raise Overloaded("the server's queue is full; try again later")
            self.calls += 1

    def leave(self) -> None:
        with self._lock:
            self.calls -= 1


class Deadline:
    """Ends after `seconds`, or when `gone` says that the caller has left."""

    __slots__ = ("_end", "gone")

    def __init__(
        self, seconds: float | None = None, gone: Callable[[], bool] = lambda: False
    ) -> None:
        self._end = math.inf if seconds is None else time.monotonic() + seconds
        self.gone = gone

    def check(self) -> float:
        """The seconds that are left; raises if there are none."""
        left = self._end - time.monotonic()
        if left <= 0 or self.gone():
            raise DeadlineExceeded
        return left

    def wait_for(self, ready: Callable[[float], object]) -> None:
        """Call `ready(seconds)`, a wait with a timeout, until it is true."""
        while not ready(min(self.check(), _SECONDS_BETWEEN_CHECKS)):
            pass

    @contextmanager
    def holding(self, turns: threading.Semaphore) -> Iterator[None]:
        self.wait_for(lambda seconds: turns.acquire(timeout=seconds))
        try:
            self.check()
            yield
        finally:
            turns.release()
