"""The kernel of the blend's g: how a user's ratings depart from everybody's."""

from collections.abc import Iterator
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from seealso.feedback.catalogue.features import KINDS, ItemFeatures
from seealso.feedback.learning.gaussian_process import (
    dense_grams,
    gram,
    learn_weights,
    sparse_grams,
    user_samples,
)
from seealso.feedback.learning.item_factors import RANK, Spectrum
from seealso.feedback.learning.user_items import Array, UserItems

BANDS = (slice(0, 4), slice(4, 12), slice(12, 32), slice(32, RANK))  # Each has its own weight.
MEAN_DAMPING = 5.0
CONTENT_SHARES = [1.5 / 8.5 if kind == "genres" else 1 / 8.5 for kind in KINDS]
# Variances, as shares of the ratings' own: content; a constant, popularity and everybody's liking;
# the bands of the two spectra; and noise.
DEFAULT_WEIGHTS = np.array([0.135, 0.1, 0.012, 0.04, *[0.004] * 2 * len(BANDS), 0.52])
TRENDS = slice(1, 4)
# With no more items than this, the content's kernel is kept as a matrix.
MATRIX_ITEMS = 2_500
# The weights are learned on a sample of users within these bounds, at most a third at a time.
SAMPLE_RATINGS, RATINGS_A_USER, FOLDS = 9_000, 40, 3


@dataclass(frozen=True)
class Tastes:
    rated: Spectrum  # The SVD of who rated what.
    liked: Spectrum  # The SVD of who liked what more than expected.
    scales: Array  # [2, RANK]: they turn the spectra's vectors into weighted features.


class ContentKernel:
    """The kernel of all kinds of features together."""

    def __init__(self, features: ItemFeatures) -> None:
        self.rows = features.joined(CONTENT_SHARES)
        self._matrix = gram(self.rows) if self.rows.shape[0] <= MATRIX_ITEMS else None

    def among(self, items: Array) -> Array:
        """The kernel within each group of items: [..., n] -> [..., n, n]."""
        if self._matrix is not None:
            return self._matrix.take(items[..., None] * len(self._matrix) + items[..., None, :])
        return sparse_grams(self.rows, np.atleast_2d(items)).reshape(*items.shape, items.shape[-1])

    def times(self, asked: Array | slice, items: Array, weights: Array) -> Array:
        """For each of the asked, the weighted sum of its kernel with these items."""
        weights = weights.astype(np.float32)
        if self._matrix is not None:
            return (weights @ self._matrix[items])[asked]
        return (self.rows if isinstance(asked, slice) else self.rows[asked]) @ (
            weights @ self.rows[items]
        )


_CONTENTS: WeakKeyDictionary[ItemFeatures, ContentKernel] = WeakKeyDictionary()


class Kernel:
    """Weighted features of all items, whose inner products are the kernel."""

    def __init__(
        self,
        weights: Array,
        content: ContentKernel,
        trends: Array,
        spectra: list[tuple[Spectrum, Array]],
    ) -> None:
        self.content, self.content_weight = content, float(weights[0])
        self.trends = (trends * np.sqrt(weights[TRENDS])).astype(np.float32)
        self.spectra = spectra  # Each with its scales.
        self.noise = float(weights[-1])

    def dense(self, items: Array, vectors: list[Array]) -> Array:
        scaled = [part * scales for part, (_, scales) in zip(vectors, self.spectra, strict=True)]
        return np.hstack([self.trends[items], *scaled])


def content_of(features: ItemFeatures) -> ContentKernel:
    """The kernel is made once, and shared by a fit and the models made from it."""
    return _CONTENTS.get(features) or _CONTENTS.setdefault(features, ContentKernel(features))


def habits(weights: Array) -> Array:
    """The kernel, reduced to the variances of a constant, of popularity and of all else."""
    shared = 0.2 * weights[0]  # 0.2 is about the cosine of two items at random.
    constant, popularity, _ = weights[TRENDS]
    return np.array(
        [constant + shared, popularity, weights.sum() - weights[3] - constant - popularity - shared]
    )


def learn_tastes_weights(
    table: UserItems, residuals: Array, content: ContentKernel, trends: Array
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
        for batch in _batches(table, residuals, content, trends, fold, rng)
    ]
    without = [(kernels[: TRENDS.stop], noise, targets) for kernels, noise, targets in batches]
    defaults = np.append(DEFAULT_WEIGHTS[: TRENDS.stop], DEFAULT_WEIGHTS[-1])
    return learn_weights(batches, DEFAULT_WEIGHTS), learn_weights(without, defaults)


def _batches(
    table: UserItems,
    residuals: Array,
    content: ContentKernel,
    trends: Array,
    users: Array,
    rng: np.random.Generator,
) -> Iterator[tuple[Array, Array, Array]]:
    others = ~np.isin(table.users, users)
    spectra = _spectra(table.subset(others), residuals[others])
    units = [_unit_scales(spectrum, table.item_counts) for spectrum in spectra]
    for places in user_samples(table, users, RATINGS_A_USER, rng):
        items = table.items[places]
        kernels = [content.among(items)]
        dense = [trends[items][:, :, [trend]].astype(np.float32) for trend in range(3)]
        for spectrum, unit in zip(spectra, units, strict=True):
            vectors = spectrum.vectors(items) * unit
            dense += [vectors[:, :, band] for band in BANDS]
        kernels += map(dense_grams, dense)
        yield np.stack(kernels), np.zeros(items.shape), residuals[places]


def fit_tastes(table: UserItems, residuals: Array, weights: Array) -> Tastes:
    spectra = _spectra(table, residuals)
    widths = [band.stop - band.start for band in BANDS]
    roots = np.sqrt(weights[TRENDS.stop : -1]).reshape(2, -1).repeat(widths, axis=1)
    scales = roots * [_unit_scales(spectrum, table.item_counts) for spectrum in spectra]
    return Tastes(*spectra, scales.astype(np.float32))


def _spectra(table: UserItems, residuals: Array) -> tuple[Spectrum, Spectrum]:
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
