"""Each lesson's effect appears."""

from functools import cache

import plotly.graph_objects as go
import pytest

import dalab
from dalab.lessons import LESSONS


@cache
def scenes(name):
    return [LESSONS[name].scene(option) for option in LESSONS[name].options]


def facts(name):
    return [scene.facts for scene in scenes(name)]


@pytest.mark.parametrize("name", LESSONS)
def test_figures_are_valid_and_each_option_tells_something_else(name):
    for scene in scenes(name):
        go.Figure(scene.figure.to_dict())
    assert len({scene.text for scene in scenes(name)}) >= len(scenes(name)) - 1


def test_each_shift_costs_more_as_it_grows():
    for kind in "turned", "moved", "noisy":
        accuracies = [each[kind] for each in facts("shift")]
        assert accuracies == sorted(accuracies, reverse=True)
        assert accuracies[-1] < accuracies[0] - 0.15


def test_tca_aligns_the_means_and_jda_the_classes():
    tca, *_, jda = facts("alignment")
    assert tca["mean gap"] < 0.1
    assert all(each["class gap"] < tca["class gap"] for each in facts("alignment")[1:])
    assert jda["class gap"] < 0.85 * tca["class gap"]
    assert jda["accuracy"] > tca["accuracy"] + 0.03


def test_each_term_shrinks_what_it_works_on():
    assert all(each["with"] < 0.95 * each["without"] for each in facts("terms"))


def test_the_laplacian_joins_neighbours_and_the_hessian_straightens():
    neither, laplacian, hessian, _ = facts("graphs")
    assert laplacian["cut"] < neither["cut"] / 2
    assert laplacian["accuracy"] > neither["accuracy"]
    assert hessian["bending"] < 0.6


def test_each_kind_of_shift_is_named_and_corrected():
    kinds = [dalab.diagnose(scene.run).kind for scene in scenes("harm")]
    assert kinds == ["none", "shares", "covariate", "offset", "deeper"]
    same, lopsided, central, moved, turned = facts("harm")
    assert central["AutoDA"] == central["Not adapted"] > 0.95
    assert same["AutoDA"] == same["Not adapted"]
    assert lopsided["ICDAV"] < lopsided["Not adapted"] - 0.03 < lopsided["AutoDA"]
    assert all(each["AutoDA"] > each["Not adapted"] + 0.05 for each in (moved, turned))


def test_order_and_tuning_leak():
    ordered, shuffled = facts("leaks")
    assert shuffled["row"] < ordered["row"] - 0.3
    assert shuffled["class"] == ordered["class"]
    assert ordered["reported"] > ordered["fresh"] + 0.02


def test_answers_teach_and_narrow_the_range():
    gains = [each["chosen"] - each["before"] for each in facts("answers")]
    assert gains == sorted(gains) and gains[0] > 0 and gains[-1] > 0.05
    assert facts("answers")[-1]["chosen"] > facts("answers")[-1]["random"] + 0.02
    assert "raised the accuracy" in scenes("answers")[-1].text
    assert all(each["width"] < 0.7 * each["width before"] for each in facts("answers")[2:])


@pytest.mark.parametrize("name", LESSONS)
def test_a_formula_s_symbols_are_explained(name):
    assert all(bool(scene.formula) == bool(scene.symbols) for scene in scenes(name))


def test_the_terms_comments_match_their_figures():
    correlation, alignment, discrimination = (each["gain"] for each in facts("terms"))
    assert min(correlation, alignment) > 0.05 and discrimination < 0


def test_weights_help_a_line_at_the_price_of_data_and_a_flexible_model_needs_none():
    accuracies, effective = (
        [f[name] for f in facts("covariate")] for name in ("accuracy", "effective")
    )
    assert accuracies == sorted(accuracies) and accuracies[-1] > accuracies[0] + 0.08
    assert effective == sorted(effective, reverse=True) and effective[0] == pytest.approx(300)
    assert facts("covariate")[0]["flexible"] >= accuracies[-1]


def test_a_second_source_helps_or_misleads():
    one, good, bad = facts("sources")
    assert all(good[name] > one[name] + 0.2 for name in ("Not adapted", "TD-DDC", "AutoDA"))
    assert bad["TD-DDC"] < one["TD-DDC"] - 0.05
    assert bad["AutoDA"] == pytest.approx(one["AutoDA"], abs=0.02) and bad["trust"] < 0.2
