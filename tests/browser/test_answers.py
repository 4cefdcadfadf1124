import json
import re

import pandas as pd
import pytest
from browsing import (
    acting,
    add,
    alerts,
    back,
    choose,
    download,
    key,
    metric,
    press,
    reload,
    save,
    select,
    traces,
    upload,
    visit,
)
from samples import clinic, plate, write_tables

import dalab
from dalab.reports.answers import bought

LINK = "/?data=digits&source=slanted&target=bold&method=jda&panel=answer"


def asked(page):
    """The question's number, and its row's id."""
    text = page.locator(".st-key-choices").inner_text()
    return re.search(
        r"Question (\d+)\. Which class is .*?(\d+) of", text.replace("\u2060", "")
    ).groups()


def give_sheet(page, file):
    page.get_by_role("button", name="Many at once").click()
    add(page, file)
    page.keyboard.press("Escape")


def receipt(page):
    return page.locator(".st-key-receipt").inner_text()


def saved_answers(page):
    saved = json.loads(save(page, "settings.json").read_text())["answers"]
    key(page, "Escape")
    return {each["id"]: each["answer"] for each in saved}


@pytest.mark.slow
def test_answering_by_key_then_skipping_undoing_and_moving_on(page, app):
    run = dalab.Run(dalab.load("digits"), ["slanted"], ["bold"], "jda")
    visit(page, app + LINK)
    assert page.locator(".st-key-choices button").first.inner_text().strip() == "0"
    for number in 1, 2, 3:
        (row,) = dalab.ask(dalab.solve(run), 1).index
        assert asked(page) == (str(number), str(row + 1))
        run = run.with_answers({row: run.data["bold"].y[row]})
        key(page, str(run.answers[row]))
    assert metric(page, "Target accuracy") == f"{dalab.solve(run).accuracy:.1%}"
    rings = {trace["name"]: len(trace["x"]) for trace in traces(page, "embeddings")}
    assert (rings["answered"], rings["question"]) == (3, 1)

    fourth = asked(page)
    key(page, "s")
    assert asked(page)[0] == "4" and asked(page) != fourth
    key(page, "z")
    assert asked(page) == fourth

    select(page, "Method", "CORAL")
    press(page, "Shift", "link")
    press(page, "Explore", "link")
    reload(page)
    assert metric(page, "Target accuracy") == f"{dalab.solve(run.using('coral')).accuracy:.1%}"
    press(page, "Your answers (3)")
    sheet = download(page, page.get_by_role("button", name="answers.csv"))
    assert dalab.read_answers(run, pd.read_csv(sheet)) == run.answers

    key(page, "Escape")
    with acting(page):
        page.get_by_text("Answer for me").click()
    curves = {trace["name"]: trace["y"] for trace in traces(page, "answer-curve")}
    table = dalab.answer_curve(run.using("coral"))
    assert curves["chosen rows"] == pytest.approx(table.chosen.tolist())
    assert page.locator(".st-key-bought").inner_text().strip() == bought(table)
    for part in "answer-curve", "bought":
        box = page.locator(f".st-key-{part}").bounding_box()
        assert box["y"] + box["height"] <= page.viewport_size["height"]


@pytest.mark.slow
def test_a_table_with_a_new_class_a_sheet_and_saved_settings(page, app, tmp_path):
    tables = clinic()
    target = tables["zürich"]
    folder = write_tables(tmp_path / "sites", tables | {"zürich": target.drop(columns="label")})
    visit(page, app + "/data")
    with acting(page):
        page.locator("input[type=file]").first.set_input_files(sorted(folder.iterdir()))
    page.get_by_role("button", name="Get predictions").wait_for()
    press(page, "Get predictions")
    before, id_ = metric(page, "Likely accuracy"), asked(page)[1]
    row = target["patient id"].tolist().index(id_)
    assert str(target.age[row]) in page.locator(".st-key-question table").text_content()

    box = page.get_by_role("combobox", name="Another class")
    box.fill("**yak**")
    with acting(page):
        box.press("Enter")
    assert asked(page)[0] == "1"
    press(page, "Make “**yak**” a class")
    assert page.get_by_role("button", name="**yak**").inner_text().endswith("4")

    target[["patient id", "label"]].drop(row)[:15].to_csv(tmp_path / "known.csv", index=False)
    give_sheet(page, tmp_path / "known.csv")
    assert asked(page)[0] == "17" and "15 answers taken" in receipt(page)
    assert before != metric(page, "Likely accuracy") != "Cannot tell yet"
    for panel in "Samples", "Classes", "Decisions":
        choose(page, panel)

    press(page, "Save")
    settings = download(page, page.get_by_role("button", name="settings.json"))
    saved = json.loads(settings.read_text())["answers"]
    assert (len(saved), saved[0]["id"], saved[0]["answer"]) == (16, id_, "**yak**")


@pytest.mark.slow
def test_a_new_class_moves_no_key_and_the_list_corrects_and_clears(page, app):
    visit(page, f"{app}{LINK}&view=pca")
    first = asked(page)[1]
    box = page.get_by_role("combobox", name="Another class")
    box.fill("smudge")
    key(page, "Enter")
    press(page, "Make “smudge” a class")
    second = asked(page)[1]
    page.get_by_role("slider").first.focus()
    key(page, "1")
    third = asked(page)[1]
    key(page, "q")
    skipped = asked(page)[1]
    key(page, "s")
    reload(page)
    assert asked(page)[1] != skipped
    assert saved_answers(page) == {first: "smudge", second: 1, third: "smudge"}

    press(page, "Your answers (3)")
    box = page.get_by_role("combobox", name=f"Class of row {second}")
    box.click()
    box.fill("7")
    with acting(page):
        page.get_by_role("option", name="7", exact=True).click()
    with acting(page):
        page.get_by_role("button", name="Clear", exact=True).last.click()
    press(page, "Your answers (2)")
    assert saved_answers(page) == {second: 7, third: "smudge"}


@pytest.mark.slow
def test_a_sheet_outlasts_back_and_stays_out_of_a_lesson(page, app, tmp_path):
    visit(page, f"{app}/?data=digits&source=bold&target=slanted&method=source-only&view=pca")
    without = metric(page, "Target accuracy")
    choose(page, "Answer")
    labels = [*dalab.load("digits")["slanted"].y[:400], "not sure"]
    pd.DataFrame({"row": range(1, 402), "answer": labels}).to_csv(tmp_path / "a.csv", index=False)
    give_sheet(page, tmp_path / "a.csv")
    assert "400 answers taken" in receipt(page) and "no class “not sure”" in receipt(page)
    press(page, "Leave out")
    back(page)
    assert asked(page)[0] == "401" and "data=project" in page.url

    press(page, "Learn", "link")
    with acting(page):
        page.get_by_text("Active learning").click()
    press(page, "Open in Explore")
    assert metric(page, "Target accuracy") == without
    select(page, "Data set", "Project: Distorted digits, answered")
    assert asked(page)[0] == "401"
    press(page, "Undo")
    assert asked(page)[0] == "1"


@pytest.mark.slow
def test_a_question_shows_the_whole_row_and_fits_a_laptop(page, app, tmp_path):
    def table(seed):
        remarks = [
            f"<b>Bark</b> {n} was wet, and the sample stood a day in the sun" for n in range(80)
        ]
        return plate(seed).assign(remarks=remarks, f1=lambda t: t.f1.mask(t.index % 2 == 0))

    target = table(1).drop(columns="label")
    upload(page, app, *write_tables(tmp_path / "sites", {"a": table(0), "b": target}).iterdir())
    press(page, "Get predictions")
    key(page, "1")
    row = target.iloc[int(asked(page)[1]) - 1]
    shown = page.locator(".st-key-question tbody tr").first.locator("td").all_inner_texts()
    cells = [row.remarks, *row.drop(["id", "remarks"])]  # sentences come first
    assert shown == ["" if pd.isna(cell) else str(cell) for cell in cells]
    panel = page.locator(".st-key-panel-answer").bounding_box()
    assert panel["y"] + panel["height"] <= 768

    table(2)[["id", "f0", "f2", "label"]].to_csv(tmp_path / "other.csv", index=False)
    give_sheet(page, tmp_path / "other.csv")
    assert "Is it from other data?" in alerts(page)[0] and asked(page)[0] == "2"
