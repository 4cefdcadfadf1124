"""AutoDA on curved class boundaries, where a wrong correction costs most."""

import numpy as np
import pytest
from curves import RULES, SHIFTS, curved

import dalab


@pytest.mark.slow
@pytest.mark.parametrize("shift", SHIFTS)
@pytest.mark.parametrize("rule", RULES)
def test_autoda_loses_little_to_its_own_unadapted_classifier(rule, shift):
    changes = []
    for features in range(2, 6):
        X, y, domain = curved(rule, shift, features, seed=features + 10)
        sides = {"a": domain > 0, "b": domain < 0}
        domains = {name: dalab.Domain(name, X[rows], y[rows]) for name, rows in sides.items()}
        run = dalab.Run(dalab.Dataset("made", "Made", domains), ["a"], ["b"], "auto")
        changes.append(dalab.solve(run).accuracy - dalab.solve(run.unadapted()).accuracy)
    assert np.mean(changes) > -0.03


@pytest.mark.parametrize("shift", ["narrow", "aside", "offset"])
def test_td_ddc_scales_a_target_apart_only_where_that_brings_it_nearer(shift):
    X, y, domain = curved("wave", shift, 2, seed=0)
    labels = dalab.TDDDC().fit(X, y, domain).transduction_
    assert np.mean((labels == y)[domain < 0]) > 0.9
