"""Columns of sentences: finding them, choosing them, and all that then reads them."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from samples import write_tables
from sklearn import clone
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import dalab
from dalab.data.reading import TEXT_MODELS
from dalab.data.reviews import reviews_of
from dalab.data.tables.sentences import are_sentences
from dalab.data.text import column, network
from dalab.plots.report import report

MODEL = TEXT_MODELS[0]
needs_extra = pytest.mark.skipif(not network.has_extra(), reason="the text extra is not installed")


def shop(rows=200):
    return {"s": reviews_of("headphones", rows, 1), "t": reviews_of("kettles", rows, 2)}


def with_number(tables, gap, seed=0):
    """With a column whose classes lie `gap` deviations apart."""
    random = np.random.default_rng(seed)
    return {
        name: t.assign(x=(gap * (t.label == "positive") + random.normal(size=len(t))).round(3))
        for name, t in tables.items()
    }


def scrambled(tables):
    """With sentences that say nothing of the label."""
    return {name: t.assign(review=np.roll(t.review, 7)) for name, t in tables.items()}


def run_on(data, method="", **reading):
    return dalab.Run(dalab.load(data, **{"text_model": "words"} | reading), ["s"], ["t"], method)


def accuracy(data, **reading):
    return dalab.solve(run_on(data, **reading)).accuracy


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("The lid broke after {} days, sadly.", True),
        ("Der Deckel ist nach {} Tagen abgebrochen.", True),
        ("Крышка сломалась уже через {} дня", True),
        ("ढक्कन {} दिन में ही टूट गया", True),
        ("盖子用了{}天就坏掉了很失望", True),
        ("PILOT SAW {} BIRDS ON THE RUNWAY AFTER LANDING", True),
        ("Mellenger, Mrs Elizabeth Anne {}", False),
        ("University of Arkansas for Medical Sciences {}", False),
        ("{} Summer Street, Flat B, New York", False),
        ("ACME HEAVY INDUSTRIES INC {}", False),
        ("ab-{} x9 k2 7f 00", False),
        ("https://example.org/a/long/path/{}", False),
        ("山田太郎{}", False),
    ],
)
def test_sentences_are_told_from_names_and_codes(cell, expected):
    assert are_sentences(cell.format(n) for n in range(50)) == expected


def test_ids_names_and_wordy_categories_keep_their_roles():
    tables = {
        name: t.assign(
            buyer=[
                f"Anna Maria {name.upper()}{chr(97 + i % 26) * (1 + i // 26)} Lee" for i in t.index
            ],
            plan=np.where(t.index % 2, "pays at the end of the month", "pays when it is delivered"),
        )
        for name, t in shop().items()
    }
    data = run_on(tables).data
    assert list(data.encoder.texts) == ["review"] and list(data.encoder.categories) == ["plan"]
    assert data["t"].id_title == "buyer"


def test_text_alone_is_used_and_none_leaves_it_out():
    run = run_on(shop())
    assert dalab.solve(run).accuracy > 0.75
    assert "Column 'review' is used as text, through TF-IDF." in run.notes
    with pytest.raises(dalab.InputError, match="No column is left"):
        run_on(shop(), text_model="none")


def test_text_and_numbers_do_not_drown_each_other():
    both, random = with_number(shop(400), 2), np.random.default_rng(1)
    text = accuracy(shop(400))
    assert accuracy(both) > max(text, accuracy(both, text_model="none"))
    noise = pd.DataFrame(random.normal(size=(400, 60))).add_prefix("n")
    assert accuracy({name: t.join(noise) for name, t in shop(400).items()}) > text - 0.08


def test_text_that_does_not_help_is_named_and_can_be_kept():
    tables = scrambled(with_number(shop(), 2))
    run = run_on(tables)
    assert run.data.feature_names == ["x"]
    assert any("does not help on the sources" in note and "review" in note for note in run.notes)
    assert run.task_key == run_on(tables, text_model="none").task_key
    assert list(run_on(tables, keep_columns=["review"]).data.encoder.texts) == ["review"]


def test_each_task_s_own_sources_decide():
    tables = with_number(shop(), 1)
    data = run_on(tables | scrambled({"t": tables["t"]})).data
    assert data.encoder.texts and not dalab.Run(data, ["t"], ["s"]).data.encoder.texts


def test_neither_the_target_s_labels_nor_the_rows_order_change_the_features():
    tables = with_number(shop(), 1)
    data, order = run_on(tables).data, np.random.default_rng(0).permutation(200)
    others = {name: t.iloc[order].reset_index(drop=True) for name, t in tables.items()}
    other = run_on(others | {"t": others["t"].assign(label=tables["t"].label)}).data
    for name in "st":
        assert np.array_equal(other[name].X, data[name].X[order])


def test_scores_are_held_out_so_noise_does_not_pass_for_skill():
    assert dalab.diagnose(run_on(scrambled(shop(400)))).source_accuracy < 0.62


def test_like_domains_show_no_shift():
    shift = dalab.diagnose(run_on({n: reviews_of("kettles", 600, i) for i, n in enumerate("st")}))
    assert shift.kind == "none" and shift.words.empty


@pytest.mark.parametrize("quoted", [True, False])
def test_a_file_of_one_text_column_is_not_split(tmp_path, quoted):
    tables = shop()
    folder = write_tables(tmp_path / "shop", tables | {"t": tables["t"][["review"]]})
    if not quoted:
        (folder / "t.csv").write_text("\n".join(["review", *tables["t"].review]))
    assert np.array_equal(run_on(folder).data["t"].X, run_on(tables).data["t"].X)


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_a_lone_column_keeps_the_places_of_its_empty_cells(tmp_path, ending):
    tables = shop()
    tables["t"].loc[[0, 50, 198], "review"] = None
    folder = write_tables(tmp_path / "shop", {"s": tables["s"]})
    lone = tables["t"][["review"]]
    (lone.to_csv if ending == "csv" else lone.to_excel)(folder / f"t.{ending}", index=False)
    assert np.array_equal(run_on(folder).data["t"].X, run_on(tables).data["t"].X)


def test_words_between_spaces_can_still_be_a_table(tmp_path):
    random = np.random.default_rng(0)
    cells = random.choice(["red", "green", "blue"], (60, 5))
    table = pd.DataFrame(cells, columns=["cap", "stem", "gill", "ring", "label"])
    folder = write_tables(tmp_path / "fungi", {"s": table, "t": table[::-1]}, sep=" ")
    assert len(run_on(folder).data.encoder.categories) == 4


def test_empty_and_very_long_cells(tmp_path):
    tables = with_number(shop(), 1)
    for table in tables.values():
        table.loc[:19, "review"] = None
        table.loc[20, "x"] = None
        table.loc[21, "review"] += " It is so." * 20_000
    result = dalab.solve(run_on(write_tables(tmp_path / "shop", tables)))
    assert len(result.predictions) == 200 and result.accuracy > 0.7
    assert any("empty in 40 rows" in note and "very long" in note for note in result.run.notes)


def test_text_that_a_target_lacks_is_left_out():
    tables = with_number(shop(), 1)
    for target in tables["t"].assign(review=""), tables["t"].drop(columns="review"):
        assert "Not used as a feature (empty in t): review." in run_on(tables | {"t": target}).notes
    with pytest.raises(dalab.InputError, match="review is empty in t"):
        run_on(shop() | {"t": tables["t"][["label"]]})


def test_a_script_without_spaces_gets_tf_idf():
    def chinese(thing, seed):
        random = np.random.default_rng(seed)
        y, words = random.integers(2, size=150), (["很差", "糟糕"], ["很好", "满意"])
        filler = ["".join(random.choice([*"我们昨天买了这个东西觉得"], 8)) for _ in y]
        texts = [f"{thing}{f}{random.choice(words[c])}" for f, c in zip(filler, y, strict=True)]
        return pd.DataFrame({"评论": texts, "label": y})

    run = run_on({"s": chinese("耳机", 0), "t": chinese("水壶", 1)}, text_model=None)
    assert run.data.reading.text_model == "words" and dalab.solve(run).accuracy > 0.9
    assert {"耳机", "水壶"} <= {*dalab.diagnose(run).words.index}


def test_later_rows_and_sheets(tmp_path):
    tables = shop()
    result = dalab.solve(run_on(tables))
    new = reviews_of("kettles", 100, 9)
    pd.concat([tables["t"], new])[["review"]].to_csv(tmp_path / "later.csv", index=False)
    later = dalab.label_later(result, tmp_path / "later.csv").prediction.to_numpy()
    assert (later[:200] == result.predictions).all() and np.mean(later[200:] == new.label) > 0.6
    with pytest.raises(dalab.InputError, match=r"lacks columns.*review"):
        dalab.label_later(result, pd.DataFrame({"other": [1.5, 2.5]}))

    sheet = dalab.ask(result, 5)
    assert sheet.review.tolist() == tables["t"].review[sheet.index].tolist()
    sheet.assign(answer="positive").to_csv(tmp_path / "ask.csv", index=False)
    answers = dalab.read_answers(result.run, tmp_path / "ask.csv")
    assert answers == dict.fromkeys(sheet.index, "positive")


def test_estimators_from_outside():
    tables = {n: t.assign(shop=np.where(t.index % 2, "a", "b")) for n, t in shop().items()}
    tables = with_number(tables, 1)
    source, encode = (
        tables["s"],
        make_column_transformer((OneHotEncoder(), ["shop"]), remainder="passthrough"),
    )
    assert dalab.solve(run_on(tables, make_pipeline(encode, LogisticRegression()))).accuracy > 0.75
    named = LogisticRegression().fit(source[["x"]], source.label)
    found = dalab.solve(run_on(tables, FrozenEstimator(named))).predictions
    assert (found == named.predict(tables["t"][["x"]])).all()

    unnamed = LogisticRegression().fit(source[["x"]].to_numpy(), source.label)
    with pytest.raises(dalab.InputError, match="sentences in review became features"):
        dalab.solve(run_on(tables, FrozenEstimator(unnamed)))
    reader = make_pipeline(TfidfVectorizer(), LogisticRegression()).fit(source.review, source.label)
    for estimator in clone(reader), FrozenEstimator(reader):
        with pytest.raises(dalab.InputError, match="reads sentences"):
            dalab.solve(run_on(tables, estimator))


def test_the_diagnosis_gives_words_and_no_feature_numbers(shell):
    printed = shell("diagnose toy-reviews --source headphones --target kettles")
    assert "“battery”" in printed and "“spout”" in printed and "review [" not in printed
    found = json.loads(shell("diagnose toy-reviews --json"))
    assert found["columns"] == [] and {"word", "sources", "target"} <= {*found["words"][0]}
    tables = with_number(shop(), 1)
    result = dalab.solve(run_on(tables | {"t": tables["t"].assign(x=tables["t"].x + 3)}))
    assert dalab.diagnose(result.run).columns.index.tolist() == ["x"]
    page = report(result).decode()
    assert "The words that tell" in page and "The columns that moved" in page


def test_a_hover_label_holds_the_sentence_as_text():
    tables = {n: t.assign(review="<b>Oh</b> %{x} " + t.review) for n, t in shop(60).items()}
    figure = dalab.plot(dalab.solve(run_on(tables)), "pca")
    labels = [label for trace in figure.data for label in trace.text or ()]
    assert len(labels) == 240
    assert all("<br>&lt;b&gt;Oh&lt;/b&gt; %&#123;x}" in label for label in labels)


def test_the_default_is_recorded_and_never_swapped(tmp_path, monkeypatch, shell):
    monkeypatch.chdir(tmp_path)
    write_tables(Path("shop"), shop())
    with monkeypatch.context() as without:
        for module in column, network:
            without.setattr(module, "has_extra", lambda: False)
        network.network.cache_clear()
        run = run_on("shop", text_model=None)
        assert "--text-model=words" in run.command() and "text_model='words'" in run.python()
        dalab.save_run(run, "run.json")
        assert "needs the text extra" in shell(f"run shop --text-model {MODEL}", code=2)
    assert dalab.open_run("run.json") == run


@needs_extra
def test_a_folder_without_a_model_is_a_clear_error(tmp_path):
    with pytest.raises(dalab.InputError, match="Could not get the text model"):
        run_on(shop(), text_model=str(tmp_path))
    (broken := tmp_path / "broken").mkdir()
    for name in "model.onnx", "tokenizer.json":
        (broken / name).write_text("nothing")
    with pytest.raises(dalab.InputError, match="cannot turn sentences into features"):
        run_on(shop(), text_model=str(broken))


@needs_extra
@pytest.mark.slow
def test_the_sentence_model_is_the_default_and_is_cached(monkeypatch):
    reports = []
    run = dalab.Run(dalab.load(shop(), lambda *counts: reports.append(counts)), ["s"], ["t"])
    assert run.data.reading.text_model == MODEL and MODEL in " ".join(run.notes)
    assert len(reports) > 1 and all(done < total for done, total in reports)
    assert dalab.solve(run).accuracy > 0.8
    monkeypatch.delattr(network, "network")
    assert run_on(shop(), text_model=MODEL) == run


@pytest.mark.slow
@pytest.mark.parametrize(
    ("model", "least"), [("words", 0.72), pytest.param(MODEL, 0.86, marks=needs_extra)]
)
def test_real_reviews(data_folder, model, least):
    if not (folder := data_folder / "text" / "reviews").exists():
        pytest.skip("DALAB_DATA has no text/reviews")
    data = dalab.load(folder, text_model=model)
    assert dalab.solve(dalab.Run(data, ["source"], ["target"])).accuracy >= least


def test_short_reviews_are_text_if_they_are_alone_or_kept():
    def short(seed):
        random = np.random.default_rng(seed)
        good = random.random(300) < 0.5
        things = [f"{a}{b}" for a in "bcdfghlmnp" for b in ("ox", "ag", "in", "ut", "ed")]
        words = np.where(
            good, random.choice(["fine", "great"], 300), random.choice(["poor", "awful"], 300)
        )
        text = [f"very {word} {random.choice(things)}" for word in words]
        return pd.DataFrame({"text": text, "label": np.where(good, "good", "bad")})

    tables = {"s": short(0), "t": short(1)}
    beside = {name: table.assign(x=np.arange(300) % 7) for name, table in tables.items()}
    for given, options in (tables, {}), (beside, {"keep_columns": ["text"]}):
        data = dalab.load(given, text_model="words", **options)
        assert dalab.solve(dalab.Run(data, ["s"], ["t"])).accuracy > 0.98
