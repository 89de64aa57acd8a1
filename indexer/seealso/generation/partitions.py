"""Runs a step of a build over all pages in parallel, on this machine or on a cluster."""

from collections.abc import Callable

import numpy as np

from seealso.generation.pages import Tokens
from seealso.generation.parts import Batch, Described, Query
from seealso.sparse import rows
from seealso.sparse.rows import Rows

_TOKENS_A_PARTITION, _PAGES_A_PARTITION = 1 << 20, 1_000


def over_partitions(batch: Batch, name: str, step: Callable[[Query], Described]) -> Described:
    """Join the rows that the step gives for each partition. It reads what is stored already."""
    assert batch.workers
    tokens_before = batch.source[Tokens].tokens.bounds[:, 0]
    work = (tokens_before / _TOKENS_A_PARTITION + batch.pages / _PAGES_A_PARTITION).astype(int)
    partitions = np.split(batch.pages, np.flatnonzero(np.diff(work)) + 1)
    pieces = []
    for piece in batch.workers.map(batch.workers.threads, step, map(batch.some, partitions)):
        pieces.append(piece)
        batch.progress(name, len(pieces), len(partitions))
    return {
        field: (rows.joined if isinstance(first, Rows) else np.concatenate)(
            [piece.pop(field) for piece in pieces]
        )
        for field, first in list(pieces[0].items())
    }
