"""Predictions and lists from a fitted blend. Each call solves for its one user anew."""

from functools import cached_property

import numpy as np
from scipy.linalg import lapack
from scipy.special import log_ndtr

from seealso.feedback.catalogue.features import ItemFeatures
from seealso.feedback.catalogue.shortlist import Shortlist
from seealso.feedback.learning import choice
from seealso.feedback.learning.gaussian_process import solve_dual
from seealso.feedback.learning.item_factors import RANK, Spectrum, damped
from seealso.feedback.learning.user_items import Array, UserHistory
from seealso.feedback.ratings.models import item_effects, popularity, user_kernel
from seealso.feedback.ratings.models.blend_fit import Learned
from seealso.feedback.ratings.models.user_kernel import Kernel

DIRECT_RATINGS = 400  # A user with more is solved for by conjugate gradients, to `TOLERANCE`.
TOLERANCE = 5e-3
FEW_RATED = 0.2  # Below this share of rated items, copying their rows beats working through all.
LIKING_POWER = 1.5  # Above 1, a list prefers a better item to a slightly likelier one.


class RatingBlend:
    def __init__(
        self, learned: Learned, features: ItemFeatures, lateness: Array | float = 0.0
    ) -> None:
        """`lateness` is the share of all ratings that were given before each item existed."""
        self.features = features
        self.mean, self.spread = float(learned["mean"]), float(learned["spread"])
        self.scale: list[float] = learned["scale"].tolist()  # Others' ratings count within it.
        self.fitted_counts = learned["item_counts"]
        self.rated = Spectrum(learned["item_rated_basis"], learned["rated_strengths"])
        self.liked = Spectrum(learned["item_liked_basis"], learned["liked_strengths"])
        self._choice_weights = learned["choice_weights"]

        known = self.fitted_counts > 0
        new = 1 - (1 - learned["new_share"]) * (1 - lateness)
        # Both regressions are finished here, as items and their pages may have changed.
        fame, shares = learned["item_fame"], learned["effect_weights"]
        if_new, _ = popularity.from_content(
            features, self.fitted_counts, fame, learned["item_fame_dual"]
        )
        guessed = new * if_new + (1 - new) * learned["unrated_fame"]
        trends = np.column_stack([np.ones(len(known)), np.where(known, fame, guessed)])
        self.fitted_effects = item_effects.posterior(
            learned["item_observed"],
            learned["item_precision"],
            features,
            trends,
            shares,
            learned["item_effect_dual"],
        ).values
        weights, content = learned["taste_weights"], user_kernel.content_of(features)
        trends = np.column_stack([trends, self.fitted_effects])
        spectra = list(zip((self.rated, self.liked), learned["taste_scales"], strict=True))
        self.rated_kernel = Kernel(weights, content, trends, spectra)
        self.unrated_kernel = Kernel(learned["unrated_taste_weights"], content, trends, [])

        # What `follow` needs to move an item's effect by ratings that come after the fit.
        self._rating_variance = weights.sum()
        self._prior_precision = 1 / (shares[-1] + shares[:-3].sum() / 2)
        self._precision = learned["item_precision"]
        self._fitted_likes = learned["item_likes"]
        self.effects, self.counts = self.fitted_effects, self.fitted_counts
        self._likes = self._fitted_likes
        # In lists, an item that came after the ratings starts as an averagely popular one.
        self._head_start = ~known * lateness / max(known.sum(), 1)

    def standard(self, ratings: Array) -> Array:
        return (ratings - self.mean) / self.spread

    def follow(self, counts: Array, totals: Array, likes: Array) -> None:
        """Take in by how much each item's ratings have changed since the fit."""
        surprise = (totals - counts * self.mean) / self.spread - counts * self.fitted_effects
        told = np.maximum(self._precision + counts / self._rating_variance, 0)
        shift = surprise / self._rating_variance / (told + self._prior_precision)
        self.effects = self.fitted_effects + shift
        self.counts = np.maximum(self.fitted_counts + counts, 0)
        self._likes = np.maximum(self._fitted_likes + likes, 0)

    def likeness(self, item: int) -> Array:
        """How alike every item is to this one, from -1 to 1, by who rated and who liked them."""
        return (self.rated.cosines(item) + self.liked.cosines(item)) / 2

    def for_user(self, history: UserHistory) -> "Viewer":
        return Viewer(self, history)

    def log_chances(self, history: UserHistory, short: Shortlist | None) -> Array:
        """That the user chooses each item next: of all, or of those on the shortlist."""
        some = short.items if short else slice(None)
        if short:
            rated = Spectrum(self.rated.basis[some], self.rated.strengths)
            signals = short.signals(self.features, rated, self.fitted_counts[some])
        else:
            signals = self._signals
        own = short.places(history.items) if short else history.items
        standard = UserHistory(own, self.standard(history.values), history.fitted)
        counts, likes = (
            n[some] + self._head_start[some] * n.sum() for n in (self.counts, self._likes)
        )
        logits = self._choice_weights @ signals.of([standard], counts, likes)[:, 0]
        return (short or choice).log_chances(logits.astype(np.float64))

    def taken(self) -> Array:
        """The items that have or had ratings, the most rated first."""
        items = np.flatnonzero((self.counts > 0) | (self.fitted_counts > 0))
        return items[np.argsort(-self.counts[items], kind="stable")]

    @cached_property
    def _signals(self) -> choice.ChoiceSignals:
        return choice.ChoiceSignals(self.features, self.rated, self.fitted_counts)


class Viewer:
    """What the blend makes of one user."""

    def __init__(self, blend: RatingBlend, history: UserHistory) -> None:
        self._blend, self._history = blend, history
        self._residuals = blend.standard(history.values) - blend.effects[history.items]

    def ratings(self, items: Array) -> Array:
        return self._blend.mean + self._blend.spread * self._standard_ratings(items)

    def usual_rating(self) -> float:
        """The prediction for an item of which nothing is known."""
        offset = self._residuals.sum() / (len(self._history) + user_kernel.MEAN_DAMPING)
        return self._blend.mean + self._blend.spread * float(offset)

    def influences(self, item: int) -> Array:
        """How far each of the user's ratings moves this prediction from a stranger's."""
        taste = self._for_rated if self._blend.fitted_counts[item] else self._for_unrated
        return self._blend.spread * taste.weights_for(item) * self._residuals

    def scores(self, short: Shortlist | None = None) -> Array:
        """For each item, the log of the chance that the user chooses it next and likes it."""
        margins = self._standard_ratings(short.items if short else None) - choice.LIKED
        liking = log_ndtr(margins / np.sqrt(self._blend.rated_kernel.noise))
        return self._blend.log_chances(self._history, short) + LIKING_POWER * liking

    def _standard_ratings(self, items: Array | None) -> Array:
        some = slice(None) if items is None else items
        rated = self._blend.fitted_counts[some] > 0
        if rated.any() and rated.mean() < FEW_RATED:
            tastes = self._for_unrated.of(items)
            tastes[rated] = self._for_rated.of(
                np.flatnonzero(rated) if items is None else items[rated]
            )
            return self._blend.effects[some] + tastes
        own = self._for_rated.of(items) if rated.any() else 0
        if not rated.all():
            own = np.where(rated, own, self._for_unrated.of(items))
        return self._blend.effects[some] + own

    @cached_property
    def _for_rated(self) -> "_Taste":
        blend, history = self._blend, self._history
        items, fitted = history.items, ~np.isnan(history.fitted)
        then = np.where(fitted, blend.standard(history.fitted) - blend.fitted_effects[items], 0)
        surprises = fitted * (then - then.sum() / (fitted.sum() + user_kernel.MEAN_DAMPING))
        vectors = [
            spectrum.vectors_without(items, damped(own, fitted.sum(), blend.fitted_counts[items]))
            for spectrum, own in ((blend.rated, fitted), (blend.liked, surprises))
        ]
        return _Taste(blend.rated_kernel, items, vectors, self._residuals)

    @cached_property
    def _for_unrated(self) -> "_Taste":
        return _Taste(self._blend.unrated_kernel, self._history.items, [], self._residuals)


class _Taste:
    """The posterior of a user's g under one kernel. `vectors` are their items' in its spectra."""

    def __init__(
        self, kernel: Kernel, items: Array, vectors: list[Array], residuals: Array
    ) -> None:
        self._kernel, self._items, self._factor = kernel, items, None
        self._dense = kernel.dense(items, vectors)
        if 0 < len(items) <= DIRECT_RATINGS:
            covariance = kernel.content_weight * kernel.content.among(items)
            covariance += self._dense @ self._dense.T
            covariance.flat[:: len(items) + 1] += kernel.noise
            self._factor = lapack.spotrf(covariance.T, overwrite_a=True, clean=False)[0]
        self._dual = self._solve(residuals)

    def of(self, items: Array | None) -> Array:
        kernel, slopes = self._kernel, self._dual.astype(np.float32) @ self._dense
        some, trends = slice(None) if items is None else items, kernel.trends.shape[1]
        total = kernel.content_weight * kernel.content.times(some, self._items, self._dual)
        total += kernel.trends[some] @ slopes[:trends]
        parts = slopes[trends:].reshape(-1, RANK)
        for (spectrum, scales), part in zip(kernel.spectra, parts, strict=True):
            total += spectrum.basis[some] @ (part * scales * spectrum.strengths)
        return total

    def weights_for(self, item: int) -> Array:
        """g of this item is the sum of the user's residuals, weighted so."""
        kernel, target = self._kernel, np.array([item])
        dense = kernel.dense(target, [spectrum.vectors(target) for spectrum, _ in kernel.spectra])
        shared = kernel.content_weight * kernel.content.times(self._items, target, np.ones(1))
        return self._solve(shared + self._dense @ dense[0])

    def _solve(self, targets: Array) -> Array:
        if self._factor is not None:
            return lapack.spotrs(self._factor, targets)[0]
        kernel = self._kernel
        rows = kernel.content.rows[self._items] * np.float32(kernel.content_weight**0.5)
        return solve_dual(rows, self._dense, kernel.noise, targets, tolerance=TOLERANCE)
