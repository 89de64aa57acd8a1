"""From a model's scores to a list: examples, filters, pins and paging."""

from typing import NamedTuple

import numpy as np

from seealso.generation.parts import Query
from seealso.models.base import NOTHING, Model, Scored
from seealso.models.copies import Copies
from seealso.queries import ListOptions
from seealso.query.diversity import diverse
from seealso.query.filters import narrows
from seealso.signals.links import BOTH, OUT, linked
from seealso.signals.terms import Terms
from seealso.sparse.kernels import Array

# A short list asks its model again for more. The steps do not depend on k, and each keeps what
# the last chose, so that pages of one list neither overlap nor skip.
_REACHES = (16, 200, 2_000, 20_000)
_LINKED = {"out": OUT, "both": BOTH}
_UNLIKE_WEIGHT = 0.8
FAILING_AT_THE_END = 8


class Question(NamedTuple):
    examples: list[Query]
    unlike: tuple[int, ...] = ()  # These are page numbers.
    pinned: tuple[int, ...] = ()
    left_out: tuple[int, ...] = ()
    weights: Array | None = None  # By page: what its score is multiplied by, once it is related.


class Answer(NamedTuple):
    found: Scored
    more: bool


def make_list(model: Model, question: Question, allowed: Array, options: ListOptions) -> Answer:
    """List pages marked in `allowed`."""
    left_out = [example.page for example in question.examples if example.page >= 0]
    left_out += [*question.unlike, *question.left_out]
    if options.exclude_linked != "none":
        for example in question.examples:
            left_out += linked(example, _LINKED[options.exclude_linked]).tolist()
    if left_out:
        allowed = allowed.copy()
        allowed[left_out] = False
    found = _ranked(model, question, allowed, options)
    end = options.offset + options.k
    shown = found.where(slice(options.offset, end))
    if not options.diversity:
        shown = shown.where((-shown.scores).argsort(kind="stable"))
    return Answer(shown, len(found.pages) > end)


def _ranked(model: Model, question: Question, allowed: Array, options: ListOptions) -> Scored:
    wanted = options.offset + options.k + 1
    floor = model.floor if options.min_score is None else options.min_score
    found, pinned = NOTHING, [page for page in question.pinned if allowed[page]]
    if pinned:
        found = Scored(np.array(pinned, np.int32), np.ones(len(pinned), np.float32))
    weights = question.weights
    # A filter often leaves enough of the stored list. A weight may raise a page from beyond it.
    wide = narrows(options) and model.reranks and (options.scope or not model.ends_at_floor)
    for reach in _REACHES[bool(wide) or weights is not None :]:
        proposed = _proposed(model, question, reach, allowed, options.exact)
        passing = proposed.scores >= floor if floor > 0 or not model.floor else proposed.scores > 0
        new = proposed.where(passing)
        if weights is not None:
            new = Scored(new.pages, new.scores * weights[new.pages]).best_first()
        if len(found.pages):
            new = new.where(~np.isin(new.pages, found.pages))
        found = _picked(model, found, new, wanted, options)
        if len(found.pages) >= wanted:
            break
        widened = reach > _REACHES[0] or not model.reranks
        failing = len(passing) - int(np.count_nonzero(passing))
        ended = model.ends_at_floor and failing >= FAILING_AT_THE_END
        ended = ended and (widened or not narrows(options))  # A filter's own candidates come next.
        if ended or (widened and passing.sum() < reach // 2):
            break
    if pinned:
        found.scores[: len(pinned)] = found.scores.max()
    return found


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


def _picked(model: Model, kept: Scored, new: Scored, wanted: int, options: ListOptions) -> Scored:
    if not len(new.pages):
        return kept if len(kept.pages) else NOTHING
    both, held = new, len(kept.pages)
    if held:
        both = Scored(np.append(kept.pages, new.pages), np.append(kept.scores, new.scores))
    if model.reranks and not options.keep_copies:  # The paper's models stay as it defines them.
        firsts = model.generation[Copies].firsts(both.pages)
        if len(firsts) < len(both.pages):
            both = both.where(np.array([*range(held), *(at for at in firsts if at >= held)]))
    if options.diversity:
        terms = model.generation[Terms]
        return both.where(diverse(terms, both, held, wanted, options.diversity))
    return both.where(slice(wanted))
