import json
import subprocess
import sys

import pytest

import dalab


def test_run_prints_the_library_s_figures(run, shell):
    printed, result = json.loads(shell(run.command("run", "--json"))), dalab.solve(run)
    assert printed["accuracy"] == result.accuracy
    assert printed["accuracy_per_iteration"] == result.accuracy_per_iteration
    assert printed["source_only_accuracy"] == dalab.solve(run.source_only()).accuracy
    assert f"{result.accuracy:.1%}" in shell(run.command())


def test_a_preset_says_how_it_was_chosen(data_folder, shell):
    printed = shell("run coil20 --source coil1 --method jda --preset paper")
    assert "89.3%" in printed
    assert "target's labels" in printed


def test_data_list(shell, monkeypatch):
    monkeypatch.delenv("DALAB_DATA", raising=False)
    assert "coil20                 not downloaded  coil1, coil2" in shell("data list")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("run nowhere", "nowhere"),
        ("run digits --target mars", "Choose from clean, bold"),
        ("run digits --source bold --target bold", "both a source and a target"),
        ("run digits --method magic", "Choose from"),
        ("run digits --set lam", "NAME=VALUE"),
        ("run digits --set lam=nan", "lam must be a number"),
        ("run digits --method jda --set alpha=1", "JDA has no 'alpha'"),
        ("run digits --preset paper", "no preset"),
        ("sweep digits --vary lam=1,x", "not 'x'"),
        ("sweep digits --vary lam=1 --out .", "is a folder"),
        ("ablate digits --task clean", "--task takes"),
        ("reproduce td-ddc --dataset coil20", "no table"),
        ("data fetch digits", "No benchmark"),
    ],
)
def test_mistakes_are_named(shell, line, message):
    assert message in shell(line, code=2)


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "dalab", "--help"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert " typer" in imports
    assert not [
        name for name in ("sklearn", "plotly", "numpy", "streamlit") if f" {name}" in imports
    ]


def test_means_over_tasks_say_where_each_task_s_figures_are(shell, tmp_path):
    line = "compare moons --task all --method source-only"
    assert "--out" in shell(line) and "--out" not in shell(line, "--out", tmp_path / "table.csv")
