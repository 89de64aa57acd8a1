"""Keeps one open generation level with the store."""

from seealso.building.generation import LAYOUT, open_generation
from seealso.live.catching_up import catch_up
from seealso.ranking.generation import Generation
from seealso.storage.generations import check_sizes
from seealso.storage.snapshot import Snapshot, State


class Follower:
    """Not thread-safe, and its snapshots must come in the order in which they were taken."""

    def __init__(self) -> None:
        self._generation: Generation | None = None
        self._state: State | None = None

    def at(self, snapshot: Snapshot) -> Generation:
        """The site as this snapshot sees it."""
        state, before, generation = snapshot.state(), self._state, self._generation
        if generation and state == before:
            return generation
        self.forget()  # If what follows fails half-way, the next call starts from the files.
        if generation and before and before.generation == state.generation:
            position = before.head
        else:
            check_sizes(snapshot, LAYOUT)
            generation = open_generation(snapshot.generation_folder(state.generation))
            position = state.built_at
        catch_up(generation, snapshot, snapshot.changed_since(position))
        generation.revision += 1
        self._generation, self._state = generation, state
        return generation

    def forget(self) -> None:
        self._generation = self._state = None
