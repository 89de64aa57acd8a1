"""From a model's scores to a list: examples, filters, pins and paging."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from seealso.generation.parts import Query
from seealso.models.base import Model, Scored
from seealso.models.copies import Copies
from seealso.queries import ListOptions
from seealso.query.diversity import diverse
from seealso.query.filters import narrows
from seealso.signals.links import BOTH, OUT, linked
from seealso.signals.terms import Terms
from seealso.sparse.kernels import Array

# How many candidates the model is asked for, step by step, until the list is full. The steps do
# not depend on k, and each keeps what the last chose, so that paging neither repeats nor skips.
_REACHES = (16, 200, 2_000, 20_000)
_LINKED = {"out": OUT, "both": BOTH}
_UNLIKE_WEIGHT = 0.8
_FAILING_AT_THE_END = 8


class Question(NamedTuple):
    examples: list[Query]
    unlike: tuple[int, ...] = ()  # These are page numbers.
    pinned: tuple[int, ...] = ()
    left_out: tuple[int, ...] = ()
    weights: Array | None = None  # By page: what its score is multiplied by, once it is related.


class Ranked(NamedTuple):
    pages: list[int]
    scores: list[float]
    more: bool  # Whether a larger offset would give more.


def make_list(model: Model, question: Question, allowed: Array, options: ListOptions) -> Ranked:
    """List pages marked in `allowed`."""
    left_out = {example.page for example in question.examples} - {-1}
    left_out.update(question.unlike, question.left_out)
    if options.exclude_linked != "none":
        for example in question.examples:
            left_out.update(linked(example, _LINKED[options.exclude_linked]).tolist())
    found = _chosen(model, question, allowed, left_out, options)
    end = options.offset + options.k
    pages = list(found)[options.offset : end]
    if not options.diversity:
        pages.sort(key=found.__getitem__, reverse=True)
    return Ranked(pages, [found[page] for page in pages], len(found) > end)


def _chosen(
    model: Model, question: Question, allowed: Array, left_out: set[int], options: ListOptions
) -> dict[int, float]:
    """The score of each page that gets a slot, in the order in which they were chosen."""
    wanted, weights, narrowed = options.offset + options.k + 1, question.weights, narrows(options)
    floor = model.floor if options.min_score is None else options.min_score
    pinned = [page for page in question.pinned if allowed[page] and page not in left_out]
    found = dict.fromkeys(pinned, 1.0)
    # A filter often leaves enough of the stored list. A weight may raise a page from beyond it.
    wide = narrowed and model.reranks and (options.scope or not model.ends_at_floor)
    for reach in _REACHES[bool(wide) or weights is not None :]:
        widened = reach > _REACHES[0] or not model.reranks
        stored = model.stores_lists and not widened and not options.exact
        # A page is not in its own stored list, which spares the usual request a copy of the mask.
        if not (stored and len(question.examples) == 1 and left_out == {question.examples[0].page}):
            allowed = allowed.copy()
            allowed[list(left_out)] = False
        pages, scores = _proposed(model, question, reach, allowed, options.exact)
        high_enough = scores >= floor if floor > 0 or not model.floor else scores > 0
        passing = high_enough.tolist().count(True)  # They come best first.
        new = Scored(pages[:passing], scores[:passing])
        if weights is not None:
            new = Scored(new.pages, new.scores * weights[new.pages]).best_first()
        found = _extended(model, found, new, wanted, options)
        ended = model.ends_at_floor and len(pages) - passing >= _FAILING_AT_THE_END
        ended = ended and (widened or not narrowed)  # A filter's own candidates come next.
        if len(found) >= wanted or ended or (widened and passing < reach // 2):
            break
    return found | dict.fromkeys(pinned, max(found.values())) if pinned else found


def _proposed(model: Model, question: Question, reach: int, allowed: Array, exact: bool) -> Scored:
    lists = [model.propose(example, reach, allowed, exact) for example in question.examples]
    if len(lists) == 1 and not question.unlike:
        return model.adjusted(question.examples[0], lists[0], allowed)
    pages = np.unique(np.concatenate([found.pages[: 4 * reach] for found in lists]))
    scores = np.mean([model.score(example, pages) for example in question.examples], axis=0)
    if question.unlike:
        against = np.max(
            [model.score(model.generation.query(page), pages) for page in question.unlike], axis=0
        )
        scores = np.maximum(scores - _UNLIKE_WEIGHT * against, 0)
    return Scored(pages, scores).best_first()


def _extended(
    model: Model, kept: dict[int, float], new: Scored, wanted: int, options: ListOptions
) -> dict[int, float]:
    """Add pages of `new` to those kept, until there are `wanted`. Near copies share one slot."""
    both, held = new, len(kept)
    if kept:
        new = new.where(~np.isin(new.pages, list(kept)))
        earlier = np.array(list(kept.values()), new.scores.dtype)
        both = Scored(np.append(list(kept), new.pages), np.append(earlier, new.scores))
    pages, scores = both.pages.tolist(), both.scores.tolist()
    places: Sequence[int] = range(len(pages))
    if model.reranks and not options.keep_copies:  # The paper's models stay as it defines them.
        most = len(pages) if options.diversity else wanted
        firsts = model.generation[Copies].firsts(both.pages, most)
        places = sorted({*range(held), *firsts}) if held else firsts
    if options.diversity:
        distinct = both.where(np.array(places, int))
        spread = diverse(model.generation[Terms], distinct, held, wanted, options.diversity)
        return {pages[places[at]]: scores[places[at]] for at in spread}
    return {pages[at]: scores[at] for at in places[: max(wanted, held)]}
