from itertools import islice

import numpy as np
import pytest
import reference
from hypothesis import given
from hypothesis import strategies as st
from samples import shifted
from scipy.linalg import eigh, expm
from scipy.spatial.distance import cdist

from dalab.autoda.rotation import rotations
from dalab.core import neighbors, terms
from dalab.core.arrays import unit
from dalab.core.axes import principal_axes
from dalab.core.eigen import _search_space, least_directions, least_eigenvectors
from dalab.core.graphs import hessian_energy, laplacian
from dalab.core.kernel import Nystrom, rbf
from dalab.runtime.parallel import gram, product

seeds = st.integers(0, 10**6)


def cloud(seed, n=80, d=6):
    return reference.unit(np.random.default_rng(seed).normal(size=(n, d))).astype(np.float32)


@given(seeds, st.floats(0, 1), st.booleans())
def test_mmd_terms_equal_their_dense_matrices(seed, weight, guessed):
    X, y, _ = shifted(seed=seed, classes=4)
    guess = y[90:] % 3 if guessed else None  # no target row has the last class
    source, target = terms.Means.of(X[:90], y[:90], 4), terms.Means.of(X[90:], guess, 4)

    balanced = sum(t.matrix(12) for t in terms.balanced_mmd(source, target, weight).values())
    joint = terms.joint_mmd(source, target, weight).matrix(12)

    dense = reference.fro(reference.mmd(135, y[:90], guess, weight))
    np.testing.assert_allclose(balanced, X.T @ dense @ X, atol=1e-8)
    np.testing.assert_allclose(
        joint, X.T @ reference.joint(135, y[:90], guess, weight) @ X, atol=1e-8
    )


def test_the_reduced_eigenproblem_finds_the_full_one_s_subspace():
    X, y, _ = shifted(sizes=(300, 300), features=150, noise=4)
    axes = principal_axes(reference.unit(X), 150)
    sides = (terms.Means.of(axes.X[rows], y[rows], 3) for rows in (slice(300), slice(300, None)))
    cost = sum(terms.balanced_mmd(*sides).values(), terms.ridge(0.1))
    spread = terms.variance(axes)
    assert _search_space(cost + spread, axes.energy, 10)[0] < 50

    found = least_directions(cost, spread, 10)

    exact = reference.directions(cost.matrix(150), spread.matrix(150), 10)
    np.testing.assert_allclose(np.abs((found * exact).sum(0)), 1, atol=1e-5)


@pytest.mark.parametrize("shape", [(500, 300), (300, 500)])
def test_a_few_axes_hold_nearly_as_much_as_the_exact_ones(shape):
    X = np.random.default_rng(0).normal(size=shape) / np.arange(1, shape[1] + 1)
    axes = principal_axes(X.astype(np.float32), 40)
    assert axes.energy.sum() > 0.999 * (np.linalg.svdvals(X)[:40] ** 2).sum()
    np.testing.assert_allclose(axes.basis.T @ axes.basis, np.eye(40), atol=0.02)


@given(seeds, st.integers(1, 12))
def test_neighbours_are_exact(seed, k):
    Z = cloud(seed, 300)
    distances = cdist(Z[200:], Z[:200])
    found = np.take_along_axis(distances, neighbors.nearest(Z[:200], Z[200:], k), 1)
    np.testing.assert_allclose(found, np.sort(distances, 1)[:, :k], atol=1e-5)


def test_a_duplicated_row_is_its_own_first_neighbour_and_no_other():
    near = neighbors.neighborhoods(np.repeat(cloud(0, 4), 6, 0), 3)
    assert (near[:, 0] == np.arange(24)).all()
    assert (near[:, 1:] != near[:, :1]).all()
    assert (near // 6 == near[:, :1] // 6).all()


@given(seeds)
def test_graphs_equal_their_dense_matrices(seed):
    Z = cloud(seed)
    near = neighbors.neighborhoods(Z, 8)
    for loops in False, True:
        ours = laplacian(Z, near[:, :4], loops).toarray()
        np.testing.assert_allclose(ours, reference.laplacian(Z, 3, loops), atol=1e-5)
    np.testing.assert_allclose(hessian_energy(Z, near).toarray(), reference.hessian(Z), atol=5e-3)


def test_kernel_features_are_exact_on_the_landmarks():
    Z = cloud(0, d=30)
    features = Nystrom.on(Z, 80)(Z)
    np.testing.assert_allclose(features @ features.T, rbf(Z, Z), atol=1e-3)


@pytest.mark.parametrize("n", [1, 129, 9000])
def test_blocks_cover_every_row_once(n):
    X = np.random.default_rng(0).normal(size=(n, 3))
    np.testing.assert_allclose(gram(X), X.T @ X)
    np.testing.assert_allclose(product(X, X[:3].T), X @ X[:3].T)


def test_approximate_neighbours_are_nearly_exact(monkeypatch):
    Z = reference.unit(shifted((6000, 6000), features=15, classes=20)[0]).astype(np.float32)
    exact = neighbors.neighborhoods(Z, 5)
    monkeypatch.setattr(neighbors, "EXACT_PAIRS", 0)
    near = neighbors.neighborhoods(Z, 5)
    assert (near[:, 0] == exact[:, 0]).all()
    assert (near[:, 1:, None] == exact[:, None]).any(2).mean() > 0.95


def test_neighbours_are_searched_again_only_after_a_real_move():
    Z, steady = cloud(0, 1500), neighbors.SteadyNeighbors(8)
    moves = [steady.moved(Z + size * cloud(1, 1500)) for size in (0, 0.01, 0.5, 0.51)]
    assert moves == [True, False, True, False]


@given(seeds)
def test_rotations_find_a_turn_without_knowing_the_pairs(seed):
    A, twist = unit(cloud(seed, 300, 8)), cloud(seed + 1, 8, 8)
    turn = expm(0.4 * (twist - twist.T) / np.linalg.norm(twist - twist.T, 2))
    B = np.random.default_rng(seed).permutation(A @ turn)
    *_, W = islice(rotations(A, B), 12)
    np.testing.assert_allclose(W, turn, atol=0.03)
    np.testing.assert_allclose(W.T @ W, np.eye(8), atol=1e-5)


@pytest.mark.parametrize("k", [20, 300])
@pytest.mark.parametrize("offset", [0.5, -3], ids=["definite", "indefinite"])
def test_single_precision_finds_the_least_eigenvectors_of_a_graded_problem(offset, k):
    energy, noise = np.geomspace(1e3, 1e-4, 300), cloud(0, 300, 300).astype(float)
    A = np.sqrt(np.outer(energy, energy)) * (noise + noise.T) / 100 + np.diag(offset * energy + 1)
    exact = eigh(A, np.diag(energy))[1][:, :20]
    found = least_eigenvectors(A.astype(np.float32), np.diag(energy), k)[:, :20]
    np.testing.assert_allclose(np.abs((unit(found.T) * unit(exact.T)).sum(1)), 1, atol=1e-4)


def test_a_spread_that_rounding_left_negative_is_solved():
    found = least_eigenvectors(np.eye(3), np.diag([-1e-9, 4.0, 1.0]), 3)
    assert np.abs(found).argmax(0).tolist() == [1, 2, 0]
