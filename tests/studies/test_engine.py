import subprocess
import sys
import threading
import time
from contextlib import ExitStack

import diskcache
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsClassifier
from threadpoolctl import threadpool_info

import dalab
import dalab.runtime.cache
from dalab.runs.fit import new_fit
from dalab.studies import store, trial

GRID = {"lam": [0.001, 0.01, 0.1, 1, 10, 100]}


@pytest.fixture
def fits(monkeypatch):
    """The lam of each JDA fit that a study starts."""
    started = []

    def fit(run, callback=None):
        if run.method == "jda":
            started.append(run.settings["lam"])
            if started[-1] == 13:
                raise ArithmeticError("unlucky")
        return new_fit(run, callback)

    monkeypatch.setattr(trial, "new_fit", fit)
    return started


def test_stored_runs_are_not_redone_but_damaged_ones_are(run, fits, cache):
    first = dalab.sweep(run, GRID)
    with diskcache.Cache(cache / "results") as stored:
        cut, altered, *_ = stored
        stored[cut] = stored[cut][:50]
        stored[altered] = stored[altered].replace(b'"accuracy": 0.', b'"accuracy": 0.1')
    second = dalab.sweep(run, GRID)
    assert len(fits) == 6 + 2
    pd.testing.assert_frame_equal(first.drop(columns="seconds"), second.drop(columns="seconds"))

    (cache / "results" / "cache.db").write_text("no database")
    dalab.sweep(run, GRID)
    dalab.sweep(run, GRID)
    assert len(fits) == 8 + 6
    dalab.clear_cache(disk=True)
    dalab.sweep(run, GRID)
    assert len(fits) == 14 + 6


def test_other_code_or_other_data_is_another_key(run, fits, monkeypatch):
    dalab.sweep(run, {"lam": [1]})
    X = run.data["slanted"].X.copy()
    X[200, 100] += 0.5
    changed = dalab.Domain("slanted", X, run.data["slanted"].y)
    data = dalab.Dataset("digits", "", {**run.data.domains, "slanted": changed})
    dalab.sweep(dalab.Run(data, run.sources, run.targets, "jda", run.params), {"lam": [1]})
    monkeypatch.setattr(store, "code_version", lambda: "next")
    dalab.sweep(run, {"lam": [1]})
    assert len(fits) == 3


def test_the_cache_is_bounded(cache, monkeypatch):
    monkeypatch.setattr(dalab.runtime.cache, "DISK_BYTES", 2**20)
    with dalab.runtime.cache.shelf() as shelf:
        for number in range(100):
            shelf.write(str(number), bytes(50_000))
        assert shelf.read("99") and not shelf.read("0")
    assert sum(file.stat().st_size for file in cache.rglob("*") if file.is_file()) < 1.2 * 2**20


def test_a_failing_run_is_reported_in_its_row_and_keeps_its_traceback(run, fits, caplog):
    table = dalab.sweep(run, {"lam": [1, 13, 2]})
    assert table.error.tolist() == ["", "ArithmeticError: unlucky", ""]
    assert table.accuracy.isna().tolist() == [False, True, False]
    assert 'raise ArithmeticError("unlucky")' in caplog.text


def test_a_study_leaves_the_thread_pools_as_they_were(run):
    dalab.solve(run.using("auto"))  # loads every library
    before = threadpool_info()
    dalab.sweep(run, GRID, jobs=2)
    dalab.compare(run, ["auto", "reweight", KNeighborsClassifier(), "icdav"], seeds=2, jobs=2)
    assert threadpool_info() == before


def test_progress_can_cancel(run, fits):
    def cancel(now):
        if now.done:
            assert now.seconds_left > 0
            assert len(now.table()) == now.done
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        dalab.sweep(run, {"lam": list(range(20, 2020))}, progress=cancel)
    for thread in threading.enumerate():
        if thread.name.startswith("dalab-study"):
            thread.join()
    assert len(fits) < 1000


@pytest.mark.slow
def test_a_killed_study_resumes(run, fits, cache):
    values = list(range(20, 80))
    command = run.command("sweep", "--vary", "lam=" + ",".join(map(str, values)))
    with diskcache.Cache(cache / "results") as stored:
        with subprocess.Popen([sys.executable, "-m", *command.split()]) as process:
            while process.poll() is None and len(stored) < 3:
                time.sleep(0.01)
            process.kill()
        kept = len(stored)
    assert dalab.sweep(run, {"lam": values}).accuracy.notna().all()
    assert 3 <= kept == len(values) - len(fits) < len(values)


@pytest.mark.slow
def test_dask_gives_the_same_table_even_if_a_worker_is_lost(run, tmp_path, monkeypatch):
    from distributed import Client, LocalCluster

    grid = {"lam": [0.01 * i for i in range(1, 41)]}
    local = dalab.sweep(run, grid, jobs=1)
    monkeypatch.setenv("DALAB_CACHE", str(tmp_path))
    with ExitStack() as stack:
        cluster = LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None)
        address = stack.enter_context(cluster).scheduler_address
        # Without a nanny: one would still be restarting the lost worker while the cluster closes.
        command = [sys.executable, "-m", "dask", "worker", address, "--nthreads=1", "--no-nanny"]
        command += ["--no-dashboard", "--host=127.0.0.1", f"--local-directory={tmp_path}"]
        workers = [stack.enter_context(subprocess.Popen(command)) for _ in range(2)]
        for worker in workers:
            stack.callback(worker.kill)
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(2)

        def lose_one(now):
            if now.done >= 4:
                workers[0].kill()

        remote = dalab.sweep(run, grid, scheduler=address, progress=lose_one)
        assert workers[0].wait() != 0
        assert cluster.scheduler.n_tasks >= 40
    pd.testing.assert_frame_equal(local.drop(columns="seconds"), remote.drop(columns="seconds"))
