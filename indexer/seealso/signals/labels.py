"""What signals share that give each page a set of labels, such as its categories."""

import hashlib
from collections.abc import Iterable
from functools import cached_property

import numpy as np

from seealso.generation.pages import PageTable
from seealso.generation.parts import Batch, Described, PageRows
from seealso.signals.base import Signal
from seealso.signals.terms import rarity
from seealso.sparse import in_place, rows
from seealso.sparse.kernels import Array
from seealso.sparse.rows import Rows


class Labels(Signal):
    """Rare labels weigh more. A subclass says which labels a page has."""

    hashes: Array  # Of the labels at the build, sorted. A label's number is its place here.
    sizes: Array  # The pages that had each then.
    vectors: PageRows  # (label, weight), of length 1.
    members: Rows  # Of each label: (page, weight), heaviest first.

    def labels(self, batch: Batch) -> Rows:
        """Each page's distinct labels, as packed rows of 64-bit hashes."""
        raise NotImplementedError

    @cached_property
    def _later(self) -> dict[int, int]:
        """The numbers of the labels that came after the build."""
        return {}

    @property
    def width(self) -> int:
        return len(self.hashes) + len(self._later)

    def fit(self, batch: Batch) -> None:
        hashes, sizes = np.unique(self.labels(batch).cells, return_counts=True)
        self.store(hashes=hashes, sizes=sizes.astype(np.int32))

    def extend(self, batch: Batch) -> None:
        hashes = self.labels(batch).cells
        for new in np.unique(hashes[self._numbers(hashes) < 0]).tolist():
            self._later[new] = self.width
        self.members = in_place.with_rows(self.members, self.width)
        self.sizes = in_place.grown(self.sizes, self.width)

    def _numbers(self, hashes: Array) -> Array:
        numbers = np.searchsorted(self.hashes, hashes)
        known = numbers < len(self.hashes)
        known[known] = self.hashes[numbers[known]] == hashes[known]
        numbers[~known] = [self._later.get(each, -1) for each in hashes[~known].tolist()]
        return numbers

    def describe(self, batch: Batch) -> Described:
        labels = self.labels(batch)
        numbers = Rows(labels.bounds, rows.cells_of(self._numbers(labels.cells), 0))
        numbers = rows.where(numbers, numbers.cells["id"] >= 0)
        pages = len(self.generation[PageTable].keys)
        return {
            "vectors": rows.unit_vectors(numbers, rarity(self.sizes[numbers.cells["id"]], pages))
        }

    def index(self, batch: Batch) -> None:
        self.store(members=rows.inverted(self.vectors, self.width))

    def update(self, pages: Array, described: Described) -> None:
        old, new = rows.take(self.vectors, pages), described["vectors"]
        self.members = in_place.mirrored(self.members, pages, old, new)
        super().update(pages, described)


def hashed(labels: Iterable[Iterable[str]]) -> Rows:
    own = [list(each) for each in labels]
    hashes = {
        name: int.from_bytes(hashlib.blake2b(name.encode(), digest_size=7).digest())
        for name in {name for names in own for name in names}
    }
    cells = np.array([hashes[name] for names in own for name in names], np.int64)
    return rows.packed(np.array([len(names) for names in own], np.int64), cells)
