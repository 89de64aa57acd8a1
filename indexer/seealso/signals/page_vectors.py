"""Where pages' dense vectors come from: the user, the store's cache, or the encoder."""

import logging
import os
from functools import cache, partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from seealso.errors import BadInput, EncoderUnavailable
from seealso.generation.drafts import Draft
from seealso.generation.parts import Batch
from seealso.progress import Progress, silent
from seealso.sparse.dense import quantised
from seealso.sparse.kernels import Array
from seealso.storage.reads.corpus import own_vectors
from seealso.storage.reads.page_facts import openings
from seealso.storage.snapshot import Snapshot
from seealso.storage.vector_cache import VectorCache, holds_any_vector
from seealso.text.encoder import (
    STATIC,
    Encoder,
    characters_read,
    default_encoder,
    is_built_in,
    open_encoder,
    pages_a_minute,
)

if TYPE_CHECKING:
    from seealso.workers import Workers

_MOST_MINUTES = 5  # A site that the full encoder would take longer over gets the static one.
_MOST_MINUTES_IN_A_HURRY = 0.25
_PATIENCE = 8  # A reader waits for a writer's vectors so many times as long as they should take.
_PAGES_AT_ONCE, _TEXTS_A_TASK, _PAGES_SAMPLED = 2_048, 128, 100
_log = logging.getLogger("seealso")


class Choice(NamedTuple):
    encoder: Encoder | None = None
    put_off: bool = False  # Whether a hurried build does without it.


def choose_encoder(batch: Batch, previous: str) -> Choice:
    """The encoder for a build, which is fetched if need be. `previous` names the last build's.

    Only `--encoder none` takes an index's encoder away. If it cannot be opened, this raises.
    """
    wanted = batch.source.facts.settings.encoder
    if wanted == "auto" and (preferred := os.environ.get("SEEALSO_ENCODER")):
        wanted = previous if previous and preferred == "none" else preferred
    if wanted == "none" or not len(batch.pages):
        return Choice()
    if wanted != "auto":
        return _now_or_later(batch, wanted)
    if own_vectors(batch.snapshot, []) is not None:
        return Choice()
    name = default_encoder(max(set(batch.corpus.languages), key=lambda language: language != "en"))
    if len(batch.pages) > _MOST_MINUTES * pages_a_minute(name):
        name += STATIC
    try:
        return _now_or_later(batch, name)
    except EncoderUnavailable as error:
        if previous:
            raise
        _log.warning("Indexing without a sentence encoder: %s", error)
        return Choice()


def _now_or_later(batch: Batch, name: str) -> Choice:
    """Later if so many pages have no vector in the cache that nobody should wait for them."""
    pages, most = len(batch.pages), _MOST_MINUTES_IN_A_HURRY * pages_a_minute(name)
    if not batch.hurried or name.endswith(STATIC) or pages <= most:
        return Choice(open_encoder(name, batch.progress))
    if is_built_in(name) and not holds_any_vector(batch.snapshot):  # Its download can wait too.
        return Choice(put_off=True)
    encoder = open_encoder(name, batch.progress)
    keys = batch.corpus.keys[:: 1 + pages // _PAGES_SAMPLED].tolist()
    found = VectorCache(batch.snapshot, encoder.version).get(
        keys, _texts(batch.snapshot, keys, name)
    )
    return Choice(put_off=True) if found.count(None) / len(keys) * pages > most else Choice(encoder)


@cache
def reopened(name: str, version: str) -> Encoder | None:
    """The encoder that a build used. Without it the index still answers, by its other signals."""
    try:
        encoder = open_encoder(name)
        if encoder.version != version:
            raise BadInput(f"the encoder {name} has changed; run `seealso rebuild`")
    except (BadInput, EncoderUnavailable) as error:
        _log.warning("New pages and free texts are compared without their meaning: %s", error)
        return None
    return encoder


def vectors_of(batch: Batch, encoder: Encoder | None) -> Array:
    """Quantised; zeros for a page without one."""
    if isinstance(draft := batch.source, Draft):
        if draft.vector is not None:
            return quantised(draft.vector[None])
        if not encoder:
            return np.zeros((1, 0), np.int8)
        return quantised(encoder.encode([draft.text], questions=True))
    pieces = np.array_split(np.arange(len(batch.pages)), 1 + len(batch.pages) // _PAGES_AT_ONCE)
    if not encoder:
        found = (own_vectors(batch.snapshot, batch.corpus.keys[at].tolist()) for at in pieces)
        brought = [quantised(vectors) for vectors in found if vectors is not None]
        return np.vstack(brought) if brought else np.zeros((len(batch.pages), 0), np.int8)
    vectors = np.zeros((len(batch.pages), encoder.dimensions), np.int8)
    for piece in pieces:
        places, first = piece[batch.shown[piece]], int(piece[0])
        keys, progress = batch.corpus.keys[places].tolist(), partial(_onward, batch, first)
        keep = batch.workers is not None  # A build does, and a reader writes nothing.
        vectors[places] = encoded(batch.snapshot, keys, encoder, keep, batch.workers, progress)
    return vectors


def cached(
    snapshot: Snapshot, keys: list[int], name: str, version: str, wait: bool
) -> Array | None:
    """The pages' vectors end to end, if the cache has them all. It spares opening the encoder."""
    seconds_each = _PATIENCE * 60 / pages_a_minute(name) if wait else 0
    found = VectorCache(snapshot, version).awaited(keys, _texts(snapshot, keys, name), seconds_each)
    return None if None in found else np.frombuffer(b"".join(filter(None, found)), np.int8)


def _onward(batch: Batch, first: int, step: str, done: int, total: int | None) -> None:
    batch.progress(step, first + done, len(batch.pages))


def encoded(
    snapshot: Snapshot,
    keys: list[int],
    encoder: Encoder,
    keep: bool,
    workers: "Workers | None" = None,
    progress: Progress = silent,
) -> Array:
    """From the store's cache where it has them. With `keep`, the others go into it."""
    texts = _texts(snapshot, keys, encoder.name)
    # A build makes static vectors in less time than it would look them up.
    skips_cache = workers and encoder.name.endswith(STATIC)
    known = None if skips_cache else VectorCache(snapshot, encoder.version)
    stored = known.get(keys, texts) if known else [None] * len(keys)
    joined = bytearray().join(vector or bytes(encoder.dimensions) for vector in stored)
    vectors = np.frombuffer(joined, np.int8).reshape(len(keys), encoder.dimensions)

    missing = [at for at, vector in enumerate(stored) if not vector]
    tasks = [missing[at : at + _TEXTS_A_TASK] for at in range(0, len(missing), _TEXTS_A_TASK)]
    asked, results = ([texts[at] for at in task] for task in tasks), None
    if workers and workers.remote:
        results = workers.map(
            workers.threads, partial(_encode, encoder.name, encoder.version), asked
        )
    for task, found in zip(tasks, results or map(encoder.encode, asked), strict=True):
        vectors[task] = quantised(found)
        progress("Encoding", task[-1] + 1, len(keys))
    if keep and known and missing:
        known.put(
            *zip(*((keys[at], texts[at], vectors[at].tobytes()) for at in missing), strict=True)
        )
    return vectors


def _texts(snapshot: Snapshot, keys: list[int], name: str) -> list[str]:
    titles, leads = snapshot.titles(keys), openings(snapshot, keys, characters_read(name))
    return [f"{titles[key].title}. {lead}" for key, lead in zip(keys, leads, strict=True)]


def _encode(name: str, version: str, texts: list[str]) -> Array:
    if (encoder := reopened(name, version)) is None:
        raise EncoderUnavailable(f"a worker of the cluster cannot open the encoder {name}")
    return encoder.encode(texts)
