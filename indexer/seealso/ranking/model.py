"""What every model can do."""

from abc import ABC, abstractmethod
from typing import NamedTuple, Self

import numpy as np

from seealso.ranking.generation import Generation
from seealso.sparse.kernels import Array


class Scored(NamedTuple):
    pages: Array
    scores: Array

    def where(self, chosen: Array | slice) -> Self:
        return type(self)(self.pages[chosen], self.scores[chosen])

    def best_first(self) -> Self:
        """Ties go by page number, which follows the order of ids."""
        return self.where(np.lexsort((self.pages, -self.scores)))


NOTHING = Scored(np.empty(0, np.int32), np.empty(0, np.float32))


class Model(ABC):
    """An instance keeps working memory, so it serves one thread."""

    floor = 1e-6  # The lowest score that a list shows by default.
    self_similarity: float | None = 1.0  # None: whatever `score` gives.

    def __init__(self, generation: Generation) -> None:
        self.generation = generation

    @abstractmethod
    def propose(self, page: int, count: int, allowed: Array, exact: bool) -> Scored:
        """The best `count` allowed pages or more, best first, as far as there are any."""

    @abstractmethod
    def score(self, page: int, others: Array) -> Array:
        """How related each of the others is, as `propose` would score it."""

    def similarity(self, page: int, others: Array) -> Array:
        """One direction of a pair's similarity."""
        return self.score(page, others)
