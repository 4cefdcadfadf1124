from dataclasses import replace

import numpy as np
import pytest

import dalab
from dalab.study.published import published_tasks
from dalab.study.result import decisions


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


@pytest.mark.parametrize("part", dalab.AutoDA.ablations)
def test_each_part_can_be_left_out(part):
    data, both = dalab.load("digit-traps"), ["clean", "mislabelled"]
    whole, without = (solve(data, both, "slanted", **o) for o in ({}, dalab.AutoDA.ablations[part]))
    assert not np.array_equal(whole.confidence, without.confidence)


def test_a_source_that_alone_has_some_classes_is_kept():
    data = dalab.load("digits")
    parts = {
        name: data[name].take((data[name].y < 7) == (name != "noisy"))
        for name in ("clean", "bold", "noisy")
    }
    result = solve(replace(data, domains={**data.domains, **parts}), list(parts), "slanted")
    assert result.model.report_.dropped == []
    assert {7, 8, 9} <= set(result.predictions)
    assert result.accuracy > 0.88


def test_sources_that_can_hardly_be_learnt_are_used_alone():
    data, random = dalab.load("digits"), np.random.default_rng(0)
    y = data["clean"].y
    blurred = np.where(random.random(len(y)) < 0.7, random.permutation(y), y)
    noisy = replace(data, domains={**data.domains, "clean": replace(data["clean"], y=blurred)})
    assert solve(noisy, ["clean"], "slanted").model.report_.helped < 0.1
    assert solve(data, ["clean"], "slanted").model.report_.helped > 0.9


@pytest.mark.parametrize(
    ("dataset", "least"), [("office-caltech-surf", 0.53), ("usps-mnist", 0.78), ("coil20", 0.99)]
)
def test_benchmarks(data_folder, dataset, least):
    data, tasks = dalab.load(dataset), published_tasks("icdav", dataset)
    assert np.mean([solve(data, sources, t).accuracy for sources, (t,) in tasks]) >= least
