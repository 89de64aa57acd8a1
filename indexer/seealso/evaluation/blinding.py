"""A generation that has never seen some of the site's links."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from seealso.building.files import load
from seealso.building.hiding import Hidden, hide_links, linked_pairs
from seealso.building.training import default_network, train
from seealso.evaluation.sampling import Sampler
from seealso.live.answering import Answerer
from seealso.progress import Progress
from seealso.ranking import exposure
from seealso.ranking.generation import Generation, Lexicon, Roster
from seealso.ranking.network import Network
from seealso.ranking.site import Site
from seealso.settings import Settings
from seealso.sparse import rows
from seealso.sparse.kernels import Array
from seealso.sparse.rows import Rows
from seealso.storage.snapshot import Snapshot
from seealso.vectors import concepts, tfidf
from seealso.vectors.dense_index import DenseIndex, index_bytes
from seealso.workers import Workers

HIDDEN_SHARE = 0.1
_PAGES_AT_ONCE = 2_000


class Blinded(NamedTuple):
    answerer: Answerer
    hidden: Array  # Pairs, as rows of [lower page, higher page].
    linked: Array  # Every linked pair, hidden or not.


def blind(
    snapshot: Snapshot, live: Generation, folder: Path, sampler: Sampler, progress: Progress
) -> Blinded:
    """Hide links of the arrays in `folder`, with their words, and learn all that follows anew."""
    linked = linked_pairs(load(folder, "site.links", Rows))
    count = max(1, int(HIDDEN_SHARE * len(linked)))
    pairs = linked[np.sort(sampler.rng().spawn(2)[1].permutation(len(linked))[:count])]
    hidden = Hidden(pairs, np.ones(pairs.shape, bool))

    own = train(snapshot, folder, unknown=hidden, progress=progress)
    network, roster = own or default_network(), load(folder, "roster", Roster)
    site, texts = hide_links(snapshot, folder, hidden)
    generation = replace(
        live,
        roster=roster,
        lexicon=load(folder, "lexicon", Lexicon),
        texts=texts,
        site=site._replace(exposure=_exposure(site, network, roster, live.large, progress)),
        network=network,
        trained=own is not None,
        built_pages=len(site.pages),
    )
    progress("Finding concepts", 0, None)
    return Blinded(Answerer(_with_own_concepts(generation, snapshot.settings)), pairs, linked)


def _partitions(site: Site) -> list[Array]:
    return np.array_split(np.arange(len(site.pages)), 1 + len(site.pages) // _PAGES_AT_ONCE)


def _exposure(
    site: Site, network: Network, roster: Roster, large: bool, progress: Progress
) -> Array:
    partitions, parts = _partitions(site), []
    step = partial(exposure.runners_of, site, network, roster.recommendable, large)
    with Workers() as workers:
        for part in workers.map(workers.threads, step, partitions):
            parts.append(part)
            progress("Balancing the lists", len(parts), len(partitions))
    runners = exposure.Runners(*map(np.concatenate, zip(*parts, strict=True)))
    return exposure.balance(runners, len(site.pages))


def _with_own_concepts(generation: Generation, settings: Settings) -> Generation:
    """The built concepts were chosen by the hidden links too, and still hold their words."""
    site, vocabulary = generation.site, generation.lexicon.vocabulary

    def vectors(pages: Array) -> Rows:
        return tfidf.trm_vectors(rows.take(site.words, pages), vocabulary)

    chosen = concepts.choose_concepts(site.pages["length"], site.pages["in_links"], settings)
    found = concepts.factorise(chosen, vectors(chosen))
    projected = np.concatenate(
        [concepts.project(vectors(pages), found.basis) for pages in _partitions(site)]
    )
    floors = np.linalg.norm(projected * found.strengths, axis=1)
    return replace(
        generation,
        lexicon=generation.lexicon._replace(concepts=found),
        texts=generation.texts._replace(concept_floors=floors),
        faiss={
            model: DenseIndex(index_bytes(projected, scales, "Flat"))
            for model, scales in (("trm", np.sign(found.strengths)), ("con", found.strengths))
        },
    )
