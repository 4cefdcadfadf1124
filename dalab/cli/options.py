"""The options that commands share, and the run that they describe."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from dalab.errors import InputError

if TYPE_CHECKING:
    from dalab.study.run import Run

Data = Annotated[str, Argument(help="A data set's id, as `dalab data list` gives.")]
Sources = Annotated[
    list[str] | None, Option("--source", help="A labelled domain; repeat it. [default: the rest]")
]
Targets = Annotated[list[str] | None, Option("--target", help="A domain to label; repeat it.")]
Method = Annotated[str | None, Option(help="A method's id, such as td-ddc, icdav or jda.")]
Preset = Annotated[
    Literal["paper"] | None,
    Option(help="The setting for the benchmark's table, chosen with the target's labels."),
]
Settings = Annotated[
    list[str] | None, Option("--set", metavar="NAME=VALUE", help="A parameter; repeat it.")
]


def pairs(texts: Iterable[str] | None, option: str) -> dict[str, str]:
    found = {}
    for text in texts or ():
        name, equals, value = text.partition("=")
        if not equals:
            raise InputError(f"{option} takes NAME=VALUE, not {text!r}.")
        found[name.strip()] = value
    return found


def build_run(
    data: str,
    sources: Sources,
    targets: Targets,
    method: Method,
    preset: Preset,
    settings: Settings,
) -> "Run":
    from dalab.data import load
    from dalab.study.run import Run

    dataset = load(data)
    run = Run(
        dataset, *dataset.complete_task(sources, targets), method or "td-ddc", preset=bool(preset)
    )
    return run.parse(pairs(settings, "--set"))
