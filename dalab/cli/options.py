"""The options that commands share, and the run that they describe."""

import inspect
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, fields, replace
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option, echo

from dalab.errors import InputError

if TYPE_CHECKING:
    from dalab.runs.run import Run


@dataclass
class Inputs:
    data: Annotated[
        list[str] | None,
        Argument(metavar="DATA", help="A data set's id, a folder, files, settings or a project."),
    ] = None
    source: Annotated[
        list[str] | None, Option(help="A labelled domain; repeat it. [default: the rest]")
    ] = None
    target: Annotated[list[str] | None, Option(help="A domain to label; repeat it.")] = None
    method: Annotated[
        list[str] | None, Option(help="Such as auto, td-ddc, icdav or jda; or module:Class.")
    ] = None
    preset: Annotated[
        Literal["paper"] | None,
        Option(help="The setting for the benchmark's table, chosen with the target's labels."),
    ] = None
    changes: Annotated[
        list[str] | None, Option("--set", metavar="NAME=VALUE", help="A parameter; repeat it.")
    ] = None
    settings: Annotated[Path | None, Option(help="Start from these settings, or this project.")] = (
        None
    )
    answers: Annotated[
        list[Path] | None, Option(help="A sheet of `dalab ask`, filled in; repeat it.")
    ] = None
    new_classes: Annotated[
        list[str] | None, Option("--new-class", help="A class that only the answers have.")
    ] = None
    learn_from_labels: Annotated[
        bool, Option("--learn-from-labels", help="Take the target's own labels as answers.")
    ] = False
    label_column: Annotated[str | None, Option(help="A name, a position from 1, or `last`.")] = None
    label_kind: Annotated[
        Literal["class", "number"] | None, Option(help="[default: judged from the sources]")
    ] = None
    domain_column: Annotated[str | None, Option(help="Splits a table into domains.")] = None
    id_column: Annotated[str | None, Option(help="Is copied to the predictions.")] = None
    ignore_columns: Annotated[
        list[str] | None, Option("--ignore-column", help="Is no feature; repeat it.")
    ] = None
    keep_columns: Annotated[
        list[str] | None, Option("--keep-column", help="Is a feature, whatever it looks like.")
    ] = None
    header: Annotated[
        bool | None, Option("--header/--no-header", help="Whether the first row holds names.")
    ] = None
    decimal: Annotated[Literal[".", ","] | None, Option(help="The decimal mark.")] = None
    encoding: Annotated[str | None, Option(help="Of text that is not Unicode, such as cp1250.")] = (
        None
    )
    backbone: Annotated[str | None, Option(help="The Hugging Face model for pictures.")] = None
    text_model: Annotated[
        str | None, Option(help="For sentences: `words` (TF-IDF), `none`, or a Hugging Face model.")
    ] = None

    def run(self, *outputs: Path | None, several_methods: bool = False) -> Run:
        """The run of the first method, once it is clear that `outputs` can be written."""
        from dalab.data import load
        from dalab.data.reading import Reading
        from dalab.projects.archive import StoredRun
        from dalab.runs.estimators.importing import import_methods
        from dalab.runs.run import Run
        from dalab.runs.sheet import read_sheet
        from dalab.runtime.files import check_outputs

        if self.method and self.method[1:] and not several_methods:
            raise InputError("Give one --method, or use `dalab compare`.")
        method = import_methods(self.method)[0] if self.method else None
        places: Sequence[str] = self.data or []
        if len(places) == 1 and places[0].lower().endswith((".json", ".dalab")):
            places, self.settings = [], Path(places[0])
        reading = Reading(**{f.name: getattr(self, f.name) for f in fields(Reading)}).given()
        stored = StoredRun(self.settings) if self.settings else None
        if not places and not stored:
            raise InputError("Name the data: an id from `dalab data list`, a folder, or files.")
        check_outputs(outputs)
        data = (stored.data if stored else load)(places, _count_rows, **reading)
        check_outputs(outputs, [*data.files, *filter(None, [self.settings, *(self.answers or [])])])

        sources, targets = data.complete_task(self.source, self.target)
        if stored:
            run = stored.run(
                data, method, (sources, targets) if self.source or self.target else None
            )
            for words in stored.notes(run):
                echo(f"Warning: {words}", err=True)
        else:
            run = Run(data, sources, targets)
        run = run.using(method) if method else run
        if self.preset and not run.preset:
            run = replace(run, preset=True, params={})
        for sheet in self.answers or ():
            receipt = read_sheet(run, sheet, self.new_classes or ())
            run = run.with_answers(receipt.checked())
            echo(receipt.words, err=True)
        run = run.with_target_labels() if self.learn_from_labels else run
        return run.parse(pairs(self.changes, "--set"))


def _count_rows(done: int, total: int) -> None:
    if sys.stderr.isatty():
        echo(f"Making features: {done:,} of {total:,}\r", nl=False, err=True)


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


Plot = Annotated[
    Path | None, Option("--plot", help="Write the figure here: .html, .svg, .pdf or .png.")
]


def check_plot(path: Path | None) -> None:
    if path:
        from dalab.plots.plot import check_figure_path

        check_figure_path(path)


def write_plot(found: Any, path: Path | None) -> None:
    if path:
        from dalab.plots.plot import plot, save_figure

        save_figure(plot(found), path)
