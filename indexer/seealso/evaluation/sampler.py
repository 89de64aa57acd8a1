"""Which pages and pairs an evaluation looks at."""

from dataclasses import dataclass

import numpy as np

from seealso.sparse.kernels import Array


@dataclass(frozen=True, slots=True)
class Sampler:
    """The same seed and population give the same sample, so that all models get the same one."""

    seed: int = 0
    complete: bool = False  # Take everything.
    pairs: int = 2_000  # Linked pairs in an AUC.
    counted_lists: int = 200  # Lists whose length is counted.
    every_list_up_to: int = 40_000  # A site with more pages has its lists sampled.
    every_con_list_up_to: int = 1_000  # The lists of `con` are slow, so they are sampled sooner.
    lists: int = 2_000
    con_lists: int = 500
    orphans: int = 100

    def rng(self) -> np.random.Generator:
        return np.random.default_rng(self.seed)

    def some(self, population: Array, most: int) -> Array:
        if self.complete or len(population) <= most:
            return population
        return population[np.sort(self.rng().permutation(len(population))[:most])]

    def lists_of(self, model: str, pages: int) -> int:
        """How many of a site's pages get a list from this model."""
        limit, size = (
            (self.every_con_list_up_to, self.con_lists)
            if model == "con"
            else (self.every_list_up_to, self.lists)
        )
        return pages if self.complete or pages <= limit else min(size, pages)

    def unlinked_pairs(self, pages: Array, linked: Array, count: int) -> Array:
        """Distinct random pairs of these sorted pages; all there are, if those are fewer."""
        # Pair (a, b) of places in `pages`, with a < b, has the number b(b - 1)/2 + a.
        before = np.cumsum(np.arange(-1, len(pages)).clip(0))
        low, high = np.searchsorted(pages, linked).T
        taken = np.sort(before[high] + low)
        free = int(before[-1]) - len(taken)
        drawn = self.rng().spawn(1)[0].choice(free, min(count, free), replace=False)
        drawn += np.searchsorted(taken - np.arange(len(taken)), drawn, "right")
        high = np.searchsorted(before, drawn, "right") - 1
        return pages[np.column_stack([drawn - before[high], high])]
