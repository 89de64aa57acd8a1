"""Bounded first-come queues. A worker does one call of a lane at a time, and lanes run side by
side, so a write that waits for the disk holds up no list.
"""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Self

from seealso.errors import SeealsoError

_SECONDS_BETWEEN_CHECKS = 0.25


class Overloaded(SeealsoError):
    """The queue is full."""


class DeadlineExceeded(SeealsoError):
    """The caller no longer waits for the answer."""

    def __str__(self) -> str:
        return "the deadline passed"


class Lane:
    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._admitted = 0
        self._lock = threading.Lock()
        # The first holds the lane. Each of the others sleeps on its own lock until it is first.
        self._line: deque[threading.Lock] = deque()

    def admit(self) -> None:
        with self._lock:
            if self._admitted >= self._limit:
                raise Overloaded("the server's queue is full; try again later")
            self._admitted += 1

    def dismiss(self) -> None:
        with self._lock:
            self._admitted -= 1

    def join(self) -> threading.Lock:
        """A ticket that can be acquired once its holder is first."""
        ticket = threading.Lock()
        with self._lock:
            if self._line:
                ticket.acquire()
            self._line.append(ticket)
        return ticket

    def leave(self, ticket: threading.Lock) -> None:
        with self._lock:
            was_first = self._line[0] is ticket
            self._line.remove(ticket)
            if was_first and self._line:
                self._line[0].release()


class Turn:
    """One call's hold on a lane, for a `with` block. No work starts for a caller who has left."""

    def __init__(
        self, lane: Lane, timeout: float | None = None, wanted: Callable[[], bool] = lambda: True
    ) -> None:
        self._lane = lane
        self._deadline = float("inf") if timeout is None else time.monotonic() + timeout
        self._wanted = wanted
        self._ticket: threading.Lock | None = None

    def __enter__(self) -> Self:
        self._lane.admit()
        try:
            self._take()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exc_info: object) -> None:
        self._give_up()
        self._lane.dismiss()

    def let_others_by(self) -> None:
        """Between the steps of a long call: go to the back of the line."""
        self._give_up()
        self._take()

    @contextmanager
    def aside(self) -> Iterator[None]:
        """Free the lane while waiting for something else."""
        self._give_up()
        yield
        self._take()

    def wait_for(self, ready: Callable[[float], object]) -> None:
        """Call `ready(seconds)`, a wait with a timeout, until it is true or the caller has left."""
        while True:
            left = self._deadline - time.monotonic()
            if left <= 0 or not self._wanted():
                raise DeadlineExceeded
            if ready(min(left, _SECONDS_BETWEEN_CHECKS)):
                return

    def _take(self) -> None:
        ticket = self._ticket = self._lane.join()
        self.wait_for(lambda seconds: ticket.acquire(timeout=seconds))

    def _give_up(self) -> None:
        if self._ticket is not None:
            self._lane.leave(self._ticket)
            self._ticket = None
