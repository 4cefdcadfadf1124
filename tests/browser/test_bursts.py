"""A visitor who is faster than the connection."""

import json
import os
import random
import re
import subprocess
import sys
from contextlib import suppress
from urllib.parse import parse_qs, urlparse

import pytest
from browsing import (
    acting,
    alerts,
    key,
    metric,
    nudge,
    press,
    save,
    set_theme,
    settle,
    upload,
    visit,
)
from delay import site
from playwright.sync_api import Error
from samples import plate, write_tables

import dalab
from dalab.projects.archive import to_file
from dalab.projects.limits import Limits
from dalab.projects.store import Store

pytestmark = pytest.mark.slow

DELAY = 0.15  # seconds each way


def query(page):
    return parse_qs(urlparse(page.url).query)


def click(page, name, role="button"):
    page.get_by_role(role, name=name).first.click()


def pick(page, label, option):
    box = page.get_by_role("combobox", name=label).first
    box.click()
    box.fill(option)
    page.get_by_role("option", name=option, exact=True).click()


def test_a_second_action_adds_to_the_first(page, tmp_path, data_folder):
    def shows(run):
        settle(page)
        assert not alerts(page)
        assert metric(page, "Target accuracy") == f"{dalab.solve(run).accuracy:.1%}"
        assert run.query().items() <= query(page).items()
        assert query(page).keys() - run.query().keys() <= {"view", "color", "panel"}

    with site(tmp_path, 0) as server:
        visit(page, f"{server.url}/?data=digits&method=tca&lam=5&n_components=10&view=pca")
        server.delay = 1.0  # so that each second action is surely sent before the first's answer
        page.traffic.patience = 2.5
        run = dalab.Run(dalab.load("digits"), ["clean", "bold", "noisy"], ["slanted"], "tca")
        click(page, "Reset")
        nudge(page, "λ · ridge", 1)
        shows(run := run.set(lam=10))

        pick(page, "Data set", "COIL20")
        click(page, "Remove bold")
        page.get_by_text("Domain", exact=True).click()
        shows(run := dalab.Run(dalab.load("coil20"), ["coil1"], ["coil2"], "tca"))

        page.get_by_text("Paper preset").click()
        click(page, "Save")
        shows(dalab.Run(run.data, run.sources, run.targets, "tca", preset=True))


FRESH = """
import sys, warnings, dalab
from dalab.reports.tables import to_csv

warnings.simplefilter("ignore")
for file in sys.argv[1:]:
    dalab.clear_cache(disk=True)
    fresh = to_csv(dalab.predictions(dalab.solve(dalab.open_run(file))))
    assert fresh == open(file + ".csv", "rb").read(), file
"""


class Walker:
    """Answers truly, so that any answer on another row shows."""

    def __init__(self, page, server, seed):
        self.page, self.server, self.random = page, server, random.Random(seed)
        self.done, self.saved = [], []
        self.months = [plate(month) for month in range(3)]
        self.truth = {row.f0: row.label for table in self.months for row in table.itertuples()}

    def files(self):
        target = self.random.choice(self.months).drop(columns="label")
        target = target.sample(frac=1, random_state=self.random.randrange(2))
        tables = {"old": plate(9), "plate": target}
        return sorted(write_tables(self.server.folder / f"up{len(self.done)}", tables).iterdir())

    def answer(self):
        # In one step of the browser, so that the press is for the row that was read.
        self.page.evaluate(
            """truth => {
                const panel = document.querySelector('.st-key-panel-answer');
                const label = truth[+panel.querySelector('.given td').innerText];
                if (panel.querySelector('[data-stale=true]')) throw Error('being redrawn');
                [...panel.querySelectorAll('.st-key-choices button')]
                    .find(button => button.innerText.startsWith(label)).click();
            }""",
            {f"{value:g}": label for value, label in self.truth.items()},
        )

    def upload(self):
        self.page.locator("input[type=file]").first.set_input_files(self.files())

    def cancel(self):
        click(self.page, "Compare", "link")
        pick(self.page, "Seeds", self.random.choice(["5", "10"]))
        click(self.page, "Cancel")

    def restart(self):
        with acting(self.page):
            self.server.restart()

    def actions(self):
        page, choice = self.page, self.random.choice
        anywhere = {
            "theme": lambda: set_theme(page, choice(["Dark", "Light"])),
            "back": lambda: page.evaluate("navigation.canGoBack && history.back()"),
            "reload": page.reload,
        }
        if urlparse(page.url).path == "/data":
            return anywhere | {
                "upload": self.upload,
                "upload ": self.upload,
                "go on": lambda: click(page, "Get predictions"),
                "go on ": lambda: click(page, "Get predictions"),
                "feature": lambda: click(page, "Remove f3"),
            }
        if urlparse(page.url).path != "/":
            return anywhere | dict.fromkeys(
                ["explore", "explore "], lambda: click(page, "Explore", "link")
            )
        return anywhere | {
            **dict.fromkeys(["answer", "answer ", "answer  "], self.answer),
            "skip": lambda: click(page, "Skip"),
            "undo": lambda: click(page, "Undo"),
            "method": lambda: pick(page, "Method", choice(["AutoDA", "JDA", "TCA"])),
            "slide": lambda: nudge(page, "λ · ridge", choice([-1, 1])),
            "reset": lambda: click(page, "Reset"),
            "save": lambda: click(page, "Save"),
            "data": lambda: click(page, "Data", "link"),
            "data ": lambda: click(page, "Data", "link"),
            "cancel": self.cancel,
        }

    def burst(self):
        self.page.set_default_timeout(1500)
        for _ in range(self.random.randint(1, 3)):
            name, action = self.random.choice(list(self.actions().items()))
            with suppress(Error):  # its control may be gone, or not there yet
                action()
                self.done.append(name.strip())
        self.page.set_default_timeout(45_000)

    def check(self):
        page = self.page
        settle(page)
        page.keyboard.press("Escape")
        settle(page)
        assert not [words for words in alerts(page) if not words.startswith("info")], self.done
        if urlparse(page.url).path != "/" or not query(page)["data"][0].startswith("project"):
            return
        (folder,) = (self.server.folder / "projects").glob("browser-*")
        file = self.server.folder / f"{len(self.done)}.dalab"
        file.write_bytes(to_file(Store(folder, Limits()).get(query(page)["data"][0])))
        save(page, "predictions.csv").rename(f"{file}.csv")
        for each in json.loads(save(page, "settings.json").read_text())["answers"]:
            assert each["answer"] == self.truth[each["values"]["f0"]], self.done
        key(page, "Escape")
        self.saved.append(file)


@pytest.mark.parametrize("seed", re.findall(r"\d+", os.environ.get("DALAB_WALKS", "0")))
def test_a_random_walk_in_bursts_shows_what_a_fresh_process_makes_of_the_project(
    page, tmp_path, seed
):
    with site(tmp_path, DELAY) as server:
        walker = Walker(page, server, seed)
        upload(page, server.url, *walker.files())
        press(page, "Get predictions")
        for step in range(30):
            walker.burst()
            if step % 12 == 6:
                settle(page)
                walker.restart()
            walker.check()
    print(walker.done, len(walker.saved))
    assert len(walker.saved) > 3
    subprocess.run([sys.executable, "-c", FRESH, *dict.fromkeys(walker.saved)], check=True)
