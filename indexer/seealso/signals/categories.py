"""Shared categories and tags."""

from collections.abc import Iterator

from seealso.generation.page_text import PageText
from seealso.generation.pages import PageTable
from seealso.generation.parts import Batch
from seealso.queries import Reason
from seealso.signals.base import NAMES_IN_A_REASON, naming
from seealso.signals.labels import Labels, hashed
from seealso.sparse.rows import Rows
from seealso.storage.reads.page_facts import shared_categories


class Categories(Labels):
    NAME = "group"
    IN_DRAFTS = False

    def labels(self, batch: Batch) -> Rows:
        return hashed(batch.corpus.categories)

    def reasons(self, asked: PageText, other: int) -> Iterator[Reason]:
        key = int(self.generation[PageTable].keys[other])
        shared = shared_categories(asked.snapshot, asked.key, key)
        return naming("shared_categories", "shared categories", shared[:NAMES_IN_A_REASON])
