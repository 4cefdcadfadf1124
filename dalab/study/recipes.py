"""The command and the Python that repeat a study."""

from collections.abc import Sequence

from dalab.study.run import Run, show
from dalab.study.studies import Grid, task_option


def _recipe(verb: str, runs: Sequence[Run], options: list[str], arguments: str) -> tuple[str, str]:
    first, *others = runs
    tasks = [word for run in others for word in ("--task", task_option(run))]
    more = "".join(f"    run.on({list(run.sources)!r}, {list(run.targets)!r}),\n" for run in others)
    call = f"table = dalab.{verb}({'runs' if others else 'run'}, {arguments})"
    python = first.python(f"runs = [\n    run,\n{more}]\n{call}" if others else call)
    return first.command(verb, *options, *tasks), python


def sweep_recipe(runs: Sequence[Run], grid: Grid, reverse: bool) -> tuple[str, str]:
    varied = [f"{name}={','.join(map(show, values))}" for name, values in grid.items()]
    options = [word for text in varied for word in ("--vary", text)] + ["--reverse"] * reverse
    return _recipe("sweep", runs, options, f"{dict(grid)!r}" + ", reverse=True" * reverse)


def ablate_recipe(runs: Sequence[Run], by: str) -> tuple[str, str]:
    return _recipe("ablate", runs, ["--by", by], f"by={by!r}")


def compare_recipe(runs: Sequence[Run], methods: Sequence[str], singles: bool) -> tuple[str, str]:
    own = runs[0].method
    if own in methods:
        options = ["--against", methods[0]] * (methods[0] != own)
    else:
        runs, options = [run.using(methods[0]) for run in runs], []
    options += [word for name in methods if name != runs[0].method for word in ("--method", name)]
    options += ["--single-sources"] * singles
    return _recipe(
        "compare", runs, options, f"{list(methods)!r}" + ", single_sources=True" * singles
    )


def reproduce_recipe(paper: str, dataset: str) -> tuple[str, str]:
    python = f"import dalab\n\ntable = dalab.reproduce({paper!r}, {dataset!r})"
    return f"dalab reproduce {paper} --dataset {dataset}", python
