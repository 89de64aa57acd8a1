"""Applies the pages named in the store's log to an open generation, in this process alone."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from seealso.generation.pages import PageTable
from seealso.generation.parts import Batch, Generation, Part
from seealso.sparse import rows
from seealso.sparse.kernels import Array
from seealso.storage.reads.corpus import Corpus, read_corpus, with_fields
from seealso.storage.snapshot import Snapshot
from seealso.text.tokens import BODY, BREAK

_PAGES_AT_ONCE = 2_000
_NO_TEXT = np.array([BREAK, BODY], np.int32)


def keys_to_load(parts: Sequence[type[Part]], snapshot: Snapshot, position: int) -> list[int]:
    """The pages that have changed after this place in the log, in a way that some part reads."""
    if any(kind.READS_FIELDS for kind in parts):
        return snapshot.touched_since(position)
    return snapshot.changed_since(position)


def catch_up(
    parts: Sequence[type[Part]],
    generation: Generation,
    snapshot: Snapshot,
    keys: list[int],
    read: Callable[[Snapshot, list[int]], Corpus] = read_corpus,
) -> None:
    for start in range(0, len(keys), _PAGES_AT_ONCE):
        some = keys[start : start + _PAGES_AT_ONCE]
        batch = _changed_pages(generation, snapshot, some, read(snapshot, some))
        if any(kind.READS_FIELDS for kind in parts):
            batch.corpus = with_fields(snapshot, batch.corpus)
        opened = [generation[kind] for kind in parts]
        for part in opened:
            part.grow(int(batch.pages.max()) + 1)
            part.extend(batch)
        for part in opened:
            generation.cache.pages_changed()
            if not part.ON_DEMAND:
                part.update(batch.pages, part.describe(batch))
    generation.cache.pages_changed()


def _changed_pages(
    generation: Generation, snapshot: Snapshot, keys: list[int], corpus: Corpus
) -> Batch:
    """New pages are numbered in the order of the log, even those that are gone again.

    A page then has the same number in every process, and so ties fall the same way.
    """
    table, logged = generation[PageTable], np.array(keys)
    numbers = table.numbers_of(logged).astype(np.int64)
    numbers[numbers < 0] = len(table.keys) + np.arange(np.count_nonzero(numbers < 0))
    visible, corpus = len(corpus.keys), with_empty_pages(corpus, np.setdiff1d(keys, corpus.keys))
    order = logged.argsort()
    pages = numbers[order[logged.searchsorted(corpus.keys, sorter=order)]]
    return Batch(generation, pages, pages, corpus, snapshot, np.arange(len(pages)) < visible)


def with_empty_pages(corpus: Corpus, keys: Array) -> Corpus:
    """Add pages that have nothing but these keys."""

    def padded(column: Any) -> Any:
        if isinstance(column, list):
            return column + [""] * len(keys)
        return np.concatenate([column, np.zeros((len(keys), *column.shape[1:]), column.dtype)])

    nothing = rows.packed(np.full(len(keys), len(_NO_TEXT)), np.tile(_NO_TEXT, len(keys)))
    own: dict[str, Any] = {
        "keys": np.append(corpus.keys, keys),
        "tokens": rows.joined([corpus.tokens, nothing]),
        "links": corpus.links,
    }
    return Corpus(*(own[n] if n in own else padded(c) for n, c in corpus._asdict().items()))
