"""Nearness in meaning, by a sentence encoder's vectors or by those that the user brings."""

import logging
import math
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from seealso.errors import BadInput, DamagedIndex, EncoderUnavailable, SeealsoError
from seealso.generation.page_text import PageText
from seealso.generation.pages import PageTable
from seealso.generation.parts import LAYOUT, Batch, Described, Generation, PageArray, Query
from seealso.progress import Progress, silent
from seealso.queries import Reason
from seealso.search.faiss_index import FaissIndex
from seealso.search.vector_space import VectorSpace, index_of
from seealso.signals.base import SCANNED_A_CANDIDATE, Features, Pairs, Signal
from seealso.signals.page_vectors import cached, choose_encoder, encoded, reopened, vectors_of
from seealso.sparse.dense import quantised, unit
from seealso.sparse.kernels import Array
from seealso.sparse.pairs import cosines
from seealso.storage.reads.page_facts import keys_of
from seealso.storage.snapshot import Snapshot
from seealso.text.encoder import STATIC, Encoder
from seealso.text.encoder.background import BACKGROUND

# All of a site's vectors lean one way, and a template makes it worse, so the ranker compares them
# without their mean. A few pages say little about that mean: it is shrunk as if this many more had
# the encoder's usual vector, or else 0.
_PRIOR_PAGES = 16
# Among fewer pages than this, chance gives lower cosines, and the mean takes away more of what two
# of them share. So the same cosine makes more sense there.
_SMALL_SITE, _FEWEST_PAGES = 1_000, 10
_SIMILAR = 0.2
_MORE_FOR_A_TEXT = 3  # Candidates. Few other signals find any, and no neighbours add theirs.
_log = logging.getLogger("seealso")


class Meaning(Signal):
    # The static encoder knows words and not what a text says with them, so it gives no `sense`.
    FEATURES = ("meaning", "sense")

    encoded_by: Array  # The encoder's name and version; empty if the site has none.
    put_off: Array  # One flag: whether a hurried build has done without the encoder.
    mean: Array
    vectors: PageArray  # Quantised. They have no columns on a site without any.
    by_meaning: FaissIndex

    @property
    def space(self) -> VectorSpace:
        changed = self.generation[PageTable].changed
        return VectorSpace(self.vectors, np.ones_like(self.mean), self.by_meaning, changed)

    @cached_property
    def has_sense(self) -> bool:
        return not any(name.endswith(STATIC) for name in self.encoded_by)

    @cached_property
    def _power(self) -> float:
        pages = min(max(self.generation.facts.pages, _FEWEST_PAGES), _SMALL_SITE)
        return math.log(pages, _SMALL_SITE) ** 0.4

    def encoder(self) -> Encoder | None:
        return reopened(*self.encoded_by.tolist()) if len(self.encoded_by) else None

    def fit(self, batch: Batch) -> None:
        previous = _of_previous_build(batch.snapshot)
        last_used = previous.encoded_by[0].item() if previous else ""
        try:
            encoder, put_off = choose_encoder(batch, last_used)
        except (BadInput, EncoderUnavailable) as error:
            if not previous or previous.generation.facts.settings != batch.source.facts.settings:
                raise  # The user has asked for another encoder.
            _log.warning("The encoder is missing, so only unchanged pages have meaning: %s", error)
            self.store(encoded_by=previous.encoded_by, mean=previous.mean)
            self.store(vectors=previous._of_unchanged(batch), put_off=np.array([False]))
            return
        self.store(put_off=np.array([put_off]))
        self.store(encoded_by=np.array([encoder.name, encoder.version] if encoder else [], str))
        found = vectors_of(batch, encoder)
        usual = quantised(encoder.encode(BACKGROUND)).mean(axis=0) if encoder else 0
        total = found.sum(axis=0, dtype=np.float32) + _PRIOR_PAGES * usual
        mean = total / (np.count_nonzero(found.any(axis=1)) + _PRIOR_PAGES)
        self.store(mean=mean.astype(np.float32), vectors=found)

    def _of_unchanged(self, later: Batch) -> Array:
        """What this generation has for the pages of a later build; zeros for changed ones."""
        keys, snapshot = later.corpus.keys, later.snapshot
        pages = self.generation[PageTable].numbers_of(keys)
        kept = (pages >= 0) & ~np.isin(keys, snapshot.changed_since(snapshot.state().built_at))
        return self.vectors[pages] * kept[:, None]

    def describe(self, batch: Batch) -> Described:
        if batch.workers:  # A build, whose vectors `fit` has needed already.
            return {}
        if not batch.is_draft and (known := self._cached(batch)) is not None:
            return {"vectors": known}
        found = vectors_of(batch, self.encoder())
        if found.shape[1] == len(self.mean) > 0:
            return {"vectors": found}
        # A site's first vectors wait for a rebuild.
        return {} if batch.is_draft else {"vectors": np.zeros((len(found), len(self.mean)), "i1")}

    def _cached(self, batch: Batch) -> Array | None:
        if not len(self.encoded_by):
            return None
        (name, version), keys = self.encoded_by.tolist(), batch.corpus.keys[batch.shown].tolist()
        if (known := cached(batch.snapshot, keys, name, version, wait=True)) is None:
            return None
        vectors = np.zeros((len(batch.pages), len(self.mean)), np.int8)
        vectors[batch.shown] = known.reshape(-1, len(self.mean))
        return vectors

    def centred(self, vectors: Array) -> Array:
        """Some rows of `vectors` without the site's mean, of length 1. Zeros stay zeros."""
        return unit(vectors - self.mean) * vectors.any(axis=1, keepdims=True)

    def index(self, batch: Batch) -> None:
        self.store(by_meaning=index_of(self.vectors, np.ones_like(self.mean)))

    def candidates(self, query: Query, count: int, allowed: Array) -> list[Array]:
        if not len(self.mean):
            return []
        own = self.centred(query.source[Meaning].vectors[query.rows])
        count *= _MORE_FOR_A_TEXT if query.is_draft else 1
        return [
            self.space.candidates(own, count + count // 2, allowed, SCANNED_A_CANDIDATE * count)
        ]

    def features(self, pairs: Pairs) -> Features:
        (query, others), own = pairs, pairs.asking.source[Meaning].vectors
        if not own.size:
            return {}
        found = cosines(own, query.rows, self.vectors, others, centre=self.mean)[0]
        return {"meaning": found} | ({"sense": found**self._power} if self.has_sense else {})

    def covers(self, pairs: Pairs) -> Array | bool:
        """Whether both pages have a vector, so that a cosine of 0 means something."""
        if not len(self.mean):
            return False
        own = pairs.asking.source[Meaning].vectors
        mine, its = own[pairs.asking.rows, :16], self.vectors[pairs.others, :16]
        return np.logical_and(mine.any(axis=1), its.any(axis=1))

    def reasons(self, asked: PageText, other: int) -> Iterator[Reason]:
        features = self.features(Pairs(asked.query, np.array([other], np.int32)))
        if features.get("sense", 0) >= _SIMILAR:
            yield Reason("similar_meaning", "similar in meaning")


def _of_previous_build(snapshot: Snapshot) -> Meaning | None:
    """None unless there is a sound generation that was built with an encoder."""
    if not (name := snapshot.state().generation):
        return None
    try:
        previous = Generation(snapshot.generation_folder(name))[Meaning]
        is_usable = previous.generation.facts.layout == LAYOUT and len(previous.vectors)
        return previous if is_usable and len(previous.encoded_by) else None
    except DamagedIndex:
        return None


def encode_changes(snapshot: Snapshot, since: int, progress: Progress = silent) -> None:
    """Cache the vectors of the pages changed after this place in the log, for every reader."""
    if not (keys := snapshot.changed_since(since)):
        return
    try:
        meaning = Generation(snapshot.generation_folder(snapshot.state().generation))[Meaning]
        if not len(meaning.encoded_by):
            return
        name, version = meaning.encoded_by.tolist()
        visible = keys_of(snapshot, [page.id for page in snapshot.titles(keys).values()])
        is_done = cached(snapshot, visible, name, version, wait=False) is not None
        if not is_done and (encoder := meaning.encoder()):
            encoded(snapshot, visible, encoder, keep=True, progress=progress)
    except (SeealsoError, OSError):  # The write is made, and readers can encode for themselves.
        return
