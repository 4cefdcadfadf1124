import numpy as np
import pytest
import reference
from samples import shifted

from dalab.methods import METHODS

BASE = {"lam": 0.3, "n_components": 5}
LOOP = BASE | {"max_iter": 3}
KERNEL = {"gamma": 2, "mu": 0.05, "omega": 0.3, "rho": 0.7, "zeta": 0.1, "n_neighbors": 4}
CASES = [
    ("source-only", reference.source_only, {}),
    ("tca", reference.jda, BASE),
    ("jda", reference.jda, LOOP),
    ("jda", reference.jda, LOOP | {"kernel": "linear"}),
    ("mvda", reference.mvda, LOOP | {"compactness": 0.05}),
    ("icdav", reference.icdav, LOOP | KERNEL | {"compactness": 0.05}),
    ("td-ddc", reference.tdddc, LOOP | {"alpha": 0.2, "beta": 5, "pairing": "class"}),
    ("td-ddc", reference.tdddc, LOOP | {"alpha": 0.2, "beta": 5, "pairing": "row"}),
    ("bda", reference.bda, LOOP),
    ("jpda", reference.jpda, LOOP | {"mu": 0.05}),
    ("dicd", reference.dicd, LOOP | {"beta": 0.5, "rho": 0.3}),
    (
        "jgsa",
        reference.jgsa,
        {"alpha": 1, "beta": 0.2, "mu": 0.7, "n_components": 5, "max_iter": 3},
    ),
    ("meda", reference.meda, LOOP | {"rho": 0.7, "zeta": 0.1, "n_neighbors": 4}),
    ("coral", reference.coral, {"lam": 0.5}),
    ("sa", reference.sa, {"n_components": 5}),
]


@pytest.mark.parametrize("features", [12, 200], ids=["tall", "wide"])
@pytest.mark.parametrize(("method", "dense", "params"), CASES)
def test_same_subspace_and_labels(method, dense, params, features):
    X, y, domain = shifted(features=features, noise=features**0.5 / 2.5)
    y[:50][y[:50] == 2] = 1  # the first source lacks a class
    model = METHODS[method](preprocess="unit", **params).fit(X, y, sample_domain=domain)

    rounds = {"max_iter": model.n_iter_} if "max_iter" in params else {}
    Z, labels = dense(reference.unit(X), y[domain > 0], [50, 40], **params | rounds)

    ours = model.transform(X, domain)
    np.testing.assert_allclose(ours @ ours.T, Z @ Z.T, atol=5e-3)
    np.testing.assert_array_equal(model.transduction_[domain < 0], labels)
