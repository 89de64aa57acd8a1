"""A study's answers, and what they say of the models."""

import json
import sqlite3
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from itertools import combinations
from statistics import fmean
from typing import NamedTuple

from seealso.storage.store import Store
from seealso.study import statistics
from seealso.study.statistics import Clusters
from seealso.study.studies import COMMON_SUBTEST, HIGHEST_RATING, LOWEST_RATING, Study, find_study

_ANSWERS = """
    SELECT reader.name, pair.key, pair.subtest, target_id, other_id, models, rating, time
    FROM study_readers AS reader
    JOIN study_answers AS answer ON answer.reader = reader.key
    JOIN study_pairs AS pair ON pair.key = answer.pair
    WHERE reader.study = ? ORDER BY reader.key, pair.key
"""


class Answer(NamedTuple):
    reader: str
    pair: int
    subtest: int
    target: str
    other: str
    models: tuple[str, ...]
    rating: int | None  # None is a skip.
    time: float  # Seconds since 1970.


@dataclass(frozen=True, slots=True)
class ModelResult:
    model: str
    mean: float | None  # Of the pairs' means: a pair counts once, however many readers rated it.
    low: float | None  # The 95 % interval, within the scale.
    high: float | None
    rated_pairs: int
    pairs: int
    per_title: float  # Recommendations for a target.


@dataclass(frozen=True, slots=True)
class Comparison:
    higher: str
    lower: str
    difference: float
    t: float
    degrees_of_freedom: int
    p: float
    p_adjusted: float  # By Holm's method, over all the comparisons.


@dataclass(frozen=True, slots=True)
class ReaderProgress:
    reader: str
    subtest: int
    rated: int
    skipped: int
    pairs: int


@dataclass(frozen=True, slots=True)
class Report:
    study: str
    targets: int
    pairs: int
    ratings: int
    skips: int
    models: tuple[ModelResult, ...]
    comparisons: tuple[Comparison, ...]  # Those that the ratings so far allow.
    agreement: (
        float | None
    )  # The mean of Spearman's rho between two readers, on the common subtest.
    reader_pairs: int  # How many correlations that mean is of.
    readers: tuple[ReaderProgress, ...]


def all_answers(store: Store, study: str | None = None) -> list[Answer]:
    with store.read() as snapshot:
        return _answers(snapshot.db, find_study(snapshot.db, study))


def make_report(store: Store, study: str | None = None) -> Report:
    with store.read() as snapshot:
        db = snapshot.db
        found = find_study(db, study)
        answers = _answers(db, found)
        pairs = db.execute(
            "SELECT subtest, models FROM study_pairs WHERE study = ?", (found.key,)
        ).fetchall()
        readers = db.execute(
            "SELECT name, subtest FROM study_readers WHERE study = ? ORDER BY key", (found.key,)
        ).fetchall()

    made = Counter(model for _, models in pairs for model in json.loads(models))
    sizes = Counter(subtest for subtest, _ in pairs)
    rated = Counter(answer.reader for answer in answers if answer.rating is not None)
    skipped = Counter(answer.reader for answer in answers if answer.rating is None)
    clusters = {model: _clusters(answers, model) for model in found.models}
    correlations = statistics.correlations(_common_ratings(answers))
    return Report(
        found.name,
        found.targets,
        found.pairs,
        rated.total(),
        skipped.total(),
        tuple(_result(m, clusters[m], made[m], found.targets) for m in found.models),
        _comparisons(clusters),
        fmean(correlations) if correlations else None,
        len(correlations),
        tuple(
            ReaderProgress(
                name, own, rated[name], skipped[name], sum(sizes[s] for s in {COMMON_SUBTEST, own})
            )
            for name, own in readers
        ),
    )


def _answers(db: sqlite3.Connection, study: Study) -> list[Answer]:
    return [
        Answer(reader, pair, subtest, target, other, tuple(json.loads(models)), *given)
        for reader, pair, subtest, target, other, models, *given in db.execute(
            _ANSWERS, (study.key,)
        )
    ]


def _clusters(answers: list[Answer], model: str) -> Clusters:
    ratings: dict[tuple[str, int], list[int]] = defaultdict(list)
    for answer in answers:
        if answer.rating is not None and model in answer.models:
            ratings[answer.target, answer.pair].append(answer.rating)
    clusters = defaultdict(list)
    for (target, _), of_pair in ratings.items():
        clusters[target].append(fmean(of_pair))
    return dict(clusters)


def _common_ratings(answers: list[Answer]) -> list[dict[int, int]]:
    by_reader: dict[str, dict[int, int]] = defaultdict(dict)
    for answer in answers:
        if answer.rating is not None and answer.subtest == COMMON_SUBTEST:
            by_reader[answer.reader][answer.pair] = answer.rating
    return list(by_reader.values())


def _result(model: str, clusters: Clusters, pairs: int, targets: int) -> ModelResult:
    mean, margin = statistics.mean(clusters), statistics.margin(clusters)
    low = high = None
    if mean is not None and margin is not None:
        low, high = (
            max(mean - margin, float(LOWEST_RATING)),
            min(mean + margin, float(HIGHEST_RATING)),
        )
    rated = sum(map(len, clusters.values()))
    return ModelResult(model, mean, low, high, rated, pairs, pairs / targets)


def _comparisons(clusters: dict[str, Clusters]) -> tuple[Comparison, ...]:
    means = {m: mean for m, of in clusters.items() if (mean := statistics.mean(of)) is not None}
    found = [
        Comparison(higher, lower, means[higher] - means[lower], *test, p_adjusted=1.0)
        for higher, lower in combinations(sorted(means, key=lambda model: -means[model]), 2)
        if (test := statistics.t_test(clusters[higher], clusters[lower]))
    ]
    adjusted = statistics.holm([comparison.p for comparison in found])
    return tuple(replace(one, p_adjusted=p) for one, p in zip(found, adjusted, strict=True))
