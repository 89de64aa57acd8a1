"""Asking with a vector, which scores each page by its cosine in one of the site's spaces."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from seealso.errors import BadInput
from seealso.generation.drafts import Draft
from seealso.generation.page_text import PageText
from seealso.generation.parts import Generation, Query
from seealso.models.base import Model, Scored
from seealso.queries import Reason
from seealso.search.vector_space import VectorSpace
from seealso.signals.spaces import space_of
from seealso.sparse.dense import unit
from seealso.sparse.kernels import Array
from seealso.storage.snapshot import Snapshot


@dataclass
class VectorQuery(Query):
    """An empty text that has a unit vector."""

    space_name: str
    space: VectorSpace
    vector: Array


def vector_query(
    generation: Generation, snapshot: Snapshot, vector: ArrayLike, space_name: str
) -> VectorQuery:
    space = space_of(generation, space_name)
    try:
        values = np.asarray(vector, np.float64)
    except (TypeError, ValueError):
        raise BadInput("vector must be a list of numbers") from None
    wanted = len(space.scales)
    if values.shape not in ((wanted,), (1, wanted)):
        size = " by ".join(f"{length:,}" for length in values.shape) or "1"
        raise BadInput(f"vector must have {wanted:,} numbers in the space {space_name}, not {size}")
    if not np.isfinite(values).all():
        raise BadInput("vector must not hold NaN or infinity")
    scaled = values.ravel() / (np.abs(values).max() or 1)  # Then no square overflows or vanishes.
    blank = Draft(generation, snapshot, "").asking
    return VectorQuery(
        blank.source, blank.rows, blank.pages, space_name, space, unit(scaled.astype("f4"))
    )


class WithVector(Model):
    """Scores for a `VectorQuery` itself, and leaves other examples to another model."""

    def __init__(self, other: Model, alone: bool) -> None:
        super().__init__(other.generation, other.snapshot)
        self._other = other
        if not alone:
            self.floor, self.reranks = other.floor, other.reranks

    def propose(self, query: Query, count: int, allowed: Array, exact: bool) -> Scored:
        if not isinstance(query, VectorQuery):
            return self._other.propose(query, count, allowed, exact)
        pages = query.space.nearest(query.vector, count, allowed, exact)
        return Scored(pages, self.score(query, pages))

    def score(self, query: Query, others: Array) -> Array:
        if not isinstance(query, VectorQuery):
            return self._other.score(query, others)
        return query.space.cosines(query.vector, others).clip(0, 1)

    def reasons(self, asked: PageText, pages: Array) -> list[list[Reason]]:
        if not isinstance(asked.query, VectorQuery):
            return self._other.reasons(asked, pages)
        return [[Reason("similar_meaning", "near the vector")] for _ in pages]
