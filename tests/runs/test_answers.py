"""Asking, answering, the accuracy's range, probabilities and later rows."""

import json
import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from samples import clinic, table, write_tables
from sklearn.svm import SVC

import dalab
from dalab.methods.base.adapter import Adapter
from dalab.reports.outlook import basis, likely_score
from dalab.runs.estimators.registry import METHODS
from dalab.runs.sheet import sheet_of
from dalab.shift.diagnosis import Reference


def task(shape="blobs", kind="none", method="", relabel=None, labelled=True):
    X, y, domain, _ = table(shape, kind)
    frame = pd.DataFrame(X).add_prefix("x").assign(label=np.array(["ant", "bee", "cow"])[y])
    source, target = frame[domain > 0], frame[domain < 0].replace({"label": relabel or {}})
    data = dalab.load({"s": source, "t": target if labelled else target.drop(columns="label")})
    return dalab.Run(data, ["s"], ["t"], method), target.reset_index(drop=True)


def taught(run, target, count=20):
    rows = dalab.ask(dalab.solve(run), count).index
    return dalab.solve(run.with_answers(target.label[rows]))


@pytest.fixture
def no_more_fits(monkeypatch):
    def forbid():
        for kind, name in (Adapter, "fit"), (Reference, "of"):
            monkeypatch.setattr(kind, name, lambda *_, **__: pytest.fail("fitted again"))

    return forbid


@pytest.mark.parametrize("method", [*METHODS, SVC()], ids=str)
def test_every_method_learns_that_two_labels_have_changed_places(method):
    run, target = task(method=method, relabel={"ant": "bee", "bee": "ant"})
    after = taught(run, target)
    assert dalab.solve(run).accuracy < 0.4 and after.accuracy > 0.85
    assert 0.5 < after.estimate[0] <= after.accuracy
    probabilities = dalab.probabilities(after)
    assert np.allclose(probabilities.sum(axis=1), 1)
    assert (probabilities.idxmax(axis=1) == after.predictions).all()


def test_answered_rows_keep_their_answers_and_are_never_scored():
    run, target = task("graded")
    wrong = {0: "cow" if target.label[0] != "cow" else "ant", 1: target.label[1]}
    result = dalab.solve(run.with_answers(wrong))
    assert result.predictions[:2].tolist() == list(wrong.values())
    assert result.accuracy == np.mean(result.predictions[2:] == target.label[2:])
    baseline = dalab.solve(result.run.unadapted())
    assert baseline.truth.known.sum() == len(target) - 2
    assert np.array_equal(baseline.predictions, dalab.solve(run.unadapted()).predictions)
    assert result.run.with_answers({0: None, 1: np.nan}) == run != result.run


def test_neither_the_target_s_labels_nor_its_order_reach_a_question_or_a_range():
    run, target = task("moons", "offset")
    order = np.random.default_rng(0).permutation(len(target))
    source = pd.DataFrame(run.data["s"].X).add_prefix("x").assign(label=run.data["s"].y)
    data = dalab.load({"s": source, "t": target.iloc[order].drop(columns="label")})
    first = taught(run, target, 8)
    second = taught(dalab.Run(data, ["s"], ["t"]), target.iloc[order].reset_index(drop=True), 8)
    assert order[list(second.run.answers)].tolist() == list(first.run.answers)
    assert np.array_equal(first.predictions[order], second.predictions)
    assert first.estimate == second.estimate


def test_from_an_answer_to_the_next_question_nothing_is_fitted(no_more_fits):
    run, target = task(method="jda")
    result = dalab.solve(run)
    dalab.ask(result, 1)
    no_more_fits()
    for _ in range(3):
        (row,) = dalab.ask(result, 1, skip=[5]).index
        assert row not in (5, *result.run.answers)
        result = dalab.solve(result.run.with_answers({row: target.label[row]}))
        assert result.estimate[0] < result.estimate[1]
    assert len(dalab.ask(result, 2000)) == len(target) - 3


def test_a_new_class_spreads_to_its_cluster():
    run, target = task(relabel={"cow": "yak"}, labelled=False)
    result = taught(run, target)
    assert np.mean(result.predictions == target.label) > 0.95
    assert "p(yak)" in dalab.predictions(result) and "yak" in str(result.run.notes)
    assert "yak" in {*dalab.label_later(result, target).prediction}
    assert dalab.plot(result, "pca").data


def test_answers_are_spelled_as_the_classes_are(run):
    given = {0: "3", 1: 4.0, 2: np.int64(5), 3: "12", 4: " Smudge", 5: "smudge "}
    answered = run.with_answers(given)
    assert list(answered.answers.values()) == [3, 4, 5, 12, "Smudge", "Smudge"]
    assert dalab.predictions(dalab.solve(answered)).prediction[4] == "Smudge"
    assert task()[0].with_answers({0: "ANT"}).answers == {0: "ant"}
    for bad in {-1: 3}, {449: 3}, {"0": 3}, {0: [3]}:
        with pytest.raises(dalab.InputError, match="answer"):
            run.with_answers(bad)


def test_answers_follow_their_target_through_other_runs(run):
    answered = run.with_answers({7: 1})
    assert answered.using("coral").set(preprocess="none").answers == {7: 1}
    assert answered.on(["clean"], ["noisy", "slanted"]).answers == {len(run.data["noisy"]) + 7: 1}
    assert not answered.on(["clean"], ["noisy"]).answers
    scope = {}
    exec(answered.python(), scope)
    assert scope["run"] == answered


@pytest.mark.parametrize("shape", ["graded", "moons"])
@pytest.mark.parametrize("kind", ["none", "shares", "offset"])
def test_an_explained_shift_has_a_narrow_range_and_calibrated_probabilities(shape, kind):
    result = dalab.solve(task(shape, kind)[0])
    low, high = result.estimate
    assert low <= result.accuracy <= high <= low + 0.12
    assert result.confidence.mean() == pytest.approx(result.accuracy, abs=0.04)
    assert "rests on the sources" in basis(result)


def test_a_deeper_shift_has_a_range_that_answers_narrow(run):
    result = dalab.solve(run)
    assert result.estimate[0] <= result.accuracy <= result.estimate[1]
    assert "Answers narrow it" in basis(result)
    curve = dalab.answer_curve(run, 20).set_index("answers")
    assert curve.chosen[0] == pytest.approx(curve.random[0])
    assert (curve.high - curve.low)[20] < 0.7 * (curve.high - curve.low)[0]


def test_the_range_describes_the_model_that_predicted():
    result = dalab.solve(task("graded", "offset", "auto")[0].set(without="offset"))
    assert result.estimate[0] <= result.accuracy <= result.estimate[1] < 0.8


def test_with_every_row_answered_there_is_nothing_to_estimate():
    run, target = task("iris")
    result = dalab.solve(run.with_answers(target.label))
    assert result.estimate is None and likely_score(result) == "All answered"
    assert "nothing to estimate" in basis(result) and dalab.ask(result, 1).empty


@pytest.mark.parametrize("relabel", [None, {"ant": "bee", "bee": "ant"}])
def test_answers_never_widen_the_range_without_a_reason(relabel):
    run, target = task("graded", relabel=relabel)
    width = np.ptp(np.round(dalab.solve(run).estimate, 2))
    results = [taught(run, target, count) for count in (1, 2, 5, 20, len(target) - 10)]
    wider = [np.ptp(np.round(result.estimate, 2)) > width + 1e-9 for result in results]
    assert any(wider) and wider == ["wider than without them, because" in basis(r) for r in results]


def test_no_question_repeats_a_row_s_twin():
    X, y, domain, _ = table("graded", "none")
    frame = pd.DataFrame(X).add_prefix("x").assign(label=y)
    target = pd.concat([frame[domain < 0][:12]] * 10, ignore_index=True)
    run = dalab.Run(dalab.load({"s": frame[domain > 0], "t": target}), ["s"], ["t"])
    first = dalab.ask(dalab.solve(run), 5).index
    rest = dalab.ask(dalab.solve(run.with_answers(target.label[first])), 20).index
    assert sorted(row % 12 for row in (*first, *rest)) == list(range(12))


@pytest.fixture
def sites(tmp_path, monkeypatch):
    """Writes the clinic with an unlabelled target, and returns that target whole."""
    monkeypatch.chdir(tmp_path)

    def write(ids=True, order=slice(None)):
        tables = {n: t if ids else t.drop(columns="patient id") for n, t in clinic().items()}
        target = tables["zürich"].iloc[order].reset_index(drop=True)
        write_tables(Path("sites"), tables | {"zürich": target.drop(columns="label")})
        return target

    return write


SAVES = {
    "plain": lambda sheet: sheet.to_csv("ask.csv", index=False),
    "european": lambda sheet: sheet.to_csv("ask.csv", index=False, sep=";", decimal=","),
    "shouting": lambda sheet: (
        sheet.assign(answer=sheet.answer.str.upper()).rename(columns=str.upper).iloc[::-1]
    ).to_csv("ask.csv", index=False),
    "rounded": lambda sheet: sheet.to_csv("ask.csv", index=False, float_format="%.2E"),
}


@pytest.mark.parametrize("save", SAVES)
@pytest.mark.parametrize("ids", [True, False])
def test_a_sheet_finds_its_rows_after_the_file_was_sorted(shell, sites, ids, save):
    target = sites(ids)
    shell("ask sites -n 6 --out ask.csv")
    sheet = pd.read_csv("ask.csv")  # which takes the zeros off the ids, as a spreadsheet does
    assert sheet.answer.isna().all() and sheet.ward.isin(target.ward).all()
    sheet["answer"] = target.set_index("income").label[sheet.income].to_numpy()
    sheet.loc[0, "answer"] = None
    SAVES[save](sheet)
    target = sites(ids, slice(None, None, -1))
    shell("run sites --answers ask.csv --save run.json")
    answers = dalab.open_run("run.json").answers
    assert {target.income[p]: label for p, label in answers.items()} == dict(
        zip(sheet.income[1:], sheet.answer[1:], strict=True)
    )
    sites(ids)
    assert {*dalab.open_run("run.json").answers} == {39 - position for position in answers}
    assert "holds answers" in shell("ask sites --out ask.csv", code=2)


def test_faults_in_a_sheet_are_named(shell, sites):
    first = sites()["patient id"][0]
    for text, words in (
        ("patient id,answer\n99999,cat\n", "row 2: zürich has no patient id '99999'"),
        (f"patient id,answer\n{first},cat\n{first},dog\n", "row 3: an earlier line"),
        ("who,answer\n1,cat\n", "needs the column 'patient id'"),
        (f"patient id,age\n{first},3\n", "has no answers"),
    ):
        Path("ask.csv").write_text(text)
        assert words in shell("run sites --answers ask.csv", code=2)


def test_settings_refuse_to_put_an_answer_on_another_row(sites):
    sites(ids=False)
    run = dalab.Run(dalab.load("sites"), ["leeds"], ["zürich"]).with_answers({3: "cat"})
    dalab.save_run(run, "run.json")
    sites(ids=False, order=slice(10, None))
    with pytest.raises(dalab.InputError, match="cannot be found"):
        dalab.open_run("run.json")


def test_labels_in_the_target_only_score_unless_told_otherwise(shell, tmp_path):
    tables = clinic()
    tables["zürich"].loc[10:, "label"] = None
    folder = write_tables(tmp_path / "sites", tables)
    scored, learnt = (
        json.loads(shell(f"run --json {f}", folder)) for f in ("", "--learn-from-labels")
    )
    assert (scored["answers"], learnt["answers"]) == (0, 10)
    assert scored["accuracy"] is not None and learnt["accuracy"] is None and learnt["estimate"]


@pytest.mark.parametrize("method", ["auto", "icdav"])
def test_later_rows_get_what_they_would_have_got_inside_the_fit(method):
    run, target = task("graded", "offset", method)
    result = taught(run, target, 5)
    later, inside = dalab.label_later(result, target), dalab.predictions(result)
    rest = ~inside.index.isin(result.run.answers)
    pd.testing.assert_frame_equal(later[rest], inside[rest], atol=1e-3)


def test_one_class_alone_is_no_other_unit():
    run, target = task("graded")
    assert not dalab.label_later(dalab.solve(run), target[target.label == "cow"]).attrs["notes"]


@pytest.mark.parametrize("method", ["auto", "jda"])
def test_predict_uses_the_fit_on_disk(shell, sites, no_more_fits, method):
    sites().to_csv("later.csv", index=False)
    shell(f"run sites --method {method} --out first.csv")
    dalab.clear_cache()
    no_more_fits()
    assert (
        shell(f"predict sites --method {method} --rows later.csv") == Path("first.csv").read_text()
    )


@pytest.mark.parametrize("answers", [{}, {0: "bee"}])
@pytest.mark.parametrize("method", ["auto", "td-ddc"])
def test_a_pickled_result_labels_rows_without_a_fit(no_more_fits, method, answers):
    run, target = task("moons", "offset", method)
    result = dalab.solve(run.with_answers(answers))
    content, expected = pickle.dumps(result), dalab.label_later(result, target)
    dalab.clear_cache(disk=True)
    no_more_fits()
    pd.testing.assert_frame_equal(dalab.label_later(pickle.loads(content), target), expected)


def test_a_version_2_settings_file_opens(sites):
    sites()
    saved = Path(__file__).with_name("settings-v2.json")
    assert dalab.open_run(saved, dalab.load("sites")).answers == {3: "cat", 0: "yak"}


def test_a_class_whose_name_is_another_s_number_keeps_its_answer(run):
    data = replace(run.data, class_names={label: str((label + 1) % 10) for label in range(10)})
    answered = dalab.Run(data, run.sources, run.targets).with_answers({0: 3, 1: "3"})
    assert answered.using("jda").answers == {0: 3, 1: 2}
    assert dalab.read_answers(answered, sheet_of(answered, [0, 1])) == answered.answers


def test_a_sheet_in_the_data_s_folder_is_no_domain_but_a_label_named_answer_is_one(shell, sites):
    target = sites()
    shell("ask sites -n 5 --out sites/ask.csv")
    assert list(dalab.load("sites")) == ["leeds", "oslo", "zürich"]
    source = target[["patient id", "label", "age"]].rename(columns={"label": "answer"})
    write_tables(Path("quiz"), {"s": source[:20], "t": source.drop(columns="answer")})
    assert list(dalab.load("quiz", label_column="answer")) == ["s", "t"]
