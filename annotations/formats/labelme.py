"""LabelMe's JSON, and the XML of its web version, which CVAT also writes: one file for each image."""

import base64
import io
import math
from collections import defaultdict
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np
from PIL import Image
from shapely import STRtree, affinity, get_num_coordinates

from annotations.formats.outlines import Drawing, NoArea, Note, OutlineFile, keyword, number
from annotations.geometry.masks import outline_of_mask, require_mask_size
from annotations.geometry.repair import Outline
from annotations.geometry.shapes import ellipse, polygon, rectangle
from oralsite.refusal import Refusal
from oralsite.translation import gettext as _

# LabelMe has no holes. Shapes of these labels are painted over those before them.
ERASERS = ("_background_", "__background__")


def matches(document: Any) -> bool:
    if isinstance(document, Element):
        # Pascal VOC has the same root, and neither of these.
        marks = ("imagesize", "object/polygon/pt")
        return document.tag == "annotation" and any(document.find(mark) is not None for mark in marks)
    return isinstance(document, dict) and isinstance(document.get("shapes"), list)


def read(document: dict[str, Any] | Element, found: OutlineFile) -> None:
    if isinstance(document, Element):
        _read_xml(document, found)
        return
    drawing = found.new_drawing(*map(document.get, ("imagePath", "imageWidth", "imageHeight")))
    for shape in document["shapes"]:
        with drawing.next_shape():
            drawing.add(_outline(shape), shape.get("label"))
    _erase(drawing)


def _erase(drawing: Drawing) -> None:
    kept = [shape for shape in drawing.shapes if shape.source_class.lower() not in ERASERS]
    drawn, holes = STRtree([shape.outline for shape in kept]), defaultdict(list)
    for eraser in (shape for shape in drawing.shapes if shape.source_class.lower() in ERASERS):
        touched = [kept[i].number for i in drawn.query(eraser.outline, "intersects")]
        drawing.totals.add(vertices=len(touched) * get_num_coordinates(eraser.outline))
        under = [one for one in touched if one < eraser.number]
        for one in under:
            holes[one].append(eraser.outline)
        if not under:
            reason = _("“%(name)s” cuts a hole in the shapes before it, and none lies under this one.")
            drawing.skipped.append(Note(eraser.number, reason % {"name": eraser.source_class}))
    drawing.shapes = drawing.cut(kept, holes)


def _read_xml(root: Element, found: OutlineFile) -> None:
    drawing = found.new_drawing(*map(root.findtext, ("filename", "imagesize/ncols", "imagesize/nrows")))
    for shape in root.iterfind("object"):
        with drawing.next_shape():
            if shape.findtext("deleted", "").strip() == "1":
                raise Refusal(_("The shape was deleted in LabelMe."))
            if shape.find("segm") is not None:
                raise Refusal(_("LabelMe's XML keeps its masks in PNG files. Draw polygons instead."))
            points = [(number(at.findtext("x")), number(at.findtext("y"))) for at in shape.iter("pt")]
            is_box = len(points) == 2 and shape.findtext("type", "").strip() == "bounding_box"
            drawing.add(
                rectangle(*points[0], *points[1]) if is_box else polygon(points), shape.findtext("name")
            )
    _erase(drawing)


def _outline(shape: dict[str, Any]) -> Outline:
    points = [(float(x), float(y)) for x, y in shape["points"]]
    match kind := keyword(shape.get("shape_type")) or "polygon":
        case "rectangle" if len(points) == 2:
            return rectangle(*points[0], *points[1])
        case "polygon" | "rectangle" | "oriented_rectangle" | "rotation" | "quadrilateral":
            return polygon(points)
        case "circle":
            radius = math.dist(*points)
            return ellipse(*points[0], radius, radius)
        case "mask":
            left, top = np.min(points, axis=0).astype(int)
            return affinity.translate(_mask(shape["mask"]), left, top)
    raise NoArea(kind)


def _mask(png: str) -> Outline:
    try:
        with Image.open(io.BytesIO(base64.b64decode(png)), formats=["PNG"]) as picture:
            require_mask_size(*picture.size)
            return outline_of_mask(np.asarray(picture.convert("L")) > 0)
    except (OSError, SyntaxError, Image.DecompressionBombError) as error:
        raise Refusal(_("The mask's picture is damaged or too large.")) from error
