"""Learns which computed lists are so quick that handing them to a thread would be a tenth more."""

import time
from collections.abc import Hashable, Iterator
from contextlib import contextmanager

_QUICK_SECONDS = 0.005
_KINDS_KEPT = 1_000
_GAP_SECONDS = 0.0001  # A call that comes sooner after the last has waited for the port.
_REST_AFTER_A_SLOW_ONE = 10  # Times its length.


class QuickCalls:
    """The port's own thread may answer a call if the last of its kind was quick, and none waits."""

    def __init__(self) -> None:
        self._kinds: set[Hashable] = set()
        self._rests_until = 0.0

    def allow(self, kind: Hashable) -> bool:
        return kind in self._kinds and time.monotonic() > self._rests_until

    @contextmanager
    def timing(self, kind: Hashable, on_the_port: bool = False) -> Iterator[None]:
        started = time.monotonic()
        try:
            yield
        finally:
            now = time.monotonic()
            quick = now - started < _QUICK_SECONDS
            if not quick:
                self._kinds.discard(kind)
            if on_the_port:
                rest = _GAP_SECONDS if quick else _REST_AFTER_A_SLOW_ONE * (now - started)
                self._rests_until = now + rest
        if quick:  # A call that fails may not have got to what is slow.
            if len(self._kinds) >= _KINDS_KEPT:
                self._kinds.clear()
            self._kinds.add(kind)
