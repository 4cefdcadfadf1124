import re
from dataclasses import replace
from urllib.parse import parse_qs, urlparse

import pytest
from browsing import (
    DALAB,
    acting,
    back,
    choose,
    metric,
    plot,
    press,
    reload,
    select,
    serving,
    settle,
    traces,
    visit,
)

import dalab
from dalab.data.plane import Plane
from dalab.lessons import LESSONS
from dalab.lessons.playground.gallery import GALLERY, OPENING
from dalab.runs.estimators.registry import METHODS
from dalab.runs.result import solve_cached


def accuracies(page):
    return page.locator(".stage .accuracy").all_inner_texts()


def expected(runs):
    return [run.kind.score.text(solve_cached(run).score) for run in (runs[0].unadapted(), *runs)]


def pixels(page):
    return page.locator(".stage canvas").last.evaluate("canvas => canvas.toDataURL()")


def plane_in(page):
    return Plane.parse(parse_qs(urlparse(page.url).query)["plane"][0])


def move(page, label, notches, side=0):
    """Several notches in one go."""
    handle = page.get_by_test_id("stSlider").filter(has_text=label).nth(side).get_by_role("slider")
    for _ in range(notches):
        handle.press("ArrowRight")
    settle(page)


def button(page, name):
    return page.locator(".stage").get_by_role("button", name=name)


def test_it_opens_solved_fits_a_laptop_and_follows_a_held_slider(page, app):
    visit(page, app)
    press(page, "Playground", "link")
    assert accuracies(page) == expected(OPENING.runs())
    for slider in page.get_by_test_id("stSlider").all():
        assert sum(slider.bounding_box()[side] for side in ("y", "height")) <= 768

    before, url = pixels(page), page.url
    box = page.locator(
        "[class*=st-key-shift-move-] [data-testid=stSliderThumbValue]"
    ).bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] + 8
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 100, y, steps=3)
    page.locator(".stage .accuracy", has_text="…").first.wait_for()
    assert pixels(page) != before and page.url == url
    with acting(page):
        page.mouse.up()
    plane = plane_in(page)
    runs = replace(OPENING, plane=plane).runs()
    assert plane.move > 0.5 and accuracies(page) == expected(runs)
    assert not page.get_by_text("wins the tips back").count()

    reload(page)
    assert accuracies(page) == expected(runs)
    press(page, "Open in Explore")
    assert metric(page, "Target accuracy") == expected(runs)[2]
    assert plot(page, "embeddings").locator(".imagelayer image").count() == 2
    choose(page, "Pinned")
    assert page.get_by_text(f"{expected(runs)[1]} when pinned").is_visible()
    press(page, "Playground", "link")
    press(page, "Compare")
    assert expected(runs)[2] in page.get_by_test_id("stTable").first.inner_text()


@pytest.mark.slow
def test_each_case_plays_its_rounds(page, app):
    visit(page, f"{app}/playground?plane=plane:rings")
    for name, case in GALLERY.items():
        choose(page, name)
        runs = case.setup.runs()
        assert page.get_by_text(case.sentence[:60]).is_visible()
        assert accuracies(page) == expected(runs)
        curves = [solve_cached(run).score_per_iteration for run in runs]
        if (rounds := max(map(len, curves))) == 1:
            assert button(page, "Play").is_disabled()
            continue
        last = pixels(page)
        button(page, "Step").click()
        assert accuracies(page)[1:] == [f"{curve[0]:.1%}" for curve in curves]
        button(page, "Play").click()
        page.get_by_text(f"Round {rounds} of {rounds}").wait_for()
        assert accuracies(page) == expected(runs) and pixels(page) == last
        assert button(page, "Play").is_enabled()


@pytest.mark.slow
def test_a_drawing_is_a_task_and_back_takes_a_stroke_away(page, app):
    visit(page, f"{app}/playground?first=tca&second=coral")
    select(page, "Shape", "Draw your own")
    box = page.locator(".stage canvas").first.bounding_box()
    for label, down in (0, 0.25), (1, 0.75):
        page.get_by_label(f"Class {label}").check()
        for across in range(20, 90, 10):  # clicks as quick as they come
            page.mouse.click(
                box["x"] + box["width"] * across / 100, box["y"] + box["height"] * down
            )
    settle(page)
    X, y = plane_in(page).sources()["source"]
    assert len(y) == 3 * 14 and (X[y == 0, 1] > 0).all() and (X[y == 1, 1] < 0).all()
    assert accuracies(page) == ["100.0%"] * 3
    with acting(page):
        button(page, "Undo").click()
    assert len(plane_in(page).marks) == 3 * 13
    with acting(page):
        button(page, "Clear").click()
    assert accuracies(page) == [""] * 3
    back(page)
    assert accuracies(page) == ["100.0%"] * 3


@pytest.mark.slow
def test_on_a_phone_the_panels_stay_in_view_above_the_sliders(page, app):
    page.set_viewport_size({"width": 390, "height": 844})
    visit(page, f"{app}/playground?plane=plane:cubes&first=nothing")
    assert accuracies(page)[:2] == expected(OPENING.runs())[:2]
    page.get_by_text("Rule · concept shift").evaluate("e => e.scrollIntoView({block: 'end'})")
    for canvas in page.locator(".stage canvas").all():
        box = canvas.bounding_box()
        assert 0 < box["y"] < 200 and box["x"] + box["width"] <= 390


@pytest.mark.slow
def test_an_own_method_has_its_panel_and_sliders(page, tmp_path):
    with serving([*DALAB, "--method", "sklearn.svm:SVC"], tmp_path) as (url, _):
        visit(page, f"{url}/playground")
        assert page.locator(".stage .title").last.inner_text() == "SVC"
        before = pixels(page)
        move(page, re.compile(r"^C(?![a-z])"), 3)
        assert pixels(page) != before and "second.C=" in page.url


def answer_until_solved(page):
    run = LESSONS["answers"].challenge.start()
    for _ in range(30):
        if page.get_by_text("Solved.").count():
            return
        row = dalab.ask(solve_cached(run), 1).index[0]
        run = run.with_answers({row: (label := run.data["slanted"].y[row])})
        with acting(page):
            page.locator(".st-key-panel-answer").get_by_role(
                "button", name=re.compile(f"^{label}")
            ).first.click()


SOLUTIONS = {
    "shift": lambda page: (move(page, "Move", 13), select(page, "Second method", "CORAL")),
    "alignment": lambda page: move(page, "Move", 11),
    "terms": lambda page: move(page, "β", 18),
    "graphs": lambda page: (move(page, "Rotate", 8), move(page, "p · neighbours", 7)),
    "covariate": lambda page: (move(page, "One region", 8), move(page, "power", 15, 1)),
    "harm": lambda page: move(page, "Rotate", 24),
    "sources": lambda page: (move(page, "Rotate", 13), select(page, "Second source", "Good")),
    "leaks": lambda page: (press_text(page, "More settings"), select(page, "pairing", "class")),
    "answers": answer_until_solved,
}


def press_text(page, text):
    with acting(page):
        page.get_by_test_id("stExpander").get_by_text(text).click()


@pytest.mark.slow
@pytest.mark.parametrize("name", LESSONS)
def test_a_challenge_is_solved_with_its_page_s_controls(page, app, name):
    visit(page, f"{app}/learn?lesson={name}")
    press(page, "Try it")
    banner = page.locator(".st-key-challenge")
    assert banner.inner_text().startswith("Challenge.")
    SOLUTIONS[name](page)
    assert banner.inner_text().startswith("Solved.")
    press(page, re.compile("Next lesson|Back to the lesson"))
    assert "check_circle" in page.get_by_test_id("stRadio").inner_text()


@pytest.mark.slow
def test_every_objective_is_typeset_on_one_line_in_its_sliders_colours(page, app):
    for method in METHODS.keys() - {"source-only"}:
        visit(page, f"{app}/?data=moons&source=plain&target=turned&method={method}")
        formula = page.locator(".st-key-objective")
        formula.locator(".katex").wait_for()
        assert not formula.locator(".katex-error").count()
        assert formula.evaluate("e => e.scrollWidth <= e.clientWidth"), method
        color = "all => all.map(e => getComputedStyle(e).color)"
        labels = page.locator("[data-testid=stSlider] label p").evaluate_all(color)
        assert {*labels} == {*formula.locator(".katex-html [style*=color]").evaluate_all(color)}
        assert traces(page, "embeddings")
