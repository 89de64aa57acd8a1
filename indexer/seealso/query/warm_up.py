"""Loads what a first query or write would otherwise wait for."""

from dataclasses import replace

import numpy as np

from seealso.generation.lexicon import LEXICON, Lexicon
from seealso.generation.updates import catch_up
from seealso.models import PARTS
from seealso.models.copies import Copies
from seealso.queries import MODELS, ListOptions
from seealso.query.mappings import open_generation
from seealso.query.reader import Reader
from seealso.signals.mentions import Mentions

_loaded = False


def load_parts(reader: Reader) -> None:
    """Read the site's cards and words into memory, for lists, free texts and changes."""
    reader.load_cards()
    if not reader.generation.cache.peek(LEXICON):
        reader.generation.cache.get(LEXICON, lambda: Lexicon(reader.generation, reader.snapshot))
        reader.related([], ListOptions(k=1), text="warm")


def load_kernels(live: Reader) -> None:
    """Ask and change a private copy of the generation, once in a process."""
    global _loaded
    if _loaded:
        return
    snapshot = live.snapshot
    reader = Reader(snapshot, open_generation(snapshot), live.models)
    keys = reader.table.keys[np.flatnonzero(reader.table.shown)[:1]].tolist()
    for _ in range(2):  # Only the second time are there fresh postings to remove.
        reader.generation[Mentions].names[list(reader.numbers(keys))] = 1  # As if it were renamed.
        catch_up(PARTS, reader.generation, snapshot, keys)
    reader.generation[Copies].firsts(np.arange(min(len(reader.table.keys), 2), dtype=np.int32), 2)
    options = ListOptions(k=1, reasons=True)
    for model in MODELS:
        # `links` compiles for longer than all else together, and `con` measures a large site.
        if model != "links" and not (model == "con" and reader.generation.facts.large):
            reader.related(keys, replace(options, model=model), text=None if keys else "")
    reader.related([], ListOptions(k=1, diversity=0.1), text="warm")
    reader.generation.close()
    _loaded = bool(keys)
