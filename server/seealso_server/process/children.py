"""Child processes that cannot outlive their parent.

A child is a fresh interpreter: FAISS and gRPC do not survive a fork. It takes its orders over a
socket, and ends when the parent's end closes, as that does even when the parent is killed.
"""

import logging
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from typing import Any

from seealso.errors import SeealsoError
from seealso_server.logs import log


class ChildFailed(SeealsoError):
    """A process of the server ended without saying why."""


def reportable(error: Exception) -> Exception:
    """An error to send to the parent. One that nobody foresaw goes to the log instead."""
    if isinstance(error, SeealsoError | OSError):
        return error
    log(logging.ERROR, "process failed", error)
    return ChildFailed(f"a process of the server failed with {type(error).__name__}")


class Child:
    """The parent's handle on a process that runs `module.main()`."""

    def __init__(
        self,
        module: str,
        orders: object,
        env: Mapping[str, str] | None = None,
        share: Sequence[int] = (),
    ) -> None:
        self._line, theirs = Pipe()
        with theirs:
            self._process = subprocess.Popen(
                [
                    sys.executable,
                    "-P",
                    "-c",
                    f"from {module} import main; main()",
                    str(theirs.fileno()),
                ],
                stdin=subprocess.DEVNULL,
                env=env,
                pass_fds=(theirs.fileno(), *share),
                process_group=0,  # Ctrl-C reaches the parent alone, which stops things in order.
            )
        self.pid = self._process.pid
        with suppress(OSError):  # If it is dead already, `report` says so.
            self._line.send(orders)

    @property
    def running(self) -> bool:
        return self._process.poll() is None

    def report(self) -> None:
        """Wait for the child's one report, and raise it if it is an error."""
        try:
            error = self._line.recv()
        except (EOFError, OSError):
            status = self._process.wait()
            error = ChildFailed(f"a process of the server ended with status {status}; see its log")
        if error is not None:
            raise error

    def terminate(self) -> None:
        self._process.terminate()

    def kill(self) -> None:
        """End it at once, with the pool processes that it started."""
        if self.running:
            with suppress(ProcessLookupError):
                os.killpg(self.pid, signal.SIGKILL)

    def wait(self) -> int:
        status = self._process.wait()
        self._line.close()
        return status


class Parent:
    """The child's end."""

    def __init__(self) -> None:
        self._line: Connection[Any, Any] = Connection(int(sys.argv[1]))
        os.set_inheritable(self._line.fileno(), False)
        self.orders: Any = self._line.recv()
        self.last_words: Callable[[], None] = lambda: None
        threading.Thread(target=self._die_with_parent, daemon=True).start()

    def report(self, error: Exception | None = None) -> None:
        """Say that the work is ready or done, or why it is not."""
        with suppress(OSError):
            self._line.send(error and reportable(error))

    def _die_with_parent(self) -> None:
        try:
            self._line.poll(None)
            self.last_words()
        finally:
            os.killpg(0, signal.SIGKILL)
