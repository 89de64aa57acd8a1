"""The length of each page's exact concept vector. Only `con` needs it, so a build leaves it out."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from seealso.generation.first_use import file_of, keep, on_first_use
from seealso.generation.parts import Generation
from seealso.signals.concepts import Concepts
from seealso.sparse.kernels import Array

_PAGES_A_PARTITION = 1_000
_FEW = 0.01  # Of a site's pages.


class ConceptNorms(NamedTuple):
    norms: Array


def concept_norms(generation: Generation) -> Array:
    """‖Cp‖ of the pages as they were built, which is too dear to compute for each list."""
    return on_first_use(generation, ConceptNorms, partial(_measured, generation.folder)).norms


def are_worth_having(generation: Generation, needed: int) -> bool:
    """One list of a large site needs a few hundred, and should not wait for all the others."""
    is_few = needed <= _FEW * generation.facts.pages
    return not is_few or file_of(generation.folder, ConceptNorms).exists()


def prepare_if_used(folder: Path, previous: Path) -> None:
    """Spare the next request the wait, on a site that asks for `con`."""
    if file_of(previous, ConceptNorms).exists():
        keep(folder, _measured(folder))


def _measured(folder: Path) -> ConceptNorms:
    from seealso.workers import Workers

    built = Generation(folder)
    concepts, count = built[Concepts], built.facts.pages
    partitions = np.array_split(np.arange(count), 1 + count // _PAGES_A_PARTITION)
    with Workers() as workers:
        found = workers.map(workers.threads, concepts.vectors, map(built.query, partitions))
        return ConceptNorms(np.concatenate([own for own, _ in found]))
