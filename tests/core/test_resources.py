"""Memory, threads and interruptions."""

import threading
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pytest
from samples import shifted
from sklearn.datasets import make_classification
from threadpoolctl import threadpool_info

import dalab
from dalab.core import neighbors
from dalab.runtime import cache, idle, memory, parallel
from dalab.shift import base_learners
from dalab.shift.ensemble import Ensemble


@pytest.mark.parametrize(("width", "recall"), [(2, 0.999), (24, 0.85)])
def test_approximate_neighbours_are_mostly_the_exact_ones(width, recall):
    Z = np.random.default_rng(0).standard_normal((4000, width), np.float32)
    found, exact = neighbors._approximate(Z, Z[:500], 6), neighbors._exact(Z, Z[:500], 6)
    assert (found[..., None] == exact[:, None]).any(2).mean() > recall


def test_a_blas_that_cannot_be_seen_leaves_every_core_in_use(monkeypatch):
    monkeypatch.setattr(parallel, "_blas_threads", list)
    with parallel.own_threads() as threads:
        assert threads == joblib.cpu_count()


def test_a_blend_of_very_many_rows_knows_its_accuracy(monkeypatch):
    monkeypatch.setattr(base_learners, "MANY_ROWS", 1000)
    monkeypatch.setattr(base_learners, "CHECKED_ROWS", 700)
    X, y = make_classification(12_000, 10, n_informative=6, n_classes=3, flip_y=0.2, random_state=0)
    blend = Ensemble.fit(X[:2000].astype(np.float32), y[:2000])
    accuracy = np.mean(blend.predict(X[2000:].astype(np.float32)) == y[2000:])
    assert accuracy > 0.7 and blend.accuracy == pytest.approx(accuracy, abs=0.04)


def test_shares_of_very_many_classes_do_not_pass_for_the_shift():
    X, y, domain = shifted((600, 600), features=16, classes=150, noise=1.3)
    auto = dalab.AutoDA().fit(X, y, domain)
    assert auto.report_.kinds[-1] != "shares"


def test_a_run_that_needs_too_much_memory_is_refused(run, monkeypatch):
    monkeypatch.setenv("DALAB_MEMORY_GB", "0.05")
    icdav = run.using("icdav").set(max_iter=1)
    assert dalab.solve(icdav).accuracy > 0.5
    with pytest.raises(dalab.InputError, match="GB of memory"):
        dalab.solve(icdav.set(n_landmarks=4000))


def test_a_fit_waits_for_room_and_can_be_interrupted_there(monkeypatch):
    def stop():
        raise parallel.Interrupted

    def other_visitor():
        with parallel.interruptible(stop), memory.reserved(1):
            pass

    monkeypatch.setenv("DALAB_MEMORY_GB", "1")
    with memory.reserved(2**30), ThreadPoolExecutor() as pool:
        assert isinstance(pool.submit(other_visitor).exception(), parallel.Interrupted)
    with memory.reserved(2**30):
        assert memory._taken == [2**30]


def test_a_run_inside_a_fit_does_not_wait_for_that_fit(monkeypatch):
    monkeypatch.setenv("DALAB_MEMORY_GB", "1")
    with memory.reserved(2**30), memory.reserved(2**29):
        assert memory._taken == [3 * 2**29]


@pytest.mark.parametrize("estimator", [dalab.TDDDC(max_iter=2), dalab.AutoDA()], ids=repr)
def test_a_plain_fit_leaves_the_process_as_it_was(estimator, monkeypatch):
    monkeypatch.setenv("DALAB_MEMORY_GB", "0.000001")
    monkeypatch.setattr(cache, "keep", lambda *_: pytest.fail("It wrote to the shared cache."))
    before = blas_threads()
    estimator.fit(*shifted())
    assert blas_threads() == before


def test_a_study_gives_the_cores_back(run):
    before = blas_threads()
    dalab.sweep(run, {"lam": [0.1, 1]})
    assert blas_threads() == before


def blas_threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


def test_an_interrupted_fit_changes_no_later_result(run):
    expected = dalab.solve(run.using("icdav")).predictions
    for steps in 1, 5, 20:
        dalab.clear_cache()
        left = iter(range(steps))

        def stop(left=left):
            if next(left, None) is None:
                raise parallel.Interrupted

        with parallel.interruptible(stop), pytest.raises(parallel.Interrupted):
            dalab.solve(run.using("icdav"))
        assert np.array_equal(dalab.solve(run.using("icdav")).predictions, expected)


@pytest.mark.parametrize(("claimed", "outcome"), [("job", "finished"), ("other", "gave way")])
def test_idle_work_gives_way_unless_it_is_what_the_visitor_wants(monkeypatch, claimed, outcome):
    monkeypatch.setenv("DALAB_IDLE", "1")
    started, arrived, ended, log = *(threading.Event() for _ in range(3)), []

    def work():
        started.set()
        arrived.wait()
        log.append("gave way")
        try:
            parallel.checkpoint()
            log.append("finished")
        finally:
            ended.set()

    idle.offer([("job", work)])
    assert started.wait(60)
    with idle.visitor_at_work():
        idle.claim(claimed)
        arrived.set()
        assert ended.wait(60) and log[-1] == outcome
