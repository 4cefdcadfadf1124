"""One ladder, with true names, wherever a gain is stated."""

import json
from dataclasses import replace

import pytest

import dalab
from dalab.core.scaling import RECIPES
from dalab.data.kinds import CLASSES
from dalab.plots.bars import ablation_bars
from dalab.reports.comparison import readable
from dalab.reports.tables import to_latex
from dalab.reports.verdict import rung_figures, verdict
from dalab.runs.fit import is_fitted
from dalab.runs.ladder import ladder, rung_name, rung_scores
from dalab.studies.designs import part_trials
from dalab.studies.engine import evaluate
from dalab.studies.summary import summarize

SCALED = "Each domain scaled"


def test_every_view_states_the_same_gain(run, shell):
    run = run.using("td-ddc")
    result, rung = dalab.solve(run), dalab.solve(run.source_only())
    gain = f"{100 * CLASSES.score.difference(result.accuracy, rung.accuracy):.1f}"
    assert verdict(result).words == f"TD-DDC gained {gain} points over “{SCALED}”."
    (bars,) = ablation_bars(dalab.ablate(run)).data
    assert (bars.y[-1], bars.text[-1]) == (SCALED, f"-{gain}")
    assert f"{SCALED} {rung.accuracy:.1%} → TD-DDC" in shell(run.command("ablate"))

    table = dalab.compare(run, ["jda", "td-ddc", "source-only"])
    shown = readable(summarize(table)).set_index("Method")
    assert shown["Gain"]["TD-DDC"].startswith(f"+{gain} ") and "Against JDA" in shown
    assert shown["Judged against"][SCALED].startswith("Not adapted")
    assert f"Judged against & {SCALED} & {SCALED} & Not adapted" in to_latex(table)
    printed = json.loads(shell(run.command("run", "--json")))
    assert printed["rung_gain_interval"] == pytest.approx(
        [table.rung_gain_low[1], table.rung_gain_high[1]]
    )
    assert printed["ladder"] == {"Not adapted": printed["baseline_accuracy"], SCALED: rung.accuracy}


def test_a_method_between_the_rungs_has_gained_nothing(run):
    result = dalab.solve(run.using("reweight"))
    lowest, scaled = rung_scores(ladder(result.run)).values()
    assert lowest + 0.1 < result.accuracy < scaled
    points = 100 * CLASSES.score.difference(scaled, result.accuracy)
    assert verdict(result).words == f"Reweighting is {points:.1f} points below “{SCALED}”."


def test_a_rung_is_named_by_what_its_scaling_did(run):
    names = {r: rung_name(dalab.solve(run.set(preprocess=r).source_only())) for r in RECIPES}
    apart = {recipe for recipe, name in names.items() if name == SCALED}
    assert apart == {"auto", "balanced", "standardize", "center", "histogram"}
    clean = run.data["clean"]
    for rows in 300, 8:  # alike, or too few to be scaled apart
        halves = {"a": clean.take(range(rows)), "b": clean.take(range(rows, len(clean))[:rows])}
        data = dalab.Dataset("halves", "", {n: replace(d, name=n) for n, d in halves.items()})
        assert list(rung_figures(dalab.solve(dalab.Run(data, "a", "b", "sa")))) == [
            "1-NN",
            "Not adapted",
        ]


@pytest.mark.parametrize(("method", "scaling"), [("auto", "root"), ("jda", "source")])
def test_a_common_scaling_does_not_lower_the_rung(run, method, scaling):
    other = run.using(method).set(preprocess=scaling)
    assert rung_scores(ladder(other)) == rung_scores(ladder(run))
    assert dalab.solve(other.source_only()).accuracy < ladder(run)[1].accuracy


def test_a_mean_is_judged_against_one_rung_by_a_name_that_fits_all_its_tasks():
    run = dalab.Run(dalab.load("four-shifts"), ["plain"], ["same"], "jda", {"preprocess": "auto"})
    table = dalab.compare([run, run.on(["plain"], ["moved"])], ["jda"])
    assert table.scaled_rung.tolist() == ["1-NN", SCALED]
    (mean,) = summarize(table).itertuples()
    assert (mean.best_rung, mean.rung_accuracy) == ("1-NN", table.scaled_accuracy.mean())
    assert mean.rung_gain == pytest.approx(mean.accuracy - mean.rung_accuracy)


def test_a_sweep_of_the_scaling_draws_each_scaling_s_own_rung(run):
    table = dalab.sweep(run, {"preprocess": ["center", "standardize"]})
    drawn = next(trace for trace in dalab.plot(table).data if trace.name == SCALED)
    assert list(drawn.y) == table.source_only_accuracy.tolist() and len({*drawn.y}) == 2


def test_leaving_out_parts_does_not_wait_for_the_ensemble(run):
    dalab.clear_cache(disk=True)
    evaluate(part_trials(run))
    assert not is_fitted(run.unadapted())
