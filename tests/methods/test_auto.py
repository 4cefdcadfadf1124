from dataclasses import replace

import numpy as np
import pytest
from samples import table
from sklearn.ensemble import RandomForestClassifier

import dalab
from dalab.autoda.voters import VOTERS
from dalab.reports.decisions import decisions
from dalab.studies.published import published_tasks


def solve(data, sources, target, method="auto", **params):
    return dalab.solve(dalab.Run(data, sources, [target], method, params))


def test_a_source_with_random_labels_is_dropped():
    data, both = dalab.load("digit-traps"), ["clean", "mislabelled"]
    result = solve(data, both, "bold")
    assert result.model.report_.dropped == [2]
    assert "left out mislabelled" in decisions(result)[-1]
    assert result.accuracy >= solve(data, ["clean"], "bold").accuracy - 0.02


def test_swapped_classes_are_found_once_two_sources_agree():
    data = dalab.load("digits")
    swapped = replace(data["noisy"], y=(data["noisy"].y + 1) % 10)
    data = replace(data, domains={**data.domains, "noisy": swapped})
    assert solve(data, ["clean", "bold", "noisy"], "slanted").model.report_.dropped == [3]


def test_it_does_not_force_the_sources_shares_on_a_lopsided_target():
    data = dalab.load("digit-traps")
    result = solve(data, ["clean"], "lopsided")
    weights = result.model.report_.weights
    assert sum(weights.values()) == pytest.approx(1)
    assert (
        result.accuracy
        >= solve(data, ["clean"], "lopsided", "source-only", preprocess="pooled").accuracy
    )


@pytest.mark.parametrize(
    ("part", "task"),
    [
        ("source trust", ("digit-traps", ["clean", "mislabelled"], "bold")),
        ("offset", ("four-shifts", ["plain"], "moved")),
        ("rotation voters", ("digits", ["clean"], "slanted")),
    ],
)
def test_a_part_is_missed_where_it_is_needed(part, task):
    data, sources, target = task
    whole, without = (
        solve(dalab.load(data), sources, target, **o) for o in ({}, dalab.AutoDA.ablations[part])
    )
    assert without.accuracy < whole.accuracy - 0.01


def test_reweighting_is_missed_under_label_shift_with_overlapping_classes():
    y, domain = np.r_[np.arange(900) % 2, np.arange(600) % 10 == 0], np.repeat([1, -1], [900, 600])
    X = np.random.default_rng(0).normal(size=(1500, 3)) + y[:, None]
    whole, without = (
        dalab.AutoDA(**options).fit(X, y, domain).score(X[900:], y[900:])
        for options in ({}, dalab.AutoDA.ablations["class shares"])
    )
    assert without < whole - 0.05


@pytest.mark.parametrize("kind", ["rotation", "projection", "source-only"])
def test_a_kind_of_voter_can_be_left_out(kind):
    options = dalab.AutoDA.ablations[f"{kind} voters"]
    weights = solve(dalab.load("digits"), ["clean"], "slanted", **options).model.report_.weights
    assert list(weights) == [name for name in VOTERS if kind not in name] != list(VOTERS)
    assert sum(weights.values()) == pytest.approx(1)


@pytest.mark.parametrize("shape", ["blobs", "graded", "moons", "iris"])
@pytest.mark.parametrize("kind", ["none", "shares", "offset"])
def test_a_simple_shift_is_named_and_undone(shape, kind):
    X, y, domain, unmoved = table(shape, kind)
    model = dalab.AutoDA().fit(X, y, domain)
    forest = RandomForestClassifier(random_state=0).fit(X[domain > 0], y[domain > 0])
    assert model.report_.kinds == {-1: kind}
    assert model.score(X[domain < 0], y[domain < 0]) >= forest.score(unmoved, y[domain < 0]) - 0.04


def test_other_subjects_are_not_taken_for_another_instrument():
    """The target is the upper part of the same population, and its labels follow its features."""
    random = np.random.default_rng(0)
    size = random.normal(size=900) + 1.2 * (np.arange(900) >= 600)
    X = size[:, None] + 0.4 * random.normal(size=(900, 12))
    y, domain = np.digitize(size, [-0.5, 0.5]), np.repeat([1, -1], [600, 300])
    assert dalab.AutoDA().fit(X, y, domain).score(X[600:], y[600:]) > 0.88


def test_each_site_gets_its_own_correction():
    X, y, domain, _ = table("blobs", "none")
    domain = domain * (1 + np.arange(len(y)) // 3 % 2)  # two sources and two targets
    X[domain == 2] += [5, -4, 0, 3, 0]
    X[domain == -2] += [-6, 6, 5, 0, 2]
    model = dalab.AutoDA().fit(X, y, domain)
    assert np.mean(model.transduction_ == y) > 0.97
    np.testing.assert_array_equal(
        model.predict(X, domain)[domain < 0], model.transduction_[domain < 0]
    )


def test_a_target_of_one_class_keeps_it():
    X, y, domain, _ = table("blobs", "none")
    kept = (domain > 0) | (y == 1)
    assert set(dalab.AutoDA().fit(X[kept], y[kept], domain[kept]).predict(X[kept][-100:])) == {1}


def test_a_turn_in_the_plane_is_undone():
    assert solve(dalab.load("moons"), ["plain"], "turned").accuracy > 0.98


def test_a_source_that_alone_has_some_classes_is_kept():
    data = dalab.load("digits")
    parts = {
        name: data[name].take((data[name].y < 7) == (name != "noisy"))
        for name in ("clean", "bold", "noisy")
    }
    result = solve(replace(data, domains={**data.domains, **parts}), list(parts), "slanted")
    assert result.model.report_.dropped == []
    assert {7, 8, 9} <= set(result.predictions)
    assert np.mean((result.predictions == data["slanted"].y)[data["slanted"].y >= 7]) > 0.5


def test_sources_that_can_hardly_be_learnt_are_used_alone():
    data, random = dalab.load("digits"), np.random.default_rng(0)
    y = data["clean"].y
    blurred = np.where(random.random(len(y)) < 0.7, random.permutation(y), y)
    noisy = replace(data, domains={**data.domains, "clean": replace(data["clean"], y=blurred)})
    assert solve(noisy, ["clean"], "slanted").model.report_.helped < 0.1
    assert solve(data, ["clean"], "slanted").model.report_.helped > 0.9


@pytest.mark.parametrize(
    ("dataset", "least"), [("office-caltech-surf", 0.51), ("usps-mnist", 0.78), ("coil20", 0.98)]
)
@pytest.mark.slow
def test_benchmarks(data_folder, dataset, least):
    data, tasks = dalab.load(dataset), published_tasks("icdav", dataset)
    fits = (solve(data, s, t, random_state=seed) for s, (t,) in tasks for seed in range(2))
    assert np.mean([fit.accuracy for fit in fits]) >= least
