"""Settings and projects from before text was a feature, and those that name a text model."""

import json
from dataclasses import replace
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest
from samples import write_tables

import dalab
from dalab.data.reviews import reviews_of
from dalab.projects import uploads
from dalab.projects.contents import Contents
from dalab.projects.limits import Limits
from dalab.projects.store import INDEX, Store

PROJECTS, RUNS = Path(__file__).parent, Path(__file__).parents[1] / "runs"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    x = np.random.default_rng(0).normal(size=150).round(3)
    tables = {"s": reviews_of("headphones", 150, 1), "t": reviews_of("kettles", 150, 2)}
    return write_tables(tmp_path / "reviews", {n: t.assign(x=x) for n, t in tables.items()})


def older(file, version, **changes):
    return json.loads(file.read_text()) | {"version": version, "reading": {}} | changes


def archived(index, folder):
    with ZipFile(path := folder.with_name("p.dalab"), "w") as archive:
        archive.writestr(INDEX, json.dumps(index))
        for file in folder.iterdir():
            archive.write(file, f"files/{file.name}")
    return path


def uses_text(run):
    assert list(run.answers.items()) == [(3, "negative")]
    return bool(run.data.encoder.texts)


@pytest.mark.parametrize(("version", "text"), [(3, False), (4, True)])
def test_settings_keep_their_meaning(folder, version, text):
    content = json.loads((RUNS / "settings-v4.json").read_text())
    if version < 4:
        content = older(RUNS / "settings-v4.json", version, data=["reviews"])
    Path("run.json").write_text(json.dumps(content))
    run = dalab.open_run("run.json")
    assert uses_text(run) == text
    dalab.save_run(run, "again.json")
    assert dalab.open_run("again.json") == run


@pytest.mark.parametrize(("version", "text"), [(1, False), (2, True)])
def test_a_project_s_file_keeps_its_meaning(folder, version, text):
    index = json.loads((PROJECTS / "project-v2.json").read_text())
    index = index if version == 2 else older(PROJECTS / "project-v2.json", version)
    assert uses_text(dalab.open_run(archived(index, folder))) == text


def test_a_stored_project_records_its_model_and_an_old_one_has_none(folder):
    store = Store.of("a browser's secret", Limits())
    project = uploads.receive(store, None, [(f.name, f.read_bytes()) for f in folder.iterdir()])[0]
    contents = Contents(sorted(project.files.glob("*.csv")), [])
    run = project.run(contents.data(replace(project.reading, text_model="words")))
    project = store.change(project.id, lambda now: now.with_run(run))
    index = project.folder / INDEX
    assert json.loads(index.read_text())["reading"] == {"text_model": "words"}

    index.write_text(json.dumps(older(index, 1)))
    for _ in range(2):  # as it was stored, and once it has been stored again
        project = store.change(project.id, lambda now: now.named("Renamed"))
        assert project.run(contents.data(project.reading)).data.feature_names == ["x"]
    assert json.loads(index.read_text())["version"] == 2
