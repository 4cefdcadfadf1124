import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import dalab
from dalab.plots.bars import ablation_bars
from dalab.reports import recipes
from dalab.reports.comparison import readable, scope
from dalab.reports.tables import to_csv, to_latex
from dalab.reports.task_names import short_names
from dalab.studies.designs import part_trials
from dalab.studies.engine import evaluate
from dalab.studies.summary import summarize
from dalab.studies.trial import Trial

LAMBDAS = {"lam": [0.001, 0.1, 10]}


def relabelled(run, labels):
    target = replace(run.data["slanted"], y=labels)
    return replace(run, data=replace(run.data, domains={**run.data.domains, "slanted": target}))


def test_a_sweep_has_the_scores_of_single_fits(run):
    table = dalab.sweep(
        [run, run.on(["noisy"], ["bold"])], LAMBDAS | {"kernel": ["primal", "linear"]}
    )
    assert len(table) == 12
    assert table.loc[3, ["lam", "kernel"]].tolist() == [0.1, "linear"]
    assert table.accuracy[3] == dalab.solve(run.set(lam=0.1, kernel="linear")).accuracy
    assert table.source_only_accuracy[3] == dalab.solve(run.source_only()).accuracy


@pytest.mark.parametrize("reverse", [False, True])
def test_tuning_reads_no_target_label_and_avoids_a_bad_setting(run, reverse):
    grid = {"n_components": [2, 30, 3]}
    for labels in None, np.random.default_rng(0).permutation(run.data["slanted"].y):
        other = relabelled(run, labels)
        assert dalab.tune(other, grid, reverse).settings["n_components"] == 30
        assert dalab.solve(other).consistency == dalab.solve(run).consistency


def test_ablations_are_changes_from_the_full_run(run):
    run = run.using("td-ddc")
    table = dalab.ablate(run).set_index("variant")
    change = dalab.solve(run.set(beta=0)).accuracy - dalab.solve(run).accuracy
    assert table.change["without alignment (Mmd)"] == pytest.approx(change)
    assert len(table) == 4


def test_a_part_is_left_out_beside_those_already_left_out(run):
    trials = part_trials(run.using("auto").set(without="rotation"))
    left_out = {trial.tags["variant"]: trial.run.settings["without"] for trial in trials}
    assert left_out["without projection voters"] == "rotation+projection"
    assert left_out["without rotation voters"] == "rotation"


def test_each_bar_says_how_many_tasks_it_is_the_mean_of(run):
    runs = [run, run.on(["clean", "noisy"], ["bold"]), run.on(["noisy"], ["clean"])]
    (bars,) = ablation_bars(dalab.ablate(runs, "sources")).data
    assert list(bars.y) == ["only clean (2 tasks)", "only bold (1 task)", "only noisy (1 task)"]


def test_a_task_without_labels_blanks_no_mean(run):
    bare = relabelled(run, None)
    table = dalab.compare([bare, bare.on(["clean"], ["bold"])], ["source-only", "jda"])
    assert "accuracy covers the 1 with labels" in scope(summarize(table))
    assert f"Mean & {100 * table.accuracy[2]:.1f} &" in to_latex(table).replace(
        r"\textbf{", ""
    ).replace("}", "")


def test_only_a_tuned_preset_is_called_tuned(run):
    def notes(dataset, method):
        return " ".join(
            replace(
                run, data=replace(run.data, id=dataset), method=method, params={}, preset=True
            ).notes
        )

    assert "target's labels" in notes("coil20", "jda")
    assert notes("coil20", "auto") == ""
    assert "guess" in notes("imagenet-voc", "jda") and "labels" not in notes("imagenet-voc", "jda")


def test_dropping_sources_exposes_a_harmful_one(run):
    wrong = replace(run.data["bold"], y=(run.data["bold"].y + 1) % 10)
    data = replace(run.data, domains={**run.data.domains, "bold": wrong})
    table = dalab.ablate(replace(run, data=data, sources=["clean", "bold", "noisy"]), "sources")
    changes = table.set_index("variant").change
    assert len(table) == 7
    assert changes["without bold"] > 0.1 > -0.1 > changes["only bold"]


def test_a_comparison_pairs_its_rows(run):
    table = dalab.compare(run, ["source-only", "jda", "icdav"], single_sources=True)
    summary = summarize(table).set_index("method")
    gain = summary.accuracy["icdav"] - summary.accuracy["source-only"]
    assert summary.difference["icdav"] == pytest.approx(gain)
    assert 0 < summary.difference_low["icdav"] < gain < summary.difference_high["icdav"]
    alone = [dalab.solve(run.on([source], run.targets)).accuracy for source in run.sources]
    assert summary.best_single_source["jda"] == max(alone)
    assert readable(summary.reset_index())["Gain"][2].endswith("better")
    assert rf"\textbf{{{100 * summary.accuracy.max():.1f}}}" in to_latex(table)


def test_each_view_s_command_and_python_give_its_table(run, shell, tmp_path):
    runs = [run, run.on(["noisy"], ["bold"])]
    methods = ["source-only", "jda"]
    for table, (command, python) in [
        (dalab.sweep(runs, LAMBDAS), recipes.sweep_recipe(runs, LAMBDAS, False)),
        (dalab.ablate(runs, "sources"), recipes.ablate_recipe(runs, "sources")),
        (dalab.compare(runs, methods), recipes.compare_recipe(runs, methods, False)),
        (dalab.compare(runs, ["sa"]), recipes.compare_recipe(runs, ["sa"], False)),
    ]:
        shell(command + " --out", tmp_path / "table.csv")
        exec(python, names := {})
        assert (tmp_path / "table.csv").read_bytes() == to_csv(names["table"]) == to_csv(table)


def test_seeds_give_means_and_deviations_in_every_form(run, shell, tmp_path):
    runs = [run, run.on(["noisy"], ["bold"])]
    table = dalab.compare(runs, ["sa", "icdav"], seeds=3)
    scores = 100 * np.array([
        [dalab.solve(each.using("icdav").set(random_state=seed)).accuracy for seed in range(3)]
        for each in runs
    ])  # fmt: skip
    assert scores[0].std() > 0 and table.seed.tolist() == [0, 1, 2] * 4
    saved = pd.read_csv(io.BytesIO(to_csv(table))).query("method == 'icdav'").iloc[0]
    assert saved.short_task == "C+B→S"
    assert 100 * saved[["accuracy_mean", "accuracy_std"]].to_numpy(float) == pytest.approx(
        [scores[0].mean(), scores[0].std(ddof=1)]
    )
    assert rf"{scores[0].mean():.1f}}} $\pm$ {scores[0].std(ddof=1):.1f}" in to_latex(table)
    overall = f"{scores.mean():.1f}% ± {scores.mean(0).std(ddof=1):.1f}"
    assert readable(summarize(table)).Accuracy[1] == overall
    assert overall in shell(recipes.compare_recipe(runs, ["sa", "icdav"], False, 3)[0])
    for command, _ in (
        recipes.sweep_recipe(runs, LAMBDAS, False, 2),
        recipes.ablate_recipe(runs, "parts", 2),
    ):
        assert "±" in shell(command + " --plot", tmp_path / "figure.html")
    assert dalab.tune(run, {"n_components": [2, 30]}, seeds=2) == run


def test_short_names_stay_apart():
    names = short_names(["PIE05 + PIE07 → PIE29", "PIE09 → PIE05"])
    assert list(names.values()) == ["05+07→29", "09→05"]
    assert short_names(["caltech + clipart → dslr"]) == {"caltech + clipart → dslr": "CA+CL→D"}


def test_formulas_stay_text_in_a_spreadsheet():
    table = pd.DataFrame({"=a": ["=1+1", " @x", "-1", "-A1", "ok"], "n": [-1.5] * 5})
    back = pd.read_csv(io.BytesIO(to_csv(table)))
    assert back.to_dict("list") == {"'=a": ["'=1+1", "' @x", "-1", "'-A1", "ok"], "n": [-1.5] * 5}


def test_a_part_finished_table_holds_only_figures_whose_runs_have_all_finished(run):
    tags = {"task": run.task, "column": "JDA*"}
    trials = [Trial(run.on([source], run.targets), tags) for source in run.sources]
    evaluate([trials[0], whole := Trial(run)])
    seen = []
    evaluate([*trials, whole], progress=lambda now: seen.append(now.table().index.tolist()))
    assert seen[0] == [2] and {*map(tuple, seen)} == {(2,), (0, 1, 2)}


def test_a_domain_named_with_a_plus_stays_one_domain():
    data = dalab.load("blobs")
    domains = dict(zip(["A + B", "A", "B"], data.domains.values(), strict=False))
    data = dalab.Dataset("sums", "", {n: dalab.Domain(n, d.X, d.y) for n, d in domains.items()})
    runs = [dalab.Run(data, ["A + B"], ["A"]), dalab.Run(data, ["A", "B"], ["A + B"])]
    latex = to_latex(dalab.compare(runs, ["source-only"]))
    assert r"AB$\to$A &" in latex and r"A+B$\to$AB &" in latex and "AB: “A + B”" in latex
