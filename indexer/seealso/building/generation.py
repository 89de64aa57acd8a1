"""Turns a snapshot of the store into the files of a generation, and opens them again."""

import json
from functools import partial
from pathlib import Path

import numpy as np

from seealso.building.files import load, load_array, save
from seealso.progress import Progress
from seealso.ranking import exposure
from seealso.ranking.generation import Generation, Lexicon, Roster, Texts
from seealso.ranking.network import Network
from seealso.ranking.site import Site
from seealso.sparse.kernels import Array
from seealso.storage.snapshot import Snapshot
from seealso.vectors.dense_index import DenseIndex
from seealso.workers import Workers

LAYOUT = 3  # Of the files. An index with another is rebuilt from its store.
_FACTS = "facts.json"
_LISTS_A_PARTITION = 2_000
_PARTITIONS_A_WORKER = 24  # Each maps the arrays anew, which costs a large site many page faults.


def build_generation(
    snapshot: Snapshot, folder: Path, workers: Workers, progress: Progress
) -> None:
    """Fill an empty folder. The caller checksums and publishes it."""
    from seealso.building.arrays import write_arrays
    from seealso.building.training import default_network, train

    write_arrays(snapshot, folder, workers, progress)
    own = train(snapshot, folder, progress=progress)
    save(folder, "network", own or default_network())

    pages = len(load_array(folder, "site.pages"))
    count = min(1 + pages // _LISTS_A_PARTITION, _PARTITIONS_A_WORKER * workers.count)
    partitions = np.array_split(np.arange(pages), count)
    large, parts = snapshot.settings.is_large(pages), []
    for part in workers.map(workers.threads, partial(_runners, folder, large), partitions):
        parts.append(part)
        progress("Balancing the lists", len(parts), len(partitions))
    runners = exposure.Runners(*map(np.concatenate, zip(*parts, strict=True)))
    save(folder, "site.exposure", exposure.balance(runners, pages))
    facts = {"trained": own is not None, "large": large}
    (folder / _FACTS).write_text(json.dumps(facts))


def _runners(folder: Path, large: bool, pages: Array) -> exposure.Runners:
    site, network = load(folder, "site", Site), load(folder, "network", Network)
    recommendable = load_array(folder, "roster.recommendable")
    return exposure.runners_of(site, network, recommendable, large, pages)


def open_generation(folder: Path) -> Generation:
    site = load(folder, "site", Site)
    return Generation(
        load(folder, "roster", Roster),
        load(folder, "lexicon", Lexicon),
        load(folder, "texts", Texts),
        site,
        load(folder, "network", Network),
        {model: DenseIndex(load_array(folder, f"faiss.{model}")) for model in ("trm", "con")},
        built_pages=len(site.pages),
        **json.loads((folder / _FACTS).read_text()),
    )
