"""Starting the app, and driving it in Chromium."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.request import urlopen

import psutil

ROOT = Path(__file__).parents[1]
CHROMIUM = (
    os.environ.get("DALAB_CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
)
FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--enable-unsafe-swiftshader",
]
DALAB = (sys.executable, "-m", "dalab")


@contextmanager
def serving(command, folder, **environment):
    """Run a server until the block ends. Yields its address and its process."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    environment = os.environ | environment
    environment |= {"STREAMLIT_SERVER_PORT": str(port), "STREAMLIT_SERVER_HEADLESS": "true"}
    environment["DALAB_CACHE"] = str(Path(folder) / "cache")
    process = psutil.Popen(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL)
    try:
        for _ in range(3000):
            assert process.poll() is None, "the server stopped"
            with suppress(OSError), urlopen(f"http://127.0.0.1:{port}/_stcore/health"):
                break
            time.sleep(0.02)
        yield f"http://127.0.0.1:{port}", process
    finally:
        with suppress(psutil.NoSuchProcess):
            for each in [*process.children(recursive=True), process]:
                each.kill()
        process.wait()


def settle(page):
    """Wait until the script has ended and its charts are drawn. It must not have raised."""
    page.wait_for_selector(
        "[data-testid=stMain] [data-testid=stElementContainer]", state="attached"
    )
    quiet = """() => {
        const busy = !document.querySelector('[data-test-script-state=notRunning]')
            || document.querySelector('[data-testid=stSkeleton]');
        if (busy || !window.quietSince) window.quietSince = performance.now();
        const done = performance.now() - window.quietSince > 700;
        if (done) window.quietSince = null;
        return done;
    }"""
    page.wait_for_function(quiet, polling=30)
    assert not page.get_by_test_id("stException").all_inner_texts()


def visit(page, url):
    page.goto(url)
    settle(page)


def metric(page, label):
    box = page.get_by_test_id("stMetric").filter(has_text=label).first
    return box.get_by_test_id("stMetricValue").inner_text()


def slide(page, label, steps):
    handle = page.get_by_test_id("stSlider").filter(has_text=label).get_by_role("slider").first
    for _ in range(abs(steps)):
        handle.press("ArrowRight" if steps > 0 else "ArrowLeft")


def select(page, label, option):
    page.get_by_role("combobox", name=label).first.click()
    page.get_by_role("option", name=option, exact=True).click()
    page.keyboard.press("Escape")
    settle(page)


def plot(page, key):
    return page.locator(f".st-key-{key} .js-plotly-plot").first


def traces(page, key):
    """The name, x and y of each trace in the chart inside the container with that key."""
    read = "g => g._fullData.map(t => ({name: t.name, x: [...t.x ?? []], y: [...t.y ?? []]}))"
    return plot(page, key).evaluate(read)


def download(page, button):
    with page.expect_download() as started:
        button.click()
    return started.value.path()


def click_mark(page, key, selector, index):
    mark = plot(page, key).locator(selector).nth(index)
    mark.scroll_into_view_if_needed()
    box = mark.bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, steps=3)
    page.wait_for_timeout(400)  # Plotly clicks the mark that it last found under the pointer
    page.mouse.down()
    page.mouse.up()
