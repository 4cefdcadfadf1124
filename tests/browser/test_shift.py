import pytest
from browsing import choose, metric, plot, press, traces, visit

import dalab


def test_the_shift_page_names_each_target_s_shift(page, app):
    visit(page, f"{app}/?data=four-shifts&source=plain&target=lopsided&target=moved&view=pca")
    run = dalab.Run(dalab.load("four-shifts"), ["plain"], ["lopsided", "moved"])
    assert metric(page, "Not adapted") == f"{dalab.solve(run.unadapted()).accuracy:.1%}"
    press(page, "Shift", "link")
    assert page.locator(".st-key-kind").inner_text().startswith("An offset")  # the deepest
    assert "feature 1" in plot(page, "changed").locator(".annotation").first.text_content()
    choose(page, "lopsided")
    shift = dalab.diagnose(run, "lopsided")
    assert page.locator(".st-key-kind").inner_text().strip() == shift.sentence
    assert traces(page, "shares")[1]["y"] == pytest.approx(shift.shares.target.tolist())


@pytest.mark.slow
def test_unfamiliar_rows_open_in_explore(page, app):
    visit(page, f"{app}/shift?data=blobs&source=plain&target=noisy+3&view=pca")
    count = dalab.diagnose(dalab.Run(dalab.load("blobs"), ["plain"], ["noisy 3"])).unfamiliar.sum()
    press(page, "Show them")
    assert page.get_by_role("button", name=f"Clear {count} selected").is_visible()
