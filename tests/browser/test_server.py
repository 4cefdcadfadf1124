"""What a server takes from a link, and what it leaves behind."""

from contextlib import suppress

import diskcache
import psutil
import pytest
from browsing import DALAB, eventually, metric, plot, serving, slide, traces, visit

import dalab

pytestmark = pytest.mark.slow

LINK = "/?data=digits&source=clean&target=slanted&view=pca"


def expected(method, **params):
    run = dalab.Run(dalab.load("digits"), ["clean"], ["slanted"], method, params)
    return f"{dalab.solve(run).accuracy:.1%}"


def test_values_beyond_the_controls_are_not_taken(page, app):
    wild = "n_landmarks=10000&n_axes=1000000&n_components=1000000&max_iter=1000&rho=9999"
    visit(page, f"{app}{LINK}&method=icdav&{wild}&random_state=42")
    assert metric(page, "Target accuracy") == expected("icdav", random_state=42)
    assert not any(pair in page.url for pair in wild.split("&"))


def test_a_notch_that_was_solved_in_advance_is_right_and_drawn_in_place(page, tmp_path):
    with serving(DALAB, tmp_path, DALAB_IDLE="1") as (url, _):
        visit(page, f"{url}{LINK}&method=jda&lam=0.01")
        before, chart = traces(page, "embeddings"), plot(page, "embeddings").element_handle()
        with diskcache.Cache(tmp_path / "cache" / "results") as ablations:
            eventually(lambda: len(ablations) > 3)  # the page itself stored two
        slide(page, "λ · ridge", 1)
        assert metric(page, "Target accuracy") == expected("jda", lam=0.02)
        assert traces(page, "embeddings") != before and chart.evaluate("g => g.isConnected")


def test_umap_s_process_is_replaced_and_does_not_outlive_the_server(page, tmp_path):
    with serving(DALAB, tmp_path) as (url, server):

        def workers():
            found = []
            for child in server.children():
                with suppress(psutil.Error):
                    found += [child] * ("LokyProcess" in " ".join(child.cmdline()))
            return found

        page.goto(f"{url}{LINK.replace('pca', 'umap')}&method=jda")
        page.get_by_text("UMAP is starting").wait_for()
        eventually(workers)
        (first,) = workers()
        first.kill()
        eventually(lambda: workers() not in ([], [first]))
        page.get_by_text("UMAP is starting").wait_for()
        assert (
            not page.get_by_test_id("stException").count()
            and not page.get_by_test_id("stAlert").count()
        )
        (second,) = workers()
        server.kill()
        eventually(lambda: not second.is_running() or second.status() == psutil.STATUS_ZOMBIE)
