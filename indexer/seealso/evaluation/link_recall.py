"""The hidden-link test: does a model find again what the site's authors linked?"""

from dataclasses import replace

import numpy as np

from seealso.evaluation import intervals
from seealso.evaluation.held_out_links import HeldOut
from seealso.evaluation.model_lists import ModelLists, most_recommended, times_shown
from seealso.evaluation.report import (
    LIST_LENGTH,
    TAIL_IN_LINKS,
    Estimate,
    HiddenLinks,
    ModelOnHiddenLinks,
)
from seealso.evaluation.sampler import Sampler
from seealso.links.predictor.hidden_links import partners
from seealso.links.predictor.ranker import ranker_of
from seealso.progress import Progress
from seealso.queries import MODELS, ListOptions, ModelName
from seealso.query.reader import Reader
from seealso.signals.links import Links
from seealso.sparse import rows
from seealso.sparse.kernels import Array

NEIGHBOURS_ASKED = 20  # Where lists are sampled, an orphan is sought in this many near lists.


def run_hidden_links(held_out: HeldOut, sampler: Sampler, progress: Progress) -> HiddenLinks:
    models = {str(model): _test(held_out, model, sampler, progress) for model in MODELS}
    trained = ranker_of(held_out.reader.generation, held_out.reader.snapshot).trained
    return HiddenLinks(len(held_out.hidden), "site" if trained else "default", models)


def _test(
    held_out: HeldOut, model: ModelName, sampler: Sampler, progress: Progress
) -> ModelOnHiddenLinks:
    reader = held_out.reader
    in_links, recommendable = reader.generation[Links].in_links, reader.table.recommendable
    count = len(in_links)
    most = sampler.lists_of(model, count)
    complete = most == count
    options = ListOptions(k=LIST_LENGTH, model=model, exclude_linked="both")
    list_of = ModelLists(reader, options)

    lists: list[list[int]] = []
    for page in sampler.some(np.arange(count), most).tolist():
        progress(f"Listing with {model}", len(lists), most)
        lists.append(list_of(page))
    times = times_shown(lists, count)

    sought = partners(held_out.hidden, count)
    sought = rows.where(sought, recommendable[sought.cells["id"]])
    asking = sampler.some(np.flatnonzero(rows.lengths(sought)), most)
    recall, tail = _recalls(list_of, asking, rows.take(sought, asking), in_links)

    orphans = np.flatnonzero((in_links == 0) & recommendable)
    if complete:
        reached = times[orphans] > 0
    else:
        asked = sampler.some(orphans, sampler.orphans)
        reached = (times[asked] > 0) | _shown_nearby(reader, options, list_of, asked)
    return ModelOnHiddenLinks(
        recall,
        tail,
        intervals.mean(reached, len(reached) == len(orphans)),
        intervals.mean(np.array([not shown for shown in lists]), complete),
        most_recommended(reader, times, len(lists), complete),
        sampled=not complete,
    )


def _recalls(
    list_of: ModelLists, asking: Array, sought: rows.Rows, in_links: Array
) -> tuple[Estimate | None, Estimate | None]:
    """Recall and tail recall. An interval counts a pair once, as its two ends fare alike."""
    if not len(asking):
        return None, None
    owners = rows.owners(sought)
    ends = np.column_stack([asking[owners], sought.cells["id"]])
    found = np.array([partner in list_of(page) for page, partner in ends.tolist()])
    by_page = np.bincount(owners, found) / np.minimum(rows.lengths(sought), LIST_LENGTH)
    independent = min(len(asking), _distinct(ends))
    recall = intervals.share(float(by_page.mean()), len(asking), independent)
    tail = in_links[ends[:, 1]] <= TAIL_IN_LINKS
    if not tail.any():
        return recall, None
    return recall, intervals.share(
        float(found[tail].mean()), int(tail.sum()), _distinct(ends[tail])
    )


def _distinct(pairs: Array) -> int:
    return len(np.unique(np.sort(pairs, axis=1), axis=0))


def _shown_nearby(reader: Reader, options: ListOptions, list_of: ModelLists, pages: Array) -> Array:
    """Whether a page's nearest pages show it. A sample of lists would miss nearly every page."""
    nearest = ModelLists(reader, replace(options, k=NEIGHBOURS_ASKED, keep_copies=True))
    shown = [any(page in list_of(other) for other in nearest(page)) for page in pages.tolist()]
    return np.array(shown, bool)
