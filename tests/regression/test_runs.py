"""Numbers through runs, answers, studies, reports and the command."""

import json
import re

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
import skada
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge

import dalab
from dalab.plots.report import report
from dalab.reports.comparison import readable
from dalab.reports.tables import to_latex
from dalab.reports.verdict import verdict
from dalab.studies.intervals import mean_interval
from dalab.studies.summary import summarize

OF_CLASSES = re.compile(r"accurac|classifier|\bclass\b|1-NN|points\b", re.I)


def site(rows, seed, lift=0.0):
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, 1)) + random.normal(size=(rows, 4))
    label = 30 + lift + 3 * X[:, 0] - X[:, 1] ** 2 / 2 + random.normal(size=rows)
    return pd.DataFrame(X.round(4)).add_prefix("x").assign(label=label.round(3))


@pytest.fixture(scope="module")
def run():
    return dalab.Run(dalab.load("two-spectrometers"), ["lab"], ["plant"])


def lifted(lift, method=""):
    data = dalab.load({"a": site(400, 0), "b": site(400, 1, lift)})
    return dalab.solve(dalab.Run(data, ["a"], ["b"], method))


def answered(result, count=10):
    labels = result.truth.labels
    return dalab.solve(
        result.run.with_answers({i: labels[i] for i in dalab.ask(result, count).index})
    )


def covered(result):
    table, known = dalab.predictions(result), result.truth.known
    labels = result.truth.labels[known].astype(float)
    return np.mean((table.low[known] <= labels) & (labels <= table.high[known]))


def test_another_spectrometer_is_found_and_corrected(run):
    result, labels = dalab.solve(run), run.data["plant"].y
    assert run.method == "auto" and dalab.diagnose(run).kind == "offset"
    assert result.rmse == pytest.approx(np.sqrt(np.mean((result.predictions - labels) ** 2)))
    assert result.r2 == pytest.approx(1 - result.rmse**2 / labels.var()) and result.accuracy is None
    assert result.rmse < dalab.solve(run.unadapted()).rmse / 1.8
    assert "better in RMSE" in verdict(result).words
    assert dalab.diagnose(run).estimate == pytest.approx(result.estimate)


@pytest.mark.parametrize("method", ["auto", "td-ddc", LinearRegression()])
def test_intervals_and_the_range_hold_without_a_shift(method):
    result = lifted(0, method)
    assert 0.85 < covered(result) < 0.96
    assert result.estimate[0] < result.rmse < result.estimate[1] < 2.5 * result.estimate[0]


@pytest.mark.parametrize("method", ["auto", "icdav", Ridge()])
def test_answers_correct_a_change_that_no_feature_shows(method):
    before = lifted(6, method)
    after = answered(before)
    assert before.rmse > 5 and after.rmse < 1.25 * lifted(0, method).rmse
    assert covered(after) > 0.8 and after.estimate[0] < after.rmse < after.estimate[1]
    assert all(after.predictions[row] == value for row, value in after.run.answers.items())
    later = dalab.label_later(after, site(400, 1).drop(columns="label"))
    known = after.truth.known
    np.testing.assert_allclose(later.prediction[known], after.predictions[known], rtol=1e-4)


def test_right_answers_and_one_typing_error_do_little_harm():
    result = lifted(0)
    taught = answered(result)
    row, value = next(iter(taught.run.answers.items()))
    slipped = dalab.solve(taught.run.with_answers({row: 10 * value}))
    assert max(taught.rmse, slipped.rmse) < 1.06 * result.rmse


def test_the_range_allows_for_very_few_source_rows():
    held = []
    for seed in range(20):
        data = dalab.load({"a": site(8, seed), "b": site(8, 100 + seed)})
        result = dalab.solve(dalab.Run(data, ["a"], ["b"]))
        held.append(result.estimate[0] <= result.rmse <= result.estimate[1])
    assert np.mean(held) >= 0.8


def test_answers_for_one_target_leave_the_other_alone():
    data = dalab.load({"a": site(300, 0), "b": site(100, 1, 6), "c": site(100, 2)})
    run = dalab.Run(data, ["a"], ["b", "c"])
    result = dalab.solve(run)
    assert {row // 100 for row in dalab.ask(result, 6).index} == {0, 1}
    taught = dalab.solve(run.with_answers(dict(enumerate(data["b"].y[:8]))))
    np.testing.assert_array_equal(taught.predictions[100:], result.predictions[100:])
    assert np.mean(taught.predictions[8:100] - result.predictions[8:100]) == pytest.approx(6, abs=1)


def test_an_answer_is_a_number(run):
    assert run.with_answers({0: "12,5", 1: " 7 ", 2: np.float32(0.5)}).answers == {
        0: 12.5,
        1: 7,
        2: 0.5,
    }
    assert run.with_answers({0: "10,610", 1: "11.2%", 2: 1250}).answers == {
        0: 10.61,
        1: 11.2,
        2: 1250,
    }
    prices = dalab.load({n: site(50, i).eval("label = 1000 * label") for i, n in enumerate("ab")})
    written = dict(enumerate(["31,500", "31.500", "31,500.5", "31.500,5", "31 500"]))
    found = dalab.Run(prices, ["a"], ["b"]).with_answers(written).answers
    assert [*found.values()] == [31500, 31500, 31500.5, 31500.5, 31500]
    for text in "high", "1250", "-999", "inf", np.inf:
        with pytest.raises(dalab.InputError, match="answer"):
            run.with_answers({0: text})


def test_outside_regressors_run_and_classifiers_are_refused(run):
    lab, plant = run.data["lab"], run.data["plant"]
    fitted = Ridge(0.01).fit(lab.X, lab.y)
    for method in Ridge(0.01), FrozenEstimator(fitted):
        found = dalab.solve(run.using(method)).predictions
        np.testing.assert_allclose(found, fitted.predict(plant.X), rtol=1e-6)
    coral = dalab.solve(run.using(skada.make_da_pipeline(skada.CORALAdapter(), Ridge(0.01))))
    assert coral.r2 > 0.9
    with pytest.raises(dalab.InputError, match="cannot predict a number"):
        run.using(LogisticRegression())
    with pytest.raises(dalab.InputError, match="cannot predict a class"):
        dalab.Run(dalab.load("digits"), ["clean"], ["bold"], dalab.AutoDARegressor())
    assert run.using(dalab.AdaptedRegressor(method=dalab.JDA(lam=5))) == run.using("jda").set(lam=5)


def test_the_interval_of_an_rmse_covers_it():
    random, held = np.random.default_rng(0), []
    for _ in range(400):
        squares = random.normal(0, 2, 150) ** 2
        rmse = np.sqrt(squares.mean())
        low, high = mean_interval([{"": (squares + rmse**2) / (2 * rmse)}])
        held.append(low < 2 < high)
    assert 0.92 < np.mean(held) < 0.98


def test_studies_give_rmse_and_prefer_less(run):
    tdddc = run.using("td-ddc").set(max_iter=2)
    tables = [
        dalab.sweep(tdddc, {"lam": [1, 100]}, reverse=True, seeds=2),
        dalab.sweep(tdddc, {"lam": [1, 100], "beta": [0, 10]}),
        dalab.ablate(run),
        compared := dalab.compare(run, ["source-only", "coral", "auto"], seeds=2),
    ]
    for table in tables:
        assert not table.error.any() and table.rmse.notna().all() and "accuracy" not in table
        assert not OF_CLASSES.search(str(go.Figure(dalab.plot(table)).layout.title.text))
    assert tables[0].reverse_r2.notna().all() and tables[0].consistency.between(0, 1).all()
    assert tables[2].set_index("variant").change["without offset"] > 1
    assert tables[2].set_index("variant").consistency_change["without offset"] < 0
    summary = summarize(compared).set_index("method")
    assert summary.rmse["auto"] == pytest.approx(dalab.solve(run).rmse, rel=0.2)
    assert summary.rung_gain_high["auto"] < 0 and readable(summary.reset_index()).Change[
        2
    ].endswith("better")
    best = run.kind.score.figure(summary.rmse.min())
    assert rf"\textbf{{{best}}}" in to_latex(compared)
    curve = dalab.answer_curve(lifted(6).run, 10)
    assert curve.chosen.iloc[-1] < curve.chosen[0] / 3 and curve.p_before.iloc[-1] < 0.01
    assert dalab.plot(curve).layout.yaxis.title.text == "RMSE"


def test_the_commands_speak_of_numbers(shell, tmp_path):
    (folder := tmp_path / "sites").mkdir()
    for name, table in {"a": site(200, 0), "b": site(100, 1), "c": site(100, 2, 5)}.items():
        table.to_csv(folder / f"{name}.csv", index=False)
    out, sheet, saved = (tmp_path / name for name in ("out.csv", "ask.csv", "run.json"))
    said = [
        shell(f"dalab run {folder} --out {out} --report {tmp_path / 'r.html'}"),
        shell(f"dalab run {folder} --method icdav --plot {tmp_path / 'p.html'}"),
        shell(f"dalab diagnose {folder} --source a"),
        shell(f"dalab compare {folder} --method auto --method coral --single-sources"),
        shell(f"dalab sweep {folder} --method jda --vary lam=1,10 --reverse --seeds 2"),
        shell(f"dalab ablate {folder} --by sources"),
        shell(f"dalab ask {folder} -n 8 --out {sheet}"),
    ]
    assert all("rmse" in words.lower() for words in said[:-1])
    assert not OF_CLASSES.findall(
        " ".join(said).replace("a classifier tells", "").replace("Its classes", "")
    )
    assert [*pd.read_csv(out)] == ["row", "prediction", "low", "high", "unfamiliar"]

    asked = pd.read_csv(sheet)
    asked.assign(answer=site(100, 2, 5).label[asked.row - 1].to_numpy()).to_csv(
        sheet, index=False, sep=";", decimal=","
    )
    found = json.loads(
        shell(f"dalab run {folder} --answers {sheet} --save {saved} --json").splitlines()[-1]
    )
    assert found["answers"] == 8 and found["rmse"] < 1.6 < found["baseline_rmse"]
    assert dalab.solve(dalab.open_run(saved)).rmse == pytest.approx(found["rmse"])
    assert len(shell(f"dalab predict {saved} --rows {folder / 'c.csv'}").splitlines()) > 100


def test_the_report_and_the_plane(run):
    text = re.sub(r"(?s)<(script|style).*?</\1>|<[^>]+>", " ", report(dalab.solve(run)).decode())
    assert "Target RMSE" in text and not OF_CLASSES.findall(text.replace("a classifier tells", ""))
    two = dalab.load({n: site(150, i)[["x0", "x1", "label"]] for i, n in enumerate("ab")})
    assert len(dalab.plot(dalab.solve(dalab.Run(two, ["a"], ["b"]))).layout.images) == 2
    curve = dalab.solve(dalab.Run(dalab.load("plane:curve"), ["source"], ["target"]))
    drawn = [trace for trace in dalab.plot(curve).data if trace.name == "prediction"]
    assert len(drawn) == 2
