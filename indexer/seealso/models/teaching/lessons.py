"""Editors' lists as lessons: each page's candidates as they would be if it had no list."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from seealso.generation.pages import PageTable, Tokens, Words
from seealso.generation.parts import Batch, Generation, Part, Query
from seealso.generation.updates import catch_up
from seealso.generation.without_links import without_words
from seealso.models.blend.features import features_of, in_scope
from seealso.models.blend.graph import NeighbourGraph
from seealso.models.blend.inputs import inputs_of
from seealso.models.blend.ranker import NOTHING_IN_COMMON, in_steps, shipped_logits
from seealso.models.teaching.lists import PAIR_FEATURES, EditorsLists, Verdicts
from seealso.signals import SIGNALS
from seealso.signals.base import Pairs
from seealso.signals.plain_terms import PlainTerms
from seealso.sparse.kernels import Array
from seealso.storage.reads.corpus import Corpus, read_corpus
from seealso.storage.reads.editors_lists import only_listed_links
from seealso.storage.snapshot import Snapshot

FOLDS = 5
LIST_CLUES = 14
_PLACES = 64
_OF_THE_PAIR = slice(1, 1 + PAIR_FEATURES)
_MOST_LIFT, _MOST_LIFT_BY_LISTS = np.float32(1.25), np.float32(5)
_AS_NUMBER = np.array([1 << 32, 1])
_DESCRIBING: tuple[type[Part], ...] = (PageTable, Tokens, Words, PlainTerms, *SIGNALS)


class Lessons(NamedTuple):
    """One for each page. Most are [lesson, place], with the shipped ranker's best first."""

    clues: Array  # [lesson, place, clue]
    logits: Array  # -inf in an empty place.
    written: Array  # Whether the page's verdicts have the candidate so.
    good: Array
    bad: Array
    wanted: Array  # [lesson]: how many pages it has written or good, among the candidates or not.


def graph_candidates(query: Query, with_lists: bool) -> tuple[Array, Array]:
    """For each, the place of its asking page in the query, and the candidate."""
    site = query.source

    def find(some: Query, allowed: Array) -> list[Array]:
        listed = site[EditorsLists].candidates(some, allowed) if with_lists else []
        return site[NeighbourGraph].candidates(some, allowed) + listed

    return in_scope(site, query, find)


def clues_of(generation: Generation, pairs: Pairs, inputs: Array, logits: Array) -> Array:
    """[pair, clue]: the shipped logit, what the site's lists say, and the ranker's inputs.

    What lists say comes once more, weighted by the score, as it may count only for likely pairs.
    """
    by_lists, scores = generation[EditorsLists].features(pairs).T, 0.5 + np.tanh(logits / 2) / 2
    return np.column_stack([logits, by_lists, by_lists * scores[:, None], scores, inputs])


def corrected(clues: Array, weights: Array) -> Array:
    """The weights have seen only likely pairs, and must not make an unrelated one look related."""
    is_listed = clues[..., _OF_THE_PAIR].any(axis=-1)
    highest = clues[..., 0] + np.where(is_listed, _MOST_LIFT_BY_LISTS, _MOST_LIFT)
    return np.minimum(np.vecdot(clues, weights[:-1]) + weights[-1], highest)


def lessons_of(batch: Batch, verdicts: Verdicts, listed: Array, most: int) -> Lessons | None:
    """A fifth of the lists is taken away at a time, and the others are there to go by.

    None if no candidate has a verdict.
    """
    labelled = np.random.default_rng(0).permutation(verdicts.pages)
    size, found = -(-len(labelled) // FOLDS), list[tuple[Array, ...]]()
    labelled, links = labelled[:most], only_listed_links(batch.snapshot, listed)
    for start in range(0, len(labelled), size):
        batch.progress("Learning from the site's lists", start, len(labelled))
        pages = np.sort(labelled[start : start + size])
        site = _without_lists(batch, verdicts, pages, links)
        found += _lessons(site.query(pages), verdicts)
        site.close()
    lessons = Lessons(*map(np.array, zip(*found, strict=True)))
    return lessons if (lessons.written | lessons.good | lessons.bad).any() else None


def _without_lists(batch: Batch, verdicts: Verdicts, pages: Array, links: Array) -> Generation:
    """A second mapping of the generation, in which these pages have given no verdict."""
    site, keys = Generation(batch.source.folder), batch.corpus.keys
    writers = keys[np.intersect1d(pages, verdicts.written[:, 0])]
    links = links[np.isin(links[:, 0], writers) & np.isin(links[:, 1], keys)]
    ends = np.unique(links).tolist()  # A listed page's own rows would tell of the list, too.
    catch_up(_DESCRIBING, site, batch.snapshot, ends, partial(_without, links))
    others = Verdicts(*(pairs[~np.isin(pairs[:, 0], pages)] for pairs in verdicts))
    vars(site[EditorsLists]).update(others.tables(len(keys)))
    return site


def _without(links: Array, snapshot: Snapshot, keys: list[int]) -> Corpus:
    corpus = without_words(snapshot, read_corpus(snapshot, keys), links, lambda ids: ids)
    is_gone = np.isin(corpus.links @ _AS_NUMBER, links @ _AS_NUMBER)
    return corpus._replace(links=corpus.links[~is_gone])


def _lessons(query: Query, verdicts: Verdicts) -> Iterator[tuple[Array, ...]]:
    site, (asking, others) = query.source, graph_candidates(query, with_lists=True)
    pairs = Pairs(query.some(asking), others)
    features = features_of(site, pairs)
    inputs = inputs_of(site, pairs, features)
    logits = shipped_logits(features, inputs)
    related = in_steps(features, logits) > NOTHING_IN_COMMON
    # The place -1 is an empty one.
    clues = np.pad(clues_of(site, pairs, inputs, logits), ((0, 1), (0, 0)))
    logits, others = np.append(logits, np.float32(-np.inf)), np.append(others, -1)
    for at, page in enumerate(query.pages):
        own = np.arange(*asking.searchsorted([at, at + 1]))
        own = own[related[own]]
        best = own[np.argsort(-logits[own], kind="stable")[:_PLACES]]
        best = np.append(best, np.full(_PLACES - len(best), -1))
        named = [kind[slice(*kind[:, 0].searchsorted([page, page + 1])), 1] for kind in verdicts]
        marks = ((others[best, None] == each).any(axis=1) for each in named)
        yield clues[best], logits[best], *marks, np.array(len(np.union1d(*named[:2])))
