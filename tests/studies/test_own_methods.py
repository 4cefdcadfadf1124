"""A researcher's own estimators, as methods."""

import inspect
import json
import subprocess
import sys
from functools import partial

import numpy as np
import pandas as pd
import pytest
import sklearn
from samples import OWN_METHOD
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression, LogisticRegression, SGDClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC
from sklearn.utils import all_estimators

import dalab
from dalab.reports.comparison import readable
from dalab.reports.tables import to_latex
from dalab.reports.verdict import verdict
from dalab.runs.estimators.importing import import_methods
from dalab.runs.estimators.method import Method
from dalab.runs.run import show
from dalab.studies.summary import summarize

CLASSIFIERS = [
    kind
    for name, kind in all_estimators("classifier")
    if name not in ("SelfTrainingClassifier", "PassiveAggressiveClassifier")
    and all(p.default is not p.empty for p in inspect.signature(kind).parameters.values())
]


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
    assert verdict(result).words == "Nothing was adapted."

    table = dalab.sweep(run.using(RandomForestClassifier(10)), {"max_depth": [1, None]})
    assert table.accuracy[0] < table.accuracy[1]


@pytest.mark.parametrize("name", ["OTMapping", "CORAL", "GaussianReweight", "SubspaceAlignment"])
@pytest.mark.slow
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


@pytest.mark.parametrize(
    "kind",
    [*CLASSIFIERS, partial(SVC, C=1, tol=0.3), partial(SGDClassifier, alpha=7)],
    ids=lambda kind: repr(kind()),
)
def test_an_inferred_control_holds_its_default_and_only_valid_values(kind):
    method = Method.of(kind())
    for name, param in method.parameters().items():
        assert method.defaults[name] in param.steps()
        assert [param.parse(name, show(stop)) for stop in param.steps()] == param.steps()
        for stop in param.steps():
            method.build(method.defaults | {name: stop}).estimator._validate_params()


def test_an_invalid_value_is_refused_before_the_fit(run):
    assert run.using(SVC(C=1)).set(C=0.5).params == {"C": 0.5}
    for kind, setting in (SVC, {"C": 0}), (RandomForestClassifier, {"min_samples_split": 1}):
        with pytest.raises(dalab.InputError, match="in the range"):
            run.using(kind).set(**setting)


def wards(seed, labels=("ill", "well")):
    random = np.random.default_rng(seed)
    ward, smoker = random.choice(["A", "b", "C"], 200), random.choice(["Yes", "No"], 200)
    age, insured = random.normal(50, 10, 200).round(1), random.random(200) < 0.5
    risk = (age - 50) / 10 + (ward == "b") + (smoker == "Yes") - insured + random.normal(size=200)
    table = {"Age (y)": age, "ward": ward, "smoker": smoker, "insured": insured}
    return pd.DataFrame(table).assign(label=np.where(risk > 0.5, *labels))


def with_encoder(classifier):
    encoder = make_column_transformer(
        (OneHotEncoder(), ["ward", "smoker", "insured"]), (StandardScaler(), ["Age (y)"])
    )
    return make_pipeline(encoder, classifier)


@pytest.mark.parametrize("labels", [(1, 2), ("ill", "well"), (7, -1)])
def test_an_estimator_gets_the_user_s_classes_and_columns(labels):
    a, b = wards(0, labels), wards(1, labels)
    model = with_encoder(LogisticRegression(class_weight={labels[0]: 5}))
    result = dalab.solve(dalab.Run(dalab.load({"a": a, "b": b}), ["a"], ["b"], model))
    model.fit(a.drop(columns="label"), a.label)
    assert result.predictions.tolist() == model.predict(b).tolist()
    later = wards(2, labels).drop(columns="label")
    assert dalab.label_later(result, later).prediction.tolist() == model.predict(later).tolist()


@pytest.mark.parametrize("reads", ["text", "dummies", "some", "array"])
def test_a_frozen_model_is_used_as_it_is(reads):
    def rows(table):
        table = table.drop(columns="label")
        if reads in ("text", "some"):
            return table if reads == "text" else table[["insured", "Age (y)"]]
        table = pd.get_dummies(table.assign(smoker=table.smoker == "Yes"))
        return table if reads == "dummies" else table.iloc[:, [0, 3, 5, 4, 1, 2]].to_numpy(float)

    old, a, b = wards(0, ("WELL", "ILL")), wards(1), wards(2)  # it has learnt the opposite
    model = with_encoder(LogisticRegression()) if reads == "text" else LogisticRegression()
    model.fit(rows(old), old.label)
    run = dalab.Run(dalab.load({"a": a, "b": b}), ["a"], ["b"], FrozenEstimator(model))
    result, expected = dalab.solve(run), [label.lower() for label in model.predict(rows(b))]
    assert result.predictions.tolist() == expected and result.accuracy < 0.4
    assert dalab.label_later(result, b.drop(columns="label")).prediction.tolist() == expected
    assert result.estimate[0] < result.accuracy < result.estimate[1]
    assert dalab.compare(run, [run.method, "auto"], seeds=2).accuracy[0] == result.accuracy
    assert dalab.plot(result, "pca").data


def test_a_model_that_does_not_suit_is_refused_with_the_cause():
    a = wards(0)
    run = dalab.Run(dalab.load({"a": a, "b": wards(1)}), ["a"], ["b"])
    fitted = LogisticRegression().fit(a[["Age (y)"]], a.label)
    other_column = LogisticRegression().fit(a.assign(height=1)[["Age (y)", "height"]], a.label)
    other_class = LogisticRegression().fit(a[["Age (y)"]], a.ward)
    for given, message in [
        (fitted, r"FrozenEstimator\(model\).*clone\(model\)"),
        (dalab.solve(run).model, "already fitted"),
        (FrozenEstimator(LogisticRegression()), "must be fitted"),
        (FrozenEstimator(other_column), "height"),
        (FrozenEstimator(other_class), "classes that no source has"),
    ]:
        with pytest.raises(dalab.InputError, match=message):
            dalab.solve(run.using(given))


def test_a_parameter_named_like_a_column_is_swept(run):
    class Boosted(GaussianNB):
        def __init__(self, rounds=3):
            super().__init__(var_smoothing=0.01)
            self.rounds = rounds

        def fit(self, X, y):
            return super().fit(X, np.where(np.arange(len(y)) % 9 < self.rounds, y, y[0]))

    table = dalab.sweep(run.using(Boosted), {"rounds": [1, 9]}, seeds=2)
    assert table["rounds"].tolist() == [1, 1, 9, 9] and table.accuracy[0] < table.accuracy[2]
    assert list(dalab.plot(table).data[0].x) == [1, 9]


def test_methods_named_by_a_command_keep_their_settings(tmp_path, monkeypatch, shell):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "broken.py").write_text("import not_installed")
    (tmp_path / "several.py").write_text(
        "import dalab\nfrom sklearn.svm import SVC\n"
        "weak, strong, narrow = SVC(C=1e-3), SVC(), dalab.JDA(n_components=2)\n"
        "def stiff():\n    return dalab.JDA(lam=10, preprocess='unit')"
    )
    names = ["jda", *(f"several:{name}" for name in ("weak", "strong", "narrow", "stiff"))]
    shell("compare digits --method", ",".join(names), "--out", tmp_path / "table.csv")
    table = pd.read_csv(tmp_path / "table.csv")
    assert table.title.tolist() == [
        "JDA",
        "SVC (weak)",
        "SVC (strong)",
        "JDA (narrow)",
        "JDA (stiff)",
    ]
    assert table.accuracy.nunique() == 5
    with pytest.raises(dalab.InputError, match=r"An import in broken failed.*not_installed"):
        import_methods(["broken:Model"])


def test_two_settings_of_one_class_stay_apart(run):
    scaled = [make_pipeline(StandardScaler(), SVC(gamma=gamma)) for gamma in (1e-4, "scale")]
    table = dalab.compare(run, [dalab.TCA(n_components=2), dalab.TCA, SVC(C=0.1), SVC, *scaled])
    titles = ["TCA (n_components=2)", "TCA", "SVC (C=0.1)", "SVC (C=1)"]
    titles += [f"StandardScaler+SVC (svc__gamma={gamma})" for gamma in ("0.0001", "scale")]
    assert readable(summarize(table)).Method.tolist() == titles
    assert table.settings.tolist()[:4] == ["n_components=2", "", "C=0.1", "C=1"]
    assert table.accuracy[:4].nunique() == 4
    assert " & ".join(titles).replace("_", r"\_") in to_latex(table)


def test_models_that_differ_in_no_parameter_are_numbered(run):
    models = [GaussianNB().fit(run.data[name].X, run.data[name].y) for name in ("clean", "bold")]
    table = dalab.compare(run, [FrozenEstimator(model) for model in models])
    assert table.title.tolist() == ["GaussianNB, frozen", "GaussianNB, frozen 2"]


def test_an_outside_estimator_s_iterations_are_not_rounds(run):
    assert [run.using(each).max_rounds for each in (SVC, SGDClassifier, "jda")] == [1, 1, 10]


MISTYPED = """from sklearn.naive_bayes import GaussianNB
class Mine(GaussianNB):
    def __init__(self, size=1):
        super().__init__()
        self.size = size
    def fit(self, X, y):
        return super().fit(X, y)
    def predict(self, X):
        return super().predict(X)
"""


@pytest.mark.parametrize(
    ("right", "wrong", "words"),
    [
        ("(GaussianNB):", "(GaussianNB)", "typo.py, line 2: SyntaxError"),
        ("(GaussianNB)", "(GausianNB)", "typo.py, line 2: NameError"),
        ("import GaussianNB", "import Gaussian", "typo.py, line 1: ImportError"),
        ("from sklearn", "from sklaern", "typo.py, line 1: An import in typo failed"),
        ("= size", "= sise", "typo.py, line 5: NameError"),
        ("self.size", "self.sise", "typo:Mine: AttributeError"),
        ("class Mine", "Mine = GaussianNB(priors='even')\nclass Other", "typo:Mine: The 'priors'"),
        (".fit(X, y)", ".fit(X, y[1:])", "typo.py, line 7: ValueError"),
        (".predict(X)", ".predcit(X)", "typo.py, line 9: AttributeError"),
    ],
)
def test_a_typo_in_one_s_own_file_is_reported_briefly(
    right, wrong, words, tmp_path, monkeypatch, shell
):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "typo.py").write_text(MISTYPED.replace(right, wrong))
    printed = shell("run digits --method typo:Mine", code=2)
    sys.modules.pop("typo", None)
    assert words in printed and len(printed.splitlines()) <= 2


def test_what_is_no_method_is_refused(run):
    for given, message in (
        (LinearRegression(), "cannot predict a class"),
        ("os:system", "No method"),
    ):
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


@pytest.mark.slow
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


def test_an_estimator_gets_numbers_in_their_own_precision():
    a, b = (
        wards(seed).eval("time = 1.7e9 + (label == 'ill') + `Age (y)` / 100") for seed in (0, 1)
    )
    data = dalab.load({"a": a, "b": b}, keep_columns="time")
    result = dalab.solve(dalab.Run(data, ["a"], ["b"], make_pipeline(StandardScaler(), SVC())))
    assert result.accuracy > 0.97
    assert (dalab.label_later(result, b.drop(columns="label")).prediction == b.label).mean() > 0.97
