"""Explore's downloads, and labelling later rows."""

from pathlib import Path
from typing import Any

import streamlit as st

from dalab.plots.report import report
from dalab.projects import snapshots
from dalab.reports.tables import to_csv
from dalab.runs.outputs import adapted_features, label_later, later_rows, predictions
from dalab.runs.result import Result, solve_cached
from dalab.runs.run import Run
from dalab.runs.saved import to_json
from dalab.runtime.files import scratch_folder
from dalab.ui import project_list, projects, widgets
from dalab.ui.answer_list import answers_csv
from dalab.ui.study import take_away
from dalab.ui.text import friendly_errors, literal, show_notes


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
        "report.html": lambda: report(
            result, solve_cached(run.source_only()), solve_cached(run.unadapted())
        ),
    }
    if run.answers:
        files["answers.csv"] = lambda: answers_csv(run)
    if project := projects.current():
        project_list.offer_file(project, run, "The project, as one file")
    take_away(run.command(), run.python(), files=files)
    pictures = run.data[run.targets[0]].pictures is not None
    later = st.file_uploader(
        "Label later rows of the target with this fit", accept_multiple_files=pictures
    )
    if later:
        target = None
        if len(run.data) > 2:
            target = st.selectbox(
                "They belong to",
                run.targets,
                None,
                placeholder="The target that their domain column names",
            )
        with friendly_errors(), scratch_folder() as folder:
            given = later if isinstance(later, list) else [later]
            notes = snapshots.write([(file.name, file.getvalue()) for file in given], Path(folder))
            rows = later_rows(run, sorted(Path(folder).iterdir()), target)
            content = to_csv(label_later(result, rows))
            for words in rows.warnings:
                st.warning(literal(words), icon=":material/warning:")
            show_notes([*notes, *rows.notes])
            widgets.download("later-predictions.csv", lambda: content, "later", type="primary")
