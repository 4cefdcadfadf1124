import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit, logit

from dalab.active import correction
from dalab.active.accuracy_range import drift_prior, estimate_accuracy, updated, with_rival
from dalab.active.correction import Correction, Predicted
from dalab.active.selection import most_informative
from dalab.active.similarity import Similarity, kernel
from dalab.active.temperature import temperature_for, tempered


def predicted(seed, rows=30):
    random = np.random.default_rng(seed)
    Z, probabilities = random.normal(size=(rows, 4)), random.dirichlet([0.6] * 3, rows)
    return Predicted(Similarity.of(Z, probabilities, False)(Z, probabilities), probabilities[None])


def dense_posterior(known, labels, rows, size):
    def amplitude(each):
        return np.sqrt(1 - (each.probabilities[0] ** 2).sum(1) + correction.LEAST_VARIANCE)

    def covariance(a, b):
        return size * np.outer(amplitude(a), amplitude(b)) * kernel(a.views, b.views)

    noise = np.diag(1 - (known.probabilities[0] ** 2).sum(1) + correction.LEAST_VARIANCE)
    residuals = np.eye(3)[labels] - known.probabilities[0]
    change = covariance(rows, known) @ np.linalg.inv(covariance(known, known) + noise) @ residuals
    scores = (rows.probabilities[0] + change).clip(1e-6)
    return scores / scores.sum(1, keepdims=True)


@given(seed=st.integers(0, 999), size=st.sampled_from([0.1, 3.0]))
def test_the_correction_is_a_gaussian_process(seed, size):
    rows, labels = predicted(seed), np.arange(8) % 3
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(correction, "VARIANCES", {size: 1})
        fitted = Correction.fit(rows[:8], labels, np.ones(1))
    assert np.allclose(fitted(rows), dense_posterior(rows[:8], labels, rows, size), atol=1e-5)
    without_first = dense_posterior(rows[1:8], labels[1:], rows[:1], size)
    assert np.allclose(fitted.held_out[0], without_first[0], atol=1e-5)


def test_the_answers_pick_the_candidate_that_predicts_them():
    rows = predicted(0)
    labels = rows.probabilities[0].argmin(1)
    both = Predicted(rows.views, np.array([rows.probabilities[0], 0.85 * np.eye(3)[labels] + 0.05]))
    assert Correction.fit(both, labels, np.array([1, 0.1])).weights[1].sum() > 0.99


def test_questions_visit_each_doubtful_cluster_before_any_twice():
    cluster = np.arange(120) % 4
    Z = 10 * np.eye(4)[cluster] + np.random.default_rng(0).normal(0, 0.1, (120, 4))
    probabilities = np.where(cluster[:, None] == 3, [0.999, 0.001], [0.55, 0.45])
    rows = Predicted(Similarity.of(Z, probabilities, False)(Z, probabilities), probabilities[None])
    assert {*cluster[most_informative(rows.views, probabilities, rows[:0].views, 3)]} == {0, 1, 2}
    assert cluster[most_informative(rows.views, probabilities, rows[:2].views, 1)] == [2]


@pytest.mark.parametrize("excess", [-1, 0, 1])
def test_the_range_holds_although_only_hard_rows_are_answered(excess):
    random, held = np.random.default_rng(0), []
    for _ in range(30):
        confidence = np.sort(random.uniform(0.5, 0.99, 600))
        right = random.random(600) < expit(logit(confidence) - excess)
        weights = updated(drift_prior("deeper", voted=False), confidence[:20], right[:20])
        found = estimate_accuracy(confidence[20:], weights, 1000)
        held.append(found.low <= right[20:].mean() <= found.high)
    assert np.mean(held) >= 0.85


def test_answers_overrule_an_explained_shift():
    confidence, prior = np.full(500, 0.95), drift_prior("none", voted=False)
    trusted = estimate_accuracy(confidence, prior, 2000)
    assert trusted.low < 0.95 < trusted.high < trusted.low + 0.1
    overruled = updated(prior, confidence[:20], np.arange(20) < 8)
    assert estimate_accuracy(confidence, overruled, 2000).high < 0.75


def test_the_range_reaches_a_rival_explanation_s_accuracy():
    confidence, prior = np.full(500, 0.95), drift_prior("covariate", voted=False)
    assert estimate_accuracy(confidence, prior, 2000).low > 0.7
    assert estimate_accuracy(confidence, with_rival(prior, 0.95, 0.55), 2000).low < 0.55


def test_a_temperature_reaches_the_confidence_and_keeps_the_labels():
    probabilities = predicted(1).probabilities[0]
    after = tempered(probabilities, temperature_for(probabilities, 0.55))
    assert after.max(1).mean() == pytest.approx(0.55, abs=1e-3)
    assert np.array_equal(after.argmax(1), probabilities.argmax(1))
