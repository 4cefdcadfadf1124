"""Large input, with the thresholds lowered so that it can be small."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.io import savemat
from sklearn.datasets import dump_svmlight_file

import dalab
from dalab.core import reduction
from dalab.data import limits, matrices
from dalab.data.readers import large, matlab
from dalab.plots.report import report
from dalab.runs.estimators.registry import METHODS


@pytest.fixture
def lowered(monkeypatch):
    def lower():
        for module in matrices, matlab, reduction:
            monkeypatch.setattr(module, "LARGE", 1000)
        monkeypatch.setattr(reduction, "WIDE", {True: 100, False: 100})
        monkeypatch.setattr(reduction, "AXES", 24)

    yield lower
    dalab.clear_cache()


def words(seed, rows=150, width=400):
    random = np.random.default_rng(seed)
    y = random.integers(1, 4, rows)
    X = 1.0 * (random.random((rows, width)) < 0.02)
    X[:, :60] += (np.arange(60) % 3 == y[:, None] - 1) & (random.random((rows, 60)) < 0.4)
    X[:, -1] = y == 2  # a copy of the label
    return X, y


WRITERS = {
    "svm": lambda path, X, y: dump_svmlight_file(X, y, str(path), zero_based=False),
    "mat": lambda path, X, y: savemat(path, {"X": sparse.csc_array(X), "y": y}),
}


@pytest.mark.parametrize("ending", WRITERS)
def test_sparse_files_stay_sparse_and_hold_the_same(tmp_path, lowered, ending):
    for seed, name in enumerate(["s", "t"]):
        WRITERS[ending](tmp_path / f"{name}.{ending}", *words(seed))
    small = dalab.load(tmp_path)
    lowered()
    data = dalab.load(tmp_path)
    assert sparse.issparse(data["s"].X) and data.notes == small.notes
    assert np.array_equal(data["t"].X.toarray(), small["t"].X) and data["t"].X.shape[1] == 399

    result = dalab.solve(dalab.Run(data, ["s"], ["t"]))
    asked = dalab.ask(result, 3).index
    result = dalab.solve(result.run.with_answers({p: data["t"].y[p] for p in asked}))
    assert result.accuracy > 0.9 and len(dalab.adapted_features(result)) == 300
    later = dalab.label_later(result, tmp_path / f"t.{ending}")
    assert np.array_equal(later.prediction, result.predictions)
    assert b"were reduced" in report(result)


def test_many_categories_beside_numbers_with_gaps(lowered):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.choice(list("bcdefghijklmopqrsu"), (400, 12))).add_prefix("c")
    frame["label"] = random.choice(["low", "high"], 400)
    frame.loc[(frame.label == "low") & (random.random(400) < 0.95), "c0"] = "b"
    frame["dose"] = np.where(np.arange(400) % 9, random.normal(5000, 900, 400).round(1), np.nan)
    frames = {"s": frame[:300], "t": frame[300:]}
    small = dalab.load(frames)
    lowered()
    data = dalab.load(frames)
    assert sparse.issparse(data["t"].X) and data.notes == small.notes
    np.testing.assert_allclose(data["t"].X.toarray(), small["t"].X, rtol=1e-6)
    result = dalab.solve(dalab.Run(data, ["s"], ["t"]))
    assert result.accuracy > 0.9
    sheet = dalab.ask(result, 100).sort_index()
    assert sheet.c3.tolist() == frames["t"].c3.tolist()
    assert sheet.dose.isna().tolist() == frames["t"].dose.isna().tolist()


@pytest.mark.parametrize("method", METHODS.values())
def test_every_method_takes_wide_sparse_rows_in_any_order(lowered, method):
    lowered()
    (Xs, ys), (Xt, yt), domain = words(0), words(1), np.repeat([1, -1], 150)
    X, y = sparse.csr_matrix(np.r_[Xs, Xt]), np.r_[ys, yt]
    model, order = method().fit(X, y, domain), np.random.default_rng(0).permutation(300)
    assert np.mean(model.predict(X[150:]) == yt) > 0.8
    assert np.array_equal(
        method().fit(X[order], y[order], domain[order]).transduction_, model.transduction_[order]
    )


SAVES = {
    "plain": lambda text: text,
    "european": lambda text: text.replace(",", ";").replace(".", ","),
    "titled": lambda text: "Export of 2020\n\n" + text.replace("\n", "\r\n") + "\r\n\r\n",
    "joined": lambda text: text + text.partition("\n")[0] + "\n",
    "totalled": lambda text: text + "Total" + ",1" * 31 + "\n",
    "faulty": lambda text: text + "x,1\n",
    "wordy": lambda text: text + "q," + "1.5," * 14 + "oops," + "1.5," * 15 + "a\n",
}


@pytest.mark.parametrize("save", SAVES)
def test_a_large_text_file_reads_as_a_small_one(tmp_path, monkeypatch, save):
    for seed, name in enumerate(["s", "t"]):
        X = np.random.default_rng(seed).normal(size=(200, 30)).round(3)
        X[150, 12] = np.nan
        frame = pd.DataFrame(X).add_prefix("f").assign(label=list("ab") * 100)
        frame.insert(0, "id", [f"{n:04}" for n in range(200)])
        (tmp_path / f"{name}.csv").write_bytes(SAVES[save](frame.to_csv(index=False)).encode())

    def load():
        try:
            data = dalab.load(tmp_path)
        except dalab.InputError as error:
            return str(error)
        t = data["t"]
        return data.notes, t.ids.tolist(), t.y.tolist(), t.X.astype(float).round(5).tolist()

    small = load()
    monkeypatch.setattr(large, "LARGE_BYTES", 100)
    assert load() == small and isinstance(small, str) == (save in ("faulty", "wordy"))


def test_too_many_cells_are_refused_before_they_are_read(tmp_path, monkeypatch):
    path = tmp_path / "big.csv"
    path.write_text("site,label,a,b\n" + "x,y,1.5,2.5\n" * 3_000_000)
    monkeypatch.setattr(limits, "MAX_CELLS", 10**6)
    monkeypatch.setattr(large, "HEAD_BYTES", 2**16)
    tracemalloc.start()
    with pytest.raises(dalab.InputError, match="in 3,000,000 rows and 4 columns"):
        dalab.load(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < path.stat().st_size / 2
