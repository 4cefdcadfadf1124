"""The whole of Explore and of the Playground after a key press, beside the release's, in Chromium.

DALAB_DATA=... python benchmarks/page.py [--no-release]
"""

import sys
import tempfile
import time

import numpy as np
from common import RELEASE, ROOT, header, release, row

# isort: split
from browsing import CHROMIUM, DALAB, FLAGS, acting, open_page, serving, visit
from playwright.sync_api import sync_playwright

PAUSE = 8  # seconds
PAGES = {
    "The opening task": "?lam=1",
    "PIE": "?data=pie&source=PIE07&source=PIE29&target=PIE09&lam=1",
    "ICDAV, mnist → usps": "?data=usps-mnist&source=mnist&target=usps&method=icdav&lam=1",
}


def press(page, label, key):
    """Seconds until the script has ended and every chart is drawn."""
    handle = page.get_by_test_id("stSlider").filter(has_text=label).get_by_role("slider")
    handle.focus()
    start = time.perf_counter()
    with acting(page):
        page.keyboard.press(key)
    return time.perf_counter() - start


def measure(browser, code, query, label="λ"):
    """The medians of the next notch after a pause, of a far jump, and of a setting seen before."""
    with (
        tempfile.TemporaryDirectory() as folder,
        serving(DALAB, folder, PYTHONPATH=str(code)) as (url, _),
    ):
        page = open_page(browser, viewport={"width": 1366, "height": 768})
        visit(page, url + query)
        press(page, label, "ArrowRight")
        notches = []
        for _ in range(3):
            page.wait_for_timeout(1000 * PAUSE)
            notches.append(press(page, label, "ArrowRight"))
        page.wait_for_timeout(1000)
        seen = [press(page, label, "ArrowLeft") for _ in range(4)]
        jumps = [press(page, label, key) for key in ("Home", "End")]
        page.close()
    return [float(np.median(each)) for each in (notches, jumps, seen)]


with sync_playwright() as playwright, release() as first:
    browser = playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS)
    header("Page", "Code", "Next notch (s)", "Far jump (s)", "Seen before (s)")
    for name, query in PAGES.items():
        if "--no-release" not in sys.argv:
            row(name, RELEASE, *measure(browser, first, query))
        row(name, "now", *measure(browser, ROOT, query))
    row("The Playground, Rotate", "now", *measure(browser, ROOT, "/playground", "Rotate"))
