"""The names that `import dalab` offers."""

from dalab.data import Dataset, Domain, load
from dalab.errors import InputError
from dalab.plots.plot import plot
from dalab.projects.archive import open_run
from dalab.regression.adapted import AdaptedRegressor
from dalab.regression.auto import AutoDARegressor
from dalab.runs.estimators.registry import METHODS
from dalab.runs.outputs import adapted_features, label_later, predictions, probabilities
from dalab.runs.presets import preset
from dalab.runs.questions import ask
from dalab.runs.result import Result, solve
from dalab.runs.run import Run
from dalab.runs.saved import save_run
from dalab.runs.sheet import read_answers
from dalab.runs.shift import Shift, diagnose
from dalab.runtime.cache import clear_cache
from dalab.studies.answering import answer_curve
from dalab.studies.designs import ablate, compare, sweep, tune
from dalab.studies.reproduce import reproduce

__all__ = [
    "AdaptedRegressor",
    "AutoDARegressor",
    "Dataset",
    "Domain",
    "InputError",
    "Result",
    "Run",
    "Shift",
    "ablate",
    "adapted_features",
    "answer_curve",
    "ask",
    "clear_cache",
    "compare",
    "diagnose",
    "label_later",
    "load",
    "open_run",
    "plot",
    "predictions",
    "preset",
    "probabilities",
    "read_answers",
    "reproduce",
    "save_run",
    "solve",
    "sweep",
    "tune",
]

for _method in METHODS.values():
    globals()[_method.__name__] = _method
    __all__ += [_method.__name__]
