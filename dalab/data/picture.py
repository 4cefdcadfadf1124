"""A picture in a user's folder or zip file."""

import io
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING
from zipfile import ZipFile

import numpy as np

if TYPE_CHECKING:
    from PIL.Image import Image

SUFFIXES = {".jpg", ".jpeg", ".png", ".bmp", ".gif", ".webp", ".tif", ".tiff", ".pgm", ".ppm"}
FORMATS = "JPEG", "PNG", "BMP", "GIF", "WEBP", "TIFF", "PPM"

Levels = tuple[float, float]


@dataclass(frozen=True)
class Picture:
    path: Path
    member: str = ""  # its name in the zip file at `path`
    levels: Levels | None = None  # the values shown as black and white, if it has over 8 bits
    digest: str = ""  # a hash of its bytes

    def stored(self) -> Image:
        from PIL import Image

        if not self.member:
            return Image.open(self.path, formats=FORMATS)
        with ZipFile(self.path) as archive:
            return Image.open(io.BytesIO(archive.read(self.member)), formats=FORMATS)

    def rgb(self) -> Image:
        """Upright, in 8 bits, and on white where it is transparent."""
        from PIL import Image, ImageOps

        with self.stored() as stored:
            picture = ImageOps.exif_transpose(stored)
            if has_high_bit_depth(picture) and self.levels:
                grey = np.interp(np.asarray(picture, float), self.levels, (0, 255))
                picture = Image.fromarray(np.nan_to_num(grey).round().astype(np.uint8))
            background = Image.new("RGBA", picture.size, "white")
            return Image.alpha_composite(background, picture.convert("RGBA")).convert("RGB")


def has_high_bit_depth(picture: Image) -> bool:
    """Whether it has more than 8 bits a pixel."""
    return picture.mode.startswith(("I", "F"))
