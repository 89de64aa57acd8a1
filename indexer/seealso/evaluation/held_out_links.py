"""A generation that has never seen some of the site's links."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from seealso.evaluation.sampler import Sampler
from seealso.generation.build import build_generation
from seealso.generation.parts import Generation
from seealso.generation.without_links import is_among, without_words
from seealso.links.predictor.ranker import ranker_of
from seealso.models import PARTS
from seealso.progress import Progress
from seealso.query.reader import Reader
from seealso.signals.links import Links
from seealso.sparse.kernels import Array
from seealso.storage.reads.corpus import Corpus, read_corpus
from seealso.storage.snapshot import Snapshot
from seealso.workers import Workers

HIDDEN_SHARE = 0.1


class HeldOut(NamedTuple):
    reader: Reader
    hidden: Array  # Pairs, as rows of [lower page, higher page].
    linked: Array  # Every linked pair, hidden or not.


def hold_out_links(live: Reader, folder: Path, sampler: Sampler, progress: Progress) -> HeldOut:
    """Build the site anew in an empty folder, without a tenth of its links and their words."""
    # In the order of their keys, which a rebuild keeps, so that a seed hides the same links.
    linked = np.unique(np.sort(live.table.keys[live.generation[Links].pairs()]), axis=0)
    count = max(1, int(HIDDEN_SHARE * len(linked)))
    hidden = linked[np.sort(sampler.rng().spawn(2)[1].permutation(len(linked))[:count])]
    with Workers() as workers:
        build_generation(PARTS, live.snapshot, folder, workers, progress, partial(_without, hidden))
    reader = Reader(live.snapshot, Generation(folder), live.models)
    ranker_of(reader.generation, live.snapshot, progress)
    return HeldOut(reader, *(np.sort(reader.table.numbers_of(keys)) for keys in (hidden, linked)))


def _without(hidden: Array, snapshot: Snapshot) -> Corpus:
    both_ways = np.concatenate([hidden, hidden[:, ::-1]])
    corpus = without_words(snapshot, read_corpus(snapshot), both_ways, lambda ids: ids)
    return corpus._replace(links=corpus.links[~is_among(corpus.links, hidden)])
