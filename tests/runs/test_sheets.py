"""Answers find their own rows, or none: in sheets and in settings."""

import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import plate, write_tables

import dalab
from dalab.active.locating import locate
from dalab.reports.tables import to_csv
from dalab.runs.saved import Saved, mentions, to_json
from dalab.runs.sheet import read_sheet, sheet_of


def run_on(target, **reading):
    source = plate(seed=9)[[*target.columns.drop("label", errors="ignore"), "label"]]
    data = dalab.load({"s": source, "t": target.drop(columns="label", errors="ignore")}, **reading)
    return dalab.Run(data, ["s"], ["t"], "source-only")


def filled_in(target, rows=range(0, 80, 8)):
    return sheet_of(run_on(target), rows).assign(answer=target.label[list(rows)])


def reopened(run, target, **reading):
    return Saved.parse(to_json(run), "s.json").on(run_on(target, **reading).data)


@pytest.mark.parametrize("ids", [True, False])
def test_next_month_s_rows_do_not_get_this_month_s_answers(ids):
    now, later = plate(ids=ids), plate(seed=1, ids=ids)
    with pytest.raises(dalab.InputError, match="Is it from other data"):
        dalab.read_answers(run_on(later), filled_in(now))
    with pytest.raises(dalab.InputError, match="cannot be found"):
        reopened(run_on(now).with_answers(now.label[:8]), later)


def test_nor_where_one_measurement_alone_is_new_and_some_repeat_by_chance():
    now = plate()
    later = now.assign(f0=np.where(now.index % 8 == 0, now.f0, now.f0 + 1))
    with pytest.raises(dalab.InputError, match="cannot be found"):
        reopened(run_on(now).with_answers(now.label[:8]), later)


@given(st.randoms(use_true_random=False), st.booleans())
def test_answers_follow_their_rows_through_sorting_and_new_columns(random, ids):
    target, order = plate(ids=ids), random.sample(range(80), 80)
    run = run_on(target.drop(columns="f3")).with_answers(target.label[:8])
    assert reopened(run, target.iloc[order]).answers == {
        order.index(row): label for row, label in run.answers.items()
    }


@pytest.mark.parametrize("ids", [True, False])
@pytest.mark.parametrize("cell", [123.0, np.nan])
def test_a_corrected_cell_costs_no_answer(ids, cell):
    target = plate(ids=ids)
    run = run_on(target).with_answers(target.label[:8])
    target.loc[[2, 50], "f1"] = cell
    assert reopened(run, target).answers == run.answers


def test_settings_keep_answers_from_another_label_column():
    target = plate()
    with pytest.raises(dalab.InputError, match="for the label 'label', not for 'size'"):
        reopened(
            run_on(target).with_answers({0: "oak"}),
            target,
            label_column="size",
            ignore_columns="label",
        )


def test_a_sheet_shows_each_row_as_given_but_never_its_label():
    target = plate().assign(f0=np.tile([1.0, 2.0, 3.0, 2.0], 20), code=lambda t: t.label + "!")
    target.loc[1, "f1"] = np.nan
    source = plate(seed=9).assign(code=lambda t: t.label + "!")
    sheet = sheet_of(dalab.Run(dalab.load({"s": source, "t": target}), ["s"], ["t"]), [1, 2])
    shown = target.drop(columns=["label", "code", "id"]).loc[[1, 2]]
    pd.testing.assert_frame_equal(
        sheet.drop(columns=["id", "answer"]), shown, check_dtype=False, check_names=False
    )


def test_a_receipt_counts_what_was_taken_and_a_new_class_needs_asking_for(shell, tmp_path):
    target = plate()
    sheet = filled_in(target)
    sheet.loc[[0, 8], "answer"], sheet.loc[16, "answer"] = "not sure", ""
    receipt = read_sheet(run_on(target), sheet)
    assert receipt.words == "The DataFrame: 7 answers taken, 1 row left blank."
    assert receipt.new == {0: "not sure", 8: "not sure"}
    assert len(dalab.read_answers(run_on(target), sheet, ["Not sure"])) == 9

    folder = write_tables(tmp_path / "sites", {"s": plate(seed=9), "t": target})
    sheet.to_csv(tmp_path / "ask.csv", index=False)
    line = f"run {folder} --method sa --json --answers {tmp_path / 'ask.csv'}"
    assert "'not sure' (2 rows)" in (refusal := shell(line, code=2)) and "--new-class" in refusal
    assert json.loads(shell(f"{line} --new-class 'not sure'"))["answers"] == 9


def test_a_blank_sheet_is_remarked_on():
    with pytest.warns(UserWarning, match="no answers taken, 10 rows left blank"):
        assert dalab.read_answers(run_on(plate()), filled_in(plate()).assign(answer="")) == {}


LONG_IDS = [str(2024000000000000 + number) for number in range(80)]


def test_ids_that_lost_a_digit_are_refused_without_their_values():
    target = plate().assign(id=LONG_IDS)
    sheet = filled_in(target).assign(id=lambda s: s.id.str[:15] + "0")
    assert dalab.read_answers(run_on(target), sheet) == sheet.answer.to_dict()
    with pytest.raises(dalab.InputError, match="lost their last digits"):
        dalab.read_answers(run_on(target), sheet[["id", "answer"]])


@pytest.mark.parametrize("ending", ["xlsx", "csv", "ods"])
@pytest.mark.slow
def test_a_sheet_that_libreoffice_has_saved(tmp_path, ending):
    if not (office := shutil.which("soffice")):
        pytest.skip("LibreOffice is not on PATH")
    target = plate().assign(id=[f"{id_}7" for id_ in LONG_IDS], size=["1/2", "3/4"] * 40)
    sheet = filled_in(target, range(1, 80, 7))
    (tmp_path / "ask.csv").write_bytes(to_csv(sheet))
    profile, as_typed = (
        f"-env:UserInstallation={tmp_path.as_uri()}/own",
        "CSV:44,34,76,1,,1033,,true",
    )
    options = ["--headless", f"--infilter={as_typed}", "--convert-to", ending, "--outdir", "saved"]
    subprocess.run([office, profile, *options, "ask.csv"], cwd=tmp_path, check=True)
    saved = tmp_path / "saved" / f"ask.{ending}"
    mangled = (
        pd.read_csv(saved, dtype=str)
        if ending == "csv"
        else pd.read_excel(saved, dtype=str, engine="calamine")
    )
    assert not {*mangled["size"]} & {*target["size"]} and {*mangled.id} != {*sheet.id}
    assert dalab.read_answers(run_on(target), saved) == sheet.answer.to_dict()


def test_a_version_3_settings_file_opens():
    run = dalab.open_run(Path(__file__).with_name("settings-v3.json"), run_on(plate()[::-1]).data)
    assert run.answers == {76: "oak", 79: "yew"}


@pytest.mark.parametrize("ids", [True, False])
def test_common_values_never_carry_an_answer_to_a_stranger(ids):
    def survey(seed):
        scores = np.random.default_rng(seed).integers(1, 6, (300, 4))
        table = (
            pd.DataFrame(scores).add_prefix("q").assign(label=np.where(scores[:, 0] > 2, "a", "b"))
        )
        return table.assign(id=[f"{seed}-no{row}" for row in range(300)]) if ids else table

    def run(seed):
        return dalab.Run(dalab.load({"s": survey(0), "t": survey(seed)}), ["s"], ["t"])

    first, second = run(1), run(2)
    for mention in mentions(first, range(40)):
        assert locate(second.data, [mention], ["t"])[0].by != "values"


def test_only_a_sheet_s_values_may_be_rounded():
    target = plate().round(0)
    run = run_on(target).with_answers(target.label[:8])
    with pytest.raises(dalab.InputError, match="cannot be found"):
        reopened(run, plate())
    assert len(dalab.read_answers(run_on(plate()), filled_in(target))) == 10
