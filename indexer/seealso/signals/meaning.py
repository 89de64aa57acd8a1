"""Nearness in meaning, by a sentence encoder's vectors or by those that the user brings."""

from collections.abc import Iterator

import numpy as np

from seealso.errors import SeealsoError
from seealso.generation.page_text import PageText
from seealso.generation.parts import Batch, Described, Generation, PageArray, Query
from seealso.progress import Progress, silent
from seealso.queries import Reason
from seealso.signals.base import Features, Pairs, Signal
from seealso.signals.faiss_index import FaissIndex, closest, few, new_index, quantised
from seealso.signals.page_vectors import choose_encoder, encoded, reopened, vectors_of
from seealso.sparse.kernels import Array
from seealso.sparse.pairs import cosines
from seealso.storage.reads.page_facts import keys_of
from seealso.storage.snapshot import Snapshot
from seealso.text.encoder import STATIC, Encoder

# All of a site's vectors lean one way, and a template makes it worse, so their mean is taken off.
# A few pages say little about that mean: it is shrunk as if this many more had the vector 0.
_PRIOR_PAGES = 8
_ROWS_AT_ONCE = 1 << 14
_SIMILAR = 0.2


class Meaning(Signal):
    FEATURES = ("meaning",)

    encoded_by: Array  # The encoder's name and version; empty if the site has none.
    mean: Array
    vectors: PageArray  # Without the mean, quantised. They have no columns on a site without any.
    changed: PageArray  # Whether FAISS has the page's vector wrong.
    by_meaning: FaissIndex

    def encoder(self) -> Encoder | None:
        return reopened(*self.encoded_by.tolist()) if len(self.encoded_by) else None

    def fit(self, batch: Batch) -> None:
        encoder = choose_encoder(batch)
        self.store(encoded_by=np.array([encoder.name, encoder.version] if encoder else [], str))
        found = vectors_of(batch, encoder)
        pages = np.count_nonzero(found.any(axis=1))
        self.store(mean=found.sum(axis=0, dtype=np.float32) / np.float32(pages + _PRIOR_PAGES))
        self.store(vectors=self._centred(found), changed=np.zeros(len(found), bool))

    def describe(self, batch: Batch) -> Described:
        if batch.workers:  # A build, whose vectors `fit` has needed already.
            return {}
        if batch.is_draft and not len(self.encoded_by):
            return {}
        found = vectors_of(batch, self.encoder())
        if found.shape[1] != len(self.mean):  # As for a site's first vectors, until a rebuild.
            found = np.zeros((len(found), len(self.mean)), np.int8)
        return {"vectors": self._centred(found), "changed": np.ones(len(found), bool)}

    def _centred(self, vectors: Array) -> Array:
        pieces = np.array_split(vectors, 1 + len(vectors) // _ROWS_AT_ONCE)
        return np.vstack([quantised(p - self.mean) * p.any(axis=1, keepdims=True) for p in pieces])

    def index(self, batch: Batch) -> None:
        self.store(by_meaning=new_index(self.vectors))

    def candidates(self, query: Query, count: int, allowed: Array) -> list[Array]:
        if not len(self.mean):
            return []
        own, most = query.source[Meaning].vectors, count + count // 2
        if (pages := few(allowed)) is not None:
            return [closest(own, query.rows, self.vectors, pages, most)]
        later = (self.changed & allowed).nonzero()[0].astype(np.int32)
        built = self.by_meaning.nearest(own[query.rows], most, allowed)
        return [built, closest(own, query.rows, self.vectors, later, count // 2)]

    def features(self, pairs: Pairs) -> Features:
        (query, others), own = pairs, pairs.asking.source[Meaning].vectors
        return {"meaning": cosines(own, query.rows, self.vectors, others)[0]} if own.size else {}

    def covers(self, pairs: Pairs) -> Array | bool:
        """Whether both pages have a vector, so that a cosine of 0 means something."""
        if not len(self.mean):
            return False
        own = pairs.asking.source[Meaning].vectors[pairs.asking.rows, :16]
        return np.logical_and(own.any(axis=1), self.vectors[pairs.others, :16].any(axis=1))

    def reasons(self, asked: PageText, other: int) -> Iterator[Reason]:
        if (
            self.features(Pairs(asked.query, np.array([other], np.int32))).get("meaning", 0)
            >= _SIMILAR
        ):
            yield Reason("similar_meaning", "similar in meaning")


def encode_changes(snapshot: Snapshot, since: int, progress: Progress = silent) -> None:
    """Cache the vectors of the pages changed after this place in the log, for every reader."""
    keys = snapshot.changed_since(since)
    try:
        folder = snapshot.generation_folder(snapshot.state().generation)
        encoder = Generation(folder)[Meaning].encoder() if keys else None
        if encoder and not encoder.name.endswith(STATIC):
            visible = keys_of(snapshot, [page.id for page in snapshot.titles(keys).values()])
            encoded(snapshot, visible, encoder, keep=True, progress=progress)
    except (SeealsoError, OSError):  # The write is made, and readers can encode for themselves.
        return
