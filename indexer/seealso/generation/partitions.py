"""Runs a step of a build over all pages in parallel, on this machine or on a cluster."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np

from seealso.generation.pages import PageTable
from seealso.generation.parts import Batch, Described, Query
from seealso.sparse import rows, tables
from seealso.storage.reads.corpus import Corpus

Piece = TypeVar("Piece")
_WORDS_A_PARTITION, _PAGES_A_PARTITION = 1 << 20, 1_000


def pieces_of(
    batch: Batch, name: str, step: Callable[[Any], Piece], with_text: bool = False
) -> Iterator[Piece]:
    """What the step gives for each partition. It reads what is stored already."""
    assert batch.workers
    words = batch.source[PageTable].lengths.cumsum(dtype=np.int64)
    work = (words / _WORDS_A_PARTITION + batch.pages / _PAGES_A_PARTITION).astype(int)
    bounds = [0, *(np.flatnonzero(np.diff(work)) + 1).tolist(), len(work)]
    partitions = (_partition(batch, *ends, with_text) for ends in pairwise(bounds))
    for done, piece in enumerate(batch.workers.map(batch.workers.threads, step, partitions), 1):
        batch.progress(name, done, len(bounds) - 1)
        yield piece


def over_partitions(
    batch: Batch, name: str, step: Callable[[Any], Described], with_text: bool = False
) -> Described:
    """Join the rows that the step gives for each partition."""
    pieces = list(pieces_of(batch, name, step, with_text))
    return {
        field: (tables.joined if isinstance(first, tables.Table) else np.concatenate)(
            [piece.pop(field) for piece in pieces]
        )
        for field, first in list(pieces[0].items())
    }


def _partition(batch: Batch, first: int, last: int, with_text: bool) -> Query:
    pages = batch.pages[first:last]
    if not with_text:
        return Query(batch.source, pages, pages)
    own: dict[str, Any] = {
        "tokens": rows.between(batch.corpus.tokens, first, last),
        "links": batch.corpus.links[:0],
    }
    columns = batch.corpus._asdict().items()
    corpus = Corpus(*(own[name] if name in own else column[first:last] for name, column in columns))
    return Batch(batch.source, pages, pages, corpus, None, batch.shown[first:last])  # type: ignore[arg-type]
