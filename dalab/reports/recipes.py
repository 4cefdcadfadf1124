"""The command and the Python that repeat a study."""

from collections.abc import Sequence

from dalab.runs.estimators.method import Method, MethodLike
from dalab.runs.run import Run, show
from dalab.studies.designs import Grid, task_option


def _recipe(
    verb: str,
    runs: Sequence[Run],
    seeds: int,
    options: list[str],
    arguments: list[str],
    *named: Method,
) -> tuple[str, str]:
    first, *others = runs
    if seeds > 1:
        options, arguments = [*options, "--seeds", str(seeds)], [*arguments, f"seeds={seeds}"]
    tasks = [word for run in others for word in ("--task", task_option(run))]
    more = "".join(f"    run.on({list(run.sources)!r}, {list(run.targets)!r}),\n" for run in others)
    call = f"table = dalab.{verb}({'runs' if others else 'run'}, {', '.join(arguments)})"
    python = first.python(f"runs = [\n    run,\n{more}]\n{call}" if others else call, *named)
    return first.command(verb, *options, *tasks), python


def sweep_recipe(runs: Sequence[Run], grid: Grid, reverse: bool, seeds: int = 1) -> tuple[str, str]:
    varied = [f"{name}={','.join(map(show, values))}" for name, values in grid.items()]
    options, arguments = [word for text in varied for word in ("--vary", text)], [repr(dict(grid))]
    if reverse:
        options.append("--reverse")
        arguments.append("reverse=True")
    return _recipe("sweep", runs, seeds, options, arguments)


def ablate_recipe(runs: Sequence[Run], by: str, seeds: int = 1) -> tuple[str, str]:
    return _recipe("ablate", runs, seeds, ["--by", by], [f"by={by!r}"])


def compare_recipe(
    runs: Sequence[Run], methods: Sequence[MethodLike], singles: bool, seeds: int = 1
) -> tuple[str, str]:
    algorithms, options = [Method.of(method) for method in methods], []
    if runs[0].method not in [algorithm.id for algorithm in algorithms]:
        runs = [run.using(algorithms[0]) for run in runs]
    if algorithms[0].id != runs[0].method:
        options += ["--against", algorithms[0].as_option]
    for algorithm in algorithms:
        if algorithm.id != runs[0].method:
            options += ["--method", algorithm.as_option]
    arguments = [f"[{', '.join(each.as_python for each in algorithms)}]"]
    if singles:
        options.append("--single-sources")
        arguments.append("single_sources=True")
    return _recipe("compare", runs, seeds, options, arguments, *algorithms)


def reproduce_recipe(paper: str, dataset: str) -> tuple[str, str]:
    python = f"import dalab\n\ntable = dalab.reproduce({paper!r}, {dataset!r})"
    return f"dalab reproduce {paper} --dataset {dataset}", python
