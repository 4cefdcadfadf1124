"""The Playground's data."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dalab
from dalab.data.plane import MOST_MARKS, SECOND_SOURCES, SHAPES, SLIDERS, Plane
from dalab.errors import InputError

PLANES = st.builds(
    Plane,
    st.sampled_from(SHAPES),
    second=st.sampled_from(SECOND_SOURCES),
    marks=st.just("0aa1-_2Z9"),
    **{name: st.sampled_from(slider.stops) for name, slider in SLIDERS.items()},
)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(PLANES)
def test_an_id_names_its_data(plane):
    assert Plane.parse(plane.id) == plane
    data = dalab.load(plane.id)
    np.testing.assert_array_equal(data["target"].X[:, 0], plane.target()[0][:, 0])
    assert len(data["target"]) and data.complete_task() == ([*plane.sources()], ["target"])


@pytest.mark.parametrize(
    ("name", "domain", "sums"),
    [
        ("moons", "turned", [1246.736, -1344.201, 22500.0]),
        ("blobs", "noisy 2", [-2210.864, 718.65, 45050.0]),
        ("four-shifts", "central", [-2050.27, -255.71, 36718.0]),
        ("plane:blobs,shares=20,region=30,rule=10", "target", [16930.76, -2168.446, 36442.0]),
        ("plane:moons,shares=20,region=30,rule=10", "target", [18198.87, -4568.091, 32782.0]),
        ("plane:rings,shares=20,region=30,rule=10", "target", [14727.06, 2164.865, 11642.0]),
        ("plane:spirals,shares=20,region=30,rule=10", "target", [19272.389, -6900.584, 14396.0]),
        (
            "plane:checkerboard,shares=20,region=30,rule=10",
            "target",
            [17189.524, -1665.663, 20248.0],
        ),
        ("plane:wave,shares=20,region=30,rule=10", "target", [25362.992, 8007.592, 25239.0]),
        ("plane:drawn,rotate=40,second=misleading,marks=0aZ1-_", "second", [2.162, 49.121, 5.0]),
    ],
)
def test_stored_ids_keep_their_points(name, domain, sums):
    X, y = dalab.load(name)[domain].X, dalab.load(name)[domain].y
    assert [*np.arange(len(X)) @ np.c_[X, y]] == pytest.approx(sums, abs=1e-3)


def test_each_shift_changes_what_its_name_says():
    (X, y), plain = Plane("blobs").target(), Plane("blobs")

    def target(name, value):
        return plain.shifted(name, value).target()

    np.testing.assert_allclose(target("rotate", 90)[0], np.c_[-X[:, 1], X[:, 0]], atol=1e-12)
    np.testing.assert_allclose(target("move", 1)[0], np.c_[X[:, 0] + 1, X[:, 1]])
    np.testing.assert_allclose(target("stretch", 2)[0], X * [2, 1])
    assert np.std(target("noise", 0.4)[0] - X) == pytest.approx(0.4, rel=0.1)

    changed, labels = target("rule", 30)
    np.testing.assert_array_equal(changed, X)
    assert np.sum(labels != y) == 90 and X[labels != y, 1].min() > X[labels == y, 1].max()

    rarer, labels = target("shares", 80)
    assert np.bincount(labels) / 300 == pytest.approx([5 / 7, 1 / 7, 1 / 7], abs=0.06)
    np.testing.assert_allclose(rarer[labels == 1].mean(0), X[y == 1].mean(0), atol=0.12)


@pytest.mark.parametrize("shape", SHAPES[:-2])
def test_one_region_keeps_the_rule_and_leaves_out_the_left(shape):
    whole, part = Plane(shape), Plane(shape, region=50)
    assert part.target()[0][:, 0].min() >= np.median(whole.target()[0][:, 0]) - 0.15
    run = dalab.Run(part.dataset(), ["source"], ["target"], "source-only")
    assert dalab.solve(run).accuracy > 0.88


def test_a_drawing_lies_where_it_was_drawn_and_has_a_limit():
    plane = Plane("drawn").marked([[-1, 0.5]] * 10, 0)
    with pytest.raises(InputError, match="two classes"):
        dalab.load(plane.id)
    source = plane.marked([[1.2, -1]] * 500, 2).dataset()["source"]
    assert len(source) == 3 * MOST_MARKS
    np.testing.assert_allclose(source.X[source.y == 0].mean(0), [-1, 0.5], atol=0.09)


@pytest.mark.parametrize(
    "text",
    ["cubes", "moons,rotate=999", "moons,move=nan", "moons,x=1", "drawn,marks=9aa", "moons,"],
)
def test_a_bad_id_is_named(text):
    with pytest.raises(InputError, match=r"shape|goes from|no setting"):
        dalab.load(f"plane:{text}")


def test_its_command_settings_and_answers_open_again(shell, tmp_path):
    run = dalab.Run(dalab.load("plane:moons,rotate=40"), ["source"], ["target"], "icdav")
    assert f"{dalab.solve(run).accuracy:.1%}" in shell(run.command())
    taught = run.with_answers({3: 1, 8: 0})
    dalab.save_run(taught, tmp_path / "run.json")
    assert dalab.open_run(tmp_path / "run.json") == taught
