import pandas as pd
import pytest
from browsing import (
    DALAB,
    acting,
    alerts,
    key,
    press,
    reload,
    save,
    serving,
    settle,
    upload,
    visit,
)
from samples import clinic, write_tables

import dalab

pytestmark = pytest.mark.slow
ADAPT = "Adapt to them as a new target"


@pytest.fixture
def sites(tmp_path):
    tables = clinic()
    target = tables["zürich"].drop(columns="label")
    target.assign(age=target.age * 12).to_csv(tmp_path / "may.csv", index=False)
    return write_tables(tmp_path / "sites", tables | {"zürich": target})


def give_later(page, file):
    press(page, "Save")
    with acting(page):
        page.get_by_test_id("stPopoverBody").locator("input[type=file]").set_input_files(file)
    assert "Column 'age' runs from" in alerts(page)[0]
    assert not page.get_by_role("button", name="later-predictions.csv").count()


def adapt_and_check(page, sites):
    """With two answers given, and the message on the screen."""
    page.get_by_role("button", name=ADAPT).dblclick()
    settle(page)
    assert "Added may as a new target" in alerts(page)[0]
    reload(page)
    assert page.get_by_role("button", name="Your answers (2)").is_visible()
    table = pd.read_csv(save(page, "predictions.csv"))
    assert table.domain.unique().tolist() == ["zürich", "may"]
    run = dalab.Run(dalab.load(sites), ["leeds", "oslo"], ["zürich"])
    run = run.with_answers(dalab.read_answers(run, pd.read_csv(save(page, "answers.csv"))))
    expected = dalab.label_later(dalab.solve(run), sites.parent / "may.csv", adapt=True)
    assert table.prediction[table.domain == "may"].tolist() == expected.prediction.tolist()


def test_a_project_adapts_to_rows_in_other_units(page, app, sites, tmp_path):
    upload(page, app, *sites.iterdir())
    press(page, "Get predictions")
    key(page, "1")
    key(page, "2")
    give_later(page, tmp_path / "may.csv")
    popover = page.get_by_test_id("stPopoverBody").bounding_box()
    button = page.get_by_role("button", name=ADAPT).bounding_box()
    assert button["y"] + button["height"] < popover["y"] + popover["height"]
    with acting(page):
        page.get_by_text("The units are the same").click()
    assert len(pd.read_csv(save(page, "later-predictions.csv"))) == 40
    adapt_and_check(page, sites)


def test_the_files_that_dalab_was_started_on_become_a_project(page, sites, tmp_path):
    with serving([*DALAB, str(sites)], tmp_path) as (url, _):
        visit(page, url)
        key(page, "1")
        key(page, "2")
        give_later(page, tmp_path / "may.csv")
        adapt_and_check(page, sites)


def test_a_host_s_files_are_not_copied(page, sites, tmp_path):
    with serving([*DALAB, str(sites), "--host", "127.0.0.1"], tmp_path) as (url, _):
        visit(page, url)
        give_later(page, tmp_path / "may.csv")
        assert not page.get_by_role("button", name=ADAPT).count()
        assert "--rows=may.csv --adapt" in page.get_by_test_id("stPopoverBody").inner_text()
