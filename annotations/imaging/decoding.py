"""Open a picture file as it is stored. Only the decoders named here ever see one, so SVG stays out."""

import re
from functools import partial
from pathlib import Path

import numpy as np
import pi_heif
import pyvips
from PIL import Image as Pillow
from PIL.ExifTags import Base

from annotations.imaging import limits
from annotations.imaging.stored import StoredPicture
from annotations.imaging.tiff.reader import read_tiff
from oralsite.refusal import Refusal
from oralsite.translation import gettext as _

TIFF = rb"II[*+]\x00|MM\x00[*+]"
VIPS_LOADERS = {
    rb"\xff\xd8": "jpegload_source",
    rb"\x89PNG": "pngload_source",
    rb"RIFF....WEBP": "webpload_source",
}
PILLOW_FORMATS = {
    rb"BM....\x00\x00\x00\x00": "BMP",
    rb"\x00\x00\x00\x0cjP  |\xff\x4f\xff\x51": "JPEG2000",
    rb"....ftyp(.{4}){0,12}?avi[fs]": "AVIF",
    rb"....ftyp(he[iv][cxms]|m[is]f1)": "HEIF",
}
# Set where the decoder has turned the picture itself.
TURNED_BY = "turned-by"

pyvips.block_untrusted_set(True)
# The operation cache would keep erased pictures open.
pyvips.cache_set_max(0)
pi_heif.register_heif_opener()


def starts_as(path: Path, signature: bytes) -> bool:
    with path.open("rb") as file:
        return re.match(signature, file.read(64), re.DOTALL) is not None


def decode(path: Path, scratch: Path) -> StoredPicture:
    """The first picture of the file. It may need files in `scratch`."""
    if starts_as(path, TIFF):
        return read_tiff(path, scratch)
    for signature, loader in VIPS_LOADERS.items():
        if starts_as(path, signature):
            return StoredPicture(partial(_with_vips, path, loader))
    for signature, name in PILLOW_FORMATS.items():
        if starts_as(path, signature):
            return StoredPicture(partial(_with_pillow, path, name))
    raise Refusal(
        _("It is not a JPEG, PNG, TIFF, BMP, WebP, HEIC, AVIF or JPEG 2000 image, nor a whole slide.")
    )


def orientation_of(image: pyvips.Image) -> int:
    field = next((name for name in (TURNED_BY, "orientation") if image.get_typeof(name)), None)
    return image.get(field) if field else 1


def _with_vips(path: Path, loader: str) -> pyvips.Image:
    def load(**options: str | int) -> pyvips.Image:
        source = pyvips.Source.new_from_file(str(path))
        return getattr(pyvips.Image, loader)(source, fail_on="error", **options)

    header = load()
    in_memory = loader == "webpload_source" or header.get_typeof("interlaced")
    most = limits.MAX_PIXELS_IN_MEMORY if in_memory else limits.MAX_PIXELS
    limits.check_pixels(header.width, header.height, most)
    limits.check_expansion(header.width, header.height, path.stat().st_size)
    return load(access="sequential" if orientation_of(header) == 1 else "random")


def _with_pillow(path: Path, name: str) -> pyvips.Image:
    if name in ("HEIF", "AVIF") and _is_cut_off(path):
        raise Refusal(_(limits.DAMAGED))
    try:
        with Pillow.open(path, formats=[name]) as opened:
            limits.check_pixels(*opened.size, limits.MAX_PIXELS_IN_MEMORY)
            limits.check_expansion(*opened.size, path.stat().st_size)
            exact = opened.mode in ("L", "LA", "I;16", "RGB", "RGBA", "CMYK")
            pixels = np.asarray(opened if exact else opened.convert("RGBA"))
    except Pillow.DecompressionBombError as error:
        raise Refusal(
            _("It is past the limit of %(limit)s pixels.") % {"limit": f"{limits.MAX_PIXELS_IN_MEMORY:,}"}
        ) from error
    except (OSError, ValueError, EOFError, SyntaxError, RuntimeError) as error:
        raise Refusal(_(limits.DAMAGED)) from error
    image = pyvips.Image.new_from_array(pixels).copy(
        interpretation="cmyk" if opened.mode == "CMYK" else "srgb"
    )
    if profile := opened.info.get("icc_profile"):
        image.set_type(pyvips.GValue.blob_type, "icc-profile-data", profile)
    if name == "AVIF":
        image.set_type(pyvips.GValue.gint_type, "orientation", opened.getexif().get(Base.Orientation, 1))
    else:
        image.set_type(pyvips.GValue.gint_type, TURNED_BY, opened.info.get("original_orientation") or 1)
    return image


def _is_cut_off(heif: Path) -> bool:
    """libheif leaves missing tiles blank without a word, so compare the boxes' lengths with the file's."""
    end, size = 0, heif.stat().st_size
    with heif.open("rb") as file:
        while end + 8 <= size:
            file.seek(end)
            box = file.read(16)
            length = int.from_bytes(box[8:] if box[:4] == b"\0\0\0\1" else box[:4])
            if length < 8 or not box[4:8].isalnum():  # runs to the end, or is a camera's trailer
                return False
            end += length
    return end > size
