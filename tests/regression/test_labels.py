"""Which labels are numbers, and how they are read."""

import json

import numpy as np
import pandas as pd
import pytest
from samples import write_tables

import dalab
from dalab.data.reviews import reviews_of


def frames(label, rows=600, seed=0):
    """`label` makes the label and the features from a random generator and a number of rows."""
    random, made = np.random.default_rng(seed), {}
    for name in "a", "b":
        y, X = label(random, rows)
        made[name] = pd.DataFrame(X).add_prefix("x").assign(label=y)
    return made


def ages(random, rows, signal=0.1, uniform=False):
    y = random.integers(18, 84, rows) if uniform else random.normal(50, 12, rows).round()
    return y.astype(int), random.normal(size=(rows, 8)) + signal * y[:, None] * (np.arange(8) < 2)


def faces(random, rows):
    y = random.integers(1, 69, rows)
    return y, np.random.default_rng(9).normal(size=(69, 8))[y] + random.normal(size=(rows, 8))


def amounts(random, rows):
    X = random.normal(size=(rows, 3))
    return (20 + 3 * X[:, 0] + random.normal(size=rows)).round(3), X


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    ("label", "kind"),
    [
        (amounts, "number"),
        (ages, "number"),
        (lambda r, n: ages(r, n, uniform=True), "number"),
        (lambda r, n: ages(r, n, signal=0), "number"),
        (lambda r, n: (ages(r, n)[0] / 10, ages(r, n)[1]), "number"),
        (faces, "class"),
        (lambda r, n: (r.integers(1, 6, n), r.normal(size=(n, 3))), "class"),
    ],
)
def test_the_kind_is_judged_and_can_be_overruled(label, kind, seed):
    given = frames(label, seed=seed)
    data = dalab.load(given)
    assert data.label_kind.name == kind
    assert any("predicted as a number" in note for note in data.notes) == (kind == "number")
    assert dalab.load(given, label_kind="number").label_kind.name == "number"


def test_whole_numbers_say_how_they_were_read():
    assert "read as 68 classes" in " ".join(dalab.load(frames(faces)).notes)
    assert len(dalab.load(frames(ages), label_kind="class").classes) > 50


def test_the_target_s_labels_do_not_decide():
    given = frames(lambda r, n: (r.integers(0, 3, n), r.normal(size=(n, 3))))
    given["b"]["label"] = np.random.default_rng(0).normal(size=600)
    assert dalab.load(given).label_kind.name == "class"
    given = frames(amounts)
    given["b"] = given["b"].head(12)
    data = dalab.load(given)
    assert data.complete_task() == (["a"], ["b"]) and data.label_kind.name == "number"


def test_a_column_that_the_target_lacks_is_the_label():
    given = {name: t.rename(columns={"label": "protein"}) for name, t in frames(amounts).items()}
    given = {name: table.assign(line=np.arange(600) % 2) for name, table in given.items()}
    data = dalab.load(given | {"b": given["b"].drop(columns="protein")})
    assert data.label_column == "protein" and data.label_kind.name == "number"


def test_decimal_commas_give_the_same_labels(tmp_path):
    for name, table in (given := frames(amounts)).items():
        table.to_csv(tmp_path / f"{name}.csv", sep=";", decimal=",", index=False)
    np.testing.assert_allclose(dalab.load(tmp_path)["a"].y, given["a"].label)


def test_gaps_codes_and_placeholders_are_no_labels():
    given = frames(amounts)
    given["a"].loc[:4, "label"] = [np.nan, -999, -999, np.nan, -999]
    given["b"]["label"] = 0
    data = dalab.load(given)
    assert data["a"].labelled.sum() == 595 and data["b"].y is None
    assert "-999 was taken as a missing label" in " ".join(data.notes)
    _, y, domain = data.pack(["a"], ["b"])
    assert y[domain > 0].min() > 0 and np.isnan(y[domain < 0]).all()


def test_a_target_s_code_is_not_scored_and_percent_stays_percent():
    given = frames(amounts)
    given["b"].loc[3, "label"] = -999
    assert dalab.load(given)["b"].labelled.sum() == 599
    written = {
        name: t.assign(label=t.label.map("{}%".format)) for name, t in frames(amounts).items()
    }
    np.testing.assert_allclose(dalab.load(written)["a"].y, given["a"].label)


def test_ratings_and_a_dozen_measurements_are_numbers_and_one_row_a_class_is_not():
    def kind(labels):
        made = frames(lambda r, n: (labels, r.normal(size=(n, 2))), len(labels))
        return dalab.load(made).label_kind.name

    assert kind(np.random.default_rng(0).integers(10, 50, 200) / 10) == "number"
    assert kind([30, 31, 35, 35, 38, 41, 44, 44, 47, 50, 52, 55]) == "number"
    assert kind(np.arange(10)) == "class"


def test_text_among_a_source_s_numbers_is_named():
    given = frames(amounts)
    given["a"] = given["a"].astype({"label": object})
    given["a"].loc[7, "label"] = "<0.5"
    with pytest.raises(dalab.InputError, match=r"'<0\.5' is no number"):
        dalab.load(given)


def test_the_label_in_other_units_is_no_feature_but_repeated_rows_hide_none():
    given = {n: pd.concat([t.assign(euros=0.9 * t.label)] * 2) for n, t in frames(amounts).items()}
    assert dalab.load(given, label_kind="number").feature_names == ["x0", "x1", "x2"]


def test_older_settings_keep_their_ages_as_classes(tmp_path):
    data = dalab.load(write_tables(tmp_path / "ages", frames(ages)))
    dalab.save_run(dalab.Run(data, ["a"], ["b"], "jda"), file := tmp_path / "run.json")
    content = json.loads(file.read_text())
    assert content["reading"] == {"label_kind": "number"} and not dalab.open_run(file).classes
    file.write_text(json.dumps(content | {"version": 3, "reading": {}}))
    assert len(dalab.open_run(file).classes) > 50


def test_sentences_predict_a_number():
    def rated(product, seed):
        table = reviews_of(product, 300, seed)
        stars = np.random.default_rng(seed).normal(2 + 2 * (table.label == "positive"), 0.3)
        return table.assign(label=stars, noise=np.random.default_rng(seed + 9).random(300))

    data = dalab.load({"a": rated("kettles", 0), "b": rated("kettles", 1)}, text_model="words")
    assert dalab.solve(dalab.Run(data, ["a"], ["b"])).r2 > 0.5
