"""Text through Python, the command and the browser, each from an empty cache.

python benchmarks/text.py [--words] [ROWS...]

--words leaves out the sentence model, which takes many minutes for 100,000 rows.
"""

import os
import subprocess
import sys
import tempfile
from itertools import product
from pathlib import Path

from common import header, row, timed

# isort: split
from browsing import CHROMIUM, DALAB, FLAGS, open_page, press, serving, visit
from playwright.sync_api import sync_playwright
from samples import write_tables

import dalab
from dalab.data.reading import TEXT_MODELS, WORDS
from dalab.data.reviews import reviews_of

PRODUCTS = "headphones", "kettles"


def table(name, rows):
    """Two sentences a row, so that few rows are the same."""
    first, second = (reviews_of(name, rows, seed) for seed in range(2))
    return first.assign(review=first.review + " " + second.review)


def in_python(folder, model):
    def run():
        data = dalab.load(folder / "data", text_model=model)
        return dalab.Run(data, *data.complete_task())

    seconds = [timed(lambda: dalab.predictions(dalab.solve(run())), 1)[0] for _ in range(2)]
    dalab.save_run(loaded := run(), folder / "run.json")
    return *seconds, timed(lambda: dalab.diagnose(loaded).words, 1, before=list)[0]


def in_shell(folder):
    def call(*words):
        line = [*DALAB, *words, folder / "run.json"]
        return timed(lambda: subprocess.run(line, check=True, capture_output=True), 1)[0]

    return *(call("run", "--out", folder / "out.csv") for _ in range(2)), call("diagnose")


def in_browser(browser, folder):
    """The settings name the model, and lead from the upload to Explore."""

    def upload():
        files = [*(folder / "data").iterdir(), folder / "run.json"]
        page.locator("input[type=file]").set_input_files(files)
        page.get_by_text("Target accuracy").first.wait_for()
        page.locator(".js-plotly-plot").first.wait_for()

    with serving(DALAB, folder) as (url, _):
        page = open_page(browser, viewport={"width": 1366, "height": 768})
        page.set_default_timeout(0)
        visit(page, url + "/data")
        seconds = timed(upload, 1)[0], "", timed(lambda: press(page, "Shift", "link"), 1)[0]
        page.close()
    return seconds


models = [WORDS] if "--words" in sys.argv else [WORDS, TEXT_MODELS[0]]
sizes = [int(word) for word in sys.argv[1:] if word.isdecimal()] or [1000, 100_000]
with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS)
    header("Rows", "Text model", "Step", "Python (s)", "Command (s)", "Browser (s)")
    for rows, model in product(sizes, models):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            write_tables(folder / "data", {each: table(each, rows // 2) for each in PRODUCTS})
            os.environ["DALAB_CACHE"] = str(folder / "python")
            found = [in_python(folder, model)]
            os.environ["DALAB_CACHE"] = str(folder / "shell")
            found += [in_shell(folder), in_browser(browser, folder)]
            steps = "predictions", "again, from the disk's cache", "diagnosis"
            for cells in zip(steps, *found, strict=True):
                row(f"{rows:,}", model, *cells)
