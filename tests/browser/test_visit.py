"""Whole visits, by the menu, links, Back and reload."""

import random
import re
from functools import cache
from urllib.parse import parse_qs, urlparse

import pytest
from browsing import acting, back, choose, metric, press, reload, select, slide, traces, visit

import dalab
from dalab.data import TITLES
from dalab.lessons import LESSONS
from dalab.runs.estimators.registry import METHODS
from dalab.runs.run import show

pytestmark = pytest.mark.slow

WITH_A_RUN = "Explore", "Shift", "Sensitivity", "Ablation", "Compare"
PAGES = *WITH_A_RUN, "Reproduce", "Data", "Learn", "Playground"
SIDEBAR = """side => Object.fromEntries([...side.querySelectorAll(
    '[data-testid=stSelectbox], [data-testid=stMultiSelect], [data-testid=stSlider]')].map(w => [
        w.querySelector('[data-testid=stWidgetLabel]').innerText.trim(),
        w.matches('[data-testid=stMultiSelect]')
            ? [...w.querySelectorAll('[data-tag]')].map(tag => tag.innerText.trim())
            : w.querySelector('[data-testid=stSliderThumbValue]')?.innerText
                ?? w.querySelector('input').value]))"""


def sidebar(page):
    return page.get_by_test_id("stSidebarUserContent").evaluate(SIDEBAR)


def query(page):
    return parse_qs(urlparse(page.url).query)


def where(page):
    return urlparse(page.url).path.strip("/").title() or "Explore"


def run_in_url(page):
    found = query(page)
    (data,), (method,) = found["data"], found["method"]
    run = dalab.Run(
        dalab.load(data), found["source"], found["target"], method, preset="preset" in found
    )
    return run.parse({name: found[name][0] for name in run.settings if name in found})


@cache
def accuracy(run):
    return dalab.solve(run).accuracy


def check(page):
    """The sidebar, the URL and the page's main figure are one run, and Python agrees."""
    assert page.title() == f"{where(page)} · dalab"
    if where(page) not in WITH_A_RUN:
        return
    run = run_in_url(page)
    sliders = {
        p.title: show(run.settings[n]) for n, p in run.algorithm.parameters().items() if p.main
    }
    assert sidebar(page) == {
        "Data set": TITLES[run.data.id],
        "Sources": list(run.sources),
        "Targets": list(run.targets),
        "Method": run.algorithm.title,
        **sliders,
    }
    if where(page) == "Explore":
        assert metric(page, "Target accuracy") == f"{accuracy(run):.1%}"
    elif where(page) == "Shift":
        assert page.locator(".st-key-kind").inner_text().strip() == dalab.diagnose(run).sentence
    elif where(page) == "Sensitivity":
        curve = traces(page, "accuracy-sweep")[0]
        least = float(query(page).get("lam-range", [0.001])[0])
        assert curve["y"][0] == pytest.approx(accuracy(run.set(lam=least)))
    elif where(page) == "Ablation":
        off = run.set(**next(iter(run.algorithm.ablations.values())))
        change = 100 * (accuracy(off) - accuracy(run))
        assert traces(page, "bars")[0]["x"][0] == pytest.approx(change, abs=0.101)
    else:
        row = page.get_by_test_id("stTable").get_by_role("row").filter(has_text=run.algorithm.title)
        assert f"{accuracy(run):.1%}" in row.last.inner_text()


def actions(page, rng):
    """What a visitor can do here, apart from Back and reload. Each changes the URL."""
    other = rng.choice([name for name in PAGES if name != where(page)])
    found = [lambda: press(page, other, "link")] * 2
    if where(page) == "Learn":
        name = query(page).get("lesson", ["shift"])[0]
        current = query(page).get(name, [LESSONS[name].start])[0]
        option = rng.choice([each for each in LESSONS[name].options if each != current])
        found.append(lambda: choose(page, option))
        if name == "shift":
            found.append(lambda: press(page, "Next lesson"))
        else:
            found.append(lambda: press(page, "Open in Explore"))
    if where(page) not in WITH_A_RUN:
        return found
    run = run_in_url(page)
    lam = run.settings.get("lam")
    method = rng.choice([id_ for id_ in ("tca", "jda", "td-ddc") if id_ != run.method])
    data = rng.choice([id_ for id_ in ("moons", "blobs") if id_ != run.data.id])
    found += [
        lambda: slide(page, "λ · ridge", 1 if lam == "auto" or lam < 1 else -1),
        lambda: slide(page, "k · dimensions", -1),
        lambda: select(page, "Method", METHODS[method].title),
        lambda: select(page, "Data set", TITLES[data]),
    ]
    if free := [name for name in run.data if name not in (*run.sources, *run.targets)]:
        found.append(lambda: select(page, rng.choice(["Sources", "Targets"]), free[0]))
    if run.params:
        found.append(lambda: press(page, "Reset"))
    if where(page) == "Explore" and "pin" not in query(page):
        found.append(lambda: press(page, re.compile("Pin$")))
    return found


def test_a_random_walk_shows_one_run_at_every_step(page, app):
    rng, trail, seen = random.Random(2), [], set()
    light = "view=pca&methods=tca&methods=jda&methods=td-ddc&methods=mvda&lam-range=1&lam-range=5"
    visit(page, f"{app}/?data=moons&{light}")
    for _ in range(100):
        here, luck = page.url, rng.random()
        if luck < 0.15 and trail:
            back(page)
            assert page.url == trail.pop()
        elif luck < 0.2:
            reload(page)
            assert page.url == here
        else:
            rng.choice(actions(page, rng))()
            trail = [*trail[-40:], here]  # a browser keeps fifty entries
        check(page)
        seen.add(where(page))
    assert seen == set(PAGES)


def test_the_menu_keeps_a_preset_and_back_takes_one_press(page, app, data_folder):
    visit(page, f"{app}/learn")
    task = "data=office-caltech-surf&source=dslr&target=webcam&method=tca&preset=paper"
    visit(page, f"{app}/?{task}&view=pca")
    press(page, "Ablation", "link")
    assert run_in_url(page).preset
    check(page)
    back(page)
    check(page)
    back(page)
    assert where(page) == "Learn"


def test_back_recovers_from_a_choice_that_gives_no_run(page, app):
    visit(page, f"{app}/?data=moons&view=pca")
    start = page.url
    select(page, "Data set", TITLES["imagenet-voc"])
    assert page.get_by_text("not on this computer").is_visible()
    back(page)
    assert page.url == start
    check(page)
    with acting(page):
        page.get_by_role("button", name="Remove turned").click()
    reload(page)
    assert sidebar(page)["Targets"] == []
    assert "one target" in page.get_by_test_id("stAlert").inner_text()
    back(page)
    assert page.url == start
    check(page)


def test_the_target_joins_the_other_sources(page, app):
    visit(page, f"{app}/?data=moons&source=plain&source=noisy&target=turned&view=pca")
    select(page, "Sources", "turned")
    assert run_in_url(page).task == "plain + noisy + turned → moved"
    check(page)
