"""Explore's downloads."""

from typing import Any

import streamlit as st

from dalab.plots.report import report
from dalab.reports.tables import to_csv
from dalab.runs.outputs import adapted_features, predictions
from dalab.runs.result import Result
from dalab.runs.run import Run
from dalab.runs.saved import to_json
from dalab.ui import later, project_list, projects
from dalab.ui.answer_list import answers_csv
from dalab.ui.study import take_away


def popover(run: Run) -> Any:
    """Save, which stands out for a user's own files: their predictions are what they came for."""
    kind: Any = "primary" if run.data.origin else "secondary"
    return st.popover(
        "Save", type=kind, icon=":material/download:", key="saving", on_change="rerun"
    )


def show(result: Result) -> None:
    run = result.run
    files = {
        "predictions.csv": lambda: to_csv(predictions(result)),
        "features.csv": lambda: to_csv(adapted_features(result)),
        "settings.json": lambda: to_json(run),
        "report.html": lambda: report(result),
    }
    if run.answers:
        files["answers.csv"] = lambda: answers_csv(run)
    later.show(result)  # first, as what it says would be out of view below the snippets
    if project := projects.current():
        project_list.offer_file(project, run, "The project, as one file")
    take_away(run.command(), run.python(), files=files)
