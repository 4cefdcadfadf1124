"""What answers are worth, as a curve and in words."""

import pandas as pd
import pytest
from samples import clinic

import dalab
from dalab.reports.answers import bought
from dalab.runs.classes import ClassResult


def test_answers_that_teach_nothing_gain_nothing(run, monkeypatch):
    """The chosen rows are the hard ones, so leaving them out would raise the accuracy."""
    unchanged = dalab.solve(run).predictions

    def predictions(result):
        labels = unchanged.copy()
        labels[list(result.run.answers)] = list(result.run.answers.values())
        return labels

    monkeypatch.setattr(ClassResult, "predictions", property(predictions))
    curve = dalab.answer_curve(run, 10)
    assert curve[["chosen", "random"]].to_numpy() == pytest.approx(curve.chosen[0])
    assert "no clear change" in bought(curve) and f"{run.target_size - 10} unans" in bought(curve)


def test_a_changed_rule_is_a_clear_gain():
    tables = clinic(rows=90)
    tables["zürich"] = tables["zürich"].replace({"label": {"cat": "éel", "éel": "cat"}})
    run = dalab.Run(dalab.load(tables), ["leeds"], ["zürich"], "coral")
    assert "30 chosen answers raised the accuracy" in bought(dalab.answer_curve(run, 30))


def test_two_labelled_rows_are_enough():
    tables = clinic()
    tables["zürich"] = tables["zürich"].assign(label=["cat", "dog", *[None] * 38])
    curve = dalab.answer_curve(dalab.Run(dalab.load(tables), ["leeds"], ["zürich"], "coral"))
    assert "1 chosen answer made no clear change" in bought(curve) and curve.notna().all(axis=None)


@pytest.mark.parametrize(
    ("last", "words"),
    [
        ({"chosen": 0.9, "p_before": 0.01}, "raised the accuracy: 80.0% before and 90.0% after"),
        ({"chosen": 0.7, "p_before": 0.01}, "lowered the accuracy"),
        ({"chosen": 0.82}, "no clear change"),
        ({"random": 0.9, "p_random": 0.01}, "Random answers did better, at 90.0%"),
        ({"random": 0.7, "p_random": 0.01}, "Random answers did worse"),
        ({"random": 0.7}, "were not clearly different"),
        ({"low": 0.7}, "narrowed: 60% to 90% before, and 70% to 90% after."),
        ({"low": 0.5}, "widened"),
        ({"low": 0.65, "high": 0.95}, "moved"),
        ({"low": 0.601}, "stayed at 60% to 90%."),
        ({"low": 0.85}, "misses the true accuracy"),
    ],
)
def test_the_sentence_follows_what_happened(last, words):
    first = {"answers": 0, "chosen": 0.8, "random": 0.8, "low": 0.6, "high": 0.9, "scored": 200}
    first |= {"p_before": 1, "p_random": 1}
    assert words in bought(pd.DataFrame([first, first | {"answers": 20} | last]))
