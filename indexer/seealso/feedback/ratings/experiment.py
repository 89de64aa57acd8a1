"""Scoring the models of ratings on one split of the ratings into known and hidden."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import stats

from seealso.errors import TooLarge
from seealso.feedback.catalogue.items import Catalogue
from seealso.feedback.learning.user_items import Array, UserItems
from seealso.feedback.ratings.fits import Material
from seealso.feedback.ratings.models.blend_fit import fit_blend
from seealso.feedback.ratings.models.item_knn import (
    Neighbourhood,
    choose_enough,
    content_neighbours,
)
from seealso.feedback.ratings.models.rating_blend import RatingBlend
from seealso.feedback.ratings.splits import (
    COLD,
    biases,
    high_ratings,
    ndcg,
    relevance_bar,
)
from seealso.feedback.records import Mix
from seealso.generation.parts import Generation
from seealso.sources.options import Warn

BASELINE = "item-knn"
MIXES = {
    "filled": Mix(),
    "filled-text": Mix(1, 0, 0),
    "filled-categories": Mix(0, 1, 0),
    "filled-links": Mix(0, 0, 1),
}
MODELS = (BASELINE, *MIXES, "popularity", "biases", "blend")
MOST_USERS = 1_000  # Only so many are scored, but the models train on all.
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
    p_value: (
        float | None
    )  # From a paired t-test of users' summed squared errors against item-knn's.


def score_split(
    generation: Generation,
    material: Material,
    mask: Array,
    split: str,
    models: Sequence[str],
    warn: Warn,
) -> Iterator[Score]:
    table = material.table
    train, test, bar = table.subset(mask), table.subset(~mask), relevance_bar(table)
    users = np.random.default_rng(0).permutation(np.flatnonzero(test.user_counts))[:MOST_USERS]
    warm, baseline = np.flatnonzero(train.item_counts), None
    for model in (model for model in MODELS if model in models):
        errors, gains = [], []
        try:
            rows = predicted_rows(generation, model, train, material.catalogue, users)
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


def predicted_rows(
    generation: Generation, model: str, train: UserItems, catalogue: Catalogue, users: Array
) -> Rows:
    everything = np.arange(train.shape[1])
    if model == "popularity":
        likes = high_ratings(train)
        yield from ((None, likes) for _ in users)
    elif model == "biases":
        of_users, of_items = biases(train)
        yield from ((of_users[user] + of_items, of_items) for user in users)
    elif model == "blend":
        blend = RatingBlend(fit_blend(train, catalogue.features), catalogue.features)
        viewers = (blend.for_user(train.history(user)) for user in users)
        yield from ((viewer.ratings(everything), viewer.scores()) for viewer in viewers)
    else:
        knn = Neighbourhood(train)
        if model in MIXES:
            neighbours = content_neighbours(generation, catalogue, train, MIXES[model], 0)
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
