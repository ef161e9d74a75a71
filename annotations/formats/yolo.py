"""YOLO's labels: a line for each shape, with its class's number and fractions of the picture's sides."""

import io
import re
from typing import Any

import numpy as np

from annotations.formats.documents import FIELD, Lines
from annotations.formats.outlines import Drawing, Note, OutlineFile, Unit, number
from annotations.geometry.repair import MAX_VERTICES, Outline, require_few_corners
from annotations.geometry.shapes import polygon, rectangle
from oralsite.refusal import Refusal
from oralsite.translation import gettext as _

# Turned boxes stick out of the picture, but not this far.
MAX_FRACTION = 2
# Roboflow's “YOLOv5 oriented boxes”: four corners in pixels, the class's name, and whether it is difficult.
CORNERS_FIRST = re.compile(rf"((?:{FIELD}\s+){{8}})([^\W\d].*?)(?:\s+\d)?", re.IGNORECASE)


def matches(document: Any) -> bool:
    return isinstance(document, Lines)


def read(document: Lines, found: OutlineFile) -> None:
    drawing = found.new_drawing()
    in_pixels = None
    for text in io.StringIO(document.text, newline=None):
        if not (line := text.partition("#")[0].strip()):
            continue
        in_pixels = bool(CORNERS_FIRST.fullmatch(line)) if in_pixels is None else in_pixels
        with drawing.next_shape():
            if in_pixels:
                _add_corners(line, drawing)
            else:
                name, *fields = line.split(maxsplit=2 * MAX_VERTICES + 2)
                require_few_corners(len(fields) // 2)
                outline = _outline([*map(number, fields)], found.pose_length)
                drawing.add(outline, _class(name, found, drawing))
    drawing.unit = Unit.PIXELS if in_pixels else Unit.FRACTIONS


def _add_corners(line: str, drawing: Drawing) -> None:
    if not (fields := CORNERS_FIRST.fullmatch(line)):
        raise ValueError(line)
    drawing.add(polygon(np.reshape([*map(number, fields[1].split())], (4, 2))), fields[2])


def _class(name: str, found: OutlineFile, drawing: Drawing) -> str:
    if not re.fullmatch(FIELD, name, re.IGNORECASE):
        return name
    if not number(name).is_integer():
        raise Refusal(_("A YOLO line starts with its class's number, not “%(text)s”.") % {"text": name[:20]})
    key = str(int(number(name)))
    if found.class_names and key not in found.class_names:
        reason = _("The list of classes has no name for number %(number)s, so the number is its class.")
        drawing.repaired.append(Note(drawing.count, reason % {"number": key}))
    return found.class_names.get(key, key)


def _outline(values: list[float], pose_length: int) -> Outline:
    """A box or a polygon, which an oriented box is too. One number more is a model's confidence."""
    # Key points follow a box, each with 0, 1 or 2 for how visible it is. A tracker adds a whole number.
    is_pose = len(values) % 3 == 1 and set(values[6::3]) <= {0, 1, 2} and 2 in values[6::3]
    # Without that third number, only the dataset's description tells key points from a polygon's corners.
    is_pose = is_pose or len(values) - pose_length in (4, 5)
    is_box = len(values) < 6 or is_pose or (len(values) == 6 and values[5] >= MAX_FRACTION > values[4])
    values = values[:4] if is_box else values[: len(values) // 2 * 2]
    if any(abs(value) > MAX_FRACTION for value in values):
        raise Refusal(_("YOLO's positions are fractions of the picture, from 0 to 1. These are larger."))
    if not is_box:
        return polygon(np.reshape(values, (-1, 2)))
    x, y, width, height = values
    return rectangle(x - width / 2, y - height / 2, x + width / 2, y + height / 2)
