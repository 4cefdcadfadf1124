"""The RMSE between two spectrometers, beside SKADA's CORAL and, if it is installed, di-PLS.

DALAB_DATA=... python benchmarks/spectra.py

Each peer gets the best of several settings, chosen with the target's labels. dalab has none.
"""

import os
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from common import header, row
from skada import CORALAdapter
from sklearn.cross_decomposition import PLSRegression
from sklearn.linear_model import RidgeCV
from sklearn.metrics import root_mean_squared_error

import dalab

COMPONENTS = 3, 5, 8, 12


def coral(X, y, domain):
    Z = CORALAdapter().fit_transform(X, sample_domain=domain)
    models = [PLSRegression(count, scale=False) for count in COMPONENTS]
    for model in RidgeCV(np.logspace(-8, 4, 25)), *models:
        yield model.fit(Z[domain > 0], y[domain > 0]).predict(Z[domain < 0])


def di_pls(X, y, domain):
    from diPLSlib.models import DIPLS

    source, target = X[domain > 0], X[domain < 0]
    for count in COMPONENTS:
        for options in {"l": 0}, {"l": 1, "heuristic": True}:
            model = DIPLS(A=count, **options).fit(source, y[domain > 0, None], source, target)
            yield model.predict(target)


peers = {"CORAL": coral} | ({"di-PLS": di_pls} if find_spec("diPLSlib") else {})
header("Data", "Not adapted", "AutoDA", *peers)
for name in "corn", "tablet-assay":
    data = dalab.load(Path(os.environ["DALAB_DATA"], "regression", name))
    run = dalab.Run(data, ["source"], ["target"])
    errors = [dalab.solve(each).rmse for each in (run.unadapted(), run)]
    for peer in peers.values():
        found = peer(*run.pack())
        errors.append(min(root_mean_squared_error(data["target"].y, each) for each in found))
    row(name, *(f"{error:.3g}" for error in errors))
