"""What only some models need of a generation is made when first asked for, and kept beside it."""

import contextlib
import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from seealso import learned_arrays
from seealso.cache import Lifetime, Slot
from seealso.generation.parts import Generation

Arrays = TypeVar("Arrays", bound=tuple[Any, ...])  # A named tuple of them.
_making: dict[type, threading.Lock] = {}


def file_of(folder: Path, kind: type) -> Path:
    return folder / f"{kind.__name__.lower()}.npz"


def stored(folder: Path, kind: type[Arrays]) -> Arrays | None:
    """None if it is missing, damaged, or has other arrays than this version's."""
    try:
        return kind(**learned_arrays.read(file_of(folder, kind)))
    except (OSError, ValueError, TypeError):
        return None


def keep(folder: Path, arrays: Arrays) -> Arrays:
    with contextlib.suppress(OSError):  # On a read-only disk, each process makes its own.
        learned_arrays.write(file_of(folder, type(arrays)), arrays._asdict())  # type: ignore[attr-defined]
    return arrays


@cache
def _slot_of(kind: type[Arrays]) -> Slot[Arrays]:
    return Slot(Lifetime.GENERATION)


def on_first_use(generation: Generation, kind: type[Arrays], make: Callable[[], Arrays]) -> Arrays:
    folder = generation.folder

    def made() -> Arrays:
        with _making.setdefault(kind, threading.Lock()):  # Other mappings may be asking too.
            return stored(folder, kind) or keep(folder, make())

    return generation.cache.get(_slot_of(kind), lambda: stored(folder, kind) or made())
