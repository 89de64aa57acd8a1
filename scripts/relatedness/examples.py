"""What the ranker learns from: a site's candidates, their inputs and how related they are."""

import csv
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.pooled_labels import read_labels
from seealso.generation.parts import Query
from seealso.models.blend.features import features_of, pairs_in
from seealso.models.blend.inputs import INPUTS, inputs_of
from seealso.models.blend.neighbours import Neighbours
from seealso.query.reader import Reader
from seealso.storage.reads.page_facts import opening, visible_ids

GAINS = {1: 0.0, 2: 0.15, 3: 0.6, 4: 1.0}
UNJUDGED = -1.0
_PLACES, _IDEAL_PLACES, _RANDOM_PAGES = 104, 10, 4
_MOST_LISTS = 2_000
_DRAFT_CHARACTERS = (0, 300)  # After the title.


class Judgements(NamedTuple):
    gains: dict[str, dict[str, float]]  # By the ids of a page and of its candidate.
    graded: bool  # Model-labelled from 1 to 4; otherwise editors' lists, which leave much out.


class Examples(NamedTuple):
    site: str
    encoder: str
    kind: str  # "editors", "pools", "drafts" or "small"
    inputs: np.ndarray  # [list, place, input]
    pages: np.ndarray  # [list, place]; -1 is an empty place.
    proposed: np.ndarray  # Whether the candidate is one that a query would rank.
    gains: np.ndarray
    all_gains: np.ndarray  # [list, place] of the ideal list.


def read_judgements(site: Path) -> Judgements:
    gains: dict[str, dict[str, float]] = defaultdict(dict)
    if graded := read_labels(site.name):
        for page, labels in graded.items():
            gains[page] = {other: GAINS[label] for other, label in labels.items()}
    else:
        with (site / "pairs.csv").open(encoding="utf-8", newline="") as lines:
            for page, other, _ in list(csv.reader(lines))[1:]:
                gains[page][other] = 1.0
    return Judgements(gains, bool(graded))


def site_examples(reader: Reader, site: str, encoder: str, judged: Judgements) -> list[Examples]:
    rng = np.random.default_rng(0)
    number_of = {page: reader.number(key) for key, page in visible_ids(reader.snapshot).items()}
    gains = {
        number_of[page]: {number_of[to]: gain for to, gain in own.items() if to in number_of}
        for page, own in judged.gains.items()
        if page in number_of
    }
    asked = rng.permutation(sorted(gains))[:_MOST_LISTS].tolist()

    def examples(kind: str, queries: list[tuple[Query, dict[int, float]]]) -> Examples:
        lists = [_list(reader, query, known, judged.graded, rng) for query, known in queries]
        return Examples(site, encoder, kind, *map(np.array, zip(*lists, strict=True)))

    pages = [(reader.generation.query(page), gains[page]) for page in asked]
    if not judged.graded:
        return [examples("editors", pages)]
    # A free text has no title, links or categories. It should find its page, and its like.
    drafts = [
        (
            reader.draft(f"{title.title} {opening(reader.snapshot, key, size)}"),
            gains[page] | {page: 1.0},
        )
        for page, key, title in zip(
            asked, reader.table.keys[asked].tolist(), reader.titles(asked), strict=True
        )
        for size in _DRAFT_CHARACTERS
    ]
    return [examples("pools", pages), examples("drafts", drafts)]


def _list(
    reader: Reader, query: Query, known: dict[int, float], graded: bool, rng: np.random.Generator
) -> tuple:
    (pool,) = reader.generation[Neighbours].pools_of(query)
    own = (pool[pool > 0] - 1).tolist()
    ideal = sorted([*known.values(), *[0.0] * _IDEAL_PLACES], reverse=True)[:_IDEAL_PLACES]
    chosen = own
    if graded:  # A random page is taken as unrelated, which shows the ranker where scores end.
        drawn = set(rng.choice(len(reader.table.keys), _RANDOM_PAGES).tolist()) - {*own, query.page}
        known = dict.fromkeys(drawn, 0.0) | known
        chosen = list(dict.fromkeys([*own, *known]))[:_PLACES]
    pages = np.full(_PLACES if graded else len(pool), -1, np.int32)
    pages[: len(chosen)] = chosen
    pairs = pairs_in(query, pages[None])
    inputs = np.zeros((len(pages), len(INPUTS)), np.float16)
    inputs[: len(chosen)] = inputs_of(
        reader.generation, pairs, features_of(reader.generation, pairs)
    )
    gains = np.array([known.get(page, UNJUDGED) for page in pages.tolist()], np.float32)
    return inputs, pages, np.arange(len(pages)) < len(own), gains, np.array(ideal)
