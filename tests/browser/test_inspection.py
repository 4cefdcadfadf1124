import re

import numpy as np
import pytest
from browsing import (
    acting,
    back,
    choose,
    click_at,
    click_mark,
    metric,
    plot,
    press,
    reload,
    set_theme,
    settle,
    slide,
    traces,
    visit,
)

import dalab
from dalab.lessons import LESSONS

pytestmark = pytest.mark.slow

TASK = "/?data=digits&source=clean&source=bold&target=slanted&method=jda&n_components=30"
# The screen position of the right-hand panel's point that lies farthest from any other.
LONELIEST = """g => {
    const {left, top} = g.getBoundingClientRect(), {xaxis2: x, yaxis2: y} = g._fullLayout;
    const all = g._fullData.filter(t => t.xaxis == 'x2').flatMap(t => t.customdata.map((n, i) =>
        [left + x._offset + x.l2p(t.x[i]), top + y._offset + y.l2p(t.y[i]), n]));
    const room = a => Math.min(
        ...all.map(b => a == b ? 1e9 : Math.hypot(a[0] - b[0], a[1] - b[1])));
    return all.map(a => [room(a), a]).sort((a, b) => b[0] - a[0])[0][1];
}"""


def cell_shades(page):
    cells = plot(page, "confusion").locator(".barlayer .point path")
    return set(cells.evaluate_all("all => all.map(cell => cell.style.opacity)"))


def lit(page):
    """The numbers of the points that are lit up in the right-hand panel."""
    read = """g => g.data.filter(t => t.xaxis == 'x2')
        .flatMap(t => (t.selectedpoints ?? []).map(i => t.customdata[i]))"""
    return sorted(plot(page, "embeddings").evaluate(read))


def in_target(run, rows):
    """The point numbers of those target rows."""
    return (sum(len(run.data[name]) for name in run.sources) + np.flatnonzero(rows)).tolist()


def test_the_replay_plays_and_steps_in_the_browser_alone(page, app, run):
    sent = []
    page.on("websocket", lambda socket: socket.on("framesent", lambda frame: sent.append(frame)))
    visit(page, f"{app}{TASK}&panel=replay")
    replay, result, before = plot(page, "embeddings"), dalab.solve(run), len(sent)
    start = traces(page, "embeddings")[1]["x"]
    for button, caption in [
        ("Step", f"Round 1: {result.accuracy_per_iteration[0]:.1%}"),
        ("Step", "Round 2"),
        ("Back", "Round 1"),
        ("Play", f"Round {result.model.n_iter_}: {result.accuracy:.1%}"),
    ]:
        replay.locator(".updatemenu-button", has_text=button).click()
        replay.get_by_text(caption).wait_for(timeout=20_000)
        page.wait_for_function("g => !g._transitioning", arg=replay.element_handle())
    assert traces(page, "embeddings")[1]["x"] != start
    assert len(sent) == before
    replay.locator(".scatterlayer .trace").nth(1).locator(".point").first.hover(force=True)
    replay.locator(".hovertext").first.wait_for()


def test_a_lasso_shows_its_samples(page, app):
    visit(page, app + TASK)
    box = plot(page, "embeddings").bounding_box()
    corners = [(0.65, 0.2), (0.85, 0.2), (0.85, 0.7), (0.65, 0.7)]
    for i, (x, y) in enumerate(corners):
        page.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"], steps=4)
        if i == 0:
            page.mouse.down()
    with acting(page):
        page.mouse.up()
    table = page.locator(".st-key-panel-samples [data-testid=stDataFrame]")
    table.get_by_text("nearest after").wait_for(state="attached")
    assert "slanted" in table.text_content() and "nearest after" in table.text_content()
    assert len(lit(page)) > 20


def test_a_cell_of_the_confusion_matrix_lights_up_its_points(page, app, run):
    visit(page, f"{app}{TASK}&panel=classes")
    click_mark(page, "confusion", ".barlayer .point path", 0)
    zeros = (dalab.solve(run).predictions == 0) & (run.data["slanted"].y == 0)
    assert lit(page) == in_target(run, zeros)
    assert len(cell_shades(page)) == 2
    press(page, f"Clear {zeros.sum()} selected")
    assert lit(page) == [] and cell_shades(page) == {"1"}
    click_mark(page, "confusion", ".barlayer .point path", 0)
    assert lit(page) == in_target(run, zeros)


def test_a_click_on_a_point_opens_its_sample(page, app):
    visit(page, app + TASK)
    x, y, position = plot(page, "embeddings").evaluate(LONELIEST)
    click_at(page, "embeddings", x, y)
    assert lit(page) == [position]
    assert page.locator(".st-key-panel-samples [data-testid=stDataFrame]").is_visible()


def test_a_selection_keeps_the_zoom_and_a_double_click_clears_all_of_it(page, app):
    visit(page, f"{app}{TASK}&panel=classes")
    chart, zoom = plot(page, "embeddings"), "g => g._fullLayout.xaxis2.range"
    whole, box = chart.evaluate(zoom), chart.bounding_box()
    chart.locator(".modebar-btn[data-title=Zoom]").click()
    page.mouse.move(box["x"] + 0.6 * box["width"], box["y"] + 70)
    page.mouse.down()
    page.mouse.move(box["x"] + 0.9 * box["width"], box["y"] + 250, steps=4)
    page.mouse.up()
    page.wait_for_function(f"g => ({zoom})(g)[0] != {whole[0]}", arg=chart.element_handle())
    zoomed = chart.evaluate(zoom)
    chart.locator(".modebar-btn[data-title^=Lasso]").click()
    click_mark(page, "confusion", ".barlayer .point path", 0)
    assert lit(page) and chart.evaluate(zoom) == zoomed

    for key in "embeddings", "confusion":
        click_mark(page, "confusion", ".barlayer .point path", 0)
        area = plot(page, key).locator(".nsewdrag").last.bounding_box()
        page.mouse.dblclick(area["x"] + area["width"] - 3, area["y"] + 3, delay=30)
        page.get_by_role("button", name="selected").wait_for(state="detached")
        settle(page)
        assert lit(page) == [] and cell_shades(page) == {"1"}


def test_the_replay_s_handle_ends_beside_the_toolbar(page, app):
    visit(page, f"{app}{TASK}&panel=replay")
    replay = plot(page, "embeddings")
    rail, tools = (
        replay.locator(part).bounding_box() for part in (".slider-rail-touch-rect", ".modebar")
    )
    assert rail["x"] + rail["width"] < tools["x"]


@pytest.mark.parametrize("path", ["/", "/ablation"])
def test_the_charts_text_follows_the_theme(page, app, path):
    fills = (
        "[...document.querySelectorAll('.xtick text, .ytick text, .gtitle, .xtitle, .legendtext')]"
    )
    ink = "getComputedStyle(document.querySelector('.chart')).color"
    visit(page, f"{app}{path}?data=moons&view=pca")
    for name in "Dark", "Light":
        before = page.evaluate(ink)
        set_theme(page, name)
        page.wait_for_function(f"{ink} != '{before}' && {fills}.every(t => t.style.fill == {ink})")
        assert page.evaluate(f"{fills}.length") > 5


def test_a_count_opens_all_its_rows_where_the_picture_is_a_sample(page, app, data_folder):
    run = dalab.Run(dalab.load("pie"), ["PIE05"], ["PIE07"], "tca", {"n_axes": 100})
    link = "data=pie&source=PIE05&target=PIE07&method=tca&n_axes=100&view=pca&panel=pinned"
    visit(page, f"{app}/?{link}&pin=source%3DPIE05%26target%3DPIE07%26method%3Dsource-only")
    assert "A sample" in plot(page, "embeddings").text_content()
    old, new = (dalab.solve(r).predictions == run.data["PIE07"].y for r in (run.source_only(), run))
    mended = np.sum(new & ~old)
    press(page, f"{mended} mended")
    assert page.get_by_role("button", name=f"Clear {mended} selected").is_visible()
    press(page, "Next")
    assert page.get_by_text(f"61 to {min(120, mended)} of {mended}").is_visible()


def test_a_pinned_run_counts_what_the_next_one_mends(page, app, run):
    visit(page, app + TASK)
    press(page, re.compile("Pin$"))
    slide(page, "λ · ridge", 1)
    reload(page)
    old, new = (
        dalab.solve(r).predictions == run.data["slanted"].y for r in (run, run.set(lam=0.2))
    )
    assert page.get_by_role("button", name=f"{np.sum(new & ~old)} mended", exact=True).is_visible()
    press(page, f"{np.sum(old & ~new)} broken")
    assert lit(page) == in_target(run, old & ~new)


def test_terms_and_decisions(page, app):
    visit(page, f"{app}/?method=icdav&panel=terms")
    assert {"domain gap", "η", "Hessian"} <= {trace["name"] for trace in traces(page, "terms")}
    visit(page, f"{app}/?data=digit-traps&method=auto&panel=decisions")
    assert page.get_by_text("It left out mislabelled").is_visible()


@pytest.mark.parametrize("name", LESSONS)
def test_each_lesson_answers_its_control_and_opens_in_explore(page, app, name):
    option = next(each for each in LESSONS[name].options if each != LESSONS[name].start)
    visit(page, f"{app}/learn?lesson={name}")
    before = page.get_by_test_id("stMain").inner_text()
    choose(page, option)
    chosen = page.get_by_test_id("stMain").inner_text()
    assert chosen != before
    press(page, "Open in Explore")
    accuracy = dalab.solve(LESSONS[name].scene(option).run).accuracy
    assert metric(page, "Target accuracy") == f"{accuracy:.1%}"
    back(page)
    assert page.get_by_test_id("stMain").inner_text() == chosen


def test_the_keyboard_alone_reaches_the_replay_and_the_samples(page, app, run):
    def tab_to(text):
        for _ in range(80):
            page.keyboard.press("Tab")
            if page.evaluate("document.activeElement.textContent") == text:
                return
        pytest.fail(f"Tab never reached {text}")

    visit(page, f"{app}{TASK}&panel=replay")
    tab_to("Step")
    page.keyboard.press("Enter")
    plot(page, "embeddings").get_by_text("Round 1").wait_for()

    tab_to("Progress")
    for key in *["ArrowRight"] * 3, "Space":
        page.keyboard.press(key)
    table = page.locator(".st-key-panel-samples [data-testid=stDataFrame]")
    least_sure = dalab.solve(run).confidence.argmin() + 1
    first_id = table.get_by_test_id("glide-cell-2-0")
    assert first_id.text_content() == str(least_sure)


@pytest.mark.parametrize("path", ["/", "/compare", "/learn?lesson=terms"])
def test_a_tablet_needs_no_sideways_scrolling(page, app, path):
    page.set_viewport_size({"width": 820, "height": 1180})
    visit(page, app + path)
    assert page.get_by_test_id("stMain").evaluate("e => e.scrollWidth <= e.clientWidth")
    assert all(c.bounding_box()["width"] > 400 for c in page.locator(".js-plotly-plot").all())
