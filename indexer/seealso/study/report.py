"""A study's answers, and what they say of the models."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from itertools import combinations
from statistics import fmean

from seealso.index import Index, engine_of
from seealso.storage.study import Answer, StudyTables
from seealso.study import statistics
from seealso.study.statistics import Clusters
from seealso.study.studies import COMMON_SUBTEST, HIGHEST_RATING, LOWEST_RATING, find_study


@dataclass(frozen=True, slots=True)
class ModelResult:
    model: str
    mean: float | None  # Of the pairs' means: a pair counts once, however many readers rated it.
    low: float | None  # The 95 % interval, within the scale.
    high: float | None
    rated_pairs: int
    pairs: int
    per_title: float  # The mean number of recommendations for a target.


@dataclass(frozen=True, slots=True)
class RatingDifference:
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
    pairs: int  # Those that the reader is shown or has answered.


@dataclass(frozen=True, slots=True)
class StudyReport:
    study: str
    targets: int
    pairs: int  # Those that can be rated or have been.
    withdrawn: int  # Pairs that nobody had answered when one of their pages was hidden or deleted.
    ratings: int
    skips: int
    models: tuple[ModelResult, ...]
    comparisons: tuple[RatingDifference, ...]  # Those that the ratings so far allow.
    agreement: float | None  # Spearman's rho between two readers of the common subtest, averaged.
    reader_pairs: int  # The number of correlations in that mean.
    readers: tuple[ReaderProgress, ...]


def all_answers(index: Index, study: str | None = None) -> list[Answer]:
    with engine_of(index).store.read() as snapshot:
        tables = StudyTables(snapshot)
        return tables.answers(find_study(tables, study).key)


def make_report(index: Index, study: str | None = None) -> StudyReport:
    with engine_of(index).store.read() as snapshot:
        tables = StudyTables(snapshot)
        found = find_study(tables, study)
        answers, readers = tables.answers(found.key), tables.readers(found.key)
        drawn = tables.pairs(found.key, range(found.subtests))

    answered, shown = {a.pair for a in answers}, {stored.key for stored in drawn if stored.pages}
    pairs = [stored.pair for stored in drawn if stored.pages or stored.key in answered]
    made = Counter(model for stored in drawn for model in stored.pair.models)
    kept = Counter(model for pair in pairs for model in pair.models)
    sizes = Counter(stored.subtest for stored in drawn if stored.pages)
    gone = Counter(answer.reader for answer in answers if answer.pair not in shown)
    rated = Counter(answer.reader for answer in answers if answer.rating is not None)
    skipped = Counter(answer.reader for answer in answers if answer.rating is None)
    clusters = {model: _clusters(answers, model) for model in found.models}
    correlations = statistics.correlations(_common_ratings(answers))
    return StudyReport(
        found.name,
        found.targets,
        len(pairs),
        len(drawn) - len(pairs),
        rated.total(),
        skipped.total(),
        tuple(
            _result(m, clusters[m], answers, kept[m], made[m] / found.targets) for m in found.models
        ),
        _comparisons(clusters),
        fmean(correlations) if correlations else None,
        len(correlations),
        tuple(
            ReaderProgress(
                reader.name,
                reader.subtest,
                rated[reader.name],
                skipped[reader.name],
                gone[reader.name] + sum(sizes[at] for at in {COMMON_SUBTEST, reader.subtest}),
            )
            for reader in readers
        ),
    )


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


def _result(
    model: str, clusters: Clusters, answers: list[Answer], pairs: int, per_title: float
) -> ModelResult:
    ratings = [one.rating for one in answers if one.rating is not None and model in one.models]
    mean, margin = statistics.mean(clusters), statistics.margin(clusters, ratings)
    low = high = None
    if mean is not None and margin is not None:
        low, high = (
            max(mean - margin, float(LOWEST_RATING)),
            min(mean + margin, float(HIGHEST_RATING)),
        )
    rated = sum(map(len, clusters.values()))
    return ModelResult(model, mean, low, high, rated, pairs, per_title)


def _comparisons(clusters: dict[str, Clusters]) -> tuple[RatingDifference, ...]:
    means = {m: mean for m, of in clusters.items() if (mean := statistics.mean(of)) is not None}
    found = [
        RatingDifference(higher, lower, means[higher] - means[lower], *test, p_adjusted=1.0)
        for higher, lower in combinations(sorted(means, key=lambda model: -means[model]), 2)
        if (test := statistics.t_test(clusters[higher], clusters[lower]))
    ]
    adjusted = statistics.holm([comparison.p for comparison in found])
    return tuple(replace(one, p_adjusted=p) for one, p in zip(found, adjusted, strict=True))
