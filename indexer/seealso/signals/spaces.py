"""The spaces that pages have dense vectors in, by the names that users know them by."""

from seealso.errors import BadInput
from seealso.generation.parts import Generation, Query
from seealso.queries import SPACES
from seealso.search.vector_space import VectorSpace
from seealso.signals.concepts import Concepts
from seealso.signals.meaning import Meaning
from seealso.sparse.dense import unit
from seealso.sparse.kernels import Array


def spaces_of(generation: Generation) -> dict[str, VectorSpace]:
    """A site has `meaning` only with an encoder or the user's vectors."""
    meaning = generation[Meaning].space
    return generation[Concepts].spaces | ({"meaning": meaning} if len(meaning.scales) else {})


def space_of(generation: Generation, name: str) -> VectorSpace:
    if name not in SPACES:
        raise BadInput(f"space must be one of {', '.join(SPACES)}, not {name!r}")
    if (space := spaces_of(generation).get(name)) is None:
        raise BadInput(
            "the index has no meaning space: it was built with no encoder and no vectors of yours"
        )
    return space


def vectors_in(generation: Generation, name: str, query: Query) -> Array:
    """The unit vectors of the asking pages or texts."""
    source = query.source
    rows = source[Meaning].vectors if name == "meaning" else source[Concepts].projections
    return unit(rows[query.rows] * space_of(generation, name).scales)
