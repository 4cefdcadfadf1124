from itertools import pairwise

import pandas as pd
import pytest
from browsing import (
    DALAB,
    back,
    choose,
    click_mark,
    download,
    metric,
    plot,
    press,
    select,
    serving,
    slide,
    traces,
    visit,
)
from samples import OWN_METHOD

import dalab

TASK = "?data=digits&source=clean&source=bold&target=slanted&method=jda&n_components=30"


@pytest.mark.slow
def test_a_sweep_tunes_downloads_and_opens_a_point(page, app, run):
    visit(page, f"{app}/sensitivity{TASK}")
    curve = traces(page, "accuracy-sweep")[0]
    table = dalab.sweep(run, {"lam": curve["x"]})
    assert len(table) == 10
    assert curve["y"] == pytest.approx(table.accuracy.tolist())

    ticks = plot(page, "accuracy-sweep").locator(".xtick text")
    boxes = [tick.bounding_box() for tick in ticks.all()]
    assert all(a["x"] + a["width"] + 4 < b["x"] for a, b in pairwise(boxes))

    press(page, "Tune without labels")
    assert traces(page, "accuracy-sweep")[0] == curve
    assert page.get_by_role("button", name="Tune without labels").is_disabled()
    assert f"lam={table.lam[table.consistency.idxmax()]:g}" in page.url

    page.get_by_text("Download or repeat this").click()
    assert len(pd.read_csv(download(page, page.get_by_role("button", name="table.csv")))) == 10
    for kind, start in ("SVG", b"<svg"), ("PNG", b"\x89PNG"):
        choose(page, kind)
        plot(page, "accuracy-sweep").hover()
        camera = plot(page, "accuracy-sweep").locator(".modebar-btn[data-title^=Download]")
        assert download(page, camera).read_bytes().startswith(start)

    click_mark(page, "accuracy-sweep", ".scatterlayer .point", 0)
    assert metric(page, "Target accuracy") == f"{table.accuracy[0]:.1%}"
    assert "lam=0.001" in page.url
    back(page)
    assert "/sensitivity" in page.url and traces(page, "accuracy-sweep")[0] == curve


@pytest.mark.slow
def test_a_study_can_be_cancelled_and_resumes_where_it_stopped(page, app):
    def finished(at_least):
        count = "+document.querySelector('.st-key-progress')?.textContent.match(/(\\d+) of/)?.[1]"
        return page.wait_for_function(f"{count} >= {at_least} && {count}").json_value()

    # Minutes of work, so that it cannot end before a click lands.
    study = "method=icdav&max_iter=30&by=n_components&reverse=on&task=all"
    page.goto(f"{app}/sensitivity?data=digits&{study}")
    before = finished(at_least=4)
    press(page, "Cancel")
    assert len(pd.read_csv(download(page, page.get_by_role("button", name="table.csv")))) >= before
    assert len(page.locator(".js-plotly-plot").first.evaluate("g => g.data[1].text")) >= before
    page.get_by_role("button", name="Resume").click()
    assert finished(at_least=1) >= before
    press(page, "Cancel")


@pytest.mark.slow
def test_a_cancelled_study_shows_its_own_whole_figures_after_another_has_run(page, app):
    def so_far():
        return pd.read_csv(download(page, page.get_by_role("button", name="table.csv")))

    page.goto(f"{app}/ablation?data=digits&method=icdav&max_iter=30&task=all&seeds=3&vary=lam")
    count = "+document.querySelector('.st-key-progress')?.textContent.match(/(\\d+) of/)?.[1]"
    page.wait_for_function(f"{count} >= 4")
    press(page, "Cancel")
    table = so_far()
    assert {*table.groupby(["task", "variant"]).size()} == {3} and "±" in page.inner_html("body")
    select(page, "Data set", "Toy moons")
    back(page)
    pd.testing.assert_frame_equal(so_far(), table)


@pytest.mark.slow
def test_a_heat_map_opens_a_cell(page, app, run):
    visit(page, f"{app}/sensitivity{TASK}&by=n_components&reverse=on")
    click_mark(page, "accuracy-sweep", ".scatterlayer .point", 0)
    corner = dalab.solve(run.set(lam=0.001, n_components=2))
    assert metric(page, "Target accuracy") == f"{corner.accuracy:.1%}"


@pytest.mark.slow
def test_a_heat_map_of_several_tasks_gives_means_and_opens_each_run(page, app, run):
    grid = "vary=lam&lam-range=0.1&lam-range=0.2&by=kernel&task=all"
    visit(page, f"{app}/sensitivity{TASK}&{grid}")
    assert page.get_by_text("All 5 tasks").is_visible()
    assert page.get_by_text("Over the 5 tasks").is_visible()
    assert "Mean over 5 tasks" in plot(page, "accuracy-sweep").text_content()
    mean = float(plot(page, "accuracy-sweep").evaluate("g => g.data[1].text[0]"))
    click_mark(page, "accuracy-sweep", ".scatterlayer .point", 0)
    offered = page.locator(".st-key-offered .stButton").all_inner_texts()
    assert sum(float(text.split()[-1][:-1]) for text in offered) / 5 == pytest.approx(mean, abs=0.1)
    press(page, run.task + ":")
    assert metric(page, "Target accuracy") == offered[0].split()[-1]


@pytest.mark.parametrize("by", ["parts", "sources"])
@pytest.mark.slow
def test_ablation(page, app, run, by):
    visit(page, f"{app}/ablation{TASK}&drop={by}")
    (bars,) = dalab.plot(dalab.ablate(run, by)).data
    assert traces(page, "bars")[0]["x"] == pytest.approx(list(bars.x))


@pytest.mark.slow
def test_compare_keeps_the_task_from_explore(page, app, run):
    visit(page, f"{app}/{TASK}")
    press(page, "Compare", "link")
    table = dalab.compare(run, ["source-only", "jda", "td-ddc", "icdav", "auto"])
    assert traces(page, "intervals")[0]["x"] == pytest.approx(table.accuracy.tolist())
    page.get_by_text("Download or repeat this").click()
    latex = download(page, page.get_by_role("button", name="table.tex")).read_text()
    assert r"clean + bold $\to$ slanted" in latex
    summary = pd.read_csv(download(page, page.get_by_role("button", name="summary.csv")))
    for low, high in 100 * summary[["accuracy_low", "accuracy_high"]].to_numpy():
        assert f"{low:.1f} to {high:.1f}" in page.get_by_test_id("stTable").inner_text()
        assert f"${low:.1f}$ to ${high:.1f}$" in latex


@pytest.mark.slow
def test_a_researcher_s_method_gets_controls_pictures_and_a_place_in_compare(page, tmp_path):
    (tmp_path / "mine.py").write_text(OWN_METHOD)
    (tmp_path / "trap.py").write_text("open('imported', 'w')")
    methods = ["--method", "mine:Stretched", "--method", "sklearn.svm:SVC"]
    with serving([*DALAB, *methods], tmp_path) as (url, _):
        visit(page, url)
        before = metric(page, "Target accuracy")
        slide(page, "extra", -2)
        assert "extra=0.2" in page.url and metric(page, "Target accuracy") != before
        assert "After Stretched" in plot(page, "embeddings").text_content()

        visit(page, f"{url}/compare?methods=SVC&methods=Stretched&seeds=3&task=all")
        assert all(text in page.get_by_test_id("stTable").inner_text() for text in ("SVC", "±"))
        visit(page, f"{url}/?method=trap:Anything")
        assert "No method is named" in page.get_by_test_id("stAlert").inner_text()
    assert not (tmp_path / "imported").exists()


@pytest.mark.slow
def test_reproduce(page, app, data_folder):
    visit(page, f"{app}/reproduce?paper=icdav&table=coil20")
    press(page, "Measure")
    assert page.get_by_text("the accuracy is optimistic").is_visible()
    for grid in page.locator(".dvn-scroller").all():
        assert grid.evaluate("e => e.scrollWidth <= e.clientWidth + 1")
    page.get_by_text("Download or repeat this").click()
    table = pd.read_csv(download(page, page.get_by_role("button", name="side-by-side.csv")))
    assert table["JDA: dalab"].tolist() == pytest.approx(table["JDA: published"].tolist(), abs=0.3)
    assert "GSL: published" in table and "GSL: dalab" not in table
    assert table.notes.str.contains("the accuracy is optimistic").all()
