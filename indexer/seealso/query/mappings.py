"""Gives each query a generation that is level with its snapshot, and that nobody changes under it.

Any number of queries share one mapping. A change is applied only to a mapping that no query is
reading, so a slow query holds up neither changes nor other queries: they move to a second one.
Each maps the same files copy-on-write, so it costs only the memory that its changes touch.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from seealso.generation.parts import Generation, layout_of
from seealso.generation.updates import catch_up, keys_to_load
from seealso.models import PARTS
from seealso.storage.generations import check_sizes, was_written_to
from seealso.storage.snapshot import Snapshot, State
from seealso.storage.store import Store

_IDLE_MAPPINGS = 2
_SECONDS_BETWEEN_LOOKS_AT_FILES = 0.1


@dataclass(eq=False)
class _Mapping:
    generation: Generation
    state: State
    readers: int = 0


class Mappings:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._lock = threading.Lock()
        self._mappings: list[_Mapping] = []  # The newest last.
        self._next_look = 0.0

    @contextmanager
    def lease(self) -> Iterator[tuple[Snapshot, Generation]]:
        with ExitStack() as stack:
            with self._lock:  # Snapshots are taken in turn, so none is older than a mapping.
                snapshot = stack.enter_context(self._store.read())
                mapping = self._level_with(snapshot)
                mapping.readers += 1
            try:
                yield snapshot, mapping.generation
            finally:
                with self._lock:
                    mapping.readers -= 1

    def _level_with(self, snapshot: Snapshot) -> _Mapping:
        state = snapshot.state()
        if self._mappings and (now := time.monotonic()) > self._next_look:
            self._next_look = now + _SECONDS_BETWEEN_LOOKS_AT_FILES
            if was_written_to(self._mappings[-1].generation.folder):
                self._mappings.clear()  # Opening the files again verifies them.
        if self._mappings and self._mappings[-1].state == state:
            return self._mappings[-1]
        idle = [mapping for mapping in self._mappings if not mapping.readers]
        usable = [mapping for mapping in idle if mapping.state.generation == state.generation]
        self._drop([mapping for mapping in idle if mapping not in usable[-_IDLE_MAPPINGS:]])
        if usable:
            self._mappings.remove(usable[-1])  # It stays out if the change fails half-way.
            generation = usable[-1].generation
            catch_up(
                PARTS, generation, snapshot, keys_to_load(PARTS, snapshot, usable[-1].state.head)
            )
        else:
            generation = open_generation(snapshot)
        self._mappings.append(_Mapping(generation, state))
        return self._mappings[-1]

    def _drop(self, mappings: list[_Mapping]) -> None:
        for mapping in mappings:
            self._mappings.remove(mapping)
            mapping.generation.close()

    def close(self) -> None:
        with self._lock:
            self._drop([mapping for mapping in self._mappings if not mapping.readers])


def open_generation(snapshot: Snapshot) -> Generation:
    """Map the generation's files anew, and apply every change that the snapshot sees."""
    state = snapshot.state()
    check_sizes(snapshot, layout_of(PARTS))
    generation = Generation(snapshot.generation_folder(state.generation))
    catch_up(PARTS, generation, snapshot, keys_to_load(PARTS, snapshot, state.built_at))
    return generation
