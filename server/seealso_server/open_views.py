"""Snapshots that stay open from one call to the next, since one costs as much as a list."""

from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, suppress
from typing import Generic, TypeVar

View = TypeVar("View")
Result = TypeVar("Result")


class OpenViews(Generic[View]):
    """Each call has a view to itself, so none waits for another."""

    def __init__(self, open_view: Callable[[], AbstractContextManager[View]]) -> None:
        self._open_view = open_view
        self._idle: list[tuple[int, View, ExitStack]] = []  # With their versions of the store.

    def ask(self, version: int, question: Callable[[View], Result]) -> Result:
        """`version` must have been read before this is called."""
        idle = self._idle
        try:
            opened_at, view, hold = idle.pop()
        except IndexError:
            opened_at, hold = version, ExitStack()
            view = hold.enter_context(self._open_view())
        if opened_at != version:  # Close all first, or the change would go to a second replica.
            hold.close()
            self.release()
            return self.ask(version, question)
        try:
            answer = question(view)
        except BaseException:
            with hold:  # Which explains the store's errors.
                raise
        idle.append((version, view, hold))
        if idle is not self._idle:
            _close(idle)
        return answer

    def release(self) -> None:
        """Close the idle views now, and the others as their calls end."""
        idle, self._idle = self._idle, []
        _close(idle)


def _close(idle: list[tuple[int, View, ExitStack]]) -> None:
    with suppress(IndexError):
        while True:
            idle.pop()[2].close()
