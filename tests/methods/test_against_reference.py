import numpy as np
import pytest
import reference
from samples import shifted
from scipy.spatial.distance import cdist

import dalab
from dalab.core.axes import DOUBLE_UP_TO
from dalab.runs.estimators.registry import METHODS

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
    ("linear-ot", reference.linear_ot, {"lam": 0.5}),
    ("sa", reference.sa, {"n_components": 5}),
]


def converged(dense, X, y, sizes, params):
    """The reference's own answer: that of the first round which changes no label, or the last."""
    if "max_iter" not in params:
        return *dense(reference.unit(X), y, sizes, **params), 1
    previous = None
    for rounds in range(1, params["max_iter"] + 1):
        Z, labels = dense(reference.unit(X), y, sizes, **params | {"max_iter": rounds})
        if np.array_equal(labels, previous):
            break
        previous = labels
    return Z, labels, rounds


@pytest.mark.parametrize("features", [12, 200], ids=["tall", "wide"])
@pytest.mark.parametrize(("method", "dense", "params"), CASES)
def test_same_subspace_and_labels(method, dense, params, features):
    X, y, domain = shifted(features=features, noise=features**0.5 / 2.5)
    y[:50][y[:50] == 2] = 1  # the first source lacks a class
    model = METHODS[method](preprocess="unit", **params).fit(X, y, sample_domain=domain)

    Z, labels, rounds = converged(dense, X, y[domain > 0], [50, 40], params)

    assert model.n_iter_ == rounds
    ours = model.transform(X, domain)
    np.testing.assert_allclose(ours @ ours.T, Z @ Z.T, atol=5e-3)
    np.testing.assert_array_equal(model.transduction_[domain < 0], labels)


@pytest.mark.parametrize(
    ("method", "dense", "params"),
    [
        ("jda", reference.jda, {"lam": 0.5}),
        ("td-ddc", reference.tdddc, {"lam": 10, "alpha": 0.1, "beta": 100, "pairing": "class"}),
        ("icdav", reference.icdav, KERNEL | {"lam": 0.5, "compactness": 0.02}),
    ],
)
def test_the_approximations_stay_close(method, dense, params):
    """900 rows of 256 pixels: more than the landmarks, TD-DDC's axes and double precision take."""
    data, params = dalab.load("digits"), params | {"n_components": 20, "max_iter": 2}
    X, y, domain = data.pack(["noisy"], ["slanted"])
    model = METHODS[method](preprocess="unit", **params).fit(X, y, sample_domain=domain)
    Z, labels = dense(reference.unit(X), y[domain > 0], [449], **params)

    assert DOUBLE_UP_TO < len(model.history_[-1].embed.directions) <= 256
    if method == "td-ddc":
        assert len(model.history_[-1].embed.directions) < 256
    if method == "icdav":
        assert len(model.classifier_.landmarks) < len(X)
    ours = model.transform(X, domain)
    assert np.abs(ours @ ours.T - Z @ Z.T).mean() < 0.02
    assert np.mean(model.transduction_[domain < 0] == labels) > 0.95


@pytest.mark.parametrize("method", ["td-ddc", "icdav", "jda"])
@pytest.mark.parametrize("n_axes", [60, 250])
def test_an_explicit_number_of_axes_is_honoured(method, n_axes):
    X, y, domain = dalab.load("digits").pack(["noisy"], ["slanted"])
    model = METHODS[method](n_axes=n_axes, lam=100, max_iter=1).fit(X, y, domain)
    assert model.history_[-1].embed.basis.shape == (256, n_axes)


def test_entropic_transport_matches_pot():
    from ot.da import SinkhornLpl1Transport

    X, y, domain = shifted(sizes=(90, 70))
    model = dalab.EntropicOT(preprocess="none", epsilon=0.1, eta=0.05, tol=0).fit(X, y, domain)
    scale = cdist(X[:90], X[90:], "sqeuclidean").mean()
    theirs = SinkhornLpl1Transport(0.1 * scale, 0.05 * scale, max_iter=model.n_iter_)
    moved = theirs.fit_transform(Xs=X[:90], ys=y[:90], Xt=X[90:])
    np.testing.assert_allclose(model.transform(X, domain)[:90], moved, atol=0.02)


def test_reweighting_follows_the_target_where_a_line_cannot_fit_all():
    random = np.random.default_rng(0)
    X = np.r_[random.normal(0, 1, (1500, 2)), random.normal([1, 0], [0.5, 1], (500, 2))]
    y, domain = X[:, 1] > X[:, 0] ** 2 - 1, np.repeat([1, -1], [1500, 500])
    weighted, equal = (
        dalab.Reweight(preprocess="none", power=power).fit(X, y, domain).score(X[1500:], y[1500:])
        for power in (1, 0)
    )
    assert weighted > equal + 0.05
