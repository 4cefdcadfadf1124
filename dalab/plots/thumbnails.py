"""Small pictures of samples."""

import base64
import io
from collections.abc import Sequence

import numpy as np
from PIL import Image

from dalab.data import Dataset
from dalab.study.inspection import Row

SIDE = 48


def has_pictures(data: Dataset) -> bool:
    return bool(data.picture) or all(d.pictures is not None for d in data.domains.values())


def thumbnails(data: Dataset, rows: Sequence[Row]) -> str | None:
    """The rows' pictures side by side, as a data URL."""
    if not rows:
        return None
    strip = Image.new("RGBA", (len(rows) * (SIDE + 4) - 4, SIDE))
    for i, row in enumerate(rows):
        strip.paste(_picture(data, row), (i * (SIDE + 4), 0))
    strip.save(file := io.BytesIO(), "PNG")
    return "data:image/png;base64," + base64.b64encode(file.getvalue()).decode()


def _picture(data: Dataset, row: Row) -> Image.Image:
    domain, index = row
    if domain.pictures is not None:
        from dalab.data.readers.images import open_picture

        return open_picture(domain.pictures[index], SIDE)
    assert data.picture
    height, width, order = data.picture
    pixels = (
        domain.X[index].reshape(height, width)
        if order == "C"
        else domain.X[index].reshape(width, height).T
    )
    return Image.fromarray((pixels * (255 / (pixels.max() or 1))).astype(np.uint8)).resize(
        (SIDE, SIDE)
    )
