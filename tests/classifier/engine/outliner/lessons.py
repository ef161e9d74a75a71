"""The shared outlines as lessons, and how a proposal is measured against them."""

import json
from dataclasses import replace
from functools import cache

import cv2
import numpy as np
import shapely
from PIL import Image as Pillow
from PIL import ImageOps
from shapely.geometry import shape

from annotations.geometry.border_cutouts import Row
from annotations.geometry.borders import borders_between, cutouts_along
from annotations.geometry.masks import outline_of_mask
from annotations.imaging.picture import Picture
from annotations.imaging.tissue.finding import find_tissue
from classifier.engine.outliner.model import load
from classifier.engine.outliner.teaching import teach
from classifier.plans.outlining import Lesson, Scene, Settings
from tests.shared_data import shared

TISSUES = Settings(labels=2, histology=True, background=False)
LESION = Settings(labels=1, histology=False, background=True)
TUMOUR = Settings(labels=1, histology=True, background=True)
CUTOUT = 256
WITHIN = 128  # pixels from the reference, for a border to count as found


class InMemory(Picture):
    def __init__(self, pixels):
        self.pixels = pixels
        self.height, self.width = pixels.shape[:2]

    def read(self, x, y, width, height, size):
        assert 0 <= x < x + width <= self.width
        assert 0 <= y < y + height <= self.height
        how = cv2.INTER_AREA if size[0] < width else cv2.INTER_CUBIC
        return cv2.resize(self.pixels[y : y + height, x : x + width], size, interpolation=how)

    def _assemble(self, boxes, size):
        return (None for _box in boxes)


def picture_of(path):
    with Pillow.open(path) as image:
        return InMemory(np.array(ImageOps.exif_transpose(image).convert("RGB")))


def scene_of(path, *, histology):
    picture = picture_of(path)
    key = f"{path.parent.name}/{path.stem}"
    return Scene(key, picture, tissue=find_tissue(picture, None) if histology else None)


@cache
def reference_borders():
    return dict(sorted(json.loads(shared("basal-border/borders.json").read_text()).items()))


@cache
def fields():
    """In the order of `reference_borders`."""
    lessons = []
    for person, name in enumerate(reference_borders()):
        (path,) = shared("carcinoma-full/images").rglob(name)
        drawn = json.loads(shared(f"basal-border/tissue/{path.stem}.geojson").read_text())["features"]
        named = {one["properties"]["classification"]["name"]: shape(one["geometry"]) for one in drawn}
        outlines = named["epithelium"], named["connective tissue"]
        lessons.append(Lesson(scene_of(path, histology=True), person, outlines))
    return lessons


@cache
def masked(folder):
    """`wounds` or `tumour-tiles`, in the order of their names."""
    lessons = []
    for person, path in enumerate(sorted(shared(f"{folder}/images").iterdir())):
        with Pillow.open(shared(f"{folder}/masks/{path.stem}.png")) as image:
            mask = np.array(image.convert("L")) > 127
        outline = outline_of_mask(mask) if mask.any() else shapely.Polygon()
        lessons.append(Lesson(scene_of(path, histology=folder != "wounds"), person, (outline,)))
    return lessons


def dice(drawn, polygons):
    proposed = shapely.MultiPolygon(polygons)
    total = drawn.area + proposed.area
    return 2 * drawn.intersection(proposed).area / total if total else 1.0


def border_shares(reference, lines):
    """How much of the reference was found, and how much of what was proposed is right."""
    if not lines:
        return 0.0, 0.0
    true, proposed = shapely.LineString(reference), shapely.MultiLineString(lines)
    return (
        true.intersection(proposed.buffer(WITHIN)).length / true.length,
        proposed.intersection(true.buffer(WITHIN)).length / proposed.length,
    )


def silently(*_progress):
    pass


def taught_model(lessons, settings, folders):
    """As a job stores it, and another loads it. Nothing is scored, which saves the time of the folds."""
    taught = teach([replace(one, scored=False) for one in lessons], settings, folders, silently)
    return load(taught.weights, Settings.from_json(taught.settings.as_json()), folders)


def border_of(outlines):
    return borders_between(*map(shapely.MultiPolygon, outlines.polygons), CUTOUT)


def border_figures(model, field):
    """The share found, the share right and the number of cutouts, on one of `fields`."""
    picture, reference = fields()[field].scene.picture, list(reference_borders().values())[field]
    lines = border_of(model.outline(fields()[field].scene))
    cutouts = cutouts_along(lines, Row(CUTOUT), picture.width, picture.height)
    return *border_shares(reference, lines), len(cutouts)
