"""How links and default recommendations are spread over the site."""

import numpy as np

from seealso.evaluation.model_lists import most_recommended, times_shown
from seealso.evaluation.report import FINDINGS_NAMED, LIST_LENGTH, Health, InLinkBand
from seealso.evaluation.sampler import Sampler
from seealso.progress import Progress
from seealso.queries import ListOptions
from seealso.query.reader import Reader
from seealso.signals.links import Links
from seealso.sparse.kernels import Array
from seealso.storage.reads.page_facts import visible_ids

# A page may stand in this share of the lists, within these bounds. The average page is in ten.
_FAIR_SHARE, _FAIR_LISTS = 0.04, (25, 100)
_STRONG_SCORE = 0.5
_BAND_STARTS = np.array([0, 1, 2, 3, *(k * 10**e + 1 for e in range(9) for k in (5, 10, 20))])


def check_health(reader: Reader, sampler: Sampler, progress: Progress) -> Health:
    table, ids = reader.table, visible_ids(reader.snapshot)
    keys = np.array(list(ids), np.int64)
    number_of = dict(zip(ids.values(), table.numbers_of(keys).tolist(), strict=True))
    asked = sampler.some(keys, sampler.lists_of("blend", len(keys))).tolist()
    complete, options = len(asked) == len(keys), ListOptions(k=LIST_LENGTH)

    lists: list[list[int]] = []
    strong = 0
    for key in asked:
        progress("Reading the default lists", len(lists), len(asked))
        shown = reader.related([key], options).related
        lists.append([number_of[page.id] for page in shown])
        strong += bool(shown) and shown[0].score >= _STRONG_SCORE
    times = times_shown(lists, len(table.keys))
    hubs = int(np.count_nonzero(times > np.clip(_FAIR_SHARE * len(lists), *_FAIR_LISTS)))
    empty = reader.numbers(key for key, shown in zip(asked, lists, strict=True) if not shown)
    bare = [page for page in empty if table.recommendable[page]]

    never = np.flatnonzero((times == 0) & table.recommendable & complete)
    longest = never[np.argsort(-table.lengths[never], kind="stable")]
    return Health(
        in_link_bands(reader.generation[Links].in_links[table.shown]),
        len(lists),
        most_recommended(reader, times, len(lists), complete),
        len(never) if complete else None,
        tuple(reader.titles(longest[:FINDINGS_NAMED])),
        most_recommended(reader, times, len(lists), complete, hubs),
        round(len(bare) * len(keys) / max(len(asked), 1)),
        tuple(reader.titles(bare[:FINDINGS_NAMED])),
        round(strong / max(len(lists), 1), 4),
    )


def in_link_bands(in_links: Array) -> tuple[InLinkBand, ...]:
    """0, 1, 2, 3 to 5, 6 to 10, 11 to 20 and so on, up to the most linked page."""
    counts = np.bincount(np.searchsorted(_BAND_STARTS, in_links, "right") - 1).tolist()
    starts = _BAND_STARTS.tolist()
    return tuple(InLinkBand(starts[at], starts[at + 1] - 1, n) for at, n in enumerate(counts))
