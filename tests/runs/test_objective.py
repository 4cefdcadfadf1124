"""The objective that Explore shows, and what it says of a preset."""

import re

import pytest

import dalab
from dalab.reports.decisions import decisions
from dalab.reports.objective import objective, term_colors
from dalab.runs.estimators.registry import METHODS


@pytest.mark.parametrize("method", sorted(METHODS.keys() - {"source-only"}))
def test_each_main_slider_s_value_stands_in_a_term_of_its_own_colour(method):
    run = dalab.Run(dalab.load("digits"), ["clean"], ["slanted"], method)
    main = [name for name, param in run.algorithm.parameters().items() if param.main]
    colors = term_colors(run.algorithm)
    assert [*colors] == main and len({*colors.values()}) == len(main)
    for name in main:
        value = 17 if run.parameter(name).scale == "count" else 0.17
        written = objective(run.set(**{name: value}), {})
        before = written[: written.index(f"{{{value}}}")]
        assert re.findall(r"\\textcolor\{(#\w+)\}", before)[-1] == colors[name]
        assert "@" not in written and "[[" not in written
    assert run.algorithm.declared("symbols")


def test_a_subclass_does_not_show_its_parent_s_objective():
    class Other(dalab.JDA):
        pass

    run = dalab.Run(dalab.load("digits"), ["clean"], ["slanted"], Other)
    assert not objective(run, {}) and not term_colors(run.algorithm)


def test_a_preset_names_what_it_changed_hidden_settings_too(data_folder):
    data = dalab.load("office-caltech-surf")
    run = dalab.Run(data, ["dslr"], ["webcam"], "tca", preset=True)
    assert decisions(dalab.solve(run)) == [
        "The preset changed λ to 1, kernel to linear, scaling to histogram."
    ]
    assert "λ" not in decisions(dalab.solve(run.set(lam=5)))[0]
