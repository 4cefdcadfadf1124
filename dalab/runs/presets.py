"""One setting for each method and benchmark, chosen with the target's labels as in the papers."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from dalab.data import BENCHMARKS, Dataset, in_catalogue
from dalab.data.kinds import NUMBERS
from dalab.errors import InputError
from dalab.methods.base.adapter import Adapter
from dalab.runs.estimators.registry import find_method

# No setting can be checked against labels on a user's files, so there the default has none.
OWN_DATA_METHOD, BENCHMARK_METHOD = "auto", "td-ddc"


@cache
def _table() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("presets.toml").read_text())


def default_method(data: Dataset) -> str:
    return OWN_DATA_METHOD if data.is_own or data.label_kind is NUMBERS else BENCHMARK_METHOD


def has_preset(method: str, dataset: str) -> bool:
    return dataset in BENCHMARKS and method in _table()["methods"]


def preset_note(dataset: str) -> str:
    """Where a benchmark's presets come from."""
    if dataset in _table()["guessed"]:
        return "The preset is a guess from other benchmarks, and was never tuned on this one."
    return (
        "The preset was chosen by accuracy on the target's labels, so the accuracy is optimistic."
    )


def preset_params(method: str, dataset: str) -> dict[str, Any]:
    if dataset not in BENCHMARKS:
        known = "" if in_catalogue(dataset) else f" They exist for {', '.join(BENCHMARKS)}."
        raise InputError(f"{dataset} is in no paper's table, so it has no preset.{known}")
    if not has_preset(method, dataset):
        return {}
    own = _table()["methods"][method]
    return {"preprocess": _table()["preprocess"][dataset]} | own.get(dataset, own.get("other", {}))


def preset(method: str, dataset: str) -> Adapter:
    """The estimator as set up for that benchmark's table.

    But for the guesses that `preset_note` names, these settings were chosen by accuracy on the
    target's labels. They reproduce published figures, and overstate what the method would score
    on data without labels.
    """
    kind = find_method(method)
    settings: dict[str, Any] = {**kind.usual, **preset_params(kind.id, dataset)}
    return kind(**settings)
