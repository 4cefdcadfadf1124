import sys
from importlib.util import find_spec

import numpy as np
import pytest
from PIL import Image

import dalab
from dalab.data.readers import images


@pytest.fixture
def folder(tmp_path):
    """Red and blue squares in two domains. The target has no class folders."""
    for i in range(12):
        name, shade = ("red", (200 + i, 30, 30)) if i % 2 else ("blue", (30, 30, 200 + i))
        path = tmp_path / ("studio/" + name if i < 8 else "field") / f"{name}{i}.png"
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (40 + i, 30), shade).save(path)
    (tmp_path / "field" / ".DS_Store").write_text("x")
    return tmp_path


@pytest.mark.skipif(not find_spec("torch"), reason="the images extra is not installed")
@pytest.mark.parametrize(("backbone", "width"), [(None, 384), ("microsoft/resnet-50", 2048)])
def test_pictures_become_features_once(folder, backbone, width, monkeypatch):
    reports = []
    data = dalab.load(folder, lambda *report: reports.append(report), backbone=backbone)
    result = dalab.solve(dalab.Run(data, *data.complete_task(), "source-only"))
    table = dalab.predictions(result)
    assert (data["studio"].X.shape, reports) == ((8, width), [(0, 12)])
    assert all(f"field/{row.prediction}" in row.file for row in table.itertuples())

    monkeypatch.setattr(images, "_network", None)
    np.testing.assert_array_equal(dalab.load(folder, backbone=backbone)["field"].X, data["field"].X)
    assert (
        dalab.label_later(result, folder / "field").prediction.tolist() == table.prediction.tolist()
    )


def test_without_the_extra_the_message_gives_the_command(folder, monkeypatch):
    images._network.cache_clear()
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(dalab.InputError, match=r'pip install "\.\[images\]"'):
        dalab.load(folder)


def test_a_broken_picture_is_named(folder):
    (folder / "field" / "broken.jpg").write_text("not a picture")
    with pytest.raises(dalab.InputError, match=r"field/broken\.jpg is damaged"):
        dalab.load(folder)
