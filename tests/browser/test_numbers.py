import pandas as pd
import pytest
from browsing import (
    choose,
    key,
    metric,
    press,
    reload,
    save,
    select,
    slide,
    traces,
    upload,
    visit,
)
from samples import write_tables

import dalab


def text(result):
    return result.run.kind.score.text(result.rmse)


@pytest.mark.slow
def test_spectra_on_every_page_with_typed_answers(page, app):
    run = dalab.Run(dalab.load("two-spectrometers"), ["lab"], ["plant"])
    visit(page, f"{app}/?view=pca")
    select(page, "Data set", "Two spectrometers")
    result = dalab.solve(run)
    assert metric(page, "Target RMSE") == text(result)
    choose(page, "Values")
    assert traces(page, "against-true")[1]["y"] == pytest.approx(result.predictions)

    choose(page, "Answer")
    page.get_by_label("Its value").fill("high")
    key(page, "Enter")
    assert page.get_by_text("The label is a number").is_visible()
    page.get_by_label("Its value").fill("")
    for _ in range(3):  # each next box takes the focus
        row = dalab.ask(dalab.solve(run), 1).index[0]
        run = run.with_answers({row: (value := run.data["plant"].y[row])})
        page.keyboard.type(str(value).replace(".", ","))
        key(page, "Enter")
    page.keyboard.type("1")  # left half typed
    choose(page, "Samples")
    reload(page)
    assert metric(page, "Target RMSE") == text(dalab.solve(run))
    saved = pd.read_csv(save(page, "predictions.csv"))
    pd.testing.assert_frame_equal(saved, dalab.predictions(dalab.solve(run)))
    page.keyboard.press("Escape")

    select(page, "Method", "TD-DDC")
    slide(page, "k · dimensions", -1)
    tdddc = dalab.solve(run.using("td-ddc").set(n_components=80))
    assert metric(page, "Target RMSE") == text(tdddc)
    for panel in "Progress", "Replay", "Terms":
        choose(page, panel)
    for name in "Shift", "Sensitivity", "Ablation", "Compare":
        press(page, name, "link")
        shown = page.get_by_test_id("stMain").inner_text()
        assert "RMSE" in shown and "ccuracy" not in shown
    assert text(tdddc) in page.get_by_test_id("stTable").first.inner_text()


@pytest.mark.slow
def test_the_data_page_overrules_the_label_s_kind(page, app, tmp_path):
    grades = pd.DataFrame({"x": [i % 50 / 10 + i / 997 for i in range(200)]})
    grades = grades.assign(z=grades.x**0.5, label=grades.x.round().astype(int))
    write_tables(tmp_path / "grades", {"a": grades[::2], "b": grades[1::2]})
    upload(page, app, *sorted((tmp_path / "grades").iterdir()))
    assert page.get_by_role("combobox", name="Label kind").input_value() == "Detect: class"
    select(page, "Label kind", "A number")
    press(page, "Get predictions")
    assert float(metric(page, "Target RMSE")) < 0.5
