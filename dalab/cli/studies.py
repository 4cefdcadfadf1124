"""`dalab sweep`, `ablate`, `compare` and `reproduce`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Exit, Option, echo

from dalab.cli.options import Inputs, Plot, check_plot, pairs, with_inputs, write_plot
from dalab.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from dalab.runs.run import Run
    from dalab.studies.engine import Options

Tasks = Annotated[
    list[str] | None,
    Option(
        "--task", metavar="A+B:C", help="A further task, or `all` for the data set's; repeat it."
    ),
]
Out = Annotated[Path | None, Option(help="Write the table here as CSV, one row a run.")]
Seeds = Annotated[int, Option(min=1, help="Repeat each run under this many seeds.")]
Jobs = Annotated[int | None, Option(min=1, help="Fits at once. [default: one a core]")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask scheduler.")]


@with_inputs
def sweep(
    inputs: Inputs,
    vary: Annotated[list[str], Option(metavar="NAME=A,B,C", help="Values to try; repeat it.")],
    reverse: Annotated[bool, Option("--reverse", help="Add reverse validation.")] = False,
    task: Tasks = None,
    seeds: Seeds = 1,
    out: Out = None,
    plot: Plot = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Try a parameter's values, and pick one without labels."""
    from dalab.studies import designs
    from dalab.studies.rungs import mean_ladder
    from dalab.studies.seeds import over_seeds

    runs = _runs(inputs, task, plot, out)
    grid = {
        name: [runs[0].parameter(name).parse(name, text) for text in texts.split(",")]
        for name, texts in pairs(vary, "--vary").items()
    }
    with _running(jobs, scheduler) as options:
        table = designs.sweep(runs, grid, reverse, seeds, **options)
    _write(table, out, plot)
    kind = runs[0].kind
    rungs = {f"{rung.prefix}_{kind.score.name}": rung.name for rung in mean_ladder(table)[::-1]}
    scores = [kind.score.name, *rungs, "consistency", kind.reverse.name]
    _print(over_seeds(table), ["task", *grid, *scores], rungs)
    chosen = designs.best_rows(table, kind.reverse.name if reverse else "consistency")
    for _, row in chosen.iterrows():
        echo(f"Chosen without labels for {row.task}: {' '.join(f'{n}={row[n]}' for n in grid)}")
    _finish(table)


@with_inputs
def ablate(
    inputs: Inputs,
    by: Annotated[Literal["parts", "sources"], Option(help="What to drop in turn.")] = "parts",
    task: Tasks = None,
    seeds: Seeds = 1,
    out: Out = None,
    plot: Plot = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Drop each of a method's parts, or each source."""
    from dalab.reports.comparison import ladder_words
    from dalab.studies import designs
    from dalab.studies.seeds import deviation_of_mean

    runs = _runs(inputs, task, plot, out)
    with _running(jobs, scheduler) as options:
        table = designs.ablate(runs, by, seeds, **options)
    _write(table, out, plot)
    variants, score = table.groupby("variant", sort=False), runs[0].kind.score.name
    means = variants[[score, "change", "consistency"]].mean()
    means = means.assign(
        **{f"{name}_std": deviation_of_mean(table, "variant", name) for name in means}
    )
    means["published_change"] = designs.mean_changes(table)[0].published
    if len(runs) > 1:
        means["tasks"] = variants.task.nunique()
        if table[score].isna().any():
            means["with labels"] = table.dropna(subset=score).groupby("variant").task.nunique()
    shown = [
        "variant",
        score,
        "change",
        "published_change",
        "consistency",
        "tasks",
        "with labels",
    ]
    _print(means.reset_index(), shown)
    if words := ladder_words(table):
        echo(words)
    _offer_rows(runs, out)
    _finish(table)


@with_inputs
def compare(
    inputs: Inputs,
    against: Annotated[
        str | None, Option(help="Give differences from this method. [default: the first]")
    ] = None,
    single_sources: Annotated[
        bool, Option("--single-sources", help="Also fit each source alone.")
    ] = False,
    task: Tasks = None,
    seeds: Seeds = 1,
    out: Out = None,
    plot: Plot = None,
    summary: Annotated[
        Path | None, Option(help="Write the means and their intervals here as CSV.")
    ] = None,
    latex: Annotated[Path | None, Option(help="Write a LaTeX table here.")] = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Compare methods (repeat --method). --set applies to the first."""
    from dalab.reports import comparison, tables
    from dalab.runs.estimators.importing import import_methods
    from dalab.runtime.files import write
    from dalab.studies import designs
    from dalab.studies.summary import summarize

    names = [name for text in inputs.method or designs.USUAL for name in text.split(",")]
    inputs.method = [*names, against or names[0]]
    runs = _runs(inputs, task, plot, out, summary, latex, several_methods=True)
    methods = import_methods([against or names[0], *names])
    with _running(jobs, scheduler) as options:
        table = designs.compare(runs, methods, single_sources, seeds, **options)
    _write(table, out, plot)
    means = summarize(table)
    if summary:
        write(summary, tables.to_csv(means))
    if latex:
        write(latex, tables.to_latex(table).encode())
    _print(comparison.readable(means))
    if scope := comparison.scope(means):
        echo(scope)
    _offer_rows(runs, out)
    _finish(table)


def reproduce(
    paper: Annotated[Literal["icdav", "td-ddc"], Argument()],
    dataset: Annotated[
        str | None, Option(metavar="ID", help="[default: all that are here]")
    ] = None,
    seeds: Seeds = 1,
    out: Out = None,
    plot: Plot = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Recompute a paper's tables."""
    from dalab.runtime.files import check_outputs
    from dalab.studies.reproduce import EXPLANATIONS, paper_table, reproduce, side_by_side

    check_plot(plot)
    check_outputs([out, plot])
    with _running(jobs, scheduler) as options:
        table = reproduce(paper, dataset, seeds, **options)
    _write(table, out, plot)
    for name in paper_table(paper, dataset).dataset.unique():
        if name not in set(table.data):
            echo(f"{name}: not measured, as its files are not all here.\n")
            continue
        grid = side_by_side(paper, name, table)
        own = grid[paper.upper()]
        others = grid.drop(columns=paper.upper(), level=0).loc["Mean"].unstack(sort=False)
        for title, part in (f"{paper.upper()} on {name}", own), ("Means of the others", others):
            echo(f"{title}\n{part.rename_axis(None).to_string(float_format='%.2f', na_rep='-')}\n")
    echo(EXPLANATIONS[paper])
    _finish(table)


def _runs(
    inputs: Inputs,
    tasks: list[str] | None,
    plot: Path | None,
    *outputs: Path | None,
    several_methods: bool = False,
) -> list[Run]:
    from dalab.studies.designs import all_tasks, task_option

    check_plot(plot)
    run = inputs.run(plot, *outputs, several_methods=several_methods)
    usual = {task_option(each): each for each in all_tasks(run)}
    runs = [run] if inputs.source or inputs.target or inputs.settings or not tasks else []
    for text in tasks or ():
        sources, colon, targets = text.rpartition(":")
        if text == "all":
            runs += usual.values()
        elif not colon:
            raise InputError(f"--task takes SOURCE+SOURCE:TARGET or all, not {text!r}.")
        else:
            runs.append(usual.get(text) or run.on(sources.split("+"), targets.split("+")))
    return list({each.task: each for each in runs}.values())


@contextmanager
def _running(jobs: int | None, scheduler: str | None) -> Iterator[Options]:
    """A study's options, with a progress bar on the terminal."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress

    console = Console(stderr=True)
    bar = Progress(
        BarColumn(),
        "{task.description}",
        console=console,
        transient=True,
        disable=not console.is_terminal,
    )
    task = bar.add_task("Starting", total=None)

    def report(now: Any) -> None:
        bar.update(task, completed=now.done, total=now.total, description=f"{now} (Ctrl-C cancels)")

    try:
        with bar:
            yield {"jobs": jobs, "scheduler": scheduler, "progress": report}
    except KeyboardInterrupt:
        echo("Cancelled. The finished runs are kept, and the same command resumes.", err=True)
        raise Exit(130) from None


def _print(
    table: pd.DataFrame, columns: list[str] | None = None, headings: dict[str, str] | None = None
) -> None:
    """Those columns that hold anything, with scores in percent and their deviations beside them."""
    from dalab.data.kinds import CLASSES, kind_of

    shown, kind = table.reindex(columns=columns).dropna(axis=1, how="all"), kind_of(table)
    mean: Any
    spread: Any
    for name in shown:
        if name.endswith(("rmse", "change")) and kind is not CLASSES:
            mean = spread = kind.score.figure
        elif name.endswith("r2"):
            mean = spread = kind.second.figure
        elif name.endswith(("accuracy", "change", "consistency")):
            mean, spread = "{:.2%}".format, lambda value: f"{100 * value:.2f}"
        else:
            continue
        shown[name] = shown[name].map(mean, na_action="ignore")
        if f"{name}_std" in table and table[f"{name}_std"].notna().any():
            shown[name] += " ± " + table[f"{name}_std"].map(spread)
    echo(shown.rename(columns=headings or {}).to_string(index=False, na_rep="-"))


def _write(table: pd.DataFrame, out: Path | None, plot: Path | None) -> None:
    """Before anything is printed, since a reader such as `head` may end the command there."""
    from dalab.reports.tables import to_csv
    from dalab.runtime.files import write

    if out:
        write(out, to_csv(table))
    if not table.error.all():
        write_plot(table, plot)


def _offer_rows(runs: list[Run], out: Path | None) -> None:
    if len(runs) > 1 and not out:
        echo("For each task's own figures, add --out table.csv.")


def _finish(table: pd.DataFrame) -> None:
    from dalab.studies.trial import notes_of

    for note in notes_of(table):
        echo(f"Note: {note}")
    for row in table[table.error != ""].itertuples():
        echo(f"Failed: {row.method} {row.settings} on {row.task}: {row.error}", err=True)
    if table.error.all():
        raise Exit(1)
