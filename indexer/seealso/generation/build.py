"""Turns a snapshot of the store into the files of a generation."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import msgspec
import numpy as np

from seealso.generation.parts import FACTS, Batch, Described, Facts, Generation, Part, Query
from seealso.progress import Progress
from seealso.sparse import rows
from seealso.sparse.kernels import Array
from seealso.sparse.rows import Rows
from seealso.storage.reads.corpus import Corpus, read_corpus
from seealso.storage.snapshot import Snapshot
from seealso.workers import Workers

_TOKENS_A_PARTITION, _PAGES_A_PARTITION = 1 << 20, 1_000


def build_generation(
    parts: Sequence[type[Part]],
    snapshot: Snapshot,
    folder: Path,
    workers: Workers,
    progress: Progress,
    read: Callable[[Snapshot], Corpus] = read_corpus,
) -> None:
    """Fill an empty folder. The caller checksums and publishes it."""
    progress("Reading terms", 0, None)
    batch = _whole_site(read(snapshot), snapshot, folder)
    batch.workers, batch.progress = workers, progress
    partitions = [batch.some(pages) for pages in _partitions(batch.corpus.tokens)]
    for kind in parts:
        part = batch.source[kind]
        part.fit(batch)
        if kind.STEP:
            pieces = []
            for piece in workers.map(workers.threads, partial(_describe, kind), partitions):
                pieces.append(piece)
                progress(kind.STEP, len(pieces), len(partitions))
            for name in list(pieces[0]):
                part.store(**{name: _joined([piece.pop(name) for piece in pieces])})
        else:
            part.store(**part.describe(batch))
        part.index(batch)
        batch.source.close()  # What the next part does not read need not stay in memory.


def _whole_site(corpus: Corpus, snapshot: Snapshot, folder: Path) -> Batch:
    pages = np.arange(len(corpus.keys))
    facts = Facts(snapshot.settings, snapshot.language, len(pages))
    (folder / FACTS).write_bytes(msgspec.json.encode(facts))
    return Batch(Generation(folder), pages, pages, corpus, snapshot, np.ones(len(pages), bool))


def _partitions(tokens: Rows) -> list[Array]:
    pages = np.arange(len(tokens.bounds))
    work = tokens.bounds[:, 0] / _TOKENS_A_PARTITION + pages / _PAGES_A_PARTITION
    return np.split(pages, np.flatnonzero(np.diff(work.astype(int))) + 1)


def _describe(kind: type[Part], partition: Query) -> Described:
    return partition.source[kind].describe(partition)  # type: ignore[arg-type]


def _joined(pieces: list[Rows] | list[Array]) -> Rows | Array:
    return rows.joined(pieces) if isinstance(pieces[0], Rows) else np.concatenate(pieces)
