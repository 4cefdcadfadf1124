"""Each feature through Python, the command and the browser, on a small and a large CSV.

python benchmarks/features.py [--numbers] [ROWS...]

With --numbers, the label is a number.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd
from common import generated, header, row, timed

# isort: split
from browsing import CHROMIUM, DALAB, FLAGS, acting, open_page, press, reload, serving, visit
from playwright.sync_api import sync_playwright
from sklearn.linear_model import Ridge
from sklearn.naive_bayes import GaussianNB

import dalab
from dalab.projects import uploads
from dalab.projects.answers import entries_for
from dalab.projects.archive import to_file
from dalab.projects.limits import Limits
from dalab.projects.store import Store

NUMBERS = "--numbers" in sys.argv
OWN = "sklearn.linear_model:Ridge" if NUMBERS else "sklearn.naive_bayes:GaussianNB"


def in_python(file, later):
    def run():
        data = dalab.load(file)
        return dalab.Run(data, *data.complete_task())

    def answer():
        answers = {dalab.ask(result, 1).index[0]: 0}
        return dalab.ask(dalab.solve(result.run.with_answers(answers)), 1)

    seconds = {"predictions": timed(lambda: dalab.predictions(dalab.solve(run())), 1)[0]}
    seconds["diagnosis"] = timed(lambda: dalab.diagnose(run()).columns, 1)[0]
    seconds["comparison"] = timed(
        lambda: dalab.compare([run()], ["jda", Ridge if NUMBERS else GaussianNB]), 1
    )[0]
    dalab.ask(result := dalab.solve(run()), 1)
    seconds["next question"] = timed(answer, 1, before=list)[0]
    seconds["later rows"] = timed(lambda: dalab.label_later(result, later), 1, before=list)[0]
    many = result.run.with_answers(dict.fromkeys(range(200), 0))
    project = uploads.receive(Store.of("", Limits()), None, [(file.name, file.read_bytes())])[0]
    saved = file.with_suffix(".dalab")
    saved.write_bytes(to_file(project.with_entries(entries_for(many, many.answers))))
    seconds["open a project"] = timed(lambda: dalab.open_run(saved), 1, before=list)[0]
    return seconds


def in_shell(file, later):
    """In this order, so that the last three find the fit on disk."""
    lines = {
        "predictions": ["run", "--out", file.with_name("out.csv")],
        "diagnosis": ["diagnose"],
        "comparison": ["compare", "--method", "jda", "--method", OWN, "--seeds", "1"],
        "next question": ["ask", "-n", "1"],
        "later rows": ["predict", "--rows", later],
    }
    lines = {name: [*words, file] for name, words in lines.items()}
    lines["open a project"] = ["ask", "-n", "1", file.with_suffix(".dalab")]
    return {
        name: timed(
            lambda w=words: subprocess.run([*DALAB, *w], check=True, capture_output=True), 1
        )[0]
        for name, words in lines.items()
    }


def in_browser(browser, file):
    seconds, start = {}, 0

    def lap(name):
        nonlocal start
        seconds[name], start = time.perf_counter() - start, time.perf_counter()

    with serving(DALAB, file.parent / "app") as (url, _):
        page = open_page(browser, viewport={"width": 1366, "height": 768})
        page.set_default_timeout(200_000)
        visit(page, url + "/data")
        lap("")
        with acting(page):
            page.locator("input[type=file]").set_input_files(file)
        press(page, "Get predictions")
        page.get_by_text("Question 1").wait_for()
        lap("predictions")
        if NUMBERS:
            page.get_by_label("Its value").fill("1")
        with acting(page):
            page.keyboard.press("Enter" if NUMBERS else "1")
        lap("next question")
        reload(page)
        lap("open a project")
        press(page, "Shift", "link")
        lap("diagnosis")
        press(page, "Compare", "link")
        lap("comparison")
        page.close()
    return seconds


with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS)
    header("Rows", "Feature", "Python (s)", "Command (s)", "Browser (s)")
    for rows in [int(word) for word in sys.argv[1:] if word.isdecimal()] or [1000, 60_000]:
        with tempfile.TemporaryDirectory() as folder:
            file, later = Path(folder, "sites.csv"), Path(folder, "later.csv")
            Path(folder, "app").mkdir()
            frames = [
                pd.DataFrame(d.X).add_prefix("f").assign(site=d.name, label=d.y)
                for d in generated(rows, 40, 5, seed=7).domains.values()
            ]
            if NUMBERS:
                frames = [t.assign(label=t.label + t.f0 + t.f1**2 / 10) for t in frames]
            frames[-1] = frames[-1].drop(columns="label")
            pd.concat(frames).to_csv(file, index=False, float_format="%.4f")
            frames[-1][:100].to_csv(later, index=False)
            found, os.environ["DALAB_PROJECTS"] = [], str(Path(folder, "projects"))
            for measure in in_python, in_shell:
                os.environ["DALAB_CACHE"] = str(Path(folder, measure.__name__))
                found.append(measure(file, later))
            found.append(in_browser(browser, file))
            for name in found[0]:
                row(f"{rows:,}", name, *(each.get(name, "") for each in found))
