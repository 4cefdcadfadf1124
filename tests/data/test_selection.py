"""Columns are encoded once, and each task selects from them."""

import numpy as np
import pytest
from samples import clinic

import dalab
from dalab.data.tables.encoder import Encoder


@pytest.fixture
def tables():
    """`code` copies the label in leeds alone, and `dose` is empty there."""
    random = np.random.default_rng(0)
    found = {
        name: t.assign(code=random.choice(list("cdé"), 40), ward=t.ward.mask(t.index < 3))
        for name, t in clinic().items()
    }
    leeds = found["leeds"]
    found["leeds"] = leeds.assign(code=leeds.label.str[0].mask(leeds.index == 7), dose=None)
    return found


@pytest.mark.parametrize(
    ("sources", "targets", "unusable"),
    [
        (["leeds"], ["oslo"], ["code", "dose"]),
        (["oslo"], ["leeds"], ["dose"]),
        (["oslo"], ["zürich"], []),
    ],
)
@pytest.mark.parametrize("default_lacks_score", [False, True])
def test_a_selection_equals_loading_those_columns(
    tables, sources, targets, unusable, default_lacks_score, monkeypatch
):
    tables["zürich"] = tables["zürich"].drop(columns="label")
    if default_lacks_score:
        tables["zürich"]["score"] = None
        unusable = [*unusable, *["score"] * (targets == ["zürich"])]
    data = dalab.load(tables)
    expected = dalab.load(tables, ignore_columns=unusable).for_task(sources, targets)
    monkeypatch.setattr(Encoder, "__call__", None)
    found = data.for_task(sources, targets)
    assert found.feature_names == expected.feature_names
    assert found.for_task(sources, targets) is found
    for name, table in tables.items():
        np.testing.assert_allclose(found[name].X, expected[name].X)
        used = table.drop(columns=["label", *unusable], errors="ignore")
        assert found[name].n_missing.tolist() == used.isna().sum(axis=1).tolist()


def test_a_faulty_column_stops_only_the_tasks_that_use_it(tables):
    tables["zürich"]["dose"] = None
    tables["oslo"].loc[3, "dose"] = np.inf
    tables["leeds"]["dose"] = tables["leeds"].score
    data = dalab.load(tables)
    assert "dose" not in data.feature_names
    with pytest.raises(dalab.InputError, match="'dose': the number is infinite"):
        data.pack(["leeds"], ["oslo"])
