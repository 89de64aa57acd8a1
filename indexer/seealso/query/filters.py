"""Which pages a list's options let through."""

from collections.abc import Sequence

import numpy as np

from seealso.generation.pages import PageTable
from seealso.generation.parts import Generation
from seealso.queries import ListOptions
from seealso.signals.links import Links
from seealso.sparse.kernels import Array
from seealso.storage.reads.page_facts import category_members
from seealso.storage.snapshot import Snapshot

_FILTERS_KEPT = 16


def narrows(options: ListOptions) -> bool:
    """Whether the options filter by what a page is, and so may pass few of its nearest pages."""
    return bool(
        options.categories
        or options.exclude_categories
        or options.targets
        or options.max_in_links is not None
    )


def allowed_pages(generation: Generation, snapshot: Snapshot, options: ListOptions) -> Array:
    """Mark the pages that may be answers. Other queries share the result, so never change it."""
    table = generation[PageTable]
    if not narrows(options):
        return table.recommendable
    recent = generation.memo.setdefault("filters", {})
    key = (options.categories, options.exclude_categories, options.targets, options.max_in_links)
    if (allowed := recent.get(key)) is None:
        allowed = table.recommendable.copy()
        if options.categories:
            allowed &= _in_categories(table, snapshot, options.categories)
        if options.exclude_categories:
            allowed &= ~_in_categories(table, snapshot, options.exclude_categories)
        if options.targets:
            allowed &= generation[Links].targets
        if options.max_in_links is not None:
            allowed &= generation[Links].in_links <= min(options.max_in_links, len(allowed))
        if len(recent) >= _FILTERS_KEPT:
            recent.clear()
        recent[key] = allowed
    return allowed


def _in_categories(table: PageTable, snapshot: Snapshot, names: Sequence[str]) -> Array:
    members = table.numbers_of(np.array(category_members(snapshot, names), np.int64))
    marked = np.zeros(len(table.keys), bool)
    marked[members[members >= 0]] = True
    return marked
