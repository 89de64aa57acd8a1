"""Each fast path against a plain one."""

import numpy as np
import pytest
from scipy import sparse

from seealso.feedback.catalogue.features import KINDS, ItemFeatures, weighted
from seealso.feedback.learning import gaussian_process
from seealso.feedback.learning.user_items import UserItems
from seealso.feedback.ratings.models import (
    item_effects,
    item_knn,
    popularity,
    rating_blend,
    user_kernel,
)
from seealso.feedback.ratings.models.blend_fit import fit_blend
from seealso.feedback.ratings.models.rating_blend import RatingBlend
from seealso.feedback.ratings.splits import biases, ndcg, training_mask


def table_of(values, known):
    users, items = np.nonzero(known)
    return UserItems(users, items.astype(np.int32), values[known].astype(float), known.shape)


def random_features(count, rng):
    return ItemFeatures(
        {kind: weighted(sparse.csr_array(rng.poisson(0.3, (count, 20)))) for kind in KINDS}
    )


def test_grams_and_solves_equal_dense_algebra():
    rng = np.random.default_rng(0)
    rows = random_features(30, rng).blocks["text"]
    gram, dense, targets = (rows @ rows.T).toarray(), rng.normal(size=(30, 3)), rng.normal(size=30)
    groups = rng.integers(30, size=(4, 7))
    expected = np.array([gram[np.ix_(group, group)] for group in groups])
    assert gaussian_process.sparse_grams(rows, groups) == pytest.approx(expected, abs=1e-6)
    assert gaussian_process.gram(rows) == pytest.approx(gram, abs=1e-6)
    noise = rng.uniform(0.1, 1, 30)
    exact = np.linalg.solve(gram + dense @ dense.T + np.diag(noise), targets)
    assert gaussian_process.solve_dual(rows, dense, noise, targets) == pytest.approx(
        exact, abs=1e-2
    )


def test_learned_weights_are_the_variances_behind_the_data():
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(2, 600, 20, 2)).astype("f")
    targets = (rows[0] @ rng.normal(0, 0.5, (600, 2, 1)))[..., 0] + rng.normal(size=(600, 20))
    batch = (
        np.stack([gaussian_process.dense_grams(each) for each in rows]),
        np.zeros((600, 20)),
        targets,
    )
    found = gaussian_process.learn_weights([batch], np.array([0.05, 0.05, 0.5]))
    assert found == pytest.approx([0.25, 0, 1], abs=0.04)


def test_item_effects_approach_the_exact_posterior_mean():
    rng = np.random.default_rng(0)
    table = table_of(rng.normal(size=(25, 12)) + rng.normal(size=12), rng.random((25, 12)) < 0.4)
    features, trends = random_features(12, rng), np.column_stack([np.ones(12), rng.normal(size=12)])
    weights, habits = item_effects.DEFAULT_WEIGHTS, np.array([0.15, 0.02, 0.7])
    found = item_effects.Effects(*np.zeros((4, 12)), weights)
    for _ in range(20):
        found = item_effects.improve(found, table, table.values, features, trends, habits)

    rows = np.hstack([features.joined(weights[:-3]).toarray(), trends * np.sqrt(weights[-3:-1])])
    prior = (rows @ rows.T + weights[-1] * np.eye(12))[:, table.items]
    own = (trends * habits[:2] @ trends.T)[np.ix_(table.items, table.items)]
    rest = own * (table.users[:, None] == table.users) + habits[2] * np.eye(len(table))
    assert found.values == pytest.approx(
        prior @ np.linalg.solve(prior[table.items] + rest, table.values), abs=1e-3
    )


def test_the_blend_finds_tastes_that_no_content_shows():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(300, 2)) @ rng.normal(size=(2, 60)) + rng.normal(0, 0.5, (300, 60))
    table = table_of(values, rng.random(values.shape) < 0.4)
    mask, features = training_mask(table, "80", 0), random_features(60, rng)
    train, test = table.subset(mask), table.subset(~mask)
    blend = RatingBlend(fit_blend(train, features), features)
    ours = [blend.for_user(train.history(u)).ratings(test.history(u).items) for u in range(300)]
    users, items = biases(train)
    plain = users[test.users] + items[test.items]
    assert np.std(np.concatenate(ours) - test.values) < 0.6 * np.std(plain - test.values)


def test_the_ways_for_large_catalogues_and_heavy_users_give_the_same(monkeypatch):
    rng = np.random.default_rng(0)
    table = table_of(rng.normal(size=(50, 40)) + rng.normal(size=40), rng.random((50, 40)) < 0.5)
    features = random_features(40, rng)
    learned = fit_blend(table, features)

    def answers():
        viewer = RatingBlend(learned, ItemFeatures(features.blocks)).for_user(table.history(0))
        return np.append(viewer.ratings(np.arange(40)), viewer.influences(3))

    exact = answers()
    for module, limit in ((user_kernel, "MATRIX_ITEMS"), (rating_blend, "DIRECT_RATINGS")):
        monkeypatch.setattr(module, limit, 0)
        assert answers() == pytest.approx(exact, abs=0.01)


@pytest.mark.parametrize("density", [0.15, 0.6])
@pytest.mark.parametrize("fills", [False, True])
def test_neighbourhoods_equal_the_papers_formulas(monkeypatch, density, fills):
    monkeypatch.setattr(item_knn, "CELLS_AT_ONCE", 100)
    rng = np.random.default_rng(0)
    real = rng.random((20, 14)) < density
    real[np.arange(20), rng.integers(14, size=20)] = True
    values, known = rng.integers(1, 6, real.shape) * real * 1.0, real
    table = table_of(values, real)
    alike = (
        rng.integers(1, 6, (14, 14)) * (rng.random((14, 14)) < 0.2) * (1 - np.eye(14, dtype="f"))
    )
    model = item_knn.Neighbourhood(table, sparse.csr_array(alike, dtype="f") if fills else None)
    means = values.sum(axis=1) / real.sum(axis=1)
    if fills:
        known = real | (real @ alike > 0)
        values = np.where(real, values, values @ alike / np.maximum(real @ alike, 1e-9))
    centred = (values - (values.sum(axis=1) / known.sum(axis=1))[:, None]).round(9)

    def cosine(a, b):
        x, y = centred[known[:, a] & known[:, b]][:, [a, b]].T
        return x @ y / np.sqrt((x @ x) * (y @ y)) if a != b and x @ y > 1e-9 else 0

    weights = known[:, None, :] * np.array([[cosine(a, b) for b in range(14)] for a in range(14)])
    totals = weights.sum(axis=2)
    expected = np.where(
        totals > 0,
        (weights * values[:, None]).sum(axis=2) / np.maximum(totals, 1e-9),
        means[:, None],
    )
    histories = [table.history(user) for user in range(20)]
    found, _ = model.predict(histories, *np.indices(real.shape).reshape(2, -1))
    assert found == pytest.approx(expected.ravel(), abs=1e-3)
    assert model.influences(histories[3], 5).sum() == pytest.approx(
        expected[3, 5] - means[3], abs=1e-3
    )


def test_unrated_items_are_surely_new_when_there_are_far_too_many():
    rng = np.random.default_rng(0)
    fame = rng.lognormal(0, 1.3, 2000)
    assert popularity.new_share(rng.poisson(2 * fame)) < 0.86
    assert popularity.new_share(rng.poisson(30 * fame) * (rng.random(2000) < 0.8)) > 0.98


def test_ndcg_skips_barred_items_and_discounts_by_place():
    scores, ties = -np.arange(30.0), np.zeros(30)
    assert ndcg(scores, np.array([0]), np.array([1, 2]), ties) == pytest.approx(1)
    assert ndcg(scores, np.array([0]), np.array([3, 11]), ties) == pytest.approx(
        0.5 / (1 + 1 / np.log2(3))
    )
