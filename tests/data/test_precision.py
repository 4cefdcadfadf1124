"""A column of a large constant plus a little keeps the little."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy import sparse

import dalab
from dalab.core import reduction
from dalab.data import matrices
from dalab.data.readers import large
from dalab.data.tables import encoder
from dalab.data.tables.cells import Column

DOMAIN = np.repeat([1, -1], 200)


def rows(constant, width=3):
    random = np.random.default_rng(0)
    X, y = random.normal(size=(400, width)), random.integers(2, size=400)
    X[:, width // 2] = constant + 0.02 * y + 0.002 * X[:, width // 2]
    return X, y


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
@pytest.mark.parametrize("method", [dalab.AutoDA, dalab.CORAL, dalab.JDA])
@pytest.mark.parametrize("wide", [False, True])
def test_estimators_fit_as_without_the_constant(method, form, wide, monkeypatch):
    if wide:
        monkeypatch.setattr(reduction, "LARGE", 100)
        monkeypatch.setattr(reduction, "WIDE", {True: 2, False: 2})
    scores = []
    for constant in 0, 1.7e9, -3e6:
        X, y = rows(constant)
        model = method().fit(form(X), y, sample_domain=DOMAIN)
        scores.append(model.score(form(X[200:]), y[200:]))
    assert scores[0] > 0.9 and np.ptp(scores) < 0.03


def test_a_number_beyond_single_precision_is_refused():
    X, y = rows(0)
    X[3, 0] = 1e60
    with pytest.raises(dalab.InputError, match="too large"):
        dalab.JDA().fit(X, y, sample_domain=DOMAIN)


@pytest.mark.parametrize("is_large", [False, True])
def test_files_show_their_own_values_and_later_rows_agree(is_large, tmp_path, monkeypatch):
    if is_large:
        monkeypatch.setattr(large, "LARGE_BYTES", 100)
        for module in matrices, encoder:
            monkeypatch.setattr(module, "LARGE", 100)
    X, y = rows(1_234_567, width=5)
    table = pd.DataFrame(X).add_prefix("f").assign(label=y)
    for name, part in {"a": table[:200], "b": table[200:]}.items():
        part.to_csv(tmp_path / f"{name}.csv", index=False)
    result = dalab.solve(dalab.Run(dalab.load(tmp_path), ["a"], ["b"]))
    assert result.accuracy > 0.97
    mean = dalab.diagnose(result.run).columns.target_mean["f2"]
    assert mean == pytest.approx(X[200:, 2].mean(), abs=1e-6)
    later = dalab.label_later(result, tmp_path / "b.csv")
    assert later.prediction.tolist() == result.predictions.tolist()
    assert later.unfamiliar.mean() < 0.1


def test_cells_are_shown_without_rounding_error():
    cells = {
        "1.6800000000000002": "1.68",
        "-0.29999999999999993": "-0.3",
        "1,6800000000000002": "1,68",
        "2.9999999999999996": "3",
    }
    cells |= {cell: cell for cell in ("1.50", "0.00000012", "3.141592653589793", "007", "a", "")}
    column = Column("x", np.zeros(len(cells)), pa.array(list(cells)))
    assert column.shown(np.arange(len(cells))) == list(cells.values())
    assert Column("x", np.array([0.1 + 0.2])).shown(np.arange(1)) == ["0.3"]
