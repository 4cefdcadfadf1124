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
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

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
    environment["DALAB_PROJECTS"] = str(Path(folder) / "projects")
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


class Traffic:
    """Follows a page's socket, to know whether the server still owes it a script run."""

    def __init__(self, page):
        self.asked, self.running, self.finished = False, False, 0
        self.heard, self.patience = time.monotonic(), 0.6  # seconds of silence that end a burst
        page.on("websocket", self.follow)

    def is_quiet(self):
        return not (self.asked or self.running) and time.monotonic() - self.heard > self.patience

    def follow(self, socket):
        socket.on("framesent", self.sent)
        socket.on("framereceived", self.received)

    def sent(self, frame):
        self.asked |= BackMsg.FromString(frame).HasField("rerun_script")

    def received(self, frame):
        message, self.heard = ForwardMsg.FromString(frame), time.monotonic()
        if message.HasField("new_session"):
            self.asked, self.running = False, True
        if message.HasField("script_finished") and not self.asked:
            self.running = message.script_finished == ForwardMsg.FINISHED_EARLY_FOR_RERUN
            self.finished += not self.running


# Streamlit draws a chart a moment after it arrives.
DRAWN = """() => document.querySelector('[data-test-script-state=notRunning]')
    && !document.querySelector('[data-testid=stSkeleton], [data-stale=true]')
    && !document.querySelector('.chart[aria-busy], .stage[aria-busy]')
    && [...document.querySelectorAll('[data-testid=stPlotlyChart]')]
        .every(chart => chart.querySelector('.main-svg'))"""


def open_page(browser, **options):
    page = browser.new_page(**options)
    page.traffic = Traffic(page)
    return page


@contextmanager
def acting(page):
    """What the block does must rerun the script. Waits until that has ended and is drawn."""
    traffic, before = page.traffic, page.traffic.finished
    yield
    deadline = time.monotonic() + 120
    while traffic.finished == before or traffic.asked or traffic.running:
        assert time.monotonic() < deadline, "the script did not rerun, or did not end"
        page.wait_for_timeout(20)
    page.wait_for_function(DRAWN, polling=20)
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    assert_no_fault(page)


def assert_no_fault(page):
    assert not page.get_by_test_id("stException").all_inner_texts()
    assert not [words for words in alerts(page) if "server's log" in words]


def alerts(page):
    return [text.replace("\u2060", "") for text in page.get_by_test_id("stAlert").all_inner_texts()]


def eventually(holds, page=None):
    deadline = time.monotonic() + 120
    while not holds():
        assert time.monotonic() < deadline
        page.wait_for_timeout(50) if page else time.sleep(0.1)


def settle(page):
    """After a burst of actions: waits until the server has dealt with all of them."""
    page.traffic.heard = time.monotonic()
    page.wait_for_function(DRAWN, polling=20)
    eventually(page.traffic.is_quiet, page)
    page.wait_for_function(DRAWN, polling=20)
    assert_no_fault(page)


def add(page, *files):
    with acting(page):
        page.locator("input[type=file]").first.set_input_files(files if files[1:] else files[0])


def upload(page, app, *files, folder=False):
    visit(page, f"{app}/data" + "?from=folder" * folder)
    add(page, *files)


def key(page, name):
    with acting(page):
        page.keyboard.press(name)


def save(page, name):
    """Download a file of Explore's Save."""
    if page.get_by_role("button", name="Save").get_attribute("aria-expanded") != "true":
        press(page, "Save")
    return download(page, page.get_by_test_id("stPopoverBody").get_by_role("button", name=name))


def set_theme(page, name):
    page.get_by_test_id("stMainMenuButton").click()
    page.get_by_role("menuitemradio", name=name).click()
    page.keyboard.press("Escape")


def press(page, name, role="button"):
    with acting(page):
        page.get_by_role(role, name=name).first.click()


def back(page):
    with acting(page):
        page.evaluate("history.back()")


def reload(page):
    with acting(page):
        page.reload()


def choose(page, option):
    """Press a button of a row of them."""
    with acting(page):
        page.get_by_test_id("stButtonGroup").get_by_text(option, exact=True).first.click()


def visit(page, url):
    with acting(page):
        page.goto(url)


def metric(page, label):
    box = page.get_by_test_id("stMetric").filter(has_text=label).first
    return box.get_by_test_id("stMetricValue").inner_text()


def nudge(page, label, direction):
    """Move a slider by one notch, without waiting."""
    handle = page.get_by_test_id("stSlider").filter(has_text=label).get_by_role("slider").first
    handle.press("ArrowRight" if direction > 0 else "ArrowLeft")


def slide(page, label, steps):
    for _ in range(abs(steps)):
        with acting(page):
            nudge(page, label, steps)


def select(page, label, option):
    box = page.get_by_role("combobox", name=label).first
    box.click()
    box.fill(option)
    with acting(page):
        page.get_by_role("option", name=option, exact=True).click()
        page.keyboard.press("Escape")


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
    click_at(page, key, box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)


def click_at(page, key, x, y):
    """Plotly clicks the mark that it last found under the pointer, so that has to be found."""
    chart = plot(page, key)
    chart.evaluate("g => { g._hoverdata = null }")
    page.mouse.move(x, y)
    page.wait_for_function("g => g._hoverdata", arg=chart.element_handle())
    with acting(page):
        page.mouse.down()
        page.mouse.up()
