"""Makes the list of every page, in partitions that threads, processes or a cluster share."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from functools import lru_cache, partial
from pathlib import Path
from typing import TypeVar

from seealso.engine import Engine, retried_after_repair
from seealso.progress import Progress
from seealso.queries import ListOptions, RelatedList
from seealso.query.cards import CardCache
from seealso.query.page_facts import page_ids
from seealso.storage.reads.page_facts import keys_of

_PAGES_A_PARTITION = 1_000
_PAGES_FOR_PROCESSES = 50_000  # Fewer are listed before the processes have paid for their start.
_MOST_PROCESSES = 4  # Each comes to hold the cards of all pages.

Part = TypeVar("Part")


def export_parts(
    engine: Engine,
    convert: Callable[[Iterable[RelatedList]], Part],
    options: ListOptions,
    cluster: str | None,
    progress: Progress,
    processes: bool = False,
) -> Iterator[Part]:
    """What `convert` makes of each partition's lists, in the order of the pages' ids.

    Allow `processes` if its result is cheap to send from one process to another, as a text is.
    """
    from seealso.workers import Workers

    ids = _page_ids(engine, options.targets)
    size = max(_PAGES_A_PARTITION, min(5 * _PAGES_A_PARTITION, len(ids) // 8))
    partitions = [ids[start : start + size] for start in range(0, len(ids), size)]
    step = partial(_partition, engine.store.folder, options, convert, os.urandom(8))
    # A stored list is read by Python, which threads cannot share. Other lists are mostly kernels.
    stored = options == ListOptions(k=options.k, offset=options.offset)
    with Workers(cluster) as workers, ExitStack() as stack:
        stack.callback(_card_caches.cache_clear)
        executor = workers.threads
        if processes and stored and len(ids) >= _PAGES_FOR_PROCESSES and not cluster:
            workers.count = min(workers.count, _MOST_PROCESSES)
            executor = workers.processes if workers.count > 1 else executor
        for done, part in enumerate(workers.map(executor, step, partitions), 1):
            progress("Listing", min(done * size, len(ids)), len(ids))
            yield part


@retried_after_repair
def _page_ids(engine: Engine, only_targets: bool) -> list[str]:
    with engine.reading() as reader:
        return page_ids(reader, only_targets)


@retried_after_repair
def _partition(
    folder: Path,
    options: ListOptions,
    convert: Callable[[Iterable[RelatedList]], Part],
    export_id: bytes,
    ids: list[str],
) -> Part:
    """A page that has gone since the export began is left out."""
    with closing(Engine(folder)) as engine, engine.reading() as reader:
        generation = reader.snapshot.state().generation
        reader.card_cache = _card_caches(export_id).setdefault(generation, reader.card_cache)
        reader.load_cards()
        return convert(reader.related([key], options) for key in keys_of(reader.snapshot, ids))


@lru_cache(1)
def _card_caches(export_id: bytes) -> dict[str, CardCache]:
    """The cards that this process has read for an export, by generation."""
    return {}
