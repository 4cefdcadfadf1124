import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import shifted
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from threadpoolctl import threadpool_info, threadpool_limits

import dalab
from dalab.core.scaling import RECIPES
from dalab.runs.estimators.registry import METHODS

every_method = pytest.mark.parametrize("method", METHODS.values(), ids=METHODS)


def accuracy(model, X, y, domain):
    model.fit(X, y, sample_domain=domain)
    assert np.isfinite(model.transform(X, domain)).all()
    return np.mean(model.transduction_[domain < 0] == y[domain < 0])


@every_method
def test_behaves_as_a_scikit_learn_classifier(method):
    X, y, domain = shifted(sizes=(50, 40, 90))
    seen, unseen = slice(0, 150), slice(150, None)
    with pytest.raises(NotFittedError):
        method().predict(X)
    model = clone(method(random_state=3)).fit(X[seen], y[seen], sample_domain=domain[seen])
    model = pickle.loads(pickle.dumps(model))

    assert model.get_params() == method(random_state=3).get_params()
    assert model.get_params().keys() == method.parameters().keys()
    assert model.score(X[unseen], y[unseen]) > 0.6  # chance is a third
    np.testing.assert_array_equal(model.predict(X[90:150]), model.transduction_[90:])
    probabilities = model.predict_proba(X[unseen])
    np.testing.assert_allclose(probabilities.sum(1), 1, atol=1e-5)
    np.testing.assert_array_equal(model.classes_[probabilities.argmax(1)], model.predict(X[unseen]))
    np.testing.assert_allclose(model.transform(X[-1:]), model.transform(X[unseen])[-1:], atol=1e-4)


@every_method
@given(seed=st.integers(0, 10**6))
def test_neither_row_order_nor_target_labels_reach_the_fit(method, seed):
    X, y, domain = shifted(seed=seed, noise=2.5)
    random = np.random.default_rng(seed)
    order = random.permutation(len(y))
    scrambled = np.where(domain < 0, random.integers(-5, 9, len(y)), y)

    first = method().fit(X, y, sample_domain=domain).transduction_
    second = method().fit(X[order], scrambled[order], sample_domain=domain[order]).transduction_

    np.testing.assert_array_equal(first[order], second)


@every_method
@pytest.mark.parametrize("names", [["cat", "dog", "eel"], [-1, 7, 100], [0.5, 1.5, 4.0]])
def test_labels_may_be_any_values(method, names):
    X, y, domain = shifted()
    plain = method().fit(X, y, sample_domain=domain).transduction_
    labels = [names[c] if d > 0 else None for c, d in zip(y, domain, strict=True)]
    named = method().fit(X, labels, sample_domain=domain).transduction_
    assert named.tolist() == [names[c] for c in plain]


@every_method
def test_several_targets_are_scaled_apart(method):
    X, y, domain = shifted(sizes=(60, 60, 60, 60))
    domain[domain == 3] = -2
    X[domain == -2] += 10  # off the sources' support, or AutoDA may leave it in place
    plain = method(preprocess="standardize").fit(X, y, domain).transduction_
    X[domain == -2] = 5 * X[domain == -2] + 30
    model = method(preprocess="standardize").fit(X, y, domain)
    assert np.mean(model.transduction_ == plain) > 0.99
    np.testing.assert_array_equal(model.predict(X, domain)[120:], model.transduction_[120:])


@every_method
def test_awkward_features_and_rows(method):
    few, scores = {"n_components": 10} if "n_components" in method.parameters() else {}, []
    for seed in range(3):
        X, y, domain = shifted(features=300, noise=3, seed=seed)
        X[:, :20] = 7
        X[1:12], y[1:12] = X[0], y[0]
        X[-5:], y[-5:] = X[-6], y[-6]
        scores.append(accuracy(method(**few), X, y, domain))
    assert np.mean(scores) > 0.6


@every_method
def test_a_class_that_the_target_lacks(method):
    scores = []
    for seed in range(5):
        X, y, domain = shifted(noise=0.4, seed=seed)
        kept = (domain > 0) | (y != 2)
        scores.append(accuracy(method(preprocess="pooled"), X[kept], y[kept], domain[kept]))
    assert np.mean(scores) > 0.5


@every_method
@pytest.mark.parametrize("shape", [(3, 1), (3, 4), (30, 1)])
@pytest.mark.parametrize("scale", [0, 1])
def test_tiny_and_blank_inputs_give_finite_answers(method, shape, scale):
    X = scale * np.random.default_rng(0).normal(size=shape)
    model = method().fit(X, [*(np.arange(len(X) - 1) % 2), -1])
    assert np.isfinite(model.predict_proba(X)).all()


@every_method
@pytest.mark.parametrize("features", [12, 200])
def test_any_weight_may_be_zero(method, features):
    X, y, domain = shifted(features=features)
    declared = method.parameters().items()
    weights = [name for name, p in declared if p.scale in ("log", "linear") and p.least == 0]
    for zeros in [*([name] for name in weights), weights]:
        model = method(**dict.fromkeys(zeros, 0)).fit(X, y, sample_domain=domain)
        assert np.isfinite(model.predict_proba(X)).all(), zeros


@pytest.mark.parametrize("recipe", RECIPES)
def test_each_scaling_treats_later_rows_like_fitted_ones(recipe):
    X, y, domain = shifted()
    model = dalab.JDA(preprocess=recipe).fit(X + 6, y, sample_domain=domain)
    np.testing.assert_array_equal(model.predict(X[-7:] + 6), model.transduction_[-7:])


def test_frames_and_sparse_matrices_are_read_as_arrays():
    X, y, domain = shifted()
    expected = dalab.JDA().fit(X, y, sample_domain=domain).transduction_
    for features in pd.DataFrame(X), sparse.csr_array(X):
        model = dalab.JDA().fit(features, pd.Series(y), sample_domain=pd.Series(domain))
        np.testing.assert_array_equal(model.transduction_, expected)


def test_the_callback_sees_each_round_and_can_stop_the_fit():
    X, y, domain = shifted(noise=3)
    seen = []
    model = dalab.ICDAV().fit(X, y, domain, callback=lambda r: seen.append(r) or r.number == 2)
    assert (model.n_iter_, model.stop_reason_) == (2, "callback")
    assert [r.number for r in seen] == [1, 2]
    np.testing.assert_array_equal(seen[-1].labels, model.transduction_[domain < 0])
    assert seen[1].changed == np.mean(seen[0].labels != seen[1].labels)
    assert dalab.JDA(max_iter=1).fit(X, y, domain).stop_reason_ == "max_iter"


@every_method
def test_neither_threads_nor_earlier_fits_change_the_answer(method):
    X, y, domain = shifted(sizes=(300, 300), features=200, noise=6)
    before = threadpool_info()
    method(**next(iter(method.ablations.values()), {})).fit(X, y, domain)
    warm = method().fit(X, y, domain).predict_proba(X)
    assert [lib["num_threads"] for lib in threadpool_info() if lib["user_api"] == "blas"] == [
        lib["num_threads"] for lib in before if lib["user_api"] == "blas"
    ]
    dalab.clear_cache()
    with threadpool_limits(1):
        np.testing.assert_array_equal(method().fit(X, y, domain).predict_proba(X), warm)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"params": {"lam": -1}}, "lam must be a number from 0"),
        ({"params": {"n_components": 2.5}}, "n_components must be a whole number"),
        ({"params": {"kernel": "cubic"}}, "primal or linear"),
        ({"domain": np.ones(135)}, "target rows"),
        ({"domain": np.zeros(135)}, "not 0"),
        ({"domain": [1, -1]}, "each of the 135 rows"),
        ({"y": np.zeros(135)}, "single class"),
        ({"y": np.linspace(0, 1, 135)}, "measurements"),
        ({"y": np.full(135, np.nan)}, "no label"),
        ({"X": np.full((135, 2), np.inf)}, "infinity"),
    ],
)
def test_bad_input_is_named(change, message):
    given = dict(zip(("X", "y", "domain"), shifted(), strict=True)) | change
    with pytest.raises(ValueError, match=message):
        dalab.JDA(**given.get("params", {})).fit(given["X"], given["y"], given["domain"])
