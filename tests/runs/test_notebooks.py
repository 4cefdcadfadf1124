"""DataFrames in, and figures out."""

import pandas as pd
import pytest
from browsing import CHROMIUM
from samples import clinic, write_tables

import dalab


def solve_cached(data):
    return dalab.solve(dalab.Run(data, ["leeds", "oslo"], ["zürich"]))


def test_frames_are_read_as_their_files_are(tmp_path):
    tables = clinic()
    tables["oslo"].loc[2, ["ward", "score"]] = None
    expected = dalab.predictions(solve_cached(dalab.load(write_tables(tmp_path / "sites", tables))))
    typed = {
        name: table.astype({"ward": "category", "age": "Int64"}).set_index("patient id")
        for name, table in tables.items()
    }
    joined = pd.concat(tables, names=["place"]).reset_index(0)
    for data in dalab.load(typed), dalab.load(joined, domain_column="place"):
        result = solve_cached(data)
        assert result.run.method == "auto"
        pd.testing.assert_frame_equal(dalab.predictions(result), expected)
    later = dalab.label_later(result, tables["zürich"][:5].drop(columns="label"))
    assert later.prediction.tolist() == expected.prediction[:5].tolist()


def test_a_result_shows_itself_and_names_stay_text():
    tables = clinic()
    data = dalab.load({"<b>a": tables["leeds"], "b": tables["oslo"]})
    result = dalab.solve(dalab.Run(data, ["<b>a"], ["b"], "jda"))
    assert f"{result.accuracy:.1%}" in repr(result) and len(repr(result)) < 120
    assert "&lt;b&gt;a → b" in result._repr_html_()


def test_each_study_has_its_figure(run):
    sweep = dalab.sweep(run, {"lam": [0.1, 10]}, seeds=2)
    curve = dalab.plot(sweep).data[0]
    assert list(curve.y) == pytest.approx(sweep.accuracy_mean[::2].tolist())
    assert list(curve.error_y.array) == pytest.approx(sweep.accuracy_std[::2].tolist())
    grid = dalab.sweep(run, {"lam": [0.1, 10], "kernel": ["primal", "linear"]})
    assert dalab.plot(grid).data[0].type == "heatmap"
    ablation, comparison = dalab.ablate(run), dalab.compare(run, ["sa", "jda"])
    parts = dalab.plot(ablation).data[0].x[:-1]  # the last bar is the best rung's
    assert list(parts) == pytest.approx(list(100 * ablation.change[1:]), abs=0.1)
    assert list(dalab.plot(comparison).data[0].x) == comparison.accuracy.tolist()


@pytest.mark.slow
def test_a_reproduction_has_its_figure(data_folder):
    table = dalab.reproduce("icdav", "coil20")
    assert sum(len(trace.y) for trace in dalab.plot(table).data[1:]) == len(table)


@pytest.mark.parametrize(("ending", "start"), [("svg", b"<svg"), ("pdf", b"%PDF")])
@pytest.mark.slow
def test_plot_writes_a_drawing(run, shell, tmp_path, ending, start):
    pytest.importorskip("kaleido")
    if not CHROMIUM:
        pytest.skip("Chromium is not on PATH")
    shell(run.command("run", "--plot"), tmp_path / f"figure.{ending}")
    content = (tmp_path / f"figure.{ending}").read_bytes()
    assert content.startswith(start) and b"<image" not in content


def test_a_bad_ending_is_refused_and_the_version_is_shown(shell):
    assert "must end in .html" in shell("run digits --plot figure.doc", code=2)
    assert shell("--version") == f"dalab {dalab.__version__}\n"
