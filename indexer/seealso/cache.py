"""The one cache for what queries derive from an index. Each kind of value states its lifetime."""

import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from enum import Enum
from typing import Any, Generic, TypeVar

Value = TypeVar("Value")


class Lifetime(Enum):
    GENERATION = "until the next build"
    STATE = "until any page changes"


@dataclass(frozen=True, eq=False)
class Slot(Generic[Value]):
    """Declares one kind of cached value. Make it once, beside the code that fills it."""

    lifetime: Lifetime
    most: int = 1  # Keys. A full slot is emptied.


class Cache:
    """Threads share it, and its values too."""

    def __init__(self, parent: "Cache | None" = None) -> None:
        """With a parent, it shares the parent's values that last for the generation."""
        self._lasting: dict[Slot[Any], Any] = parent._lasting if parent else {}
        self._locks: dict[Slot[Any], threading.Lock] = parent._locks if parent else {}
        self._current: dict[Slot[Any], Any] = {}

    def get(self, slot: Slot[Value], make: Callable[[], Value], key: Hashable = None) -> Value:
        """The value under this key, made if need be.

        What lasts for a generation is dear, so one thread makes it while the others wait.
        """
        if (found := self.peek(slot, key)) is not None:
            return found
        if slot.lifetime is Lifetime.STATE:
            return self.put(slot, make(), key)
        with self._locks.setdefault(slot, threading.Lock()):
            found = self.peek(slot, key)
            return self.put(slot, make(), key) if found is None else found

    def peek(self, slot: Slot[Value], key: Hashable = None) -> Value | None:
        values = self._holder(slot).get(slot)
        return values.get(key) if values else None

    def put(self, slot: Slot[Value], value: Value, key: Hashable = None) -> Value:
        values = self._holder(slot).setdefault(slot, {})
        if len(values) >= slot.most:
            values.clear()
        values[key] = value
        return value

    def pages_changed(self) -> None:
        self._current.clear()

    def _holder(self, slot: Slot[Any]) -> dict[Slot[Any], Any]:
        return self._current if slot.lifetime is Lifetime.STATE else self._lasting
