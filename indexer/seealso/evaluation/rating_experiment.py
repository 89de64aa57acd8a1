"""The experiment of Katz et al. (2011) on any ratings: error as the ratings get sparser."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import stats

from seealso.errors import BadInput, TooLarge
from seealso.evaluation.rating_splits import (
    COLD,
    biases,
    checked_split,
    ndcg,
    relevance_bar,
    training_mask,
)
from seealso.feedback.catalogue import Catalogue
from seealso.feedback.imports import rating_import, tables
from seealso.feedback.matches.item_matches import find_pages
from seealso.feedback.matches.page_names import NameCache
from seealso.feedback.models.blend_fit import fit_blend
from seealso.feedback.models.item_knn import Neighbourhood, choose_enough, content_neighbours
from seealso.feedback.models.rating_blend import Blend
from seealso.feedback.models.table import Array, Table
from seealso.feedback.ratings.fits import Material
from seealso.feedback.records import Source
from seealso.index import Index
from seealso.progress import Progress, silent
from seealso.query.reader import Reader
from seealso.ratings import Item, Mix, Rating, Ratings
from seealso.sources.options import DEFAULTS, ReadOptions, Warn, ignore
from seealso.storage.feedback.state import scratch_copy

SPLITS = ("5", "10", "20", "40", "60", "80", "cold")
BASELINE = "item-knn"
MIXES = {
    "filled": Mix(),
    "filled-text": Mix(1, 0, 0),
    "filled-categories": Mix(0, 1, 0),
    "filled-links": Mix(0, 0, 1),
}
MODELS = (BASELINE, *MIXES, "popularity", "biases", "blend")
MOST_USERS = 1_000  # Are scored; all are trained on.
CELLS_AT_ONCE = 2_000_000

# For each user asked about: the predicted ratings of all items, and the scores for a list.
Rows = Iterator[tuple[Array | None, Array]]


@dataclass(frozen=True, slots=True)
class Score:
    split: str
    model: str
    rmse: float | None  # None for popularity, which only ranks.
    mae: float | None
    ndcg: float | None  # At 10; for cold items, among those. None if no hidden rating is high.
    gain: float | None  # The share by which its RMSE is below that of item-knn.
    p_value: float | None  # Of a paired t-test of users' summed squared errors against item-knn's.


def evaluate_ratings(
    rated: Ratings,
    ratings: Source | Iterable[Rating] | None = None,
    *,
    items: Source | Iterable[Item] | None = None,
    splits: Sequence[str | int] = SPLITS,
    models: Sequence[str] = MODELS,
    seed: int = 0,
    read: ReadOptions = DEFAULTS,
    progress: Progress = silent,
    warn: Warn = ignore,
) -> list[Score]:
    """Score the models on the stored ratings, or on these. Nothing is stored."""
    names = list(dict.fromkeys(map(checked_split, splits)))
    if unknown := set(models) - set(MODELS):
        raise BadInput(f"a model is one of {', '.join(MODELS)}, not {min(unknown)!r}")
    progress("Reading", 0, None)
    material = load_material(rated.index, ratings, items, read, warn)
    scores: list[Score] = []
    for done, split in enumerate(names):
        progress("Evaluating", done, len(names))
        mask = training_mask(material.table, split, seed)
        if mask.all():
            warn(f"split {split} is left out: there are too few ratings to hide any")
        else:
            scores += _score_split(material, mask, split, models, warn)
    if not scores:
        raise BadInput("there are too few ratings to evaluate")
    return scores


def load_material(
    index: Index,
    ratings: Source | Iterable[Rating] | None,
    items: Source | Iterable[Item] | None,
    read: ReadOptions = DEFAULTS,
    warn: Warn = ignore,
) -> Material:
    """What is given goes into a scratch copy of the store."""
    if ratings is None and items is None:
        with index.reading() as reader:
            return Material.read(reader.snapshot, Catalogue(reader))
    given, listed = tables.ratings_and_items(ratings, items, read, warn)
    with index.reading() as reader, scratch_copy(reader.snapshot) as copy:
        with copy.read() as snapshot:
            matches, _ = find_pages(snapshot, NameCache(), listed, {})
        rating_import.take_in(copy, given, listed, matches, {"model": "blend"}, given is not None)
        with copy.read() as snapshot:
            return Material.read(
                snapshot, Catalogue(Reader(snapshot, reader.generation, reader.models))
            )


def _score_split(
    material: Material, mask: Array, split: str, models: Sequence[str], warn: Warn
) -> Iterator[Score]:
    table = material.table
    train, test, bar = table.subset(mask), table.subset(~mask), relevance_bar(table)
    users = np.random.default_rng(0).permutation(np.flatnonzero(test.user_counts))[:MOST_USERS]
    warm, baseline = np.flatnonzero(train.item_counts), None
    for model in (model for model in MODELS if model in models):
        errors, gains = [], []
        try:
            rows = predicted_rows(model, train, material.catalogue, users)
            for user, (ratings, scores) in zip(users, rows, strict=True):
                hidden = test.history(user)
                if ratings is not None:
                    found = np.clip(ratings[hidden.items], *material.state.scale or (None, None))
                    errors.append(found - hidden.values)
                if len(relevant := hidden.items[hidden.values >= bar]):
                    barred = warm if split == COLD else train.history(user).items
                    gains.append(ndcg(scores, barred, relevant, train.item_counts))
        except TooLarge as error:
            warn(f"{model} is left out of split {split}: {error}")
            continue
        if model == BASELINE:
            baseline = errors
        listed = float(np.mean(gains)) if gains else None
        if not errors:
            yield Score(split, model, None, None, listed, None, None)
            continue
        mae = float(np.abs(np.concatenate(errors)).mean())
        compared = _compared(errors, baseline) if baseline and model != BASELINE else (None, None)
        yield Score(split, model, _rmse(errors), mae, listed, *compared)


def predicted_rows(model: str, train: Table, catalogue: Catalogue, users: Array) -> Rows:
    everything = np.arange(train.shape[1])
    if model == "popularity":
        likes = np.bincount(train.items, train.values >= relevance_bar(train), train.shape[1])
        yield from ((None, likes) for _ in users)
    elif model == "biases":
        of_users, of_items = biases(train)
        yield from ((of_users[user] + of_items, of_items) for user in users)
    elif model == "blend":
        blend = Blend(fit_blend(train, catalogue.features), catalogue.features)
        viewers = (blend.for_user(train.history(user)) for user in users)
        yield from ((viewer.ratings(everything), viewer.scores()) for viewer in viewers)
    else:
        knn = Neighbourhood(train)
        if model in MIXES:
            neighbours = content_neighbours(train, catalogue.similarities, MIXES[model], 0)
            knn = Neighbourhood(train, neighbours, choose_enough(train, neighbours))
        step = max(1, CELLS_AT_ONCE // len(everything))
        for start in range(0, len(users), step):
            histories = [train.history(user) for user in users[start : start + step]]
            pairs = np.indices((len(histories), len(everything))).reshape(2, -1)
            ratings, informed = (
                part.reshape(len(histories), -1) for part in knn.predict(histories, *pairs)
            )
            yield from zip(ratings, np.where(informed, ratings, train.values.min()), strict=True)


def _rmse(errors: list[Array]) -> float:
    return float(np.sqrt(np.square(np.concatenate(errors)).mean()))


def _compared(errors: list[Array], baseline: list[Array]) -> tuple[float | None, float | None]:
    """The gain and the p-value. The test pairs users, as one user's errors are not independent."""
    ours, theirs = (np.array([np.square(own).sum() for own in each]) for each in (errors, baseline))
    gain = 1 - _rmse(errors) / _rmse(baseline) if theirs.any() else None
    if np.ptp(ours - theirs) <= 1e-9 * theirs.max():
        return gain, None
    return gain, float(stats.ttest_rel(ours, theirs).pvalue)
