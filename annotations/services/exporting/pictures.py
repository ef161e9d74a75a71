"""Pictures on their way out. They are written from pixels, so nothing of an original's header goes along."""

from pathlib import Path

from PIL import Image as Pillow

from annotations.imaging.slides import Slide
from annotations.models import Image
from annotations.storage import local_copy, picture_of

MAX_PNG_PIXELS = 40_000_000


def picture_suffix(image: Image) -> str:
    return ".png" if image.width * image.height <= MAX_PNG_PIXELS else ".tif"


def write_picture(image: Image, folder: Path) -> Path:
    if picture_suffix(image) == ".tif":
        return bare_pyramid(image, folder)
    size, path = (image.width, image.height), folder / "picture.png"
    Pillow.fromarray(picture_of(image).read(0, 0, *size, size)).save(path, compress_level=1)
    return path


def bare_pyramid(image: Image, folder: Path) -> Path:
    """A slide's own pyramid lies in its original, beside its label, so one is written afresh."""
    if image.pyramid:
        return local_copy(image)
    Slide(local_copy(image)).write_pyramid(folder / "pyramid.tif")
    return folder / "pyramid.tif"
