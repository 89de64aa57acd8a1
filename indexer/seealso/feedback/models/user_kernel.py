"""The kernel of the blend's g: how a user's ratings depart from everybody's."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from seealso.feedback.models.features import KINDS, Features
from seealso.feedback.models.gaussian_process import (
    dense_grams,
    learn_weights,
    sparse_grams,
    user_samples,
)
from seealso.feedback.models.item_factors import Spectrum
from seealso.feedback.models.table import Array, Table

RANK = 64
BANDS = (slice(0, 4), slice(4, 12), slice(12, 32), slice(32, RANK))  # Each has its own weight.
MEAN_DAMPING = 5.0
# Variances, as shares of the ratings' own: each kind, a constant, popularity, the bands of the
# two spectra, and noise.
DEFAULT_WEIGHTS = np.array([0.015] * len(KINDS) + [0.12, 0.01] + [0.004] * 2 * len(BANDS) + [0.55])
CONTENT, TRENDS = slice(len(KINDS)), slice(len(KINDS), len(KINDS) + 2)
# The weights are learned on a sample of users within these bounds, at most a third at a time.
SAMPLE_RATINGS, RATINGS_A_USER, FOLDS = 40_000, 96, 3


@dataclass(frozen=True)
class Tastes:
    rated: Spectrum  # Of who rated what.
    liked: Spectrum  # Of who liked what more than expected.
    scales: Array  # [2, RANK]: they turn the spectra's vectors into weighted features.


class Kernel:
    """Weighted features of all items, whose inner products are the kernel."""

    def __init__(
        self,
        weights: Array,
        features: Features,
        trends: Array,
        spectra: list[tuple[Spectrum, Array]],
    ) -> None:
        self.rows = features.joined(weights[CONTENT])
        self.trends = trends * np.sqrt(weights[TRENDS])
        self.spectra = spectra  # Each with its scales.
        self.noise = float(weights[-1])

    def dense(self, items: Array, vectors: list[Array]) -> Array:
        scaled = [part * scales for part, (_, scales) in zip(vectors, self.spectra, strict=True)]
        return np.hstack([self.trends[items], *scaled])


def habits(weights: Array) -> Array:
    """The kernel, reduced to the variances of a constant, of popularity and of all else."""
    shared = 0.2 * weights[CONTENT].sum()  # 0.2 is about the cosine of two items at random.
    constant, popularity = weights[TRENDS]
    return np.array([constant + shared, popularity, weights.sum() - constant - popularity - shared])


def learn_tastes_weights(
    table: Table, residuals: Array, features: Features, trends: Array
) -> tuple[Array, Array]:
    """The weights for rated items; and for unrated ones, of which the spectra know nothing.

    They are learned on users who are left out of the spectra, which would otherwise flatter
    themselves.
    """
    rng = np.random.default_rng(0)
    users = rng.permutation(np.flatnonzero(table.user_counts))
    sizes = np.minimum(table.user_counts[users], RATINGS_A_USER)
    sample = users[np.cumsum(sizes) <= SAMPLE_RATINGS]
    folds = np.array_split(sample, -(-FOLDS * len(sample) // len(users)))
    batches = [
        batch
        for fold in folds
        if len(fold)
        for batch in _batches(table, residuals, features, trends, fold, rng)
    ]
    without = [(kernels[: TRENDS.stop], noise, targets) for kernels, noise, targets in batches]
    defaults = np.append(DEFAULT_WEIGHTS[: TRENDS.stop], DEFAULT_WEIGHTS[-1])
    return learn_weights(batches, DEFAULT_WEIGHTS), learn_weights(without, defaults)


def _batches(
    table: Table,
    residuals: Array,
    features: Features,
    trends: Array,
    users: Array,
    rng: np.random.Generator,
) -> Iterator[tuple[Array, Array, Array]]:
    others = ~np.isin(table.users, users)
    spectra = _spectra(table.subset(others), residuals[others])
    units = [_unit_scales(spectrum, table.item_counts) for spectrum in spectra]
    for places in user_samples(table, users, RATINGS_A_USER, rng):
        items = table.items[places]
        kernels = [sparse_grams(block, items) for block in features.blocks.values()]
        dense = [trends[items][:, :, [trend]].astype(np.float32) for trend in range(2)]
        for spectrum, unit in zip(spectra, units, strict=True):
            vectors = spectrum.vectors(items) * unit
            dense += [vectors[:, :, band] for band in BANDS]
        kernels += map(dense_grams, dense)
        yield np.stack(kernels), np.zeros(items.shape), residuals[places]


def fit_tastes(table: Table, residuals: Array, weights: Array) -> Tastes:
    spectra = _spectra(table, residuals)
    widths = [band.stop - band.start for band in BANDS]
    roots = np.sqrt(weights[TRENDS.stop : -1]).reshape(2, -1).repeat(widths, axis=1)
    scales = roots * [_unit_scales(spectrum, table.item_counts) for spectrum in spectra]
    return Tastes(*spectra, scales.astype(np.float32))


def _spectra(table: Table, residuals: Array) -> tuple[Spectrum, Spectrum]:
    surprises = residuals - table.user_means(residuals, MEAN_DAMPING)[table.users]
    return Spectrum.of(table, np.ones(len(table)), RANK), Spectrum.of(table, surprises, RANK)


def _unit_scales(spectrum: Spectrum, counts: Array) -> Array:
    """The factors that give each band a mean square of 1 over the ratings."""
    squares = counts @ np.square(spectrum.basis) * spectrum.strengths**2 / counts.sum()
    scales = np.zeros(RANK, np.float32)
    for band in BANDS:
        if (total := squares[band].sum()) > 0:
            scales[band] = total**-0.5
    return scales
