"""Later rows that the fit cannot label: why not, and the run that adapts to them."""

from dataclasses import replace

from dalab.autoda.estimator import AutoDA
from dalab.data.later import Later
from dalab.data.tables.units import FEW_ROWS
from dalab.errors import InputError
from dalab.runs.run import Run

TOO_FEW = f"Adapting to them as a new target takes at least {FEW_ROWS} rows."


def can_adapt(later: Later) -> bool:
    return min(map(len, later.parts)) >= FEW_ROWS


def other_units(later: Later, adapt: str = "", anyway: str = "") -> str:
    """Why no row was labelled. `adapt` and `anyway` are the code for the two ways on."""
    lines = [*later.warnings, "No row was labelled. Convert the values to the fitted units"]
    if can_adapt(later):
        lines[-1] += ", or adapt to the rows as a new target" + (f":\n  {adapt}" if adapt else ".")
    else:
        lines[-1] += f". {TOO_FEW}"
    if anyway:
        lines.append(f"If the units are the same, label the rows as they are:\n  {anyway}")
    return "\n".join(lines)


def adapting(run: Run) -> Run:
    """A method that adapts nothing would label the rows as wrongly as before."""
    return run if run.algorithm.adapts else run.using(AutoDA)


def with_new_targets(run: Run, later: Later) -> Run:
    """They come after its own targets, which keep their answers."""
    if not can_adapt(later):
        raise InputError(f"There are too few later rows. {TOO_FEW}")
    domains = dict(run.data.domains)
    for part in later.parts:
        name = part.name
        while name in domains:
            name += " (later)"
        domains[name] = replace(part, name=name)
    data = replace(run.data, domains=domains, encoded=None)  # its columns stay as they are
    return adapting(replace(run, data=data, targets=[*run.targets, *[*domains][len(run.data) :]]))
