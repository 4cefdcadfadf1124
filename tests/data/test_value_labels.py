"""SPSS's and Stata's value labels mean the same in every file, and in later rows."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import dalab
from dalab.data.later import read_later
from dalab.data.readers import read_tables

PAIN = {1: "mild", 2: "moderate", 3: "severe"}
ENDS = {1: "mild", 3: "severe"}
PLACES = {1: "home", 2: "ward", 3: "theatre"}


def survey(seed, rows=60):
    random = np.random.default_rng(seed)
    codes = {title: random.permutation(np.arange(rows) % 3 + 1) for title in ("pain", "label")}
    return pd.DataFrame({"age": random.normal(50, 9, rows).round(1), **codes})


@pytest.fixture(params=["sav", "dta"])
def save(request, tmp_path):
    """Without value labels, it writes a CSV file."""

    def write(name, rows, **labels):
        path = tmp_path / f"{name}.{request.param if labels else 'csv'}"
        if labels:
            getattr(pyreadstat, f"write_{request.param}")(rows, path, variable_value_labels=labels)
        else:
            rows.to_csv(path, index=False)
        return path

    return write


def with_code(rows, title, code):
    return rows.assign(**{title: rows[title].mask(rows.index == 5, code)})


def pain_of(domain):
    return domain.table.columns["pain"].cells(domain.table_rows).tolist()


@pytest.mark.parametrize("stray", ["a", "b"])
def test_a_code_without_a_label_is_one_more_category_and_class(stray, save):
    tables = {"a": survey(0), "b": survey(1)}
    tables[stray] = with_code(with_code(tables[stray], "pain", 4), "label", 9)
    paths = [save(name, rows, pain=PAIN, label=PLACES) for name, rows in tables.items()]
    data = dalab.load(paths)
    assert data.feature_names[1:] == [f"pain = {name}" for name in ("4", *PAIN.values())]
    assert "no value label for 4" in " ".join(data.notes)
    for (name, rows), path in zip(tables.items(), paths, strict=True):
        assert data[name].y.tolist() == [PLACES.get(code, "9") for code in rows.label]
        assert data[name].table_digest == read_tables([path], data.reading)[0].digest


@pytest.mark.parametrize("as_names", [False, True])
@pytest.mark.parametrize("labels", [PAIN, ENDS])
@pytest.mark.parametrize("exported", ["a", "b"])
def test_a_csv_export_of_codes_or_of_labels_reads_as_its_original(exported, labels, as_names, save):
    tables = {"a": survey(0), "b": survey(1)}
    paths = {name: save(name, rows, pain=labels, label=PLACES) for name, rows in tables.items()}
    original, rows = dalab.load([*paths.values()]), tables[exported]
    if as_names:
        rows = rows.assign(
            pain=rows.pain.map(lambda c: labels.get(c, c)), label=rows.label.map(PLACES)
        )
    data = dalab.load([*(paths | {exported: save(exported, rows)}).values()])
    spelled = PLACES if as_names or exported == "b" else {1: 1, 2: 2, 3: 3}  # as the source has it
    for name in "ab":
        np.testing.assert_array_equal(data[name].X, original[name].X)
        assert data[name].y.tolist() == tables[name].label.map(spelled).tolist()


def test_files_that_number_the_labels_differently_are_matched_by_label(save):
    other, rows = {1: "moderate", 2: "severe"}, survey(1).query("pain < 3 and label < 3")
    source = save("a", survey(0), pain=PAIN, label=PAIN)
    data = dalab.load(
        [
            source,
            save("b", with_code(rows.reset_index(drop=True), "pain", 3), pain=other, label=other),
        ]
    )
    assert set(pain_of(data["b"])) == {"moderate", "severe", "3"}
    assert data["b"].y.tolist() == rows.label.map(other).tolist()


def test_a_scale_with_labelled_ends_stays_a_number_in_a_file_that_holds_only_ends(save):
    target = survey(1).query("pain != 2 and label != 2")
    data = dalab.load(
        [save(n, t, pain=ENDS, label=ENDS) for n, t in {"a": survey(0), "b": target}.items()]
    )
    assert (data["b"].X[:, 1].tolist(), data["b"].y.tolist()) == (
        target.pain.tolist(),
        target.label.tolist(),
    )


def test_the_target_s_labels_do_not_decide_how_classes_are_spelled(save):
    source = save("a", survey(0), label=PLACES)
    for codes in survey(1).label, np.arange(60) % 12:
        data = dalab.load([source, save("b", survey(1).assign(label=codes), label=PLACES)])
        assert set(data.pack(["a"], ["b"])[1]) == {*PLACES.values(), -1}


@pytest.mark.parametrize("fitted", [{"pain": PAIN}, {"pain": ENDS}, {}])
@pytest.mark.parametrize("later", [{"pain": PAIN}, {"pain": ENDS}, {}])
def test_later_rows_are_read_as_the_fitted_ones(fitted, later, save):
    data = dalab.load([save(name, survey(seed), **fitted) for seed, name in enumerate("ab")])
    rows = survey(1).query("pain != 2")
    (part,) = read_later(data, save("later", rows, **later), ["b"]).parts
    np.testing.assert_array_equal(part.X, data["b"].X[rows.index])


def test_domains_and_ids_keep_their_labels_beside_a_code_without_one(save):
    rows = survey(0).assign(site=[1] * 30 + [2] * 28 + [7] * 2, id=np.arange(60))
    labels = {"site": {1: "leeds", 2: "oslo"}, "id": {i: f"P{i}" for i in range(59)}}
    data = dalab.load(save("all", rows, **labels))
    assert sorted(data) == ["7", "leeds", "oslo"]
    assert data["7"].ids.tolist() == ["P58", "59"]
    for later in save("later", rows[57:59], **labels), rows[57:59]:
        assert [part.name for part in read_later(data, later, ["oslo"]).parts] == ["7", "oslo"]


def test_an_answer_may_be_a_class_s_code(save):
    data = dalab.load([save(name, survey(i), label=PLACES) for i, name in enumerate("ab")])
    run = dalab.Run(data, ["a"], ["b"]).with_answers({0: 1, 1: "3", 2: 2.0, 3: "Ward"})
    assert list(run.answers.values()) == ["home", "theatre", "ward", "ward"]
