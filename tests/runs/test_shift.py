"""The diagnosis, and the verdict."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from curves import curved
from samples import clinic, plate, shifted, table, write_tables
from scipy import stats

import dalab
from dalab.core.two_sample import Discrepancy, kolmogorov_smirnov
from dalab.reports.shift import size_name, what_to_expect, where
from dalab.reports.verdict import further_figures, verdict


def run_on(X, y, domain, method="auto"):
    sides = {"a": domain > 0, "b": domain < 0}
    domains = {name: dalab.Domain(name, X[rows], y[rows]) for name, rows in sides.items()}
    return dalab.Run(dalab.Dataset("made", "Made", domains), ["a"], ["b"], method)


def said(run):
    return verdict(dalab.solve(run)).words


def test_the_changed_column_is_named_in_every_interface(tmp_path, shell):
    whole = clinic(rows=300)["leeds"]
    moved = whole[150:].assign(score=whole.score[150:] + 4)
    folder = write_tables(tmp_path / "sites", {"a": whole[:150], "b": moved})
    shift = dalab.diagnose(dalab.Run(dalab.load(folder), ["a"], ["b"]))
    assert (shift.kind, shift.columns.index[0]) == ("offset", "score")
    assert shift.columns.target_mean["score"] == pytest.approx(moved.score.mean())
    assert shift.evidence.fits.tolist() == [False, False, False, True]
    change = moved.score.mean() - whole.score[:150].mean()
    assert where(shift).startswith(f"score (+{change:.2g}) moved; the other")
    assert where(shift) in shell("diagnose", folder)

    assert json.loads(shell("diagnose --json", folder))["columns"][0]["column"] == "score"
    assert shift.sentence in shell("diagnose", folder)
    shell("run --report", tmp_path / "report.html", folder)
    assert shift.sentence in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_shares_are_estimated_without_labels_or_row_order():
    X, y, domain, _ = table("blobs", "shares")
    run = run_on(X, y, domain)
    shift, target = dalab.diagnose(run), run.data["b"]
    np.testing.assert_allclose(shift.shares.target, np.bincount(target.y) / len(target), atol=0.02)
    blind = replace(target, X=target.X[::-1].copy(), y=None)
    other = dalab.diagnose(
        replace(run, data=replace(run.data, domains={"a": run.data["a"], "b": blind}))
    )
    pd.testing.assert_frame_equal(shift.shares, other.shares)
    pd.testing.assert_frame_equal(shift.columns, other.columns)


def test_rows_of_a_new_class_are_flagged():
    X, y, domain, _ = table("blobs", "none")
    X[-8:] = X[-8:] - 5 * np.eye(5)[y[-8:]] + [0, 0, 0, 8, 0]
    flags = dalab.predictions(dalab.solve(run_on(X, y, domain, "jda"))).unfamiliar
    assert flags[-8:].all() and flags[:-8].mean() < 0.02


def test_a_new_cluster_is_flagged_among_many_noisy_columns():
    random, y = np.random.default_rng(0), np.r_[np.arange(600) % 3, [3] * 50]
    X = 0.4 * random.normal(size=(4, 800))[y] + random.normal(size=(650, 800))
    domain = np.repeat([1, -1], [350, 300])
    flags = dalab.diagnose(run_on(X + 0.3 * (domain < 0)[:, None], y, domain)).unfamiliar
    assert flags[-50:].mean() > 0.8 and flags[:-50].mean() < 0.05


def test_covariate_shift_is_named_with_its_rival_and_moves_nothing():
    run = run_on(*curved("wave", "narrow", 2, 0))
    shift, result = dalab.diagnose(run), dalab.solve(run)
    assert (shift.kind, shift.rival) == ("covariate", "offset") and shift.outside < 0.05
    assert "An offset fits too" in shift.sentence and result.accuracy > 0.95
    assert np.array_equal(result.predictions, dalab.solve(run.unadapted()).predictions)
    assert shift.estimate == result.estimate and shift.estimate[0] < 0.75


def test_a_small_move_is_undone_where_it_restores_the_clusters():
    shift = dalab.diagnose(dalab.Run(dalab.load("four-shifts"), ["plain"], ["turned"]))
    assert (shift.kind, shift.rival) == ("deeper", "covariate") and "linear map" in shift.sentence
    shift = dalab.diagnose(run_on(*shifted((300, 300), features=5, seed=3)))
    assert (shift.kind, shift.rival) == ("offset", "covariate")


def test_a_narrow_part_of_a_uniform_square_is_not_stretched():
    random, domain = np.random.default_rng(0), np.repeat([1, -1], [600, 400])
    X = np.r_[random.uniform(-2, 2, (600, 2)), random.uniform(-0.5, 1.5, (400, 2))]
    assert dalab.diagnose(run_on(X, (X[:, 0] > 0).astype(int), domain)).kind == "covariate"


def test_the_size_grows_with_the_shift_and_no_column_moves_without_one():
    same, aside, moved = (
        dalab.diagnose(run_on(*curved("ring", kind, 4, 0))) for kind in ("none", "aside", "offset")
    )
    assert same.size < 0.56 < aside.size < 0.9 < moved.size and size_name(same) == "Negligible"
    assert where(same) == "No column moved." and same.outside < 0.05 < 0.25 < moved.outside
    assert f"about {same.source_accuracy:.0%} on the sources" in what_to_expect(same)


@pytest.mark.parametrize(("column", "said"), [(0, "classifier relies"), (3, "hardly relies")])
def test_whether_the_classifier_relies_on_a_moved_column(column, said):
    X, y, domain = curved("ring", "none", 4, 0)
    X[domain < 0, column] += 3
    assert said in where(dalab.diagnose(run_on(X, y, domain)))


def test_the_intervals_of_class_shares_hold_the_true_ones(run):
    for each in run, run_on(*table("graded", "shares")[:3]):
        shares, y = dalab.diagnose(each).shares, each.data[each.targets[0]].y
        true = np.bincount(y) / len(y)
        assert (shares.low <= true).all() and (true <= shares.high).all()
        assert (shares.high - shares.low).max() < 0.25


def test_a_column_with_many_missing_cells_is_named_and_is_no_shift():
    X, y, domain, _ = table("blobs", "none")
    X[(domain < 0) & (np.arange(len(X)) % 5 > 0), 0] = np.nan
    frame = pd.DataFrame(X).add_prefix("x").assign(label=y)
    data = dalab.load({"s": frame[domain > 0], "t": frame[domain < 0]})
    shift = dalab.diagnose(dalab.Run(data, ["s"], ["t"]))
    assert shift.kind == "none" and "missing in x0 (0% in the sources, 80% here)" in where(shift)


@pytest.mark.slow
def test_a_mostly_missing_column_neither_passes_for_label_shift_nor_does_harm():
    gains = []
    for seed in range(5):
        random, y = np.random.default_rng(seed), np.arange(700) % 3
        frame = pd.DataFrame(1.3 * y[:, None] + random.normal(size=(700, 3))).add_prefix("x")
        frame["x0"] = frame.x0.mask((frame.index >= 400) & (random.random(700) < 0.85))
        frame["label"] = y
        run = dalab.Run(dalab.load({"s": frame[:400], "t": frame[400:]}), ["s"], ["t"])
        assert dalab.diagnose(run).kind == "none"
        gains.append(dalab.solve(run).accuracy - dalab.solve(run.unadapted()).accuracy)
    assert np.mean(gains) > 0


def test_a_large_new_class_is_suggested_and_moves_no_other_row():
    X, y, domain, _ = table("blobs", "none")
    X[-90:] = X[-90:] - 5 * np.eye(5)[y[-90:]] + [0, 0, 0, 12, -12]
    run = run_on(X, y, domain)
    shift = dalab.diagnose(run)
    assert shift.unfamiliar[-90:].all() and "a class that the sources" in shift.unfamiliar_sentence
    assert np.array_equal(dalab.solve(run).predictions, dalab.solve(run.unadapted()).predictions)


def test_a_category_moves_as_a_share_of_the_rows():
    whole = clinic(rows=400)["leeds"].assign(ward=["A", "B"] * 100 + ["A", "A", "A", "B"] * 50)
    shift = dalab.diagnose(
        dalab.Run(dalab.load({"s": whole[:200], "t": whole[200:]}), ["s"], ["t"])
    )
    assert "ward = A (from 50% to 75% of the rows)" in where(shift)


def test_several_targets_stand_side_by_side(shell, tmp_path):
    run = dalab.Run(dalab.load("four-shifts"), ["plain"], ["lopsided", "moved"])
    found = [dalab.diagnose(run, name) for name in run.targets]
    bars = dalab.plot(found).data[0]
    assert np.add(bars.base, bars.x) == pytest.approx([shift.size for shift in found])
    last = shell(run.command("diagnose", "--plot"), tmp_path / "a.html").strip().splitlines()[-2:]
    assert "Label shift" in last[0] and "An offset" in last[1] and (tmp_path / "a.html").exists()


def test_the_nearest_source_is_found():
    run = dalab.Run(dalab.load("blobs"), ["moved 4", "moved 1", "plain"], ["unchanged"])
    assert dalab.diagnose(run).sources.index.tolist() == ["plain", "moved 1", "moved 4"]


def test_filled_cells_are_no_shift(tmp_path):
    whole, random = clinic(rows=1200)["leeds"], np.random.default_rng(0)
    for name in "dose", "ward":
        whole[name] = whole[name].mask(random.random(1200) < 0.95)
    data = dalab.load(write_tables(tmp_path / "sites", {"a": whole[:600], "b": whole[600:]}))
    assert dalab.diagnose(dalab.Run(data, ["a"], ["b"])).kind == "none"


@pytest.mark.slow
def test_the_tests_seldom_reject_a_random_split():
    random = np.random.default_rng(0)
    splits = [random.standard_t(4, (120, width)).astype("f4") for width in (1, 5, 60) * 100]
    assert sum(not Discrepancy.between(X[:90], X[90:]).alike for X in splits) <= 4
    assert not any(Discrepancy.between(X[:60], X[60:] + 1.5).alike for X in splits)


def test_kolmogorov_smirnov_with_ties():
    A, B = np.split(np.random.default_rng(0).poisson(2, (90, 6)).astype(float), [50])
    np.testing.assert_allclose(kolmogorov_smirnov(A, B), stats.ks_2samp(A, B).statistic)


def test_a_gain_or_harm_is_claimed_only_beyond_the_interval():
    same, moved = (run_on(*table("blobs", kind)[:3]) for kind in ("none", "offset"))
    assert said(same) == "Nothing was adapted: no shift was found."
    assert said(same.using("jda")).startswith("No clear difference")
    assert said(moved).startswith("No clear difference from “Each domain scaled”")
    assert "beyond scaling each domain separately" in said(moved.using("source-only"))
    assert same.unadapted() == same.using("td-ddc").set(preprocess="unit").unadapted()
    lopsided = run_on(*table("blobs", "shares")[:3], "jda").set(preprocess="standardize")
    assert "did harm" in said(lopsided) and "Only the class proportions differ" in said(lopsided)


def test_a_constant_answer_is_no_gain():
    random, domain = np.random.default_rng(0), np.repeat([1, -1], 400)
    y = np.where(random.random(800) < 0.1, "yes", "no")
    run = run_on(random.normal(size=(800, 4)), y, domain)
    result = dalab.solve(run)
    assert result.accuracy > dalab.solve(run.source_only()).accuracy
    assert "collapse to one class: “no”" in said(run) and "gained" not in said(run)
    figures = further_figures(result)
    assert figures["Balanced accuracy"].startswith("50.0%") and "AUC" in figures


def test_imputed_cells_do_not_hide_other_class_shares():
    X, y, domain, _ = table("graded", "shares")
    X[np.random.default_rng(0).random(X.shape) < [0.4, 0.4, 0, 0]] = np.nan
    frame = pd.DataFrame(X).add_prefix("x").assign(label=y)
    run = dalab.Run(dalab.load({"s": frame[domain > 0], "t": frame[domain < 0]}), ["s"], ["t"])
    assert dalab.diagnose(run).kind == dalab.solve(run).model.report_.kinds[-1] == "shares"


def test_real_cells_at_their_column_s_mean_are_left_as_they_are():
    def doses(*counts):
        dose = np.repeat([1.0, 2.0, 3.0], counts)
        noise = np.random.default_rng(counts).normal(size=len(dose))
        return pd.DataFrame({"dose": dose, "noise": noise, "label": dose.astype(int)})

    data = dalab.load({"s": doses(30, 30, 240), "t": doses(50, 50, 50)}, keep_columns="dose")
    assert dalab.solve(dalab.Run(data, ["s"], ["t"])).accuracy == 1


def test_a_column_that_one_side_lacks_is_named_and_left_out_of_that_task_alone():
    tables = {"a": plate(0), "b": plate(1), "c": plate(2).assign(f3=np.nan)}
    data = dalab.load(tables)
    for task in (["a"], ["c"]), (["c"], ["b"]):
        run = dalab.Run(data, *task)
        assert "(empty in c): f3" in " ".join(run.notes) and dalab.diagnose(run).kind == "none"
    assert "f3" in run.on(["a", "c"], ["b"]).data.feature_names
