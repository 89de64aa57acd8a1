"""Ctrl-C and SIGTERM end a command quietly, at whatever point they find it."""

import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

_SECONDS_TO_LEAVE_A_CALLBACK = 0.05


class _Stop(SystemExit):
    """An exception, unlike a signal's default action, lets half-written files be removed."""


@contextmanager
def ending_on_signals() -> Iterator[None]:
    received: list[int] = []
    usual_hook = sys.unraisablehook

    def stop(number: int, frame: object) -> None:
        received.append(number)
        raise _Stop(128 + number)  # A shell reports a signal by this status.

    def stop_later(lost: Any) -> None:
        """Python drops what a finaliser raises, or a callback from C such as the compiler's."""
        if not isinstance(lost.exc_value, _Stop):
            return usual_hook(lost)
        again = threading.Timer(_SECONDS_TO_LEAVE_A_CALLBACK, os.kill, (os.getpid(), received[0]))
        again.daemon = True
        again.start()

    signal.signal(signal.SIGTERM, stop)
    if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:  # A background job ignores it.
        signal.signal(signal.SIGINT, stop)
    sys.unraisablehook = stop_later
    try:
        yield
    except BaseException:
        if not received:
            raise
    if received:  # The interrupted code may have swallowed the signal, or raised another error.
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: os._exit(128 + received[0]))
        sys.exit(128 + received[0])
