import pandas as pd
import pytest
from browsing import click_mark, download, metric, plot, settle, traces, visit

import dalab

TASK = "?data=digits&source=clean&source=bold&target=slanted&method=jda&n_components=30"


def click_point(page, key, selector, index):
    click_mark(page, key, selector, index)
    page.get_by_test_id("stMetric").first.wait_for()
    settle(page)


def test_a_sweep_tunes_downloads_and_opens_a_point(page, app, run):
    visit(page, f"{app}/sensitivity{TASK}")
    curve = traces(page, "accuracy-sweep")[0]
    table = dalab.sweep(run, {"lam": curve["x"]})
    assert len(table) == 10
    assert curve["y"] == pytest.approx(table.accuracy.tolist())

    page.get_by_role("button", name="Tune without labels").click()
    settle(page)
    assert f"lam={table.lam[table.consistency.idxmax()]:g}" in page.url

    page.get_by_text("Download or repeat this").click()
    assert len(pd.read_csv(download(page, page.get_by_role("button", name="table.csv")))) == 10
    for kind, start in ("SVG", b"<svg"), ("PNG", b"\x89PNG"):
        page.get_by_text(kind, exact=True).click()
        settle(page)
        plot(page, "accuracy-sweep").hover()
        camera = plot(page, "accuracy-sweep").locator(".modebar-btn[data-title^=Download]")
        assert download(page, camera).read_bytes().startswith(start)

    click_point(page, "accuracy-sweep", ".scatterlayer .point", 0)
    assert metric(page, "Target accuracy") == f"{table.accuracy[0]:.1%}"
    assert "lam=0.001" in page.url


def test_a_study_can_be_cancelled_and_resumes_where_it_stopped(page, app):
    def finished(at_least):
        count = "+document.querySelector('.st-key-progress')?.textContent.match(/(\\d+) of/)?.[1]"
        return page.wait_for_function(f"{count} >= {at_least} && {count}").json_value()

    # Minutes of work, so that it cannot end before a click lands.
    study = "method=icdav&max_iter=30&by=n_components&reverse=on&task=all"
    page.goto(f"{app}/sensitivity?data=digits&{study}")
    before = finished(at_least=4)
    page.get_by_role("button", name="Cancel").click()
    page.get_by_role("button", name="Resume").wait_for()
    settle(page)
    page.get_by_role("button", name="Resume").click()
    assert finished(at_least=1) >= before
    page.get_by_role("button", name="Cancel").click()
    page.get_by_role("button", name="Resume").wait_for()


def test_a_heat_map_opens_a_cell(page, app, run):
    visit(page, f"{app}/sensitivity{TASK}&by=n_components&reverse=on")
    click_point(page, "accuracy-sweep", ".scatterlayer .point", 0)
    corner = dalab.solve(run.set(lam=0.001, n_components=2))
    assert metric(page, "Target accuracy") == f"{corner.accuracy:.1%}"


@pytest.mark.parametrize("by", ["parts", "sources"])
def test_ablation(page, app, run, by):
    visit(page, f"{app}/ablation{TASK}&drop={by}")
    assert traces(page, "bars")[0]["x"] == pytest.approx(
        list(100 * dalab.ablate(run, by).change[1:])
    )


def test_compare_keeps_the_task_from_explore(page, app, run):
    visit(page, f"{app}/{TASK}")
    page.get_by_role("link", name="Compare").click()
    plot(page, "intervals").wait_for()
    settle(page)
    table = dalab.compare(run, ["source-only", "jda", "td-ddc", "icdav", "auto"])
    assert traces(page, "intervals")[0]["x"] == pytest.approx(table.accuracy.tolist())
    page.get_by_text("Download or repeat this").click()
    latex = download(page, page.get_by_role("button", name="table.tex")).read_text()
    assert r"clean + bold $\to$ slanted" in latex


def test_reproduce(page, app, data_folder):
    visit(page, f"{app}/reproduce?paper=icdav&table=coil20")
    page.get_by_role("button", name="Measure").click()
    page.get_by_text("flatters the method").wait_for()
    settle(page)
    page.get_by_text("Download or repeat this").click()
    table = pd.read_csv(download(page, page.get_by_role("button", name="side-by-side.csv")))
    assert table["JDA: dalab"].tolist() == pytest.approx(table["JDA: published"].tolist(), abs=0.3)
    assert "GSL: published" in table and "GSL: dalab" not in table
