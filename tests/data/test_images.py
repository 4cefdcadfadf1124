import shutil
import sys
import zipfile
from importlib.util import find_spec

import numpy as np
import pytest
from PIL import Image

import dalab
from dalab.data.later import read_later
from dalab.data.readers import backbone as networks
from dalab.data.readers import images

pytestmark = pytest.mark.slow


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


needs_torch = pytest.mark.skipif(not find_spec("torch"), reason="the images extra is not installed")


@needs_torch
@pytest.mark.parametrize(("backbone", "width"), [(None, 384), ("microsoft/resnet-50", 2048)])
def test_pictures_become_features_once(folder, backbone, width, monkeypatch):
    reports = []
    data = dalab.load(folder, lambda *report: reports.append(report), backbone=backbone)
    result = dalab.solve(dalab.Run(data, *data.complete_task(), "source-only"))
    table = dalab.predictions(result)
    assert (data["studio"].X.shape, reports) == ((8, width), [(0, 12)])
    assert all(f"field/{row.prediction}" in row.file for row in table.itertuples())

    monkeypatch.setattr(images, "network", None)
    np.testing.assert_array_equal(dalab.load(folder, backbone=backbone)["field"].X, data["field"].X)
    assert (
        dalab.label_later(result, folder / "field").prediction.tolist() == table.prediction.tolist()
    )


def test_without_the_extra_the_message_gives_the_command(folder, monkeypatch):
    networks.network.cache_clear()
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(dalab.InputError, match=r'pip install "\.\[images\]"'):
        dalab.load(folder)


def test_a_broken_picture_is_named(folder):
    (folder / "field" / "broken.jpg").write_text("not a picture")
    with pytest.raises(dalab.InputError, match=r"field/broken\.jpg is damaged"):
        dalab.load(folder)


@needs_torch
def test_later_pictures_meet_the_same_network(folder, tmp_path_factory):
    """This checkpoint has no trained pooler."""
    data = dalab.load(folder, backbone="google/vit-base-patch16-224")
    result = dalab.solve(dalab.Run(data, ["studio"], ["field"]))
    networks.network.cache_clear()
    later = tmp_path_factory.mktemp("later")
    for name, shade in {"blue": (25, 35, 190), "red": (190, 35, 25)}.items():
        Image.new("RGB", (60, 30), shade).save(later / f"{name}.png")
    assert dalab.label_later(result, later).prediction.tolist() == ["blue", "red"]


@needs_torch
def test_a_backbone_crops_as_its_processor_says():
    plain = Image.new("RGB", (900, 300), "grey")
    edged = plain.copy()
    edged.paste("red", (0, 0, 200, 300))
    np.testing.assert_allclose(
        *networks.network("facebook/dinov2-small")([plain, edged]), atol=1e-4
    )


@pytest.fixture
def mean_colour(monkeypatch):
    def network(_):
        return lambda pictures: np.array([np.mean(each, (0, 1)) for each in pictures])

    monkeypatch.setattr(images, "network", network)


@pytest.mark.parametrize(("dtype", "white"), [("uint16", 4096), ("float32", 1)])
def test_deep_pictures_share_one_scale(dtype, white, tmp_path, mean_colour):
    for domain in "ab":
        for name, level in {"dark": 0.2, "bright": 0.8}.items():
            (tmp_path / "all" / domain / name).mkdir(parents=True)
            picture = Image.fromarray(np.full((8, 8), level * white, dtype))
            picture.save(tmp_path / "all" / domain / name / "1.tif")
    data = dalab.load(tmp_path / "all", backbone="mean")
    assert data["a"].X[:, 0].tolist() == [204, 51]
    later = read_later(data, tmp_path / "all/b/dark", ["b"])
    assert later.parts[0].X[0, 0] == 51


def test_every_picture_is_used_or_named_in_a_folder_or_a_zip(folder, tmp_path_factory, mean_colour):
    (folder / "studio/red").rename(folder / "studio/license_plate")
    (folder / "field/phone.heic").write_text("x")
    archive = shutil.make_archive(tmp_path_factory.mktemp("zip") / "all", "zip", folder)
    for place in folder, archive:
        data = dalab.load(place, backbone="mean")
        assert data.classes == ["blue", "license_plate"]
        assert "1 file not read: field/phone.heic." in data.notes
        assert data["studio"].pictures[0].rgb().getpixel((0, 0)) == (30, 30, 200)


def test_pictures_in_a_zip_from_a_mac_are_named_and_opened(folder, tmp_path_factory, mean_colour):
    path = tmp_path_factory.mktemp("zip") / "all.zip"
    with zipfile.ZipFile(path, "w") as archive:
        for file in folder.rglob("*.png"):
            archive.write(file, file.relative_to(folder).as_posix().replace("blue", "grQQn"))
    path.write_bytes(path.read_bytes().replace(b"grQQn", "grün".encode()))
    data = dalab.load(path, backbone="mean")
    assert data.classes == ["grün", "red"]
    assert data["studio"].pictures[0].rgb().getpixel((0, 0)) == (30, 30, 200)


@needs_torch
@pytest.mark.parametrize("dtype", ["float32", "float16", "bfloat16"])
@pytest.mark.parametrize("kind", ["ViT", "ViTMAE", "ResNet"])
def test_a_picture_always_gets_the_same_features(kind, dtype, tmp_path):
    import torch
    import transformers

    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 2}
    sizes |= {"intermediate_size": 8, "image_size": 32, "patch_size": 8}
    if kind == "ResNet":
        sizes = {"embedding_size": 8, "hidden_sizes": [8], "depths": [1]}
    config = getattr(transformers, f"{kind}Config")(**sizes)
    transformers.AutoModel.from_config(config).to(getattr(torch, dtype)).save_pretrained(tmp_path)
    processor = '{"image_processor_type": "ViTImageProcessor", "size": {"height": 32, "width": 32}}'
    (tmp_path / "preprocessor_config.json").write_text(processor)
    noise = np.random.default_rng(0).integers(256, size=(2, 40, 40, 3), dtype=np.uint8)
    pictures, embed = list(map(Image.fromarray, noise)), networks.network(str(tmp_path))
    features = embed(pictures)
    np.testing.assert_array_equal(embed(pictures), features)
    assert features.shape == (2, 8) and not np.allclose(*features)
