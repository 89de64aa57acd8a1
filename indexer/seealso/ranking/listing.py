"""From a model's scores to a list: examples, filters, pins and paging."""

from typing import NamedTuple

import numpy as np

from seealso.graph import links
from seealso.queries import ListOptions
from seealso.ranking import paper
from seealso.ranking.blend import Blend
from seealso.ranking.generation import Generation
from seealso.ranking.model import NOTHING, Model, Scored
from seealso.ranking.picking import pick
from seealso.sparse.kernels import Array

MODELS: dict[str, type[Model]] = {
    "blend": Blend,
    "links": Blend,
    "trm": paper.Trm,
    "con": paper.Con,
    "bck": paper.Bck,
    "ref": paper.Ref,
    "rnd": paper.Rnd,
}
# A short list asks its model again for more. The steps do not depend on k, and each keeps what
# the last chose, so that pages of one list neither overlap nor skip.
_REACHES = (16, 200, 2_000, 20_000)
_LINKED = {"out": links.OUT, "both": links.BOTH}
_UNLIKE_WEIGHT = 0.8


class Question(NamedTuple):
    """All by page number."""

    examples: list[int]
    unlike: tuple[int, ...] = ()
    pinned: tuple[int, ...] = ()
    left_out: tuple[int, ...] = ()


class Answer(NamedTuple):
    found: Scored
    more: bool


def make_list(model: Model, question: Question, allowed: Array, options: ListOptions) -> Answer:
    """List pages marked in `allowed`, which is changed during the call."""
    out = [np.array([*question.examples, *question.unlike, *question.left_out], np.int32)]
    if options.exclude_linked != "none":
        adjacency, direction = model.generation.site.links, _LINKED[options.exclude_linked]
        out += [links.neighbours(adjacency, page, direction) for page in question.examples]
    barred = np.concatenate(out)
    before = allowed[barred]
    allowed[barred] = False
    try:
        found = _ranked(model, question, allowed, options)
    finally:
        allowed[barred] = before
    end = options.offset + options.k
    shown = found.where(slice(options.offset, end))
    if not options.diversity:
        shown = shown.where(np.argsort(-shown.scores, kind="stable"))
    return Answer(shown, len(found.pages) > end)


def narrows(options: ListOptions) -> bool:
    """Whether the options filter by what a page is, and so may pass few of its nearest pages."""
    return bool(
        options.categories
        or options.exclude_categories
        or options.targets
        or options.max_in_links is not None
    )


def _ranked(model: Model, question: Question, allowed: Array, options: ListOptions) -> Scored:
    wanted = options.offset + options.k + 1
    floor = model.floor if options.min_score is None else options.min_score
    pinned = np.array([page for page in question.pinned if allowed[page]], np.int32)
    found = Scored(pinned, np.ones(len(pinned), np.float32))
    for reach in _REACHES[narrows(options) and isinstance(model, Blend) :]:
        proposed = _proposed(model, question, reach, allowed, options.exact)
        passing = (proposed.scores >= floor) & ((proposed.scores > 0) | (model.floor == 0))
        new = proposed.where(passing)
        if len(found.pages):
            new = new.where(~np.isin(new.pages, found.pages))
        found = _picked(model.generation, found, new, wanted, options)
        widened = reach > _REACHES[0] or not isinstance(model, Blend)
        if len(found.pages) >= wanted or (widened and np.count_nonzero(passing) < reach // 2):
            break
    if len(pinned):
        found.scores[: len(pinned)] = found.scores.max()
    return found


def _proposed(model: Model, question: Question, reach: int, allowed: Array, exact: bool) -> Scored:
    lists = [model.propose(page, reach, allowed, exact) for page in question.examples]
    if len(lists) == 1 and not question.unlike:
        return lists[0]
    pages = np.unique(np.concatenate([found.pages[: 4 * reach] for found in lists]))
    scores = np.mean([model.score(page, pages) for page in question.examples], axis=0)
    if question.unlike:
        against = np.max([model.score(page, pages) for page in question.unlike], axis=0)
        scores = np.maximum(scores - _UNLIKE_WEIGHT * against, 0)
    return Scored(pages, scores).best_first()


def _picked(
    generation: Generation, kept: Scored, new: Scored, wanted: int, options: ListOptions
) -> Scored:
    if not len(new.pages):
        return kept if len(kept.pages) else NOTHING
    both = Scored(np.append(kept.pages, new.pages), np.append(kept.scores, new.scores))
    # The paper's models stay as it defines them.
    one_copy = options.model == "blend" and not options.keep_copies
    if not (one_copy or options.diversity):
        return both.where(slice(wanted))
    site, idf = generation.site, generation.lexicon.vocabulary.idf
    spread = float(options.diversity)
    return both.where(
        pick(
            site.vectors,
            site.words,
            site.titles,
            idf,
            *both,
            len(kept.pages),
            wanted,
            spread,
            one_copy,
        )
    )
