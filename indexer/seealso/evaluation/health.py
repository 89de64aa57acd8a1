"""How links and default recommendations are spread over the site."""

import numpy as np

from seealso.evaluation.lists import most_recommended, times_shown
from seealso.evaluation.report import LIST_LENGTH, Health, InLinkBand
from seealso.evaluation.sampling import Sampler
from seealso.live.answering import Answerer
from seealso.live.looking_up import keys_of, page_ids
from seealso.progress import Progress
from seealso.queries import ListOptions
from seealso.sparse.kernels import Array
from seealso.storage.snapshot import Snapshot

_NEVER_RECOMMENDED_NAMED = 100
_BAND_STARTS = np.array([0, 1, 2, 3, *(k * 10**e + 1 for e in range(9) for k in (5, 10, 20))])


def check_health(
    snapshot: Snapshot, answerer: Answerer, sampler: Sampler, progress: Progress
) -> Health:
    generation, site = answerer.generation, answerer.generation.site
    ids = page_ids(snapshot, generation, only_targets=False)
    keys = np.array(keys_of(snapshot, ids), np.int64)
    number_of = dict(zip(ids, generation.numbers(keys).tolist(), strict=True))
    asked = sampler.some(keys, sampler.lists_of("blend", len(keys))).tolist()
    complete, options = len(asked) == len(keys), ListOptions(k=LIST_LENGTH)

    lists: list[list[int]] = []
    for key in asked:
        progress("Reading the default lists", len(lists), len(asked))
        shown = answerer.related(snapshot, [key], options).related
        lists.append([number_of[page.id] for page in shown])
    times = times_shown(lists, len(site.pages))

    never = np.flatnonzero((times == 0) & generation.roster.recommendable & complete)
    longest = never[np.argsort(-site.pages["length"][never], kind="stable")]
    return Health(
        in_link_bands(site.pages["in_links"][site.shown]),
        len(lists),
        most_recommended(snapshot, answerer, times, len(lists), complete),
        len(never) if complete else None,
        tuple(answerer.titles(snapshot, longest[:_NEVER_RECOMMENDED_NAMED])),
    )


def in_link_bands(in_links: Array) -> tuple[InLinkBand, ...]:
    """0, 1, 2, 3 to 5, 6 to 10, 11 to 20 and so on, up to the most linked page."""
    counts = np.bincount(np.searchsorted(_BAND_STARTS, in_links, "right") - 1).tolist()
    starts = _BAND_STARTS.tolist()
    return tuple(InLinkBand(starts[at], starts[at + 1] - 1, n) for at, n in enumerate(counts))
