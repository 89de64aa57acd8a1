"""The folders of a page's URL, and the upper levels of a category such as "guides/network"."""

from collections.abc import Iterator
from itertools import accumulate

from seealso.generation.page_text import PageText
from seealso.generation.parts import Batch
from seealso.queries import Reason
from seealso.signals.categories import Categories
from seealso.signals.labels import Labels, hashed
from seealso.sparse.rows import Rows


class Sections(Labels):
    NAME = Categories.NAME  # A folder does a category's job, so the ranker gets the stronger.
    IN_DRAFTS = False

    def labels(self, batch: Batch) -> Rows:
        corpus = batch.corpus
        return hashed(map(_sections, corpus.paths, corpus.titles, corpus.categories))

    def reasons(self, asked: PageText, other: int) -> Iterator[Reason]:
        if self.likeness(asked.query, other) > 0.3:
            yield Reason("same_section", "in the same section")


def _sections(path: str, title: str, categories: list[str]) -> list[str]:
    if path == title and not categories:
        return []
    paths = [name for name in categories if "/" in name]
    if path != title:
        paths.append(path.rstrip("/").rpartition("/")[0].rpartition("//")[2])
    # A blog's /2024/05/ says when a post was written, and not what it is about.
    levels = (
        [f"{part}/" for part in each.split("/") if part and not part.isdigit()] for each in paths
    )
    return sorted({section for parts in levels for section in accumulate(parts)})
