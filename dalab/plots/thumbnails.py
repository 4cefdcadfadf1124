"""Small pictures of samples."""

import base64
import io
from collections.abc import Sequence

import numpy as np
from PIL import Image

from dalab.core.arrays import Array, evenly_spaced
from dalab.data import Dataset
from dalab.runs.inspection import Row

SIDE = 48
MEAN_OF = 150  # picture files


def has_pictures(data: Dataset) -> bool:
    return bool(data.picture) or all(d.pictures is not None for d in data.domains.values())


def thumbnails(data: Dataset, rows: Sequence[Row], side: int = SIDE) -> str | None:
    """The rows' pictures side by side, as a data URL."""
    if not rows:
        return None
    strip = Image.new("RGBA", (len(rows) * (side + 4) - 4, side))
    for i, row in enumerate(rows):
        strip.paste(_picture(data, row, side), (i * (side + 4), 0))
    return data_url(strip)


def data_url(picture: Image.Image) -> str:
    picture.save(file := io.BytesIO(), "PNG")
    return "data:image/png;base64," + base64.b64encode(file.getvalue()).decode()


def _picture(data: Dataset, row: Row, side: int = SIDE) -> Image.Image:
    domain, index = row
    if domain.pictures is not None:
        return domain.pictures[index].rgb().resize((side, side))
    pixels = _as_grid(data, domain.X[index])
    return Image.fromarray((pixels * (255 / (pixels.max() or 1))).astype(np.uint8)).resize(
        (side, side)
    )


def mean_picture(data: Dataset, names: Sequence[str]) -> Array:
    """The mean of those domains' pictures, as red, green and blue from 0 to 255."""
    domains = [data[name] for name in names]
    if domains[0].pictures is None:
        means = {name: domain.X.mean(0) for name, domain in data.domains.items()}
        pixels = np.average([means[name] for name in names], 0, list(map(len, domains)))
        grey = _as_grid(data, pixels) * 255 / (np.max(list(means.values())) or 1)
        return np.dstack([grey.clip(0)] * 3)
    rows = [(domain, index) for domain in domains for index in range(len(domain))]
    sample = [_picture(data, rows[i]).convert("RGB") for i in evenly_spaced(len(rows), MEAN_OF)]
    return np.mean([np.asarray(picture) for picture in sample], 0)


def _as_grid(data: Dataset, pixels: Array) -> Array:
    assert data.picture
    height, width, order = data.picture
    return pixels.reshape(height, width) if order == "C" else pixels.reshape(width, height).T
