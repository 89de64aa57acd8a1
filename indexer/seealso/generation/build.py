"""Turns a snapshot of the store into the files of a generation."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import msgspec
import numpy as np

from seealso.generation.partitions import over_partitions
from seealso.generation.parts import FACTS, LAYOUT, Batch, Described, Facts, Generation, Part, Query
from seealso.progress import Progress
from seealso.sparse import rows
from seealso.storage.reads.corpus import Corpus, read_corpus, with_fields
from seealso.storage.snapshot import Snapshot
from seealso.workers import Workers


def build_generation(
    parts: Sequence[type[Part]],
    snapshot: Snapshot,
    folder: Path,
    workers: Workers,
    progress: Progress,
    read: Callable[[Snapshot], Corpus] = read_corpus,
    hurried: bool = False,
) -> None:
    """Fill an empty folder. The caller checksums and publishes it."""
    progress("Reading terms", 0, None)
    batch = _whole_site(read(snapshot), snapshot, folder)
    if any(kind.READS_FIELDS for kind in parts):
        batch.corpus = with_fields(snapshot, batch.corpus)
    batch.workers, batch.progress, batch.hurried = workers, progress, hurried
    for at, kind in enumerate(parts):
        if not any(later.READS_TEXT for later in parts[at:]):
            batch.corpus = _without_text(batch.corpus)
        part = batch.source[kind]
        part.fit(batch)
        if kind.STEP:
            part.store(
                **over_partitions(batch, kind.STEP, partial(_describe, kind), kind.READS_TEXT)
            )
        else:
            part.store(**part.describe(batch))
        part.index(batch)
        batch.source.close()  # What the next part does not read need not stay in memory.


def _whole_site(corpus: Corpus, snapshot: Snapshot, folder: Path) -> Batch:
    pages = np.arange(len(corpus.keys))
    facts = Facts(snapshot.settings, snapshot.language, len(pages), LAYOUT)
    (folder / FACTS).write_bytes(msgspec.json.encode(facts))
    return Batch(Generation(folder), pages, pages, corpus, snapshot, np.ones(len(pages), bool))


def _without_text(corpus: Corpus) -> Corpus:
    nothing = rows.take(corpus.tokens, slice(0))
    return corpus._replace(tokens=nothing, titles=[], paths=[], scopes=[], categories=[], fields=[])


def _describe(kind: type[Part], partition: Query) -> Described:
    return partition.source[kind].describe(partition)  # type: ignore[arg-type]
