"""Labelling later rows in Explore's Save, or adapting to them as a new target."""

from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st

from dalab.data.later import Later
from dalab.errors import listed
from dalab.projects import snapshots
from dalab.projects.later import add_target
from dalab.reports.tables import to_csv
from dalab.runs.new_target import can_adapt, other_units
from dalab.runs.outputs import label_later, later_rows
from dalab.runs.result import Result
from dalab.runs.run import Run
from dalab.runtime.files import scratch_folder
from dalab.ui import internals, methods, projects, server, state, widgets
from dalab.ui.picker import current_run
from dalab.ui.text import friendly_errors, literal, show_notes, tell


def show(result: Result) -> None:
    run = result.run
    uploaded = st.file_uploader(
        "Label later rows of the target with this fit",
        accept_multiple_files=run.data[run.targets[0]].pictures is not None,
    )
    if not uploaded:
        return
    target = None
    if len(run.data) > 2:
        target = st.selectbox(
            "They belong to",
            run.targets,
            None,
            placeholder="The target" + " that their domain column names" * (len(run.targets) > 1),
        )
    with friendly_errors(), scratch_folder() as folder:
        files = uploaded if isinstance(uploaded, list) else [uploaded]
        notes = snapshots.write([(file.name, file.getvalue()) for file in files], Path(folder))
        later = later_rows(run, sorted(Path(folder).iterdir()), target)
        if later.warnings and not _stop(run, later, files[0], target):
            return
        content = to_csv(label_later(result, later, check_units=False))
        show_notes([*notes, *later.notes])
        widgets.download("later-predictions.csv", lambda: content, "later", type="primary")


def _stop(run: Run, later: Later, file: Any, target: str | None) -> bool:
    """The message and the ways on. Returns whether the visitor vouches for the units."""
    message = st.empty()
    with st.container(horizontal=True, vertical_alignment="center"):
        project = projects.current()
        # A host's files are not copied to a visitor's project, where they could be downloaded.
        can_add = (project and project.files) or (run.data.files and not server.is_hosted())
        if can_adapt(later) and can_add:
            adapt = partial(_adapt, state.one("data"), file)
            widgets.button(
                "Adapt to them as a new target", f"adapt-{file.file_id}", adapt, type="primary"
            )
        elif can_adapt(later):
            st.caption("This data set takes no more files here. To adapt, run:")
            options = [f"--rows={file.name}", *([f"--of={target}"] if target else []), "--adapt"]
            st.code(run.command("predict", *options), "sh", wrap_lines=True)
        same = st.checkbox("The units are the same: label them", key=f"same-units-{file.file_id}")
    if same:
        message.warning(literal(" ".join(later.warnings)), icon=":material/warning:")
    else:
        message.error(literal(other_units(later)), icon=":material/error:")
    return same


def _adapt(name: str, file: Any) -> None:
    if file.closed or state.one("data") != name:  # a second press, or a late one
        return
    run, project = current_run(), projects.current() or projects.draft(name)
    project = add_target(projects.tab().store, project, run, (file.name, file.getvalue()))
    internals.free_uploads([file])
    # The project's own task and method take the place of these choices.
    rest = state.without(*state.TASK, "method", "preset", *methods.parameter_names())
    state.choose(rest | {"data": [project.id]})
    st.session_state.saving = False
    new = listed(project.targets[len(run.targets) :])
    tell(f"Added {new} as a new target. Its labels are in predictions.csv, under Save.")
