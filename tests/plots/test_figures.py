from base64 import b64decode
from dataclasses import replace

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from sklearn.manifold import trustworthiness

import dalab
from dalab.data.kinds import CLASSES
from dalab.plots import bars, classes, comparison, replay, rounds, scatter, shift, sweeps
from dalab.plots.embedding import layout
from dalab.plots.thumbnails import mean_picture
from dalab.runs import inspection
from dalab.runs.overview import class_proportions
from dalab.runs.points import Points
from dalab.studies.summary import summarize


def numbers_in(figure):
    """All that the figure draws, once Plotly has validated it."""
    traces = go.Figure(figure.to_dict()).data
    parts = [trace[axis] for trace in traces for axis in ("x", "y", "z", "text") if axis in trace]
    parts = [
        np.frombuffer(b64decode(p["bdata"]), p["dtype"]) if isinstance(p, dict) else p
        for p in parts
    ]
    cells = np.concatenate([np.ravel(np.array(part, object)) for part in parts])
    return pd.to_numeric(cells, errors="coerce").astype(float)


@pytest.mark.parametrize("labelled", ["all", "some", "none"])
def test_every_figure_draws_the_values_that_it_was_given(run, labelled):
    target = run.data["slanted"]
    y = {"all": target.y, "some": np.where(np.arange(449) < 50, target.y, None), "none": None}
    domains = {**run.data.domains, "slanted": replace(target, y=y[labelled])}
    run = replace(run, data=replace(run.data, domains=domains))
    result, baseline, points = dalab.solve(run), dalab.solve(run.source_only()), Points.of(run)
    xy = layout(points.coordinates(result), "pca")
    panels = [scatter.Panel("", xy, points.predicted(result))] * 2
    counts, compared = inspection.confusion(result, baseline), dalab.compare(run, ["sa", "jda"])
    one, two = {"lam": [0.1, 10]}, {"lam": [0, 0.1], "kernel": ["primal", "linear"]}
    diagnosis, ablation = dalab.diagnose(run), dalab.ablate(run)
    swept, grid = dalab.sweep(run, one), dalab.sweep(run, two)
    score = "consistency" if labelled == "none" else "accuracy"
    shown = np.array(
        [CLASSES.score.difference(each, ablation[score][0]) for each in ablation[score][1:]]
    )
    progress = result.accuracy_per_iteration or [r.changed for r in result.model.history_[1:]]
    terms, shares = inspection.per_round(result, points), class_proportions(run.data)
    figures = [
        *(
            (scatter.embeddings(run.data, points, panels, by, "PCA", picked=[3]), xy[:, 0])
            for by in scatter.COLORINGS
        ),
        (replay.replay(result, baseline, points, [xy, xy], "class", ["PCA 1", "PCA 2"]), xy[:, 1]),
        (
            rounds.progress_curve(result.model.history_, baseline, 10),
            progress,
        ),
        (rounds.term_curves(terms), [result.model.history_[-1].terms["ridge"]]),
        (classes.confusion_matrix(run.data, counts, True, counts > 9), counts[counts > 0]),
        (
            classes.class_accuracy(run.data, counts, True, 0 * counts),
            (counts.diagonal() / counts.sum(1).clip(1))[counts.any(1)],
        ),
        (bars.ablation_bars(ablation), 100 * shown),
        (shift.mean_pictures(diagnosis), mean_picture(run.data, run.targets).round().ravel()),
        (
            shift.changed_columns(diagnosis),
            shift._histograms(
                *(side[:, diagnosis.columns.position.iloc[0]] for side in diagnosis.values)
            )[1][1],
        ),
        (shift.class_proportions(diagnosis), diagnosis.shares.target),
        (bars.proportion_bars(shares), shares.to_numpy().ravel()[shares.to_numpy().ravel() > 0]),
        (comparison.scores(summarize(compared)), compared[score]),
        (comparison.convergence(compared), progress),
        (sweeps.curves(swept, "consistency", one, run), swept.consistency),
        (sweeps.heat_map(grid, "consistency", two, run), grid.consistency),
    ]
    for number, (figure, values) in enumerate(figures):
        gaps = np.abs(np.subtract.outer(np.asarray(values, float), numbers_in(figure)))
        assert len(gaps) and (np.nanmin(gaps, 1) < 1e-3).all(), number
    assert counts.sum() == (50 if labelled == "some" else 449)


def test_layouts_are_faithful_and_keep_their_orientation(run):
    points = Points.of(run)
    anchor = layout(points.coordinates(dalab.solve(run.source_only())), "pca")
    spaces = [points.coordinates(dalab.solve(run.set(lam=lam))) for lam in (1, 2)]
    first, second = (layout(Z, "tsne", anchor) for Z in spaces)
    assert trustworthiness(spaces[0], first) > 0.97
    assert all(np.corrcoef(first[:, i], second[:, i])[0, 1] > 0.9 for i in (0, 1))


def test_a_sample_keeps_each_domain_s_classes_and_finds_its_predictions(run):
    points, result = Points.of(run, 200), dalab.solve(run)
    assert 200 <= len(points.X) <= 230 < points.total
    assert len(set(zip(points.domain, points.label, strict=True))) == 30
    target = points.in_target
    np.testing.assert_array_equal(
        points.predicted(result)[target], result.model.predict(points.X[target])
    )


def test_a_sample_s_nearest_source_row_gives_its_label(run):
    points, result, baseline = Points.of(run), dalab.solve(run), dalab.solve(run.source_only())
    for sample in inspection.samples(result, np.flatnonzero(points.in_target)[:40]):
        before, after = (domain.y[row] for domain, row in (sample.before[0], sample.after[0]))
        assert (before, after) == (baseline.predictions[sample.row[1]], sample.predicted)


@pytest.mark.slow
def test_umap_keeps_neighbours_together(run):
    Z = Points.of(run).coordinates(dalab.solve(run))
    assert trustworthiness(Z, layout(Z, "umap")) > 0.95
