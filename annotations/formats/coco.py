"""COCO instances: polygons, run-length masks, or only a box. The stated `area` is often wrong."""

from typing import Any

import numpy as np
from shapely import MultiPolygon, affinity, union_all

from annotations.formats.outlines import Drawing, OutlineFile, number, tidy
from annotations.formats.writers.drawing import PICTURE_KEY, UNLABELLED
from annotations.geometry.crossings import is_sound
from annotations.geometry.masks import outline_of_runs, require_few_runs
from annotations.geometry.repair import Outline, require_few_corners
from annotations.geometry.shapes import polygon, rectangle
from oralsite.refusal import Refusal
from oralsite.translation import gettext as _


def matches(document: Any) -> bool:
    return isinstance(document, dict) and "images" in document and "annotations" in document


def read(document: dict[str, Any], found: OutlineFile) -> None:
    # Converters mix the id 1 with the id "1".
    classes = {str(category["id"]): category.get("name") for category in document.get("categories") or []}
    classes = {key: "" if name == UNLABELLED else name for key, name in classes.items()}
    drawings = {}
    for image in document["images"]:
        if str(image["id"]) in drawings:
            raise Refusal(
                _("Two images have the id %(id)s, so their shapes cannot be told apart.")
                % {"id": image["id"]}
            )
        name = image.get("file_name") or image.get("coco_url") or image.get("path")
        drawing = drawings[str(image["id"])] = found.new_drawing(
            name, image.get("width"), image.get("height")
        )
        drawing.picture_key = tidy(image.get(PICTURE_KEY))
        # Roboflow keeps the name that the picture was uploaded with.
        if isinstance(extra := image.get("extra"), dict) and extra.get("name"):
            drawing.fuller_names = [tidy(extra["name"], 500)]
    strays = found.new_drawing()
    for annotation in document["annotations"]:
        drawing = (
            drawings.get(str(annotation.get("image_id")), strays) if isinstance(annotation, dict) else strays
        )
        with drawing.next_shape():
            if drawing is strays:
                raise Refusal(_("The shape belongs to no image that the file lists."))
            if "segments_info" in annotation:
                raise Refusal(_("Panoptic COCO keeps its shapes in PNG files. Export instances instead."))
            attributes = annotation.get("attributes")
            extras = annotation | attributes if isinstance(attributes, dict) else annotation
            category = annotation.get("category_id")
            drawing.add(
                _outline(annotation, number(extras.get("rotation") or 0), drawing),
                classes.get(str(category), category),
                extras,
            )
    if not strays.count:
        found.drawings.pop()


def _outline(annotation: dict[str, Any], box_angle: float, drawing: Drawing) -> Outline:
    segmentation = annotation.get("segmentation") or []
    if isinstance(segmentation, dict):
        return _mask(segmentation)
    if segmentation and not isinstance(segmentation[0], list):
        segmentation = [segmentation]
    require_few_corners(sum(map(len, filter(None, segmentation))) // 2)
    rings = [np.asarray(ring, dtype=float).reshape(-1, 2) for ring in segmentation if ring]
    if not rings:
        x, y, width, height = map(number, annotation["bbox"])
        return rectangle(x, y, x + width, y + height, box_angle)
    # Tracing a mask leaves specks of one or two points beside the real parts.
    parts = [polygon(ring) for ring in [ring for ring in rings if len(ring) > 2] or rings]
    if len(parts) == 1:
        return parts[0]
    # Parts that touch are how COCO writes a hole, and need no repair.
    if not all(map(is_sound, parts)):
        return MultiPolygon(parts)
    drawing.totals.count_crossings(parts)
    return union_all(parts)


def _mask(encoded: dict[str, Any]) -> Outline:
    height, width = map(int, encoded["size"])
    counts = encoded["counts"]
    # The runs go down the columns.
    transposed = outline_of_runs(_unpack(counts) if isinstance(counts, str) else counts, height, width)
    return affinity.affine_transform(transposed, (0, 1, 1, 0, 0, 0))


def _unpack(text: str) -> list[int]:
    """Five bits to a character, low bits first; from the fourth run on, as a change from the last but one."""
    lengths: list[int] = []
    value = shift = 0
    for character in text:
        bits = ord(character) - 48
        value |= (bits & 0x1F) << shift
        shift += 5
        if not 0 <= bits < 64 or shift > 60:
            raise Refusal(_("The mask's run lengths are damaged."))
        if not bits & 0x20:
            value -= (1 << shift) if bits & 0x10 else 0
            lengths.append(value + (lengths[-2] if len(lengths) > 2 else 0))
            value = shift = 0
            require_few_runs(len(lengths))
    return lengths
