"""What the link predictor learns of one generation, when it is first asked."""

from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from seealso.cache import Lifetime, Slot
from seealso.generation.first_use import on_first_use, stored
from seealso.generation.pages import PageTable
from seealso.generation.parts import Generation
from seealso.links.predictor.features import examine_page
from seealso.links.predictor.site_arrays import SiteArrays, site_arrays
from seealso.models import exposure
from seealso.models.network import Network, logits
from seealso.progress import Progress, silent
from seealso.sparse.kernels import Array, allocating_kernel, variable
from seealso.sparse.top_k import best
from seealso.storage.snapshot import Snapshot

LOWEST_LOGIT = -8.5  # Odds of 1 in 5,000 that an author would link the two.

_TRAINED = Slot[bool](Lifetime.GENERATION)
_PLACES = 32  # Of each list, for balancing them.
_MOST_LIFT = 1.75
_LISTS_A_PARTITION = 2_000


class LinkRanker(NamedTuple):
    weights: Array
    outputs: Array
    typical: Array  # As `SiteArrays` had it at the build.
    exposure: Array  # Added to each built page's logit in every list.
    trained: Array  # Whether the site's own network beat the shipped one.

    @property
    def network(self) -> Network:
        return [self.weights, self.outputs]


_SHIPPED = Slot[LinkRanker](Lifetime.GENERATION)


def ranker_of(
    generation: Generation, snapshot: Snapshot, progress: Progress = silent
) -> LinkRanker:
    return on_first_use(
        generation, LinkRanker, partial(_learn, generation.folder, snapshot, progress)
    )


def shipped_ranker(generation: Generation) -> LinkRanker:
    """The ranker that needs no training. It does not balance lists."""

    def made() -> LinkRanker:
        from seealso.links.predictor.training import default_network

        typical = site_arrays(Generation(generation.folder)).typical
        weights, outputs = default_network()
        return LinkRanker(weights, outputs, typical, np.zeros(0, np.float32), np.array(False))

    return generation.cache.get(_SHIPPED, made)


def ranker_origin(generation: Generation) -> Literal["site", "default"]:
    """Whether the site has trained a ranker of its own. Asking this trains none."""
    cache = generation.cache
    if cache.peek(_TRAINED) is None and (ranker := stored(generation.folder, LinkRanker)):
        cache.put(_TRAINED, bool(ranker.trained))  # Reading the file again would be slow.
    return "site" if cache.peek(_TRAINED) else "default"


def _learn(folder: Path, snapshot: Snapshot, progress: Progress) -> LinkRanker:
    from seealso.links.predictor.training import default_network, train
    from seealso.workers import Workers

    own = train(snapshot, folder, progress)
    network, built = own or default_network(), Generation(folder)
    site, count = site_arrays(built), built.facts.pages
    partitions, parts = np.array_split(np.arange(count), 1 + count // _LISTS_A_PARTITION), []
    with Workers() as workers:
        for part in workers.map(workers.threads, partial(_best, built, site, network), partitions):
            parts.append(part)
            progress("Balancing the lists", len(parts), len(partitions))
    pages, scores = map(np.concatenate, zip(*parts, strict=True))
    lifts = exposure.balance(pages, scores, LOWEST_LOGIT, _MOST_LIFT)
    return LinkRanker(network[0], network[1], site.typical, lifts, np.array(own is not None))


def _best(
    built: Generation, site: SiteArrays, network: Network, asking: Array
) -> tuple[Array, Array]:
    """[list, place]: each page's best unlinked candidates, and their logits."""
    shape, recommendable = (len(asking), _PLACES), built[PageTable].recommendable
    pages, scores = np.zeros(shape, np.int32), np.full(shape, -np.inf, np.float32)
    for at, page in enumerate(asking.tolist()):
        found = examine_page(site, page, built.facts.large)
        _keep(found.pages, logits(network, found.features), recommendable, pages[at], scores[at])
    return pages, scores


@allocating_kernel
def _keep(found: Array, logit: Array, recommendable: Array, pages: Array, scores: Array) -> None:
    lowest = np.float32(LOWEST_LOGIT - _MOST_LIFT)
    for place in range(len(found)):
        logit[place] = (logit[place] - lowest) * recommendable[found[place]]
    found, heights = best(found, logit, variable(len(pages)))
    for place in range(len(found)):
        pages[place], scores[place] = found[place], heights[place] + lowest
