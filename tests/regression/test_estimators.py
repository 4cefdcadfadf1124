"""The regressors against plain references, and what they promise."""

import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import multivariate_normal
from sklearn.base import clone, is_regressor
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_val_score

import dalab
from dalab.regression import correction, learners
from dalab.regression.base import bins_of
from dalab.runs.estimators.registry import METHODS


def table(rows, seed, columns=6):
    """Correlated measurements, and a label that bends."""
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, 1)) + random.normal(size=(rows, columns))
    return X, 50 + 4 * X[:, 0] + 3 * np.sin(X[:, 1]) + random.normal(size=rows)


def packed(source, target):
    domain = np.r_[np.ones(len(source[1]), int), -np.ones(len(target[1]), int)]
    return np.r_[source[0], target[0]], np.r_[source[1], np.full(len(target[1]), np.nan)], domain


def rmse(model, target):
    return np.sqrt(np.mean((model.predict(target[0]) - target[1]) ** 2))


@pytest.mark.parametrize(("rows", "columns"), [(30, 5), (12, 40)])
@pytest.mark.parametrize("weighted", [False, True])
def test_ridge_s_held_out_values_are_those_of_refitting(rows, columns, weighted, monkeypatch):
    monkeypatch.setattr(learners, "RIDGES", np.array([0.3]))
    X, y = table(rows, 0, columns)
    weights = np.random.default_rng(1).uniform(0.2, 2, rows) if weighted else np.ones(rows)
    weights /= weights.mean()
    held_out, linear = learners.ridge(X, y, weights)
    plain = Ridge(0.3 * np.average((X - np.average(X, 0, weights)) ** 2, 0, weights).mean())
    np.testing.assert_allclose(linear(X), plain.fit(X, y, weights).predict(X), atol=1e-6)
    for row in range(rows):
        rest = np.arange(rows) != row
        alone = plain.fit(X[rest], y[rest], weights[rest]).predict(X[[row]])[0]
        assert held_out[row] == pytest.approx(alone, abs=1e-5)


def test_the_posterior_is_a_mixture_of_gaussian_processes(monkeypatch):
    monkeypatch.setattr(correction, "OUTLIER", 1e9)
    random = np.random.default_rng(0)
    features, candidates = random.normal(size=(12, 4)), random.normal(size=(2, 12))
    answers, residuals = candidates[0, :7] + 1.5 + random.normal(size=7), np.array([-1.0, 1.0])
    found = correction.Posterior.of("deeper", residuals, features[:7], candidates[:, :7], answers)
    weights, means = (
        np.exp(correction._log_prior("deeper", 2, 2)),
        np.zeros((*found.probabilities.shape, 5)),
    )
    for c, s, n in np.ndindex(weights.shape):
        K = correction.SIZES[s] ** 2 * features @ features[:7].T
        covariance, errors = (
            K[:7] + correction.NOISES[n] ** 2 * np.eye(7),
            answers - candidates[c, :7],
        )
        weights[c, s, n] *= multivariate_normal(cov=covariance).pdf(errors)
        means[c, s, n] = candidates[c, 7:] + K[7:] @ np.linalg.solve(covariance, errors)
    weights /= weights.sum()
    np.testing.assert_allclose(found.probabilities, weights, atol=1e-9)
    expected = np.einsum("csn,csnr->r", weights, means)
    np.testing.assert_allclose(found.predict(features[7:], candidates[:, 7:]), expected)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.integers(-3, 3), min_size=2, max_size=60).filter(lambda v: len({*v}) > 1))
def test_bins_are_ordered_and_none_is_empty(values):
    values = np.sort(values).astype(float)
    bins = bins_of(values, values)
    assert bins[0] == 0 < bins[-1] and {*np.diff(bins)} <= {0, 1}


def test_an_offset_is_undone_and_another_population_is_left_in_place():
    source, (X, y) = table(400, 0), table(400, 1)
    moved = X * [1.3, 0.8, 1, 1.2, 0.7, 1] + [2, -1, 0.5, -2, 1, 0], y
    model = dalab.AutoDARegressor().fit(*packed(source, moved))
    assert model.report_.kinds == {-1: "offset"} and rmse(model, moved) < 1.4
    assert rmse(dalab.AutoDARegressor(without="offset").fit(*packed(source, moved)), moved) > 5

    X, y = table(3000, 2)
    larger = X[X.mean(1) > 0.8][:400], y[X.mean(1) > 0.8][:400]
    model = dalab.AutoDARegressor().fit(*packed(source, larger))
    assert model.report_.helped == 0 and rmse(model, larger) < 1.4


def test_a_straight_line_is_followed_far_beyond_the_sources():
    random = np.random.default_rng(0)
    X = random.normal(size=(200, 2))
    model = dalab.AutoDARegressor().fit(X, X @ [2, -1] + random.normal(0, 0.05, 200))
    assert model.predict([[6, 0]])[0] == pytest.approx(12, abs=0.7)


def test_a_source_of_random_labels_is_left_out():
    (X, y, domain), (noise, _) = packed(table(300, 0), table(200, 1)), table(300, 2)
    labels = np.random.default_rng(0).normal(50, 6, 300)
    model = dalab.AutoDARegressor().fit(np.r_[noise, X], np.r_[labels, y], np.r_[[2] * 300, domain])
    assert model.report_.dropped == [2] and rmse(model, table(200, 1)) < 1.4


def regressors():
    others = [kind for id_, kind in METHODS.items() if id_ not in ("auto", "source-only")]
    return [dalab.AutoDARegressor(), *(dalab.AdaptedRegressor(method=kind()) for kind in others)]


@pytest.mark.parametrize("model", regressors(), ids=lambda m: getattr(m, "method", m).id)
def test_neither_the_target_s_labels_nor_the_order_reach_a_fit(model):
    source, target = table(150, 0), table(100, 1)
    X, y, domain = packed(source, target)
    first = clone(model).fit(X, y, domain)
    order = np.random.default_rng(0).permutation(len(X))
    second = clone(model).fit(X[order], np.r_[source[1], -target[1]][order], domain[order])
    np.testing.assert_allclose(second.transduction_, first.transduction_[order])
    np.testing.assert_allclose(first.predict(target[0]), first.transduction_[domain < 0], rtol=1e-4)
    assert is_regressor(first) and first.score(*target) > 0.7
    assert pickle.loads(pickle.dumps(first)).score(*target) == first.score(*target)


def test_it_is_a_scikit_learn_regressor_and_names_bad_labels():
    X, y = table(120, 0)
    assert cross_val_score(dalab.AutoDARegressor(), X, y, cv=2).min() > 0.85
    inferred = dalab.AutoDARegressor().fit(*packed((X, y), table(50, 1))[:2])
    assert len(inferred.history_[0].labels) == 50 and not hasattr(inferred, "predict_proba")
    for labels, cause in (["a"] * 120, "numbers"), (np.ones(120), "one value"):
        with pytest.raises(dalab.InputError, match=cause):
            dalab.AutoDARegressor().fit(X, labels)


def test_a_narrow_target_inside_the_sources_is_left_in_place():
    random = np.random.default_rng(0)
    source, target = random.normal(0, 1, (400, 2)), random.normal([0.8, 0], 0.4, (300, 2))
    sides = [(X, np.sin(2 * X[:, 0]) + X[:, 1]) for X in (source, target)]
    model = dalab.AutoDARegressor().fit(*packed(*sides))
    assert model.report_.kinds == {-1: "covariate"} and rmse(model, sides[1]) < 0.1
