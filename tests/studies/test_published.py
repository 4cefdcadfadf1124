"""The papers' figures, on the real files."""

import numpy as np
import pytest

import dalab
from dalab.studies.engine import evaluate
from dalab.studies.published import published_figures, published_tasks
from dalab.studies.reproduce import reproduction_trials

pytestmark = pytest.mark.slow

FOUR = ["office-caltech-surf", "usps-mnist", "coil20", "pie"]


def accuracies(paper, dataset, method, preset):
    data = dalab.load(dataset)
    runs = [
        dalab.Run(data, *task, method, preset=preset) for task in published_tasks(paper, dataset)
    ]
    return np.array([100 * dalab.solve(run).accuracy for run in runs])


def printed(dataset, method):
    table = published_figures("icdav", dataset)
    return table[(table.method == method) & (table.variant == "")].drop_duplicates("task").accuracy


@pytest.mark.parametrize("dataset", FOUR[:3])
def test_jda_matches_each_task(data_folder, dataset):
    ours = accuracies("icdav", dataset, "jda", True)
    np.testing.assert_allclose(ours, 100 * printed(dataset, "JDA"), atol=0.3)


@pytest.mark.parametrize("dataset", FOUR)
def test_icdav_reaches_its_paper(data_folder, dataset):
    ours = accuracies("icdav", dataset, "icdav", True).mean()
    assert ours >= 100 * printed(dataset, "ICDAV").mean() - 2  # a seed moves it by up to a point


def test_td_ddc_with_class_pairing_on_pie(data_folder):
    assert accuracies("td-ddc", "pie", "td-ddc", True).mean() >= 85.5


@pytest.mark.parametrize("dataset", FOUR)
def test_defaults_beat_the_nearest_neighbour(data_folder, dataset):
    baseline = max(accuracies("icdav", dataset, "source-only", p).mean() for p in (False, True))
    for method in "td-ddc", "icdav":
        assert accuracies("icdav", dataset, method, False).mean() > baseline


@pytest.mark.parametrize(
    ("method", "dataset", "figure"),
    [
        ("bda", "office-caltech-surf", 46.25),
        ("bda", "coil20", 88.89),
        ("jpda", "office-caltech-surf", 48.29),
        ("jpda", "coil20", 90.97),
        ("jgsa", "usps-mnist", 74.3),
        ("meda", "office-caltech-surf", 52.7),
    ],
)
def test_baselines_are_within_a_point(data_folder, method, dataset, figure):
    assert accuracies("icdav", dataset, method, True).mean() == pytest.approx(figure, abs=1)


def test_row_pairing_falls_when_the_target_is_shuffled(data_folder):
    trials = [t for t in reproduction_trials("td-ddc", "pie") if t.run.method == "td-ddc"]
    table = evaluate(trials[:3]).set_index("variant").accuracy
    assert table["as printed"] > table["shuffled"] + 0.1
    assert table["dalab's default"] > table["shuffled"] + 0.1
