"""The options that commands share, and the run that they describe."""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

from dalab.errors import InputError

if TYPE_CHECKING:
    from dalab.study.run import Run


@dataclass
class Inputs:
    data: Annotated[str, Argument(help="A data set's id, as `dalab data list` gives.")]
    source: Annotated[
        list[str] | None, Option(help="A labelled domain; repeat it. [default: the rest]")
    ] = None
    target: Annotated[list[str] | None, Option(help="A domain to label; repeat it.")] = None
    method: Annotated[list[str] | None, Option(help="Such as td-ddc, icdav or jda.")] = None
    preset: Annotated[
        Literal["paper"] | None,
        Option(help="The setting for the benchmark's table, chosen with the target's labels."),
    ] = None
    settings: Annotated[
        list[str] | None, Option("--set", metavar="NAME=VALUE", help="A parameter; repeat it.")
    ] = None

    def run(self, *outputs: Path | None) -> "Run":
        """The run, once it is clear that `outputs` can be written."""
        from dalab.data import load
        from dalab.files import check_outputs
        from dalab.study.run import Run

        method, *more = self.method or ["td-ddc"]
        if more:
            raise InputError("Give one --method, or use `dalab compare`.")
        data = load(self.data)
        check_outputs(outputs, [])
        task = data.complete_task(self.source, self.target)
        return Run(data, *task, method, preset=bool(self.preset)).parse(
            pairs(self.settings, "--set")
        )


def with_inputs(command: Callable[..., None]) -> Callable[..., None]:
    """Offer the fields of `Inputs` as options, and pass them as the command's first argument."""
    shared = inspect.signature(Inputs).parameters
    own = list(inspect.signature(command).parameters.values())[1:]

    @wraps(command)
    def call(**values: Any) -> None:
        command(Inputs(**{name: values.pop(name) for name in shared}), **values)

    options = [option.replace(kind=option.KEYWORD_ONLY) for option in [*shared.values(), *own]]
    call.__signature__ = inspect.Signature(options)  # type: ignore[attr-defined]
    call.__annotations__ = {option.name: option.annotation for option in options}
    return call


def pairs(texts: Iterable[str] | None, option: str) -> dict[str, str]:
    found = {}
    for text in texts or ():
        name, equals, value = text.partition("=")
        if not equals:
            raise InputError(f"{option} takes NAME=VALUE, not {text!r}.")
        found[name.strip()] = value
    return found
