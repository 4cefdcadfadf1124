"""A researcher's own estimators, as methods."""

import json
import subprocess
import sys

import numpy as np
import pytest
import sklearn
from samples import OWN_METHOD
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

import dalab
from dalab.reports.comparison import readable
from dalab.reports.tables import to_latex
from dalab.reports.verdict import verdict
from dalab.runs.run import show
from dalab.studies.intervals import summarize


@pytest.fixture
def skada():
    with sklearn.config_context():  # importing it turns metadata routing on
        import skada
    return skada


def test_a_classifier_is_source_only_and_its_parameters_can_be_set(run):
    X, y, domain = run.pack()
    own = run.using(make_pipeline(PCA(8, random_state=0), SVC())).set(svc__C=3)
    direct = make_pipeline(PCA(8, random_state=0), SVC(C=3)).fit(X[domain > 0], y[domain > 0])
    result = dalab.solve(own)
    assert np.mean(result.predictions == direct.predict(X[domain < 0])) > 0.99
    assert result.model.transform(X, domain).shape == (len(X), 8)
    assert verdict(result, result).words == "Nothing was adapted."

    table = dalab.sweep(run.using(RandomForestClassifier(10)), {"max_depth": [1, None]})
    assert table.accuracy[0] < table.accuracy[1]


@pytest.mark.parametrize("name", ["OTMapping", "CORAL", "GaussianReweight", "SubspaceAlignment"])
def test_a_skada_pipeline_gives_its_own_answer(run, skada, name):
    X, y, domain = run.pack()
    X, options = X[:, 100:140], {"n_components": 10} if name == "SubspaceAlignment" else {}
    domains = {n: dalab.Domain(n, X[domain == id_], run.data[n].y) for n, id_ in run.ids.items()}
    with sklearn.config_context(enable_metadata_routing=True):
        pipeline = getattr(skada, name)(**options)
        direct = sklearn.clone(pipeline).fit(X, y, sample_domain=domain).predict(X[domain < 0])
    own = dalab.Run(dalab.Dataset("cut", "", domains), run.sources, run.targets, pipeline)
    result = dalab.solve(own)
    assert np.mean(result.predictions == direct) > 0.9  # its solvers follow the rows' order
    assert dalab.plot(result, "pca").data and len(dalab.predictions(result)) == len(direct)
    assert dalab.compare(own, ["tca", pipeline], jobs=2).accuracy[1] == result.accuracy


@pytest.mark.parametrize("kind", [KNeighborsClassifier, RandomForestClassifier, SVC])
def test_every_stop_of_an_inferred_control_survives_a_url(run, kind):
    for name, param in run.using(kind).kind.parameters().items():
        assert [param.parse(name, show(stop)) for stop in param.steps()] == param.steps()


def test_two_settings_of_one_class_stay_apart(run):
    methods = [dalab.TCA(n_components=2), dalab.TCA, LogisticRegression(C=1e-4), LogisticRegression]
    table = dalab.compare(run, methods)
    titles = ["TCA", "TCA 2", "LogisticRegression", "LogisticRegression 2"]
    assert readable(summarize(table)).Method.tolist() == titles
    assert table.accuracy.nunique() == 4 and " & ".join(titles) in to_latex(table)


def test_what_is_no_method_is_refused(run):
    for given, message in (LinearRegression(), "no classifier"), ("os:system", "No method"):
        with pytest.raises(dalab.InputError, match=message):
            run.using(given)


def test_the_cache_notices_an_edit_in_a_notebook(run):
    cell = {"__name__": "__main__"}
    exec(OWN_METHOD, cell)
    own = dalab.Run(run.data, run.sources, run.targets, cell["Stretched"], {"extra": 0.5})
    first, again = (dalab.compare(own, ["tca", cell["Stretched"]]).iloc[1] for _ in range(2))
    assert (first.settings, first.seconds) == ("extra=0.5", again.seconds)
    cell["KEPT"] = 4
    assert dalab.compare(own, [own.method]).accuracy[0] < first.accuracy - 0.1


def test_the_command_names_code_and_a_settings_file_does_not(tmp_path):
    def dalab_(*words):
        command = [sys.executable, "-B", "-m", "dalab", *words]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    def compared():
        dalab_("compare", "digits", "--method", "mine:Stretched", "--out", "table.csv")
        return (tmp_path / "table.csv").read_text()

    (tmp_path / "mine.py").write_text(OWN_METHOD)
    first = compared()
    assert compared() == first  # the seconds too, so it came from the cache
    (tmp_path / "mine.py").write_text(OWN_METHOD.replace("30", "3"))
    assert compared() != first

    dalab_("run", "digits", "--method", "mine:Stretched", "--set", "extra=2", "--save", "s.json")
    assert "imports nothing" in dalab_("run", "s.json").stderr
    printed = dalab_("run", "s.json", "--method", "mine:Stretched", "--json").stdout
    assert json.loads(printed)["parameters"]["extra"] == 2
