import json
import ntpath
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from samples import clinic, write_tables

import dalab
from dalab.cli import main
from dalab.reports.tables import to_csv
from dalab.runtime.files import write

VERSION_1 = Path(__file__).with_name("settings-v1.json")


@pytest.fixture
def sites(tmp_path, monkeypatch):
    """Three files in ./sites. The last has no labels."""
    monkeypatch.chdir(tmp_path)
    tables = clinic()
    tables["zürich"].loc[3, "score"] = None
    write_tables(tmp_path / "sites", tables | {"zürich": tables["zürich"].drop(columns="label")})
    return tables


def test_run_writes_all_that_can_be_taken_home(sites, shell):
    line = "run sites --set max_iter=5 --out p.csv --features z.csv --save keep/s.json"
    printed = json.loads(shell(line + " --report r.html --json"))
    table = pd.read_csv("p.csv", dtype=str)
    assert (printed["accuracy"], printed["accuracy_per_iteration"]) == (None, None)
    assert list(table)[:5] == ["patient id", "prediction", "confidence", "unfamiliar", "p(cat)"]
    assert table["patient id"].tolist() == sites["zürich"]["patient id"].tolist()
    assert np.mean(table.prediction == sites["zürich"].label) > 0.7
    assert pd.read_csv("z.csv").domain.unique().tolist() == list(sites)
    assert "{:.0%} to {:.0%}".format(*printed["estimate"]) in Path("r.html").read_text()

    Path("sites").rename("moved")
    shell("run moved --settings keep/s.json --out again.csv")
    Path("moved").rename("sites")
    shell("run keep/s.json --out third.csv")
    assert (
        Path("p.csv").read_bytes()
        == Path("again.csv").read_bytes()
        == Path("third.csv").read_bytes()
    )


def test_interleaved_targets_keep_the_file_s_order(sites, shell):
    mixed = pd.concat(sites, names=["domain"]).reset_index(0).sample(frac=1, random_state=0)
    mixed.to_csv("all.csv", index=False)
    shell("run all.csv --source leeds --out p.csv")
    columns = ["patient id", "domain"]
    expected = mixed.query("domain != 'leeds'")[columns].to_numpy()
    np.testing.assert_array_equal(pd.read_csv("p.csv", dtype=str)[columns], expected)


def test_later_rows_get_the_same_handling(sites, shell):
    data = dalab.load("sites")
    result = dalab.solve(dalab.Run(data, *data.complete_task(), "icdav"))
    later = sites["zürich"][2:6]
    later[later.columns[::-1]].rename(columns=str.upper).to_excel("later.xlsx", index=False)
    table = dalab.label_later(result, "later.xlsx")
    fitted = dalab.predictions(result)[2:6]
    assert table.prediction.tolist() == fitted.prediction.tolist()
    np.testing.assert_allclose(table.confidence, fitted.confidence, atol=1e-3)
    assert shell("predict sites --method icdav --rows later.xlsx").encode() == to_csv(table)

    later[:1].assign(ward="attic").to_csv("one.csv", index=False)
    assert len(dalab.label_later(result, "one.csv")) == 1
    later.drop(columns="dose").to_csv("short.csv", index=False)
    assert "dose" in shell("predict sites --rows short.csv", code=2)


def test_no_output_replaces_an_input(sites, shell):
    before = Path("sites/oslo.csv").read_bytes()
    Path("link.csv").hardlink_to("sites/oslo.csv")
    for line in (
        "run sites --out sites/../sites/oslo.csv",
        "run sites --report link.csv",
        "sweep sites --vary random_state=1 --out sites/oslo.csv",
        "predict digits --rows link.csv --out link.csv",
    ):
        assert "is one of the inputs" in shell(line, code=2)
    assert Path("sites/oslo.csv").read_bytes() == before


def test_a_version_1_settings_file_opens(sites):
    run = dalab.open_run(shutil.copy(VERSION_1, "saved.json"))
    assert (run.task, run.method) == ("leeds → oslo", "jda")
    assert run.settings.items() >= json.loads(VERSION_1.read_text())["parameters"].items()
    assert "dose" not in run.data.encoder.feature_names


@pytest.mark.parametrize("without", ["nothing", "rotation", "source-only"])
def test_a_version_1_file_for_autoda_opens_whole(sites, without):
    parameters = {"without": without, "max_iter": 4, "preprocess": "root", "random_state": 2}
    saved = json.loads(VERSION_1.read_text()) | {"method": "auto", "parameters": parameters}
    Path("saved.json").write_text(json.dumps(saved))
    run = dalab.open_run("saved.json")
    assert run.settings == parameters
    direct = dalab.AutoDA(**parameters).fit(*run.pack())
    assert np.array_equal(dalab.solve(run).predictions, direct.transduction_[run.first_row() :])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 1', '"version": 99', "newer dalab"),
        ("{", "[", "not a dalab settings file"),
        ('"header"', '"colour"', "not a dalab settings file"),
        ('["leeds"]', "7", "not a dalab settings file"),
        ("2.0", '"big"', "lam must be"),
    ],
)
def test_a_bad_settings_file_is_named(sites, shell, old, new, message):
    Path("s.json").write_text(VERSION_1.read_text().replace(old, new))
    assert message in shell("run s.json", code=2)


@pytest.mark.parametrize(
    ("files", "options", "least"),
    [
        ("heart-disease", "--label-column last --target processed.cleveland", 0.4),
        ("gas-sensor", "--source batch1 --target batch2", 0.5),
        ("reuters", "", 0.6),
        ("office31-resnet50", "--source dslr --target webcam", 0.9),
    ],
)
@pytest.mark.slow
def test_real_files(data_folder, shell, files, options, least):
    printed = shell(f"run --json {options}", data_folder / "user-files" / files)
    assert json.loads(printed)["accuracy"] > least


@pytest.mark.slow
def test_td_ddc_s_default_scaling_does_no_harm_across_hospitals(data_folder):
    data = dalab.load(data_folder / "user-files" / "heart-disease", label_column="last")
    runs = [dalab.Run(data, *data.complete_task(None, [name]), "td-ddc") for name in data]
    nearest = [run.using("source-only").set(preprocess="pooled") for run in runs]
    ours, theirs = (np.mean([dalab.solve(r).accuracy for r in each]) for each in (runs, nearest))
    assert ours > theirs - 0.02


def test_an_output_keeps_its_link_its_mode_and_its_pipe(tmp_path):
    real, link, pipe = (tmp_path / name for name in ("real", "link", "pipe"))
    real.touch(0o600)
    link.symlink_to(real)
    write(link, b"rows")
    assert (link.is_symlink(), real.read_bytes(), real.stat().st_mode & 0o777) == (
        True,
        b"rows",
        0o600,
    )
    os.mkfifo(pipe)
    with ThreadPoolExecutor() as pool:
        read = pool.submit(pipe.read_bytes)
        write(pipe, b"rows")
        assert read.result() == b"rows"


def test_outputs_and_later_rows_are_checked_before_the_fit(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(write_tables(tmp_path / "sites", clinic()).parent)
    monkeypatch.setattr("dalab.runs.result.solve", None)
    clinic()["oslo"].drop(columns="dose").to_csv("later.csv", index=False)
    for command, message in (
        ("run sites --out later.csv/x/y.csv", "Could not write later.csv/x/y.csv"),
        ("predict sites --rows later.csv", "later.csv lacks columns that other files have: dose"),
        ("run sites/oslo.csv", "(--domain-column)"),
    ):
        with pytest.raises(SystemExit):
            main(command.split())
        assert message in capsys.readouterr().err


def test_a_study_s_file_is_written_though_nobody_reads_on(tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    command = "-m dalab sweep moons --method tca --vary lam=1,2 --out table.csv"
    subprocess.run([sys.executable, *command.split()], stdout=writer, cwd=tmp_path)
    assert len(pd.read_csv(tmp_path / "table.csv")) == 2


def test_on_windows_the_command_and_another_drive_work(tmp_path, monkeypatch):
    data = dalab.load(write_tables(tmp_path / "R&D sites", clinic()))
    run = dalab.Run(data, ["leeds"], ["oslo"])
    monkeypatch.setattr("os.path.relpath", lambda path, start: ntpath.relpath("C:/a", "D:/b"))
    dalab.save_run(run, tmp_path / "settings.json")
    monkeypatch.undo()
    assert dalab.open_run(tmp_path / "settings.json") == run
    monkeypatch.setattr("sys.platform", "win32")
    assert f'"{tmp_path}/R&D sites"' in run.command()
