"""Later rows in other units: the stop, and the ways on."""

import numpy as np
import pandas as pd
import pytest
from samples import clinic, write_tables

import dalab
from dalab.data.tables.units import in_other_units
from dalab.projects import uploads
from dalab.projects.answers import entries_for
from dalab.projects.contents import Contents
from dalab.projects.later import add_target
from dalab.projects.limits import Limits
from dalab.projects.store import Store

TABLES = clinic(rows=80)
WHOLE = TABLES.pop("zürich")
TABLES["zürich"], TRUE = WHOLE[:40].drop(columns="label"), WHOLE.label[40:].to_numpy()
SAME = WHOLE[40:].drop(columns="label")
MONTHS = SAME.assign(age=SAME.age * 12)


def solved(method=""):
    return dalab.solve(dalab.Run(dalab.load(TABLES), ["leeds", "oslo"], ["zürich"], method))


def offers(message):
    return [line.strip() for line in str(message).splitlines() if line.startswith("  ")]


@pytest.mark.parametrize("method", ["auto", "source-only"])
def test_python_stops_and_its_calls_run_as_printed(method):
    result = solved(method)
    with pytest.raises(dalab.InputError) as error:
        dalab.label_later(result, MONTHS)
    ranges = [f"{each.age.min()} to {each.age.max()}" for each in (MONTHS, TABLES["zürich"])]
    assert "Column 'age' runs from {}, but was {} in zürich".format(*ranges) in str(error.value)
    names = {"dalab": dalab, "result": result, "rows": MONTHS}
    adapted, as_is = (eval(call, names) for call in offers(error.value))
    assert adapted["patient id"].tolist() == MONTHS["patient id"].tolist()
    assert np.mean(adapted.prediction == TRUE) > 0.8 > np.mean(as_is.prediction == TRUE)
    assert "Column 'age'" in as_is.attrs["notes"][0]


def test_the_command_stops_and_its_offers_run_as_printed(shell, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_tables(tmp_path / "sites", TABLES)
    MONTHS.to_csv("it's $may.csv", index=False)
    message = shell("predict sites --out out.csv --rows", "it's $may.csv", code=2)
    assert "Column 'age'" in message and not (tmp_path / "out.csv").exists()
    for line, way in zip(offers(message), ({"adapt": True}, {"check_units": False}), strict=True):
        shell(line)
        expected = dalab.label_later(solved(), MONTHS, **way).prediction
        assert pd.read_csv("out.csv").prediction.tolist() == expected.tolist()


def test_one_row_is_stopped_but_too_few_to_adapt_to():
    result = solved()
    assert len(dalab.label_later(result, SAME[:1])) == 1
    with pytest.raises(dalab.InputError, match="at least 10 rows") as error:
        dalab.label_later(result, MONTHS[:1])
    assert "adapt=True" not in str(error.value)
    with pytest.raises(dalab.InputError, match="too few"):
        dalab.label_later(result, MONTHS[:1], adapt=True)


def test_a_new_target_s_missing_cells_are_filled_in_its_own_units():
    result, gaps = solved(), MONTHS.assign(age=MONTHS.age.mask(MONTHS.index % 4 == 0))
    own = gaps.fillna({"age": gaps.age.mean()})
    filled, expected = (dalab.label_later(result, each, adapt=True) for each in (gaps, own))
    assert np.mean(filled.prediction == expected.prediction) > 0.9


@pytest.mark.parametrize("rows", [1, 5, 100])
def test_units_are_told_from_tails_counts_outliers_and_drift(rows):
    random = np.random.default_rng(0)
    for _ in range(20):
        height, heat = random.normal([170, 37], [8, 0.5], (300 + rows, 2)).T
        assert in_other_units(height[:300], height[300:] / 2.54)
        assert in_other_units(heat[:300], heat[300:] * 1.8 + 32)
        height[300 : 300 + rows // 5] *= 1000
        year = np.r_[random.integers(2015, 2025, 300), np.full(rows, 2026)]
        for x in height, year, random.lognormal(0, 2, 300 + rows), random.poisson(0.1, 300 + rows):
            assert not in_other_units(x[:300], x[300:])


def test_a_count_s_next_value_is_no_other_unit():
    assert not in_other_units(np.repeat([1, 2], [5, 25]), np.array([3]))


def csv(table):
    return table.to_csv(index=False).encode()


def reopened(project):
    return project.run(Contents(sorted(project.files.iterdir()), ()).data(project.reading))


ONE_TABLE = [("all.csv", csv(pd.concat(t.assign(site=name) for name, t in TABLES.items())))]
FILES = [(f"{name}.csv", csv(table)) for name, table in TABLES.items()]
IN_FOLDER = [(f"sites/{name}", content) for name, content in FILES]


def answered(store, files):
    project = uploads.receive(store, None, files)[0]
    run = reopened(project).on(["oslo"], ["zürich"]).using("coral")
    entries = entries_for(run, {3: "cat", 7: "dog"})
    return store.change(project.id, lambda now: now.with_run(run).with_entries(entries))


@pytest.mark.parametrize(
    ("files", "name", "later", "targets"),
    [
        (FILES, "may.csv", MONTHS.assign(nurse=1.5), ("zürich", "may")),
        (IN_FOLDER, "zürich.csv", MONTHS, ("zürich", "zürich (later)")),
        (ONE_TABLE, "may.csv", MONTHS, ("zürich", "may")),
        (
            ONE_TABLE,
            "all.csv",
            MONTHS.assign(site="zürich"),
            ("zürich (all.csv)", "zürich (all (2).csv)"),
        ),
    ],
    ids=["an extra column", "the target's name", "one table", "a domain column"],
)
def test_a_project_keeps_its_files_roles_and_answers(tmp_path, files, name, later, targets):
    store = Store(tmp_path / "store", Limits())
    before = reopened(project := answered(store, files))
    run = reopened(add_target(store, project, before, (name, csv(later))))
    assert (run.sources, run.targets, run.method) == (("oslo",), targets, "coral")
    assert run.answers == before.answers and "leeds" in run.data.domains
    assert run.data.feature_names == before.data.feature_names
    np.testing.assert_array_equal(run.data[targets[0]].X, before.data["zürich"].X)


def test_a_file_that_cannot_be_added_changes_nothing(tmp_path):
    store = Store(tmp_path / "store", Limits())
    project = answered(store, FILES)
    with pytest.raises(dalab.InputError, match="dose"):
        add_target(store, project, reopened(project), ("may.csv", csv(MONTHS.drop(columns="dose"))))
    assert store.get(project.id) == project and len([*project.files.iterdir()]) == 3


def test_one_row_of_a_wide_table_is_seldom_stopped_by_chance():
    X = np.random.default_rng(0).lognormal(size=(50, 1000))
    frame = pd.DataFrame(X).add_prefix("gene").assign(label=np.arange(50) % 2)
    data = dalab.load({"s": frame[:20], "t": frame[20:35]})
    result = dalab.solve(dalab.Run(data, ["s"], ["t"], "source-only"))
    for row in range(35, 45):
        assert len(dalab.label_later(result, frame[row : row + 1])) == 1
