"""How long steps say where they are."""

from collections.abc import Callable

# Called with the step's name, the units done, and their total where it is known.
Progress = Callable[[str, int, int | None], None]


class Notice(str):
    """A message to `warn` that says how something was read, and not that anything is amiss."""


def silent(step: str, done: int, total: int | None) -> None:
    """The default: report nothing."""
