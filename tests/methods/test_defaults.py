"""No method's defaults fall far below 1-NN, whatever the table's shape."""

import numpy as np
import pytest
from samples import table
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import dalab
from dalab.runs.estimators.registry import METHODS

every_method = pytest.mark.parametrize("method", METHODS.values(), ids=METHODS)


def accuracy(model, X, y, domain):
    return np.mean(model.fit(X, y, domain).transduction_[domain < 0] == y[domain < 0])


def nearest(X, y, domain):
    model = make_pipeline(StandardScaler(), KNeighborsClassifier(1))
    return model.fit(X[domain > 0], y[domain > 0]).score(X[domain < 0], y[domain < 0])


def clusters(classes, features, rows, distance):
    random, y = np.random.default_rng(0), np.arange(2 * rows) % classes
    centres = random.normal(size=(classes, features)) * distance / features**0.5
    X = centres[y] + random.normal(size=(2 * rows, features))
    X[rows:] += 0.3 * random.normal(size=features)
    return X, y, np.repeat([1, -1], rows)


@every_method
@pytest.mark.parametrize("shape", [(120, 64, 600, 6), (3, 300, 100, 8)], ids=["classes", "wide"])
def test_many_classes_or_many_features(method, shape):
    task = clusters(*shape)
    assert accuracy(method(), *task) >= nearest(*task) - 0.04


@every_method
def test_graded_classes(method):
    task = table("graded", "none")[:3]
    assert accuracy(method(), *task) >= nearest(*task) - 0.04


@pytest.mark.parametrize("shape", ["blobs", "graded", "moons", "iris"])
@pytest.mark.parametrize("kind", ["none", "shares"])
def test_the_default_scaling_does_no_harm(shape, kind):
    task = table(shape, kind)[:3]
    assert accuracy(dalab.SourceOnly(), *task) >= nearest(*task) - 0.015


@every_method
def test_a_target_of_one_row(method):
    X, y, _, _ = table("blobs", "none")
    for row in 300, 301, 302:
        kept = [*range(300), row]
        assert method().fit(X[kept], [*y[:300], -1]).transduction_[-1] == y[row]


def test_an_explicit_ridge_is_kept_and_a_chosen_one_repeats_the_fit():
    task = clusters(120, 64, 600, 6)
    chosen, given = dalab.TDDDC().fit(*task), dalab.TDDDC(lam=10).fit(*task)
    assert given.chosen_ == {} and chosen.chosen_["lam"] > 10
    again = dalab.TDDDC(**chosen.chosen_).fit(*task)
    np.testing.assert_array_equal(again.transduction_, chosen.transduction_)


def test_rows_that_hardly_vary_about_a_large_mean():
    X, y, domain = clusters(3, 400, 50, 12)
    assert np.isfinite(dalab.JDA(preprocess="unit").fit(X + 3000, y, domain).transform(X)).all()
