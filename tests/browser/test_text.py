import pytest
from browsing import choose, metric, plot, press, select, traces, upload
from samples import write_tables

import dalab
from dalab.data.reviews import reviews_of

MARKUP = "<b>Oh</b> **no**"
FIRST_POINT = """g => {
    const trace = g._fullData.find(t => t.customdata), box = g.getBoundingClientRect();
    const {xaxis, yaxis} = g._fullLayout;
    return [box.x + xaxis._offset + xaxis.l2p(trace.x[0]),
            box.y + yaxis._offset + yaxis.l2p(trace.y[0])];
}"""


@pytest.mark.slow
def test_from_reviews_to_their_words(page, app, tmp_path):
    tables = {name: reviews_of(name, 150) for name in ("headphones", "kettles")}
    tables = {name: t.assign(review=f"{MARKUP} " + t.review) for name, t in tables.items()}
    folder = write_tables(tmp_path / "shop", tables)
    upload(page, app, *sorted(folder.iterdir()))
    select(page, "Text model", "Leave text out")
    assert page.get_by_text("No column is left").is_visible()
    select(page, "Text model", "Words (TF-IDF)")
    assert page.get_by_text("is used as text, through TF-IDF").is_visible()

    press(page, "Get predictions")
    run = dalab.Run(dalab.load(folder, text_model="words"), ["headphones"], ["kettles"])
    assert metric(page, "Target accuracy") == f"{dalab.solve(run).accuracy:.1%}"
    choose(page, "Answer")
    assert MARKUP in page.locator(".given td").first.inner_text()
    chart = page.locator(".js-plotly-plot").first
    page.mouse.move(*chart.evaluate(FIRST_POINT))
    assert MARKUP in chart.locator(".hovertext").first.text_content()
    choose(page, "Samples")
    assert MARKUP in page.get_by_role("gridcell", include_hidden=True).first.text_content()

    press(page, "Shift", "link")
    assert {*traces(page, "changed")[0]["y"]} & {"lid", "spout", "handle"}
    assert "words that tell" in plot(page, "changed").locator(".gtitle").text_content()
