"""What signals share that give each page a set of labels, such as its categories."""

import hashlib
from collections.abc import Iterable
from functools import cached_property, partial
from typing import ClassVar

import numpy as np

from seealso.generation.partitions import pieces_of
from seealso.generation.parts import Batch, Described, PageArray, PageRows, Query
from seealso.search.postings import nearest, unchanging
from seealso.signals.base import Features, Pairs, Signal
from seealso.signals.terms import rarity
from seealso.sparse import in_place, rows, tables
from seealso.sparse.hashes import places_in
from seealso.sparse.kernels import Array, kernel
from seealso.sparse.pairs import products
from seealso.sparse.rows import Rows
from seealso.sparse.tables import Table
from seealso.sparse.vectors import vectors_of
from seealso.text.tokens import by_token

_MEMBERS_A_CANDIDATE = 100
_TEMPLATE_SHARE = 0.9  # A label that so many of the pages have tells nothing of any.
_HASHES_AT_ONCE = 1 << 22
_MIXER = np.uint64(0x9E3779B97F4A7C15).view(np.int64)


class Labels(Signal):
    """Rare labels weigh more. A subclass says which labels a page has."""

    STEP = "Weighing labels"
    READS_TEXT = True
    NAME: ClassVar[str]  # Of its features.
    FEWEST_PAGES: ClassVar[int] = 1  # Rarer labels are left out, and new ones until a rebuild.
    # Whether a large site forgets the labels that one page has, but for the length that they add.
    FORGETS: ClassVar[bool] = False
    MOST_MEMBERS: ClassVar[int | None] = None  # Kept of each label on a large site.
    CANDIDATES: ClassVar[float] = 0.5  # As a share of those that a signal is asked for.

    hashes: Array  # Of the labels at the build, sorted. A label's number is its place here.
    weights: Array  # Of each label, as a share of the greatest that there can be.
    vectors: PageRows  # (label, weight), of length 1.
    norms: PageArray  # The length that each vector had before.
    members: Table  # Of each label: (page, weight), heaviest first.

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if name := vars(cls).get("NAME"):
            cls.FEATURES = (name, f"rarest_{name}", f"{name}_of_own", f"{name}_of_its")

    @property
    def _forgets(self) -> bool:
        return self.FORGETS and self.generation.facts.large

    def labels(self, batch: Batch) -> Rows:
        """Each page's labels, as packed rows of int64."""
        raise NotImplementedError

    @cached_property
    def _later(self) -> dict[int, int]:
        """The numbers of the labels that came after the build."""
        return {}

    def _hashes(self, batch: Batch) -> Rows:
        """Spread evenly, so that a label's place can be guessed from its hash."""
        starts, ends, labels = self.labels(batch)
        mixed = labels * _MIXER
        return Rows(starts, ends, (mixed ^ mixed >> 32 & 0xFFFFFFFF) * _MIXER)

    def fit(self, batch: Batch) -> None:
        pieces = list(pieces_of(batch, self.STEP, partial(_sorted_hashes, type(self)), True))
        hashes, sizes = _counted(pieces, self.FEWEST_PAGES + self._forgets)
        pages = max(len(batch.pages), 1)
        weights = rarity(sizes.clip(0, pages), pages) / rarity(np.zeros(1), pages)
        weights *= sizes < max(_TEMPLATE_SHARE * pages, 3)
        self.store(hashes=hashes, weights=weights.astype(np.float16))

    def extend(self, batch: Batch) -> None:
        if self.FEWEST_PAGES > 1:
            return
        hashes, first = self._hashes(batch).cells, len(self.weights)
        new = np.unique(hashes[self._numbers(hashes) < 0]).tolist()
        self._later.update(zip(new, range(first, first + len(new)), strict=True))
        self.members = in_place.with_rows(self.members, first + len(new))
        self.weights = in_place.grown(self.weights, first + len(new))
        self.weights[first:] = 1

    def _numbers(self, hashes: Array) -> Array:
        numbers = places_in(self.hashes, hashes)
        if self._later:
            numbers[numbers < 0] = [
                self._later.get(each, -1) for each in hashes[numbers < 0].tolist()
            ]
        return numbers

    def describe(self, batch: Batch) -> Described:
        starts, ends, hashes = self._hashes(batch)
        numbers = Rows(starts, ends, self._numbers(hashes))
        if batch.is_draft and max(numbers.cells.data, default=-1) < 0:
            return {}
        norms, weights = np.zeros(len(starts), np.float32), by_token(self.weights, numbers)
        if self._forgets:
            pages, forgotten = self.generation.facts.pages, rows.where(numbers, numbers.cells < 0)
            norms += np.sqrt(rows.lengths(forgotten))
            norms *= rarity(np.ones(1), pages) / rarity(np.zeros(1), pages)
        vectors = vectors_of(numbers, weights.astype(np.float32), len(self.weights), norms=norms)
        return {"vectors": vectors, "norms": norms}

    def index(self, batch: Batch) -> None:
        most = self.MOST_MEMBERS if self.generation.facts.large else None
        self.store(members=tables.inverted(self.vectors, len(self.weights), most))

    def update(self, pages: Array, described: Described) -> None:
        old, new = tables.take(self.vectors, pages), tables.take(described["vectors"])
        self.members = in_place.mirrored(self.members, pages, old.cells["id"], new)
        super().update(pages, described)

    def candidates(self, query: Query, count: int, allowed: Array) -> list[Array]:
        own, count = query.source[type(self)].vectors, int(count * self.CANDIDATES)
        if not own.size:
            return []
        budget = _MEMBERS_A_CANDIDATE * count
        return [nearest(unchanging(self.members), own, query.rows, budget, count, allowed)]

    def features(self, pairs: Pairs) -> Features:
        (query, others), own = pairs, pairs.asking.source[type(self)]
        if not own.vectors.size:
            return {}
        found = products(own.vectors, query.rows, self.vectors, others, len(self.weights))
        _shares(own.norms, query.rows, self.norms, others, found)
        return {name: found[at] for at, name in enumerate(self.FEATURES)}

    def likeness(self, query: Query, other: int) -> float:
        features = self.features(Pairs(query, np.array([other], np.int32)))
        return float(features[self.NAME][0]) if features else 0.0


def _sorted_hashes(kind: type[Labels], partition: Batch) -> Array:
    return np.sort(partition.source[kind]._hashes(partition).cells)


def _counted(pieces: list[Array], fewest: int) -> tuple[Array, Array]:
    """The hashes that these sorted pieces hold so many times, and how often; a range at a time."""
    ranges = 1 + sum(map(len, pieces)) // _HASHES_AT_ONCE
    cuts = np.array([2**64 * at // ranges - 2**63 for at in range(1, ranges)], np.int64)
    found = []
    for shares in zip(
        *(np.split(piece, piece.searchsorted(cuts)) for piece in pieces), strict=True
    ):
        hashes, sizes = np.unique(np.concatenate(shares), return_counts=True)
        found.append((hashes[sizes >= fewest], sizes[sizes >= fewest]))
    hashes, sizes = map(np.concatenate, zip(*found, strict=True))
    return hashes, sizes


@kernel
def _shares(own: Array, numbers: Array, theirs: Array, others: Array, found: Array) -> None:
    """From the pairs' products and their norms to the `FEATURES`."""
    for pair in range(len(others)):
        if found[0, pair]:
            cosine, mine, its = found[0, pair], own[numbers[pair]], theirs[others[pair]]
            ratio = (its + 1e-6) / (mine + 1e-6)
            found[1, pair] *= mine * its
            found[2, pair], found[3, pair] = min(cosine * ratio, 1), min(cosine / ratio, 1)


def hashed(labels: Iterable[Iterable[str]]) -> Rows:
    own = [list(each) for each in labels]
    hashes = {
        name: int.from_bytes(hashlib.blake2b(name.encode(), digest_size=7).digest())
        for name in {name for names in own for name in names}
    }
    cells = np.array([hashes[name] for names in own for name in names], np.int64)
    return rows.packed(np.array([len(names) for names in own], np.int64), cells)
