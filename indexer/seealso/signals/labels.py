"""What signals share that give each page a set of labels, such as its categories."""

import hashlib
from collections.abc import Iterable
from functools import cached_property
from typing import ClassVar

import numpy as np

from seealso.generation.parts import Batch, Described, PageArray, PageRows, Query
from seealso.signals.base import Features, Pairs, Signal
from seealso.signals.terms import rarity
from seealso.sparse import in_place, rows
from seealso.sparse.kernels import Array
from seealso.sparse.pairs import products
from seealso.sparse.postings import nearest, unchanging
from seealso.sparse.rows import Rows

_MEMBERS_A_CANDIDATE = 100
_TEMPLATE_SHARE = 0.9  # A label that so many of the pages have tells nothing of any.


class Labels(Signal):
    """Rare labels weigh more. A subclass says which labels a page has."""

    NAME: ClassVar[str]  # Of its features.
    FEWEST_PAGES: ClassVar[int] = 1  # Rarer labels are left out, and new ones until a rebuild.
    CANDIDATES: ClassVar[float] = 0.5  # As a share of those that a signal is asked for.

    hashes: Array  # Of the labels at the build, sorted. A label's number is its place here.
    sizes: Array  # The pages that had each then.
    vectors: PageRows  # (label, weight), of length 1.
    norms: PageArray  # The length that each vector had before, over a label's greatest weight.
    members: Rows  # Of each label: (page, weight), heaviest first.

    def labels(self, batch: Batch) -> Rows:
        """Each page's labels, as packed rows of 64-bit hashes."""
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
        kept = sizes >= self.FEWEST_PAGES
        self.store(
            hashes=hashes[kept], sizes=sizes[kept].clip(0, len(batch.pages)).astype(np.int32)
        )

    def extend(self, batch: Batch) -> None:
        if self.FEWEST_PAGES > 1:
            return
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
        numbers = self._numbers(labels.cells)
        own = rows.tally(rows.owners(labels)[numbers >= 0], numbers[numbers >= 0], len(batch.rows))
        pages = max(self.generation.facts.pages, 1)
        sizes = self.sizes[own.cells["id"]]
        weights = rarity(sizes, pages) * (sizes < max(_TEMPLATE_SHARE * pages, 3))
        norms = rows.norms(own, weights) / rarity(np.zeros(1), pages)
        return {"vectors": rows.unit_vectors(own, weights), "norms": norms.astype(np.float32)}

    def index(self, batch: Batch) -> None:
        self.store(members=rows.inverted(self.vectors, self.width))

    def update(self, pages: Array, described: Described) -> None:
        old, new = rows.take(self.vectors, pages), described["vectors"]
        self.members = in_place.mirrored(self.members, pages, old, new)
        super().update(pages, described)

    def candidates(self, query: Query, count: int, allowed: Array) -> Array:
        if not query.source[type(self)].norms[query.rows].any():
            return super().candidates(query, count, allowed)
        own, members = query.source[type(self)].vectors, unchanging(self.members, len(allowed))
        count = int(count * self.CANDIDATES)
        return nearest(members, own, query.rows, _MEMBERS_A_CANDIDATE * count, count, allowed)

    def features(self, pairs: Pairs) -> Features:
        (query, others), own = pairs, pairs.asking.source[type(self)]
        mine, its = own.norms[query.rows], self.norms[others]
        cosine = top = np.zeros(len(others), np.float32)
        if mine.any():  # A free text has no title or category.
            cosine, top = products(own.vectors, query.rows, self.vectors, others, self.width)
        ratio = (its + 1e-6) / (mine + 1e-6)
        return {
            self.NAME: cosine,
            f"rarest_{self.NAME}": top * mine * its,
            f"{self.NAME}_of_own": np.minimum(cosine * ratio, 1),
            f"{self.NAME}_of_its": np.minimum(cosine / ratio, 1),
        }


def hashed(labels: Iterable[Iterable[str]]) -> Rows:
    own = [list(each) for each in labels]
    hashes = {
        name: int.from_bytes(hashlib.blake2b(name.encode(), digest_size=7).digest())
        for name in {name for names in own for name in names}
    }
    cells = np.array([hashes[name] for names in own for name in names], np.int64)
    return rows.packed(np.array([len(names) for names in own], np.int64), cells)
