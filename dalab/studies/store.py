"""The scores of finished runs, on disk under their data, their settings and their code."""

import json
from collections.abc import Sequence

import xxhash

from dalab.runtime.cache import Shelf, code_version
from dalab.studies.trial import Outcome, Trial


def names_of(trials: Sequence[Trial]) -> list[str]:
    """Each trial's name in the store. A researcher's code is looked at afresh for every study."""
    code = {
        algorithm: algorithm.fingerprint()
        for algorithm in {trial.run.algorithm for trial in trials}
    }
    keys = ((trial.key, code[trial.run.algorithm], code_version()) for trial in trials)
    return [f"run {xxhash.xxh3_128_hexdigest(repr(key).encode())}" for key in keys]


def recall(shelf: Shelf, name: str) -> Outcome | None:
    content = shelf.read(name)
    return json.loads(content) if content else None


def keep(shelf: Shelf, name: str, outcome: Outcome) -> None:
    shelf.write(name, json.dumps(outcome).encode())
