"""Tables as people save them."""

import csv
import re

import numpy as np
import pandas as pd
import pytest
from samples import clinic, write_tables

import dalab

FEATURES = ["income", "dose", "score", "age", "ward = east", "ward = north wing", "ward = west"]


def load(folder, tables, **reading):
    return dalab.load(write_tables(folder, tables), **reading)


def as_text(table, **options):
    return table.to_csv(index=False, **options)


def german(table):
    income = table.income.map("{:,.2f}".format).str.translate(str.maketrans(",.", ".,"))
    return as_text(table.assign(income=income), sep=";", decimal=",")


SPELLINGS = {
    "semicolons": lambda t: as_text(t, sep=";"),
    "German": german,
    "quoted thousands": lambda t: as_text(t.assign(income=t.income.map("${:,.2f}".format))),
    "percent": lambda t: as_text(t.assign(dose=(100 * t.dose).map("{:.4f}%".format))),
    "all quoted": lambda t: as_text(t, quoting=csv.QUOTE_ALL),
    "spaces": lambda t: as_text(t).replace(",", ", "),
    "aligned": lambda t: t.assign(ward=t.ward.map('"{}"'.format))
    .rename(columns={"patient id": "id"}).to_string(index=False),
    "title": lambda t: "Trial results\nExported,2024-03-01\n\n" + as_text(t),
    "padded title": lambda t: "Trial results,,,,,,\n,,,,,,\n" + as_text(t) + ",,,,,,\n",
    "empty rows": lambda t: as_text(t).replace("\n", "\n\n", 5) + "\n  \n",
    "totals": lambda t: as_text(t) + f"Total,{t.income.sum()},,,,,\n",
    "footer": lambda t: as_text(t) + "\nSource: the ward's books\n",
    "trailing separator": lambda t: as_text(t).replace("\n", ",\n"),
    "capitals": lambda t: as_text(t).upper(),
    "stray spaces": lambda t: as_text(t.assign(label=" " + t.label.str.title())),
    "columns reversed": lambda t: as_text(t[t.columns[::-1]]),
    "saved index": lambda t: t.to_csv(),
    "Windows": lambda t: as_text(t, lineterminator="\r\n").encode("cp1252"),
    "old Mac": lambda t: as_text(t, lineterminator="\r"),
    "units": lambda t: as_text(t).replace("\n", "\n,£,mg,,years,,\n", 1),
    "no units": lambda t: as_text(t).replace("\n", "\n,-,-,-,-,,\n", 1),
    "one unit": lambda t: as_text(t).replace("\n", "\n,,mg,,,,\n", 1),
    "descriptions": lambda t: as_text(t).replace(
        "\n", "\nWho,Pay,How much,Test,Age,Where,Kind\n" + '"{""id"":1}",' * 6 + "x\n", 1
    ),
    "groups above": lambda t: "who,money,clinic,clinic,who,who,who\n" + as_text(t),
    "commented header": lambda t: "# made by, a script\n# " + as_text(t),
    "comment, spaces": lambda t: "# " + as_text(t.rename(columns={"patient id": "id"}), sep=" "),
    "joined": lambda t: as_text(t[:9]) + as_text(t[9:]),
    "padded footer": lambda t: as_text(t) + "Source: the ward's books,,,,,,\n",
    "across": lambda t: t.set_index("patient id").T.to_csv(),
    "across, label first": lambda t: t[t.columns[::-1]].T.to_csv(header=False),
    "byte-order mark": lambda t: as_text(t).encode("utf-8-sig"),
}  # fmt: skip


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_one_file_saved_another_way_reads_the_same(spelling, tmp_path):
    tables = clinic()
    clean = load(tmp_path, tables)
    content = SPELLINGS[spelling](tables["oslo"])
    (tmp_path / "oslo.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    data = dalab.load(tmp_path)
    assert data.encoder.feature_names == FEATURES
    np.testing.assert_allclose(data["oslo"].X, clean["oslo"].X)
    assert data["oslo"].y.tolist() == tables["oslo"].label.tolist()


def test_one_table_with_a_domain_column_equals_a_file_a_domain(tmp_path):
    tables = clinic()
    pd.concat(tables, names=["Site"]).reset_index(0).to_excel(tmp_path / "all.xlsx", index=False)
    one, many = dalab.load(tmp_path / "all.xlsx"), load(tmp_path / "many", tables)
    assert [one[name].digest for name in tables] == [many[name].digest for name in tables]
    assert one["oslo"].ids.tolist() == tables["oslo"]["patient id"].tolist()


@pytest.mark.parametrize(
    ("extra", "reason"),
    [
        (lambda t: t.index + 500, "an id"),
        (lambda t: np.random.default_rng(0).permutation(len(t)), "an id"),
        (lambda t: "visit " + t.index.astype(str), "an id"),
        (lambda t: t.label.str.upper(), "a copy of the label"),
        (lambda t: t.label.map({"cat": 3.5, "dog": 1, "éel": 2}), "a copy of the label"),
        (lambda t: t.label == "dog", "a copy of the label"),
        (lambda t: "2024-01-" + (t.index % 3 + 10).astype(str), "a date"),
        (lambda t: None, "empty"),
    ],
)
def test_what_is_no_feature_is_left_out_and_named(extra, reason, tmp_path):
    data = load(tmp_path, {name: t.assign(extra=extra(t)) for name, t in clinic().items()})
    assert data.encoder.feature_names == FEATURES
    assert any(reason in note and "extra" in note for note in data.notes)


def test_a_left_out_column_can_be_kept_and_a_feature_ignored(tmp_path):
    data = load(tmp_path, clinic(), keep_columns=["Patient ID"], ignore_columns=["ward", "dose"])
    assert data.encoder.feature_names == ["patient id", "income", "score", "age"]


def test_missing_cells_are_filled_and_counted(tmp_path):
    tables = clinic()
    oslo = tables["oslo"] = tables["oslo"].astype(object)
    oslo.loc[:2, "score"], oslo.loc[0, "ward"], oslo["dose"] = ["?", "n/a", None], None, None
    data = load(tmp_path, tables)
    assert data["oslo"].n_missing.sum() == 3 + 1 + 40 == data["oslo"].missing.sum() + 1
    assert data["oslo"].X[0, 2] == pytest.approx(oslo.score[3:].mean())
    assert data["oslo"].X[0, 1] == pytest.approx(
        np.mean([tables["leeds"].dose, tables["zürich"].dose])
    )


def test_units_do_not_matter(tmp_path):
    def predictions(tables):
        data = load(tmp_path, tables)
        return dalab.solve(dalab.Run(data, ["leeds"], ["oslo"], "source-only")).predictions.tolist()

    rescaled = {
        name: t.assign(dose=t.dose * 1e6, income=t.income / 1e3) for name, t in clinic().items()
    }
    assert predictions(clinic()) == predictions(rescaled)


def test_minus_one_is_a_class_and_a_blank_is_not(tmp_path):
    tables = {
        name: t.assign(label=t.label.map({"cat": -1, "dog": 1, "éel": 2}))
        for name, t in clinic().items()
    }
    tables["oslo"]["label"] = tables["oslo"].label.where(
        tables["oslo"].index >= 5
    )  # now 1.0 and so on
    data = load(tmp_path, tables)
    result = dalab.solve(dalab.Run(data, ["leeds", "oslo"], ["zürich"]))
    assert result.model.classes_.tolist() == data.classes == [-1, 1, 2]
    assert len(result.model.transduction_) == 120 - 5
    assert -1 in result.predictions


def test_the_label_is_the_column_that_the_target_lacks(tmp_path):
    tables = {
        name: t.rename(columns={"label": "pet"}).iloc[:, ::-1] for name, t in clinic().items()
    }
    with pytest.raises(dalab.InputError, match=r"label_column=.*pet"):
        load(tmp_path, tables)
    tables["leeds"] = tables["leeds"].drop(columns="pet")
    data = load(tmp_path, tables)
    assert (data.classes, data.complete_task()[1]) == (["cat", "dog", "éel"], ["leeds"])


def test_headerless_files_whose_target_lacks_the_first_column(tmp_path):
    tables = {name: t[["label", "income", "score"]] for name, t in clinic().items()}
    tables["oslo"] = tables["oslo"].drop(columns="label")
    data = dalab.load(write_tables(tmp_path, tables, header=False))
    np.testing.assert_array_equal(data["oslo"].X, tables["oslo"])
    assert len(data["leeds"].y) == 40


def set_cell(column, value):
    return lambda t: t.assign(**{column: t[column].astype(object).mask(t.index == 3, value)})


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (set_cell("score", "high"), "oslo.csv, row 5, column 'score': 'high' is text"),
        (set_cell("score", np.inf), "oslo.csv, row 5, column 'score': the number is infinite"),
        (set_cell("score", 1e200), "row 5, column 'score': the number is infinite, or too large"),
        (lambda t: t.drop(columns="dose"), "oslo.csv lacks columns that other files have: dose"),
        (lambda t: t.rename(columns={"dose": "dsoe"}), "oslo.csv has 'dsoe' where 'dose' is"),
        (lambda t: t.assign(more=t.dose), "oslo.csv has columns that other files lack: more"),
        (lambda t: t.assign(label=t.score.map("id {}".format)), "too many for classes"),
        (lambda t: t[:0], "oslo.csv has no rows"),
        (lambda t: t.assign(label="cat"), "oslo holds a single class, 'cat'"),
        (lambda t: t.assign(label=None), "oslo has no labels"),
    ],
)
def test_faults_are_named(spoil, message, tmp_path):
    tables = clinic()
    with pytest.raises(dalab.InputError, match=re.escape(message)):
        load(tmp_path, tables | {"oslo": spoil(tables["oslo"])}).pack(["oslo"], ["leeds"])


def test_a_mark_that_could_be_either_is_not_guessed(tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.csv").write_text("size;label\n1,234;x\n2,500;y\n")
    with pytest.raises(dalab.InputError, match=r"a.csv, row 2, column 'size'.*decimal="):
        dalab.load(tmp_path)
    assert dalab.load(tmp_path, decimal=",")["a"].X[0] == 1.234
    assert dalab.load(tmp_path, decimal=".")["a"].X[0] == 1234


def test_a_class_that_no_source_has_is_named(tmp_path):
    tables = clinic()
    data = load(tmp_path, tables | {"leeds": tables["leeds"].query("label != 'dog'")})
    assert (
        "no source has, so their rows count as wrong: dog"
        in dalab.Run(data, ["leeds"], ["oslo"]).notes[-1]
    )
