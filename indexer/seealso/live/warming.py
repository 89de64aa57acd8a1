"""Loads the compiled kernels, which a first query or write would otherwise wait for."""

from dataclasses import replace

import numpy as np

from seealso.live.answering import Answerer
from seealso.live.catching_up import catch_up
from seealso.live.follower import Follower
from seealso.queries import MODELS, ListOptions
from seealso.storage.snapshot import Snapshot

_loaded = False


def load_kernels(snapshot: Snapshot) -> None:
    """Ask and change a private copy of the generation, once in a process."""
    global _loaded
    if _loaded:
        return
    import faiss  # noqa: F401

    generation = Follower().at(snapshot)
    keys = generation.roster.keys[np.flatnonzero(generation.site.shown)[:1]].tolist()
    for _ in range(2):  # Only the second time are there fresh postings to remove.
        catch_up(generation, snapshot, keys)
    answerer, options = Answerer(generation), ListOptions(k=1, reasons=True)
    for model in MODELS:
        answerer.related(snapshot, keys, replace(options, model=model), text=None if keys else "")
    _loaded = bool(keys)
