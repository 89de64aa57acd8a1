"""Fitting the blend: rating = mean + f(item) + g_user(item) + noise.

f is shared, and each user has their own g. Both are Gaussian processes. Their kernels are weighted
sums of the cosines of the items' features (words, encoder vector, categories, links, genres, years
and size), a constant and log popularity. f's also has the item itself. g's also has f, and SVDs of
who rated what and of the residuals, with the user's own part taken out. The weights are learned by
marginal likelihood on samples, and stay near their defaults where data is scarce.
"""

import dataclasses
from collections.abc import Mapping

import numpy as np

from seealso.feedback.catalogue.features import ItemFeatures
from seealso.feedback.learning import choice
from seealso.feedback.learning.user_items import Array, UserItems
from seealso.feedback.ratings.models import item_effects, popularity, user_kernel
from seealso.progress import Progress, silent

# What a fit gives. Names that start with "item_" have a row for each item. Nothing is about a user.
Learned = Mapping[str, Array]

FIRST_HABITS = np.array([0.15, 0.01, 0.7])
STEPS = 4


def fit_blend(table: UserItems, features: ItemFeatures, progress: Progress = silent) -> Learned:
    progress("Fitting", 0, STEPS)
    table = table.within_shared_scale()
    scale = np.array([table.values.min(), table.values.max()])
    mean, spread = table.values.mean(), table.values.std() or 1.0
    table = dataclasses.replace(table, values=(table.values - mean) / spread)
    counts, targets = table.item_counts, table.values
    fame = popularity.standardised(counts)
    trends = np.column_stack([np.ones(len(counts)), fame])

    guess = item_effects.first_guess(table, targets)
    found = item_effects.improve(guess, table, targets, features, trends, FIRST_HABITS)
    progress("Fitting", 1, STEPS)
    residuals, content = targets - found.values[table.items], user_kernel.content_of(features)
    weights, unrated_weights = user_kernel.learn_tastes_weights(
        table, residuals, content, np.column_stack([trends, found.values])
    )
    progress("Fitting", 2, STEPS)
    habits = user_kernel.habits(weights)
    for _ in range(2):
        found = item_effects.improve(found, table, targets, features, trends, habits)
    taste = user_kernel.fit_tastes(table, targets - found.values[table.items], weights)
    progress("Fitting", 3, STEPS)
    choice_weights = choice.learn_choice_weights(table, features)
    progress("Fitting", STEPS, STEPS)

    return {
        "scale": scale,
        "mean": np.array(mean),
        "spread": np.array(spread),
        "new_share": np.array(popularity.new_share(counts)),
        "unrated_fame": np.array(popularity.standardised(np.append(counts, 0))[-1]),
        "effect_weights": found.weights,
        "taste_weights": weights,
        "unrated_taste_weights": unrated_weights,
        "taste_scales": taste.scales,
        "rated_strengths": taste.rated.strengths,
        "liked_strengths": taste.liked.strengths,
        "choice_weights": choice_weights,
        "item_counts": counts,
        "item_likes": choice.count_likes(table),
        "item_fame": fame,
        "item_fame_dual": popularity.from_content(features, counts, fame)[1],
        "item_observed": found.observed,
        "item_effect_dual": found.dual,
        "item_precision": found.precision,
        "item_rated_basis": taste.rated.basis,
        "item_liked_basis": taste.liked.basis,
    }
