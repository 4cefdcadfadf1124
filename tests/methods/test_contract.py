"""scikit-learn's own checks, and the rest of what it leads users to expect."""

import inspect
import pydoc

import numpy as np
import pytest
from samples import shifted
from sklearn.utils.estimator_checks import parametrize_with_checks

import dalab
from dalab.runs.estimators.registry import METHODS

EXPECTED_FAILURES = {
    "check_classifiers_classes": "Without sample_domain, the label -1 marks the target's rows.",
}


@parametrize_with_checks(
    [method() for method in METHODS.values()], expected_failed_checks=lambda _: EXPECTED_FAILURES
)
def test_scikit_learn_s_checks(estimator, check):
    check(estimator)


def test_fit_transform_embeds_each_side_as_itself():
    X, y, domain = shifted(sizes=(60, 60))
    masked = np.where(domain < 0, -1, y)
    model = dalab.CORAL()
    np.testing.assert_array_equal(model.fit_transform(X, masked), model.transform(X, domain))


def test_a_column_of_labels_scores_as_a_row_does():
    X, y, domain = shifted()
    model = dalab.JDA(random_state=None).fit(X, y, domain)
    with pytest.warns(UserWarning, match="column-vector"):
        assert model.score(X, y[:, None], domain) == model.score(X, y, domain) > 0.8


def test_frames_come_out_with_names():
    X, y, domain = shifted()
    model = dalab.TDDDC(n_components=3, random_state=np.random.RandomState(1))
    Z = model.set_output(transform="pandas").fit_transform(X, y, sample_domain=domain)
    assert list(Z) == list(model.get_feature_names_out()) == ["tdddc0", "tdddc1", "tdddc2"]
    assert isinstance(model.predict(X), np.ndarray)


@pytest.mark.parametrize("method", METHODS.values(), ids=METHODS)
def test_help_reads_plainly(method):
    assert len(str(inspect.signature(method))) < 400
    text = pydoc.render_doc(method, renderer=pydoc.plaintext)
    assert all(part in text for part in ("Parameters", "Attributes", ".. [1] ", ">>> import dalab"))
    assert all(f"{name} : " in text for name in method().get_params())


def test_nothing_that_a_caller_holds_can_change_a_later_result():
    data = dalab.load("digits")
    with pytest.raises(ValueError, match="read-only"):
        data["clean"].X[:] = 0
    del data.domains["bold"]
    assert "bold" in dalab.load("digits").domains

    X = np.ones((3, 2))
    domain = dalab.Domain("own", X)
    X[:] = 2
    assert (domain.X == 1).all()

    model = dalab.solve(dalab.Run(data, "clean", "noisy", "source-only")).model
    for shared in model.classifier_.Z, model.scalers_[1].shift:
        with pytest.raises(ValueError, match="read-only"):
            shared[:] = 0
