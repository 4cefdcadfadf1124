"""Fits on disk, so that one command can use what another has fitted."""

import pickle
from collections.abc import Hashable, Iterator
from contextlib import contextmanager, suppress

import cloudpickle
import xxhash

from dalab.runs.run import Run
from dalab.runs.shift import shifts
from dalab.runtime.cache import code_version, is_remembered, keep, recall, shelf

MAX_BYTES = 2**29  # of one fit


@contextmanager
def stored_fits(run: Run, read: bool = True) -> Iterator[None]:
    """Brings all that the run's predictions need into memory, and afterwards stores what is new."""
    keys: list[Hashable] = [(each.fit_key, "fit") for each in (run, run.judge())]
    names = {
        key: "fit " + xxhash.xxh3_128_hexdigest(repr((key, code_version())).encode())
        for key in [*keys, (run.task_key, "diagnosis")]
    }
    with shelf() as stored:
        for key, name in list(names.items()):
            if read and (content := stored.read(name)):
                with suppress(Exception):  # whatever does not load is fitted again
                    keep(key, pickle.loads(content))
                    del names[key]
        yield
        if run.algorithm.diagnoses:
            shifts(run)
        for key in filter(is_remembered, names):
            with suppress(TypeError, pickle.PicklingError):
                if len(content := cloudpickle.dumps(recall(key))) <= MAX_BYTES:
                    stored.write(names[key], content)
