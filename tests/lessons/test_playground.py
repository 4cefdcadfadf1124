"""The gallery's claims, the challenges' checks, and what the stage draws."""

import base64
import io
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from sklearn.tree import DecisionTreeClassifier

import dalab
from dalab.data.plane import SLIDERS, Plane
from dalab.lessons import LESSONS
from dalab.lessons.challenge import accuracy
from dalab.lessons.playground.diagnosis import diagnosis_line
from dalab.lessons.playground.gallery import GALLERY
from dalab.lessons.playground.setup import Setup
from dalab.lessons.playground.stage import PREVIEW_UNIT, stage
from dalab.runs.estimators.registry import METHODS
from dalab.runs.regions import regions

# Of the scores of Not adapted, the first method and the second.
CLAIMS = {
    "ICDAV beats JDA": lambda plain, jda, icdav: jda <= plain + 1 and icdav > plain + 12,
    "TD-DDC beats TCA": lambda plain, tca, tdddc: tdddc > tca + 15 and tdddc > (100 + plain) / 2,
    "AutoDA beats ICDAV": lambda plain, icdav, auto: icdav < plain < 65 and auto > 98,
    "Transport": lambda plain, jda, transport: jda < plain + 5 and transport > plain + 15,
    "Reweighting": lambda plain, equal, weighted: weighted > equal + 8,
    "Harm": lambda plain, icdav, transport: plain > 98 and max(icdav, transport) < plain - 8,
    "A bad source": lambda plain, tdddc, auto: tdddc < 50 and auto > 98,
    "A curve": lambda plain, weighted, auto: auto < min(plain, weighted) / 3,
    "No cure": lambda *all: max(all) < 63,
}


def unpack(text, width, dtype="<i2"):
    return np.frombuffer(base64.b64decode(text), dtype).reshape(-1, width)


def staged(plane, method, **settings):
    runs = Setup(plane, method, method, {"first": settings}).runs()[:1]
    return runs[0], stage(plane, runs)


@pytest.mark.parametrize("name", GALLERY)
def test_a_case_does_what_its_sentence_says(name):
    setup = GALLERY[name].setup
    runs = setup.runs()
    scores = [dalab.solve(run).score for run in (runs[0].unadapted(), *runs)]
    assert CLAIMS[name](*np.multiply(scores, 100))
    assert diagnosis_line(setup.plane, runs[0]).fooled == (name == "No cure")


def test_the_causes_that_the_gallery_names():
    icdav = GALLERY["ICDAV beats JDA"].setup.runs()[1]
    curve = dalab.solve(icdav).accuracy_per_iteration
    assert curve[-1] > curve[0] + 0.02 and accuracy(icdav.set(rho=0)) < accuracy(icdav) - 3
    tdddc = GALLERY["TD-DDC beats TCA"].setup.runs()[1]
    assert accuracy(tdddc.set(beta=0, correlation=0)) < accuracy(tdddc) - 15
    assert dalab.diagnose(GALLERY["AutoDA beats ICDAV"].setup.runs()[1]).kind == "offset"
    assert dalab.solve(GALLERY["A bad source"].setup.runs()[1]).model.report_.dropped == [2]


@pytest.mark.parametrize("method", METHODS)
def test_each_round_s_regions_and_accuracy_are_that_round_s(method):
    run, shown = staged(Plane("blobs", rotate=45, move=0.3), method)
    result, rounds = dalab.solve(run), shown["panels"][1]["rounds"]
    assert [each["accuracy"] for each in rounds] == [
        f"{a:.1%}" for a in result.accuracy_per_iteration
    ]
    for each, entry in zip(rounds, result.model.history_, strict=True):
        picture = np.asarray(
            Image.open(io.BytesIO(base64.b64decode(each["regions"].split(",")[1])))
        )
        cells = (run.data["target"].X / shown["bounds"][1] * [1, -1] + 1) / 2 * len(picture)
        across, down = cells.astype(int).clip(0, len(picture) - 1).T
        np.testing.assert_array_equal(unpack(each["labels"], 1).ravel(), entry.labels)
        assert np.mean(picture[down, across] == entry.labels) > 0.95


def test_regions_are_those_of_the_full_grid():
    def rule(X):
        return (np.hypot(*X.T) < 0.8).astype(int) + 2 * (X[:, 1] > np.sin(3 * X[:, 0]))

    found = regions(rule, (-2, 2, -1, 3))
    centres = (np.arange(len(found)) + 0.5) / len(found) * 4
    grid = np.stack(np.meshgrid(centres - 2, 3 - centres), -1).reshape(-1, 2)
    assert np.mean(found.ravel() == rule(grid)) > 0.999


def test_the_drawings_are_the_methods_own():
    moved = Plane("moons", move=1)
    last = staged(moved, "linear-ot")[1]["panels"][1]["rounds"][-1]
    ends = unpack(last["links"]["plain"], 4) / 1000
    np.testing.assert_allclose((ends[:, 2:] - ends[:, :2]).mean(0), [1, 0], atol=0.12)

    run, shown = staged(Plane("wave", region=70), "reweight", power=1)
    weights = unpack(shown["panels"][1]["rounds"][0]["weights"], 1).ravel()
    right = run.data["source"].X[:, 0] > 0.7
    assert weights[right].mean() > 10 * weights[~right].mean()

    few, many = (
        len(staged(moved, "icdav", n_neighbors=p)[1]["panels"][1]["rounds"][0]["links"]["faint"])
        for p in (2, 6)
    )
    assert many > 2 * few


def test_an_outside_classifier_takes_the_stage():
    plane = Plane("rings", stretch=1.5)
    run = Setup(plane, "jda", "jda").runs()[0].using(DecisionTreeClassifier())
    (only,) = stage(plane, [run])["panels"][1]["rounds"]
    assert only["accuracy"] == f"{dalab.solve(run).accuracy:.1%}" and not only["links"]


def test_a_preview_is_the_target_at_that_stop():
    plane = Plane("spirals", rotate=20)
    previews = stage(plane, [])["previews"]
    for name, slider in SLIDERS.items():
        X, y = plane.shifted(name, slider.stops[3]).target()
        shown = unpack(previews[name][3], 3, "i1")
        np.testing.assert_allclose(shown[:, :2] / PREVIEW_UNIT, X, atol=0.6 / PREVIEW_UNIT)
        np.testing.assert_array_equal(shown[:, 2], y)


@pytest.mark.parametrize("method", METHODS)
def test_the_least_drawing_under_every_shift_has_a_stage(method):
    marks = Plane("drawn").marked([[0, 0]], 1).marked([[1, 1]], 3).marks
    plane = Plane("drawn", 90, 1.5, 2.5, 0.8, 90, 80, 50, "misleading", marks)
    run, shown = staged(plane, method)
    assert {*unpack(shown["panels"][1]["rounds"][-1]["labels"], 1).ravel()} <= {1, 3}
    assert "That gets" in diagnosis_line(plane, run).words


@pytest.mark.parametrize("name", LESSONS)
def test_a_challenge_starts_unsolved(name):
    challenge = LESSONS[name].challenge
    start = challenge.start
    goals = challenge.check(start.runs() if isinstance(start, Setup) else [start()])
    assert goals.keys() == challenge.goals.keys() and not all(goals.values())


def test_a_challenge_is_not_solved_by_changing_something_else():
    challenge = LESSONS["graphs"].challenge
    solution = GALLERY["ICDAV beats JDA"].setup
    assert all(challenge.check(solution.runs()).values())
    crippled = replace(solution, settings={**solution.settings, "first": {"n_components": 99}})
    assert all(goal(crippled.runs()) for goal in challenge.goals.values())
    assert not any(challenge.check(crippled.runs()).values())


@pytest.mark.parametrize("method", METHODS)
def test_the_curve_that_is_drawn_gives_the_predictions(method):
    run, shown = staged(Plane("curve", move=0.3, region=30), method)
    last, result = shown["panels"][1]["rounds"][-1], dalab.solve(run)
    x, y = unpack(last["curve"], 2).T / 1000
    drawn = np.interp(run.data["target"].X[:, 0], x, y)
    assert np.median(np.abs(drawn - result.predictions)) < 0.01
    assert last["accuracy"] == run.kind.score.text(result.rmse)
