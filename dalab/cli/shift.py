"""`dalab diagnose`."""

import json
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option, echo

from dalab.cli.options import Inputs, Plot, check_plot, with_inputs, write_plot

if TYPE_CHECKING:
    from dalab.runs.shift import Shift

SHOWN = 10  # columns, and unfamiliar rows
SUMMARY = (
    "target",
    "kind",
    "rival",
    "sentence",
    "advice",
    "size",
    "outside",
    "estimate",
)


@with_inputs
def diagnose(
    inputs: Inputs,
    plot: Plot = None,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object a target.")] = False,
) -> None:
    """Say what changed between the sources and each target."""
    from dalab.reports.shift import side_by_side
    from dalab.runs.shift import shifts

    check_plot(plot)
    run = inputs.run(plot)
    found = shifts(run)
    write_plot(found if found[1:] else found[0], plot)
    for shift in found:
        echo(json.dumps(_as_values(shift)) if as_json else _as_text(shift))
    if not as_json:
        if found[1:]:
            ends = dict.fromkeys(("low", "high"), run.kind.score.rough)
            table = side_by_side(found)
            echo(table.to_string(index=False, formatters=ends, float_format="{:.0%}".format))
        for note in run.data.notes:
            echo(f"Note: {note}")


def _unfamiliar_ids(shift: Shift) -> list[str]:
    return list(map(str, shift.run.data[shift.target].row_ids[shift.unfamiliar]))


def _as_values(shift: Shift) -> dict[str, Any]:
    tables = {
        name: json.loads(getattr(shift, name).reset_index().to_json(orient="records"))
        for name in shift.TABLES
    }
    words = {name: getattr(shift, name) for name in SUMMARY}
    words[f"source_{shift.run.kind.score.name}"] = shift.source_score
    notes = [*shift.notes, *shift.run.data.notes]
    return words | tables | {"unfamiliar": _unfamiliar_ids(shift), "notes": notes}


def _as_text(shift: Shift) -> str:
    from dalab.reports.shift import how_much, what_to_expect, where
    from dalab.runs.shift import ClassShift

    columns = shift.columns.query("moved")[["change", "source_mean", "target_mean"]].head(SHOWN)
    words = shift.words.drop(columns="z").head(SHOWN).reset_index()
    tables = [
        shift.evidence.reset_index().to_string(index=False, float_format="%.1f"),
        columns.reset_index().to_string(index=False, float_format="%.4g") * (len(columns) > 0),
        words.to_string(index=False, float_format="{:.1%}".format) * (len(words) > 0),
        *(
            [shift.shares.reset_index().to_string(index=False, float_format="{:.1%}".format)]
            if isinstance(shift, ClassShift)
            else []
        ),
        shift.sources.reset_index().to_string(index=False, float_format="%.3f"),
    ]
    ids = _unfamiliar_ids(shift)
    listed = f" Ids: {', '.join(ids[:SHOWN])}{', …' if ids[SHOWN:] else ''}" if ids else ""
    head = f"{' + '.join(shift.run.sources)} → {shift.target}\n{shift.sentence}\n{shift.advice}"
    tail = [shift.unfamiliar_sentence + listed, *(f"Note: {note}" for note in shift.notes)]
    findings = "\n".join(say(shift) for say in (how_much, where, what_to_expect))
    return "\n\n".join([head, findings, *filter(None, tables), "\n".join(tail)]) + "\n"
