"""Picture files with known content."""

import io

import cv2
import numpy as np
import pyvips
from PIL import Image as Pillow

from annotations.imaging.normalise import save_pyramid
from annotations.imaging.picture import Pyramid
from annotations.imaging.sources import opened

RED = (220, 20, 20)
# What undoes each EXIF orientation's turn, so that the file shows upright.
UNDO = {
    2: Pillow.Transpose.FLIP_LEFT_RIGHT,
    3: Pillow.Transpose.ROTATE_180,
    4: Pillow.Transpose.FLIP_TOP_BOTTOM,
    5: Pillow.Transpose.TRANSPOSE,
    6: Pillow.Transpose.ROTATE_90,
    7: Pillow.Transpose.TRANSVERSE,
    8: Pillow.Transpose.ROTATE_270,
}


def scene(seed, width=320, height=240):
    """Smooth blobs, which survive resizing as a real picture does."""
    blobs = np.random.default_rng(seed).integers(0, 256, (15, 20, 3), dtype=np.uint8)
    return cv2.resize(blobs, (width, height), interpolation=cv2.INTER_CUBIC)


def posed(pixels, orientation):
    picture = Pillow.fromarray(pixels)
    return picture.transpose(UNDO[orientation]) if orientation in UNDO else picture


def pixels_of(path):
    with opened({path.name: path}) as prepared:
        size = prepared.facts.width, prepared.facts.height
        return prepared.picture.read(0, 0, *size, size)


def from_jpeg(jpeg):
    return np.asarray(Pillow.open(io.BytesIO(jpeg))).astype(int)


def write_tiled(path, pixels, description, **options):
    image = pyvips.Image.new_from_array(pixels, interpretation="srgb").copy()
    image.set_type(pyvips.GValue.gstr_type, "image-description", description)
    image.tiffsave(str(path), tile=True, **options)
    return path


def write_svs(path, pixels, **options):
    return write_tiled(
        path, pixels, "Aperio Image Library|AppMag = 20|MPP = 0.5|Patient = Jane Doe", **options
    )


def write_leica(path, pixels, origin):
    """A slide of 2000 × 2000 pixels of 500 nm, of which only `pixels` were scanned."""
    height, width = pixels.shape[:2]
    description = f"""<?xml version="1.0"?>
    <scn xmlns="http://www.leica-microsystems.com/scn/2010/10/01">
    <collection sizeX="1000000" sizeY="1000000"><image>
    <pixels sizeX="{width}" sizeY="{height}">
    <dimension sizeX="{width}" sizeY="{height}" r="0" ifd="0"/></pixels>
    <view sizeX="{width * 500}" sizeY="{height * 500}"
        offsetX="{origin[0] * 500}" offsetY="{origin[1] * 500}"/>
    <scanSettings><objectiveSettings><objective>20</objective></objectiveSettings>
    <illuminationSettings><illuminationSource>brightfield</illuminationSource></illuminationSettings>
    </scanSettings></image></collection></scn>"""
    return write_tiled(path, pixels, description)


def saved_again(pixels, orientation=1, scale=1, quality=75):
    picture, content = posed(pixels, orientation), io.BytesIO()
    picture = picture.resize((round(picture.width * scale), round(picture.height * scale)))
    picture.save(content, "JPEG", quality=quality)
    return np.asarray(Pillow.open(content))


def on_glass(pixels, side, width=1200, height=900):
    """A round biopsy in the middle of a slide, so that only its tissue tells it from the next."""
    slide, top, left = np.full((height, width, 3), 242, np.uint8), (height - side) // 2, (width - side) // 2
    inside = np.hypot(*(np.indices((side, side)) - (side - 1) / 2)) < side / 2
    tissue = cv2.resize(pixels, (side, side), interpolation=cv2.INTER_AREA)
    slide[top : top + side, left : left + side][inside] = tissue[inside]
    return slide


def on_real_glass(pixels, side, seed, pieces=1, width=1200, height=900):
    """Oval pieces on glass that is darker towards its corners, with one camera's dust and new noise."""
    random, (y, x) = np.random.default_rng(seed), np.indices((height, width), np.float32)
    slide = np.ones((height, width, 3), np.float32)
    tissue = cv2.resize(pixels, (side * pieces, side), interpolation=cv2.INTER_AREA) / 255
    inside = np.hypot(*((np.indices((side, side)) / (side - 1) - 0.5) * [[[2.4]], [[2]]])) < 1
    for piece in range(pieces):
        top, left = (height - side) // 2, (piece + 1) * width // (pieces + 1) - side // 2
        slide[top : top + side, left : left + side][inside] = np.hsplit(tissue, pieces)[piece][inside]
    for speck in np.random.default_rng(0).integers(0, (width, height), (6, 2)):
        cv2.circle(slide, speck.tolist(), 2, (0.5, 0.5, 0.5), -1)
    away = np.hypot(x / width - random.uniform(0.4, 0.6), y / height - 0.45)
    light = np.cos(0.45 * away)[..., None] ** 4 * np.float32([244, 240, 232])
    return (slide * light + 3 * random.standard_normal(slide.shape, np.float32)).clip(0, 255).astype(np.uint8)


def as_picture(pixels, path):
    save_pyramid(pyvips.Image.new_from_array(pixels, interpretation="srgb"), path)
    return Pyramid(path)
