import threading
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from scipy.io import savemat

import dalab
from dalab.data import BUILT_IN, catalogue, download
from dalab.data.catalogue import BENCHMARKS, blob_id, entries


def write_benchmark(folder, name):
    """Files with the published layout. Returns each domain's X and y."""
    files, expected = {}, {}
    for seed, entry in enumerate(entries(name)):
        X, y = np.random.default_rng(seed).random((12, 5)), np.arange(12) % 3 + 1
        variables = files.setdefault(entry.name, {})
        if entry.labels:
            variables[entry.features] = X.T if entry.features in ("Xs", "Xt") else X
            variables[entry.labels] = y[:, None]
        else:
            variables[entry.features] = np.c_[X, y]
        expected[entry.domain] = X, y
    (folder / name).mkdir(parents=True)
    for file, variables in files.items():
        savemat(folder / name / file, variables)
    return expected


@pytest.mark.parametrize("name", BENCHMARKS)
def test_each_layout_is_read_and_marked_as_not_the_published_file(name, tmp_path, monkeypatch):
    monkeypatch.setenv("DALAB_DATA", str(tmp_path))
    expected = write_benchmark(tmp_path, name)
    data = dalab.load(name)
    assert list(data) == list(expected)
    for domain, (X, y) in expected.items():
        np.testing.assert_array_equal(data[domain].X, X)
        np.testing.assert_array_equal(data[domain].y, y)
    assert "Not the published files" in data.notes[0]


@pytest.mark.slow
def test_real_files(data_folder):
    shapes = {"usps-mnist": (1800, 256), "coil20": (720, 1024), "office-caltech-surf": (958, 800)}
    for name, shape in shapes.items():
        data = dalab.load(name)
        assert (next(iter(data.domains.values())).X.shape, data.notes) == (shape, ())


@pytest.mark.parametrize("name", [name for name in BUILT_IN if name != "two-spectrometers"])
def test_pack_masks_the_target(name):
    data = dalab.load(name)
    first, second, third, *_ = data
    data = data.for_task([second], [third, first])
    X, y, domain = data.pack(sources=[second], targets=[third, first])
    np.testing.assert_array_equal(X[domain == -2], data[first].X)
    np.testing.assert_array_equal(y[domain == 1], data[second].y)
    assert set(y[domain < 0]) == {-1}


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """Serves a generated COIL20 on loopback, and points the catalogue at it."""
    monkeypatch.delenv("DALAB_DATA", raising=False)
    write_benchmark(tmp_path, "coil20")
    file = tmp_path / "coil20" / "COIL1_vs_COIL2.mat"
    handler = partial(SimpleHTTPRequestHandler, directory=file.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        url = f"http://127.0.0.1:{server.server_port}/{file.name}"
        local = [
            replace(e, url=url, checksum=blob_id(file.read_bytes())) for e in entries("coil20")
        ]
        for module in catalogue, download:
            monkeypatch.setattr(module, "entries", lambda name: local)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield file
        server.shutdown()


def test_fetch_reports_progress_and_makes_the_data_loadable(mirror):
    with pytest.raises(dalab.InputError, match="dalab data fetch coil20"):
        dalab.load("coil20")
    reports = []
    download.fetch("coil20", lambda *report: reports.append(report))
    assert reports == [(mirror.name, mirror.stat().st_size, mirror.stat().st_size)]
    assert dalab.load("coil20").notes == ()


@pytest.mark.parametrize(("fault", "reason"), [("cut", "checksum"), ("gone", "not found")])
def test_a_failed_fetch_leaves_nothing_and_says_where_the_file_goes(mirror, cache, fault, reason):
    mirror.write_bytes(mirror.read_bytes()[:-9]) if fault == "cut" else mirror.unlink()
    with pytest.raises(dalab.InputError, match=reason) as error:
        download.fetch("coil20")
    assert str(cache / "data" / "coil20" / mirror.name) in str(error.value)
    assert not [path for path in cache.rglob("*") if path.is_file()]


def test_the_app_downloads_with_one_click(mirror):
    from streamlit.testing.v1 import AppTest

    script = "import streamlit as st\nfrom dalab.ui.datasets import open_dataset\n"
    app = AppTest.from_string(script + "st.text(list(open_dataset('coil20')))", default_timeout=60)
    assert app.run().button[0].click().run().text[0].value == "['coil1', 'coil2']"
