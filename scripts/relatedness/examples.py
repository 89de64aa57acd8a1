"""What the ranker learns from: a site's candidates, their inputs and how related they are."""

import csv
import json
from collections import defaultdict
from collections.abc import Iterable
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
_MOST_LISTS = 1_200
_DRAFT_CHARACTERS = (0, 300)  # After the title.

Gains = dict[str, dict[str, float]]


class Judgements(NamedTuple):
    gains: Gains  # By the ids of a page and of its candidate.
    graded: bool  # Model-labelled from 1 to 4; otherwise editors' lists, which leave much out.


class Examples(NamedTuple):
    site: str
    encoder: str
    kind: str  # One of those in `fit.LESSONS`.
    inputs: np.ndarray  # [list, place, input]
    pages: np.ndarray  # [list, place]; -1 is an empty place.
    proposed: np.ndarray  # Whether the candidate is one that a query would rank.
    gains: np.ndarray
    all_gains: np.ndarray  # [list, place] of the ideal list.


def read_judgements(site: Path) -> Judgements:
    gains: Gains = defaultdict(dict)
    if graded := read_labels(site.name):
        for page, labels in graded.items():
            gains[page] = {other: GAINS[label] for other, label in labels.items()}
    elif (site / "pairs.csv").exists():
        with (site / "pairs.csv").open(encoding="utf-8", newline="") as lines:
            for page, other, _ in list(csv.reader(lines))[1:]:
                gains[page][other] = 1.0
    return Judgements(gains, bool(graded))


def read_questions(site: Path) -> list[tuple[str, list[str]]]:
    """Each question by its title and then whole, with the ids of its duplicates."""
    lines = (site / "asked.jsonl").read_text().splitlines() if any(site.glob("asked.*")) else []
    return [
        (text, asked["same"])
        for asked in map(json.loads, lines)
        for text in (asked["title"], f"{asked['title']}\n{asked['text']}")
    ]


class Gatherer:
    """Makes the examples of one index."""

    def __init__(self, reader: Reader, site: str, encoder: str) -> None:
        self._reader, self._site, self._encoder = reader, site, encoder
        self._rng = np.random.default_rng(0)
        pages = visible_ids(reader.snapshot).items()
        self._number_of = {page: reader.number(key) for key, page in pages}

    def of_pages(self, judged: Judgements, prefix: str = "") -> list[Examples]:
        reader, known = self._reader, sorted(judged.gains.keys() & self._number_of.keys())
        asked = self._rng.permutation(known)[:_MOST_LISTS].tolist()
        numbers = [self._number_of[page] for page in asked]
        pages = zip(
            map(reader.generation.query, numbers), map(judged.gains.get, asked), strict=True
        )
        if not judged.graded:
            return self._examples("editors", pages, graded=False)
        # A free text has no title, links or categories. It should find its page, and its like.
        drafts = (
            (
                reader.draft(f"{title.title} {opening(reader.snapshot, key, size)}"),
                judged.gains[title.id] | {title.id: 1.0},
            )
            for key, title in zip(
                reader.table.keys[numbers].tolist(), reader.titles(numbers), strict=True
            )
            for size in _DRAFT_CHARACTERS
        )
        found = self._examples(f"{prefix}pools", pages, graded=True)
        return found + self._examples(f"{prefix}drafts", drafts, graded=True)

    def of_questions(self, questions: list[tuple[str, list[str]]]) -> list[Examples]:
        asked = ((self._reader.draft(text), dict.fromkeys(same, 1.0)) for text, same in questions)
        return self._examples("questions", asked, graded=False)

    def of_strays(self, texts: list[str]) -> list[Examples]:
        """Texts on another subject, to which no page is an answer."""
        found = self._examples("strays", ((self._reader.draft(text), {}) for text in texts), False)
        return [each._replace(gains=np.zeros_like(each.gains)) for each in found]

    def _examples(
        self, kind: str, queries: Iterable[tuple[Query, dict[str, float]]], graded: bool
    ) -> list[Examples]:
        lists = [self._list(query, known, graded) for query, known in queries]
        columns = map(np.array, zip(*lists, strict=True))
        return [Examples(self._site, self._encoder, kind, *columns)] if lists else []

    def _list(self, query: Query, by_id: dict[str, float], graded: bool) -> tuple:
        generation, number_of = self._reader.generation, self._number_of
        known = {number_of[page]: gain for page, gain in by_id.items() if page in number_of}
        (pool,) = generation[Neighbours].pools_of(query)
        chosen = own = (pool[pool > 0] - 1).tolist()
        ideal = sorted([*known.values(), *[0.0] * _IDEAL_PLACES], reverse=True)[:_IDEAL_PLACES]
        if graded:  # A random page is taken as unrelated, which shows the ranker where scores end.
            drawn = set(self._rng.choice(len(number_of), _RANDOM_PAGES).tolist())
            known = dict.fromkeys(drawn - {*own, query.page}, 0.0) | known
            chosen = list(dict.fromkeys([*own, *known]))[:_PLACES]
        pages = np.full(_PLACES if graded else len(pool), -1, np.int32)
        pages[: len(chosen)] = chosen
        pairs = pairs_in(query, pages[None])
        inputs = np.zeros((len(pages), len(INPUTS)), np.float16)
        inputs[: len(chosen)] = inputs_of(generation, pairs, features_of(generation, pairs))
        gains = np.array([known.get(page, UNJUDGED) for page in pages.tolist()], np.float32)
        return inputs, pages, np.arange(len(pages)) < len(own), gains, np.array(ideal)
