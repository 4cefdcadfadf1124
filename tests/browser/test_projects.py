"""Projects through reloads, restarts, tabs and other browsers."""

import os
import re
import signal
import sys
import time
from urllib.parse import parse_qs, urlparse

import pandas as pd
import pytest
from browsing import (
    acting,
    add,
    alerts,
    download,
    eventually,
    key,
    metric,
    press,
    reload,
    save,
    select,
    serving,
    upload,
    visit,
)
from delay import site
from samples import plate, write_tables

import dalab
from dalab.reports.tables import to_csv

pytestmark = pytest.mark.slow


@pytest.fixture
def month(tmp_path):
    def write(seed):
        tables = {"old": plate(9), "plate": plate(seed).drop(columns="label")}
        return sorted(write_tables(tmp_path / f"month {seed}", tables).iterdir())

    return write


def answers(page):
    return int(re.search(r"Your answers \((\d+)", page.inner_text(".st-key-panel-answer"))[1])


def predictions(page):
    content = save(page, "predictions.csv").read_bytes()
    key(page, "Escape")
    return content


def delete(page):
    page.get_by_role("button", name="Delete").first.click()
    press(page, "Delete this project")


def test_the_main_job_through_a_reload_a_restart_and_another_browser(
    page, stranger, month, tmp_path
):
    with site(tmp_path) as server:
        upload(page, server.url, *month(0))
        press(page, "Remove f3")
        press(page, "Get predictions")
        select(page, "Method", "JDA")
        for name in "123":
            key(page, name)
        expected = predictions(page)
        reload(page)
        assert (answers(page), predictions(page)) == (3, expected)
        with acting(page):
            server.restart()
        key(page, "1")
        key(page, "z")
        assert (answers(page), predictions(page)) == (3, expected)

        visit(page, f"{server.url}/data")
        page.get_by_role("button", name="Rename").click()
        page.get_by_role("textbox", name="Name").fill("**March**")
        key(page, "Enter")
        page.keyboard.press("Escape")
        assert "**March** 2 files, 3 answers" in page.inner_text(".st-key-projects")
        file = download(page, page.get_by_role("button", name="Download").first)
        file = file.rename(tmp_path / "March.dalab")
        with acting(page):
            page.locator(".st-key-projects").get_by_role("button", name="Open").click()
        assert (
            predictions(page)
            == expected
            == to_csv(dalab.predictions(dalab.solve(dalab.open_run(file))))
        )

        visit(stranger, page.url.replace("/?", "/data?"))
        assert "March" not in stranger.inner_text("body")
        add(stranger, file)
        assert predictions(stranger) == expected


def test_two_tabs_keep_each_other_s_answers_and_their_own_runs(new_page, app, month):
    first, second = new_page(), new_page()
    upload(first, app, *month(0))
    press(first, "Get predictions")
    visit(second, first.url)
    key(second, "1")
    key(first, "2")  # on the same question
    assert answers(first) == 1 and "ignored" in first.inner_text(".st-key-receipt")
    select(first, "Method", "SA")
    key(first, "2")
    reload(second)
    assert (answers(first), answers(second)) == (2, 2) and "method=auto" in second.url
    visit(second, f"{app}/?data={parse_qs(urlparse(first.url).query)['data'][0]}")
    assert "method=sa" in second.url


def test_next_month_s_file_is_not_given_this_month_s_answers(page, app, month):
    upload(page, app, *month(0))
    press(page, "Get predictions")
    for _ in range(4):
        key(page, "1")
    press(page, "Data", "link")
    press(page, "Remove all")
    add(page, *month(1))
    press(page, "Get predictions")
    assert "Set aside and not used: 4 answers" in page.inner_text("body").replace("\u2060", "")
    assert pd.read_csv(save(page, "predictions.csv")).prediction.tolist() == plate(1).label.tolist()
    key(page, "Escape")
    for action, count in ("Use 4 by id", 4), ("Discard them", 0):
        page.get_by_role("button", name="Options").click()
        press(page, action)
        assert answers(page) == count and not page.get_by_text("Set aside").count()
        press(page, "Undo")
        assert answers(page) == 0 and page.get_by_text("Set aside").is_visible()


def test_files_of_one_name_and_an_emptied_list_of_features(page, app, month):
    upload(page, app, *month(0), month(1)[1])
    assert "plate.csv as plate (2).csv" in alerts(page)[0]
    add(page, month(2)[1])
    press(page, "Keep both")
    assert page.get_by_role("button", name="plate (3).csv").first.is_visible()
    features = page.get_by_test_id("stMultiSelect").filter(has_text="Feature columns")
    with acting(page):
        features.get_by_role("button", name="Clear all").click()
    assert "No column is left" in alerts(page)[0]
    select(page, "Feature columns", "f0")
    assert not alerts(page)


# Starts the app, and on a signal writes the types of dalab's objects that hold a user's data.
WATCHED = """
import gc, os, signal, sys
from dalab.cli import main

def count(*_):
    gc.collect()
    kinds = {"Table", "Project", "Result", "Problem", "UploadedFileRec", "MemoryFile"}
    held = [o for o in gc.get_objects() if type(o).__name__ in kinds]
    held = [o for o in held if type(o).__module__.startswith(("dalab", "streamlit"))]
    files = [o for o in held if not hasattr(o, "mimetype") or "image" not in o.mimetype]
    open("counting", "w").write(" ".join(sorted({type(o).__name__ for o in files})))
    os.replace("counting", "held")

signal.signal(signal.SIGUSR1, count)
main([])
"""


@pytest.mark.skipif(os.name != "posix", reason="It needs POSIX's signals.")
def test_deleting_leaves_nothing_on_disk_or_in_memory(new_page, month, tmp_path):
    def held():
        process.send_signal(signal.SIGUSR1)
        eventually((tmp_path / "held").exists)
        return set((tmp_path / "held").rename(tmp_path / "read").read_text().split())

    page, other = new_page(), new_page()
    with serving([sys.executable, "-c", WATCHED], tmp_path, DALAB_IDLE="1") as (url, process):
        upload(page, url, *month(0))
        assert "Table" in held() and "UploadedFileRec" not in held()
        press(page, "Get predictions")
        key(page, "1")
        predictions(page)
        select(page, "Method", "JDA")
        visit(other, page.url.replace("panel=answer", "") + "&panel=classes")
        press(other, "Save")
        press(page, "Ablation", "link")
        press(page, "Data", "link")
        delete(page)
        eventually(lambda: not held())
        assert [path.name for path in (tmp_path / "projects").rglob("*")] in ([], [".lock"])
        reload(other)
        assert "It was deleted" in alerts(other)[0]


def test_a_host_s_terms_are_stated_and_kept(page, month, tmp_path):
    with site(tmp_path, 0, "--host", "127.0.0.1") as server:
        upload(page, server.url, *month(0))
        assert re.search("unused for 30 days.*2 GB", page.inner_text("body"))
        page.goto("about:blank")
        (index,) = (tmp_path / "projects").rglob("project.json")
        os.utime(index, (0, time.time() - 31 * 24 * 3600))
        server.restart()
        assert not index.parent.exists()


def test_answers_on_the_command_s_files_outlast_it_and_show_no_path(page, month, tmp_path):
    with site(tmp_path, 0, str(month(0)[0].parent)) as server:
        visit(page, server.url)
        key(page, "1")
        likely = metric(page, "Likely accuracy")
        page.goto("about:blank")
        server.restart()
        visit(page, server.url)
        assert (answers(page), metric(page, "Likely accuracy")) == (1, likely)
        press(page, "Save")
        assert "dalab run 'month 0'" in page.inner_text("body")


FAULTY = """
from sklearn.dummy import DummyClassifier

class Faulty(DummyClassifier):
    def fit(self, X, y):
        open(__file__ + ".absent")
"""


def test_a_fault_is_logged_and_leaves_the_page_usable(page, tmp_path, capfd):
    (tmp_path / "mine.py").write_text(FAULTY)
    with site(tmp_path, 0, "moons", "--method", "mine:Faulty") as server:
        page.goto(server.url)
        page.get_by_text("because of a fault in the program (FileNotFoundError)").wait_for()
        assert tmp_path.name not in page.inner_text("body")
        assert "mine.py" in capfd.readouterr().err
        select(page, "Method", "CORAL")
        assert metric(page, "Target accuracy") and not alerts(page)
        visit(page, f"{server.url}/compare?data=moons&methods=Faulty&methods=sa")
        assert "mine.py.absent" in alerts(page)[0] and tmp_path.name not in page.inner_text("body")
