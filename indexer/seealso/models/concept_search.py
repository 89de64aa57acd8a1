"""What `con` needs of a generation and no other model does, so a build leaves it out."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from seealso.generation.first_use import file_of, keep, on_first_use
from seealso.generation.parts import Generation
from seealso.signals.concepts import Concepts
from seealso.signals.faiss_index import new_index
from seealso.sparse.kernels import Array

_PAGES_A_PARTITION = 1_000


class ConceptSearch(NamedTuple):
    """Of the pages as they were built."""

    norms: Array  # ‖Cp‖, which is too dear to compute for each list.
    serialised: Array  # FAISS's index. A small site has none, since it compares all pages.


def concept_search_of(generation: Generation) -> ConceptSearch:
    return on_first_use(generation, ConceptSearch, partial(_measured, generation.folder))


def prepare_if_used(folder: Path, previous: Path) -> None:
    """Spare the next request the wait, on a site that asks for `con`."""
    if file_of(previous, ConceptSearch).exists():
        keep(folder, _measured(folder))


def _measured(folder: Path) -> ConceptSearch:
    from seealso.workers import Workers

    built = Generation(folder)
    concepts, count = built[Concepts], built.facts.pages
    partitions = np.array_split(np.arange(count), 1 + count // _PAGES_A_PARTITION)
    with Workers() as workers:
        found = workers.map(workers.threads, concepts.vectors, map(built.query, partitions))
        norms = np.concatenate([own for own, _ in found])
    indexed = concepts.projections if built.facts.large else concepts.projections[:0]
    return ConceptSearch(norms, new_index(indexed, concepts.strengths, alike=True).serialised)
