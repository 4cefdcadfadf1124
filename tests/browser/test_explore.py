import sys

import pytest
from browsing import DALAB, ROOT, back, metric, plot, press, select, serving, slide, traces, visit

import dalab

LINK = "/?data=digits&source=clean&target=slanted&method=jda&lam=0.01"


def expected(method="jda", sources=("clean",), target="slanted", **params):
    return dalab.solve(dalab.Run(dalab.load("digits"), sources, [target], method, params))


@pytest.mark.slow
def test_a_cold_deep_link_then_a_slider(page, tmp_path):
    command = [sys.executable, "-m", "streamlit", "run", ROOT / "app.py"]
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    with serving(command, tmp_path) as (url, process):
        visit(page, url + LINK)
        assert metric(page, "Target accuracy") == f"{expected(lam=0.01).accuracy:.1%}"
        charts = {key: traces(page, key) for key in ("embeddings", "curve", "ablation")}

        slide(page, "λ · ridge", 2)

        after = expected(lam=0.05)
        assert "lam=0.05" in page.url
        assert after.accuracy != expected(lam=0.01).accuracy
        assert metric(page, "Target accuracy") == f"{after.accuracy:.1%}"
        assert traces(page, "curve")[1]["y"] == pytest.approx(after.accuracy_per_iteration)
        assert all(traces(page, key) != before for key, before in charts.items())
        listening = {c.laddr.ip for c in process.net_connections() if c.status == "LISTEN"}
        assert listening == {"127.0.0.1"}
    assert all(address.startswith((url, "data:", "blob:")) for address in requests)


def test_it_opens_solved_and_fits_a_laptop(page, app):
    visit(page, app)
    result = expected("td-ddc", ["clean", "bold", "noisy"])
    assert metric(page, "Target accuracy") == f"{result.accuracy:.1%}"
    (bars,), rung = traces(page, "ablation"), "Each domain scaled"
    assert metric(page, rung) == f"{dalab.solve(result.run.source_only()).accuracy:.1%}"
    assert len(bars["x"]) == 4 and bars["y"][-1] == traces(page, "curve")[0]["name"] == rung
    assert page.get_by_text(f"TD-DDC gained {-bars['x'][-1]:.1f} points over “{rung}”").is_visible()
    for part in plot(page, "embeddings"), plot(page, "ablation"), page.get_by_role("slider").last:
        box = part.bounding_box()
        assert box["y"] + box["height"] <= 768


@pytest.mark.slow
def test_pickers_reset_and_the_back_button(page, app):
    visit(page, app + LINK)
    press(page, "Reset")
    assert "lam" not in page.url
    back(page)
    assert metric(page, "Target accuracy") == f"{expected(lam=0.01).accuracy:.1%}"

    select(page, "Targets", "clean")  # the only source: the two sides swap
    select(page, "Method", "ICDAV")
    assert (
        metric(page, "Target accuracy") == f"{expected('icdav', ['slanted'], 'clean').accuracy:.1%}"
    )


@pytest.mark.slow
def test_the_progress_chart_turns_to_the_best_rung_once_it_is_fitted(page, app):
    visit(page, f"{app}/?data=four-shifts&source=plain&target=same&method=jda&view=pca")
    assert traces(page, "curve")[0]["name"] == traces(page, "ablation")[0]["y"][-1] == "Not adapted"


@pytest.mark.slow
def test_harm_and_bad_links_are_stated(page, app):
    visit(page, app + LINK + "&n_components=2")
    assert page.get_by_text("JDA did harm").is_visible()
    for query, message in ("data=/etc", "not available"), ("source=**x**", "named '**x**'"):
        visit(page, f"{app}/?{query}")
        assert message in page.get_by_test_id("stAlert").inner_text()


@pytest.mark.slow
def test_two_visitors_use_umap_at_once(new_page, app):
    first, second = new_page(), new_page()
    first.goto(f"{app}{LINK}&view=umap")
    second.goto(f"{app}/?view=umap")
    first.get_by_text("UMAP is starting").wait_for()
    assert metric(first, "Target accuracy")
    for page in first, second:
        plot(page, "embeddings").get_by_text("UMAP 2").wait_for(timeout=240_000)
        assert not page.get_by_test_id("stException").all_inner_texts()


@pytest.mark.slow
def test_an_outside_estimator_and_a_flat_curve_take_one_round(page, tmp_path):
    with serving([*DALAB, "--method", "sklearn.svm:SVC"], tmp_path) as (url, _):
        for method in "SVC", "auto":
            visit(page, f"{url}/?data=four-shifts&target=same&method={method}&view=pca")
            x, y = plot(page, "curve").evaluate(
                "g => [g._fullLayout.xaxis.range, g._fullLayout.yaxis.range]"
            )
            assert x[1] < 2 and -0.05 < y[0] < y[1] < 1.05
