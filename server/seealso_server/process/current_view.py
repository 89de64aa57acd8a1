"""Keeps one snapshot of an index open for plain lists, which the ports' own threads answer.

On a large site, a snapshot for each call would make a plain list take a fifth longer, and so would
handing the call to another thread.
"""

import threading
from collections.abc import Callable
from contextlib import ExitStack
from typing import TypeVar

from seealso import Index

Result = TypeVar("Result")


class CurrentView:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._version: int | None = None
        self._view: Index | None = None
        self._open = ExitStack()
        self._lock = threading.RLock()

    def ask(self, version: int, question: Callable[[Index], Result]) -> Result | None:
        """The answer at this version of the store, or None if changes have to be loaded first."""
        with self._lock:
            if version != self._version:
                self.release()
                return None
            self._view = self._view or self._open.enter_context(self._index.frozen())
            try:
                return question(self._view)
            except BaseException:
                self._view = None
                with self._open:  # Leaving the snapshot explains an error of the store.
                    raise

    def loaded(self, version: int) -> None:
        """Say that the index has loaded every change up to this version of the store."""
        with self._lock:
            if version != self._version:
                self.release()
                self._version = version

    def release(self) -> None:
        """Call this often, and before a change is loaded.

        An open snapshot keeps the store's log from being emptied, and sends a change to a second
        copy of the arrays.
        """
        with self._lock:
            self._view = None
            self._open.close()
