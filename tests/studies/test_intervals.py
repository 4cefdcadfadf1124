"""The intervals against SciPy's exact ones, and their coverage."""

from functools import cache
from itertools import product

import numpy as np
import pytest
from scipy import stats

from dalab.studies.intervals import accuracy_interval, difference_interval


@cache
def paired(gained, lost, rows):
    marks = np.repeat([1.0, -1, 0], [gained, lost, rows - gained - lost])
    return difference_interval([{"t": marks}])


def outcomes(rows):
    return [(gained, lost) for gained in range(rows + 1) for lost in range(rows + 1 - gained)]


@pytest.mark.parametrize("rows", [1, 5, 30, 157])
def test_one_accuracy_has_the_exact_interval(rows):
    for right in range(rows + 1):
        found = accuracy_interval([{"t": np.r_[np.arange(rows) < right, np.nan]}])
        assert found == pytest.approx(stats.binomtest(right, rows).proportion_ci(), abs=1e-8)


def test_a_difference_is_claimed_just_where_the_exact_paired_test_rejects():
    for gained, lost in outcomes(30)[1:]:
        low, high = paired(gained, lost, 30)
        clear = stats.binomtest(gained, gained + lost).pvalue < 0.05
        assert (low > 0, high < 0) == (clear and gained > lost, clear and gained < lost)
        assert low <= (gained - lost) / 30 <= high
    assert paired(4, 0, 449)[0] < 0 < paired(6, 0, 449)[0]


def least_coverage(rows):
    """Of a paired difference, by enumeration, over the probabilities of a gain and of a loss."""
    counts = np.array([(*each, rows - sum(each)) for each in outcomes(rows)])
    low, high = np.array([paired(*each, rows) for each in outcomes(rows)]).T
    grid = [0.001, 0.01, 0.03, *np.arange(0.05, 1, 0.05), 0.97]
    return min(
        stats.multinomial.pmf(counts, rows, [p, q, 1 - p - q]) @ ((low <= p - q) & (p - q <= high))
        for p, q in product(grid, grid)
        if p + q < 0.999
    )


@pytest.mark.parametrize("rows", [5, 12, 30])
def test_a_difference_is_covered(rows):
    assert least_coverage(rows) >= 0.95


def test_a_point_on_157_rows_is_not_a_win_however_often_it_is_repeated():
    marks = np.repeat([1.0, -1, 0], [9, 7, 141])
    low, high = difference_interval([{"dslr": marks}])
    assert low < 0 < high and high - low < 1.2 * 2 * 1.96 * marks.std() / 157**0.5
    assert difference_interval([{"dslr": marks}] * 8) == pytest.approx((low, high))
    apart = difference_interval([{number: marks} for number in range(8)])
    assert np.ptp(apart) < (high - low) / 8**0.5


def test_a_target_counts_once_whether_alone_or_beside_another():
    a, b = np.repeat([1.0, 0], [20, 10]), np.repeat([1.0, 0], [28, 2])
    together = {"a": a, "b": b}
    found = accuracy_interval([together, {"a": a}, {"b": b}])
    assert found == pytest.approx(accuracy_interval([together]))


# Each run's target, that target's rows, and the accuracies of two methods.
STUDIES = {
    "seeds": [("a", 30, 0.97, 0.9)] * 5,
    "tasks of one target": [("a", 30, 0.97, 0.97), ("a", 30, 0.9, 0.8), ("a", 30, 0.99, 0.95)],
    "unequal targets": [("a", 10, 0.6, 0.5), ("b", 300, 0.99, 0.99), ("b", 300, 0.95, 0.9)],
    "many small targets": [(number, 8, 0.97, 0.9) for number in range(12)],
    "no difference": [("a", 40, 0.7, 0.7), ("a", 40, 0.8, 0.8), ("b", 25, 0.5, 0.5)],
}


def simulated_coverage(study, draws):
    """Of the mean accuracy and of the mean difference. A hard row is hard for most runs."""
    random, held = np.random.default_rng(0), np.zeros(2)
    first, second = np.mean([run[2:] for run in study], 0)
    for _ in range(draws):
        hardness = {target: random.random((2, rows)) for target, rows, *_ in study}
        accuracies, differences = [], []
        for target, rows, *levels in study:
            own = np.where(random.random(rows) < 0.8, hardness[target], random.random((2, rows)))
            ours, theirs = (own < np.c_[levels]).astype(float)
            accuracies.append({target: ours})
            differences.append({target: ours - theirs})
        (a, b), (c, d) = accuracy_interval(accuracies), difference_interval(differences)
        held += a <= first <= b, c <= first - second <= d
    return held / draws


@pytest.mark.parametrize("name", STUDIES)
def test_means_over_tasks_and_seeds_are_covered(name):
    assert simulated_coverage(STUDIES[name], 300).min() >= 0.94


def test_a_mean_gain_is_claimed_only_where_the_exact_sign_flip_test_agrees():
    random, claims = np.random.default_rng(0), 0
    signs = np.array(list(product([-1, 1], repeat=12)))
    for _ in range(300):
        a, b, c = (random.choice([1.0, 0, -1], n, p=[0.7, 0.2, 0.1]) for n in (8, 8, 4))
        if difference_interval([{"x": a}, {"x": b}, {"y": c}])[0] > 0:
            terms, claims = np.r_[(a + b) / 8, c / 4], claims + 1
            assert np.mean(signs @ terms >= terms.sum()) <= 0.025
    assert claims > 20
