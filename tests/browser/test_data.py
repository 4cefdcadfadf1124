import pandas as pd
import pytest
from browsing import (
    DALAB,
    add,
    alerts,
    choose,
    metric,
    plot,
    press,
    save,
    select,
    serving,
    upload,
    visit,
)
from samples import clinic, write_tables

import dalab
from dalab.reports.outlook import likely_score
from dalab.reports.tables import to_csv


def get_predictions(page):
    press(page, "Get predictions")


def solved(folder, **reading):
    data = dalab.load(folder, **reading)
    return dalab.solve(dalab.Run(data, *data.complete_task()))


@pytest.fixture
def sites(tmp_path):
    tables = clinic()
    return write_tables(tmp_path / "sites", tables | {"oslo": tables["oslo"].drop(columns="label")})


def test_from_three_files_to_predictions(page, stranger, app, sites, tmp_path):
    upload(page, app, *sites.iterdir())
    get_predictions(page)
    result = solved(sites)
    assert metric(page, "Likely accuracy") == likely_score(result)
    assert save(page, "predictions.csv").read_bytes() == to_csv(dalab.predictions(result))

    page.get_by_test_id("stPopoverBody").locator("input[type=file]").set_input_files(
        sites / "leeds.csv"
    )
    later = save(page, "later-predictions.csv").read_bytes()
    assert later == to_csv(dalab.label_later(result, sites / "leeds.csv"))

    visit(stranger, page.url)
    assert "another browser" in alerts(stranger)[0] and "leeds" not in stranger.inner_text("body")
    settings = save(page, "settings.json").rename(tmp_path / "settings.json")
    upload(stranger, app, settings, *sites.iterdir())
    assert metric(stranger, "Likely accuracy") == likely_score(result)

    page.keyboard.press("Escape")
    for name in "Sensitivity", "Ablation", "Compare":
        press(page, name, "link")
        assert "consistency" in page.locator(".js-plotly-plot").first.text_content().lower()


@pytest.mark.slow
def test_a_wrong_proposal_can_be_corrected(page, app, tmp_path):
    tables = {
        name: t.rename(columns={"label": "pet", "ward": "class"}) for name, t in clinic().items()
    }
    upload(page, app, write_tables(tmp_path / "sites", tables), folder=True)
    select(page, "Label column", "pet")
    get_predictions(page)
    assert (
        metric(page, "Target accuracy")
        == f"{solved(tmp_path / 'sites', label_column='pet').accuracy:.1%}"
    )


@pytest.mark.slow
def test_get_predictions_keeps_the_method_and_the_task(page, app, sites):
    upload(page, app, *sites.iterdir())
    get_predictions(page)
    select(page, "Method", "JDA")
    select(page, "Targets", "leeds")
    chosen = page.url
    press(page, "Data", "link")
    get_predictions(page)
    assert page.url == chosen and "method=jda" in chosen


@pytest.mark.slow
def test_names_stay_text(page, app, tmp_path):
    odd = {"cat": "<b>x</b><img src=x>", "dog": "=1+1", "éel": ":red[**y**]"}
    tables = {f"**{name}**": t.assign(label=t.label.map(odd)) for name, t in clinic().items()}
    upload(page, app, *write_tables(tmp_path / "sites", tables).iterdir())
    page.get_by_role("button", name="**leeds**.csv").wait_for()
    get_predictions(page)
    assert "<b>x</b><img src=x>" in plot(page, "embeddings").text_content()
    assert "'=1+1" in set(pd.read_csv(save(page, "predictions.csv")).prediction)

    report = save(page, "report.html").rename(tmp_path / "report.html")
    page.context.set_offline(True)
    page.goto(report.as_uri())
    page.locator(".js-plotly-plot .legendtext").first.wait_for()
    assert "<b>x</b><img src=x>" in page.locator("table").nth(1).inner_text()


def test_a_bad_file_gives_a_message(page, app, sites):
    (sites / "leeds.csv").write_text((sites / "leeds.csv").read_text()[:-20])
    upload(page, app, *sites.iterdir())
    assert "leeds.csv, row 41" in page.get_by_test_id("stAlert").inner_text()


@pytest.mark.slow
def test_the_command_opens_on_its_data(page, sites, tmp_path):
    with serving([*DALAB, "sites"], tmp_path) as (url, _):
        visit(page, url)
        assert metric(page, "Likely accuracy") == likely_score(solved(sites))


@pytest.mark.parametrize("name", ["heart-disease", "gas-sensor", "reuters", "office31-resnet50"])
@pytest.mark.slow
def test_real_files(page, app, data_folder, name):
    folder = data_folder / "user-files" / name
    upload(page, app, *folder.iterdir())
    get_predictions(page)
    reading = {"label_column": "last"} if name == "heart-disease" else {}
    assert metric(page, "Target accuracy") == f"{solved(folder, **reading).accuracy:.1%}"


def chosen(page, label):
    box = page.get_by_test_id("stMultiSelect").filter(has_text=label).first
    return box.inner_text().split()[1:]


@pytest.mark.slow
def test_files_come_and_go_and_the_visitor_s_choices_stay(page, app, tmp_path):
    tables = {n: t.rename(columns={"label": "pet", "ward": "class"}) for n, t in clinic().items()}
    sites = write_tables(tmp_path / "sites", tables | {"bern": tables["oslo"][::2]})
    upload(page, app, *(sites / f"{name}.csv" for name in tables))
    select(page, "Label column", "pet")
    select(page, "Targets", "leeds")
    get_predictions(page)
    press(page, "Data", "link")
    add(page, sites / "bern.csv")
    press(page, "leeds.csv")
    assert chosen(page, "Targets") == ["zürich"]
    tables["leeds"].rename(columns={"dose": "dsoe"}).to_csv(tmp_path / "leeds.csv", index=False)
    add(page, tmp_path / "leeds.csv")
    message = page.get_by_test_id("stAlert").inner_text()
    assert "leeds.csv has 'dsoe'" in message and "under Feature columns" in message
    add(page, sites / "leeds.csv")
    get_predictions(page)
    run = dalab.Run(dalab.load(sites, label_column="pet"), ["bern", "oslo"], ["leeds", "zürich"])
    assert metric(page, "Target accuracy") == f"{dalab.solve(run).accuracy:.1%}"
    press(page, "Data", "link")
    press(page, "Remove all")
    assert "data=project" not in page.url and page.get_by_text("In use:").is_visible()


@pytest.mark.slow
def test_settings_wait_for_a_folder_whose_target_was_renamed(page, app, sites, tmp_path):
    data = dalab.load(sites, ignore_columns=["score"])
    run = dalab.Run(data, ["leeds"], ["oslo"], "jda", {"lam": 5})
    dalab.save_run(run, tmp_path / "settings.json")
    (tmp_path / "other.json").write_text("{}")
    upload(page, app, tmp_path / "other.json")
    assert "not a dalab settings file" in page.get_by_test_id("stAlert").inner_text()
    add(page, tmp_path / "settings.json")
    choose(page, "A folder")
    (sites / "oslo.csv").rename(sites / "bergen.csv")
    add(page, sites)
    assert "settings.json names oslo" in page.get_by_test_id("stAlert").inner_text()
    assert (chosen(page, "Sources"), chosen(page, "Targets")) == (["leeds"], ["bergen"])
    get_predictions(page)
    assert save(page, "predictions.csv").read_bytes() == to_csv(dalab.predictions(dalab.solve(run)))


@pytest.mark.slow
def test_a_source_of_one_class_is_not_called_ready(page, app, tmp_path):
    tables = clinic()
    sites = write_tables(
        tmp_path, {"a": tables["leeds"].query("label == 'cat'"), "b": tables["oslo"]}
    )
    upload(page, app, *sites.glob("*.csv"))
    assert "a holds a single class" in page.get_by_test_id("stAlert").inner_text()
    assert not page.get_by_role("button", name="Get predictions").count()
