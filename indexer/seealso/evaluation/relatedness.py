"""How well each model's lists agree with pairs that are known to be related."""

import math
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Literal, TypeVar

import numpy as np

from seealso.evaluation import intervals
from seealso.evaluation.labels import KnownPairs, read_labels, section_labels, site_with
from seealso.evaluation.model_lists import ModelLists
from seealso.evaluation.report import (
    GRADED_LIST_LENGTH,
    LIST_LENGTH,
    Estimate,
    ModelOnRelatedness,
    Relatedness,
)
from seealso.evaluation.sampler import Sampler
from seealso.progress import Progress
from seealso.queries import MODELS, ListOptions
from seealso.query.reader import Reader

GAINS = {1: 0.0, 2: 0.15, 3: 0.6, 4: 1.0}  # By grade; 1 is unrelated.
_GOOD_GRADE = 3

Name = TypeVar("Name")


def run_relatedness(
    live: Reader, pairs: Path | None, sampler: Sampler, progress: Progress
) -> Relatedness | None:
    """Judges the lists by the file of pairs, or else by the site's sections, if it has any."""
    if pairs is not None:
        return _measure(live, read_labels(live.snapshot, pairs), "file", sampler, progress)
    labels, pages = section_labels(live.snapshot, progress)
    if not labels.grades:
        return None
    with site_with(live.snapshot, pages, progress) as reader:
        return _measure(reader, labels, "sections", sampler, progress)


def judge(found: Sequence[Name], known: Mapping[Name, int], graded: bool) -> dict[str, list[float]]:
    """What one list adds to each figure of `ModelOnRelatedness`.

    Editors name only related pages, so any other page counts as a miss. Graded pairs come from a
    pool of earlier lists, so a page outside it is passed over.
    """
    k = GRADED_LIST_LENGTH if graded else LIST_LENGTH
    top = [known.get(page, 1) for page in found if page in known or not graded][:k]
    ideal = _dcg(sorted(known.values(), reverse=True)[:k])
    good = min(k, sum(grade >= _GOOD_GRADE for grade in known.values()))
    return {
        "ndcg": [_dcg(top) / ideal] if ideal else [],
        "recall": [sum(grade >= _GOOD_GRADE for grade in top) / good] if good else [],
        "unrelated": [grade == 1 for grade in top if graded],
        "unlabelled": [page not in known for page in found[:k] if graded],
    }


def _dcg(grades: Iterable[int]) -> float:
    return sum(GAINS[grade] / math.log2(place + 2) for place, grade in enumerate(grades))


def _measure(
    reader: Reader,
    labels: KnownPairs,
    source: Literal["sections", "file"],
    sampler: Sampler,
    progress: Progress,
) -> Relatedness:
    asked = sampler.some(np.array(sorted(labels.grades)), sampler.lists).tolist()
    models = {}
    for model in MODELS:
        list_of, judged = ModelLists(reader, ListOptions(k=LIST_LENGTH, model=model)), []
        for done, key in enumerate(asked):
            progress(f"Judging the lists of {model}", done, len(asked))
            found = reader.table.keys[list_of(reader.number(key))].tolist()
            judged.append(judge(found, labels.grades[key], labels.graded))
        figures = {name: _mean([one[name] for one in judged]) for name in judged[0]}
        models[str(model)] = ModelOnRelatedness(**figures)
    pairs = sum(map(len, labels.grades.values()))
    return Relatedness(source, labels.graded, len(labels.grades), pairs, labels.unknown, models)


def _mean(by_list: list[list[float]]) -> Estimate | None:
    """The mean has an interval, since the labelled pages are only a sample of the site."""
    return intervals.mean(np.array([value for values in by_list for value in values], float), False)
