"""Pascal VOC: a file for each image, with boxes, and the polygons and turned boxes that tools add to it."""

import math
import posixpath
from itertools import count, takewhile
from typing import Any
from xml.etree.ElementTree import Element

from annotations.formats.outlines import OutlineFile, number, tidy
from annotations.geometry.repair import Outline
from annotations.geometry.shapes import polygon, rectangle


def matches(document: Any) -> bool:
    return (
        isinstance(document, Element)
        and document.tag.lower() == "annotation"
        and any(child.tag in ("filename", "size", "object") for child in document)
    )


def read(root: Element, found: OutlineFile) -> None:
    drawing = found.new_drawing(*map(root.findtext, ("filename", "size/width", "size/height")))
    path, folder = (tidy(root.findtext(tag), 500).replace("\\", "/") for tag in ("path", "folder"))
    name = drawing.image_name = drawing.image_name or path
    if name and posixpath.basename(path) == name != path:
        drawing.fuller_names = [path]
    elif name and folder and "/" not in name:
        drawing.fuller_names = [f"{folder}/{name}"]
    for shape in root.iter("object"):
        with drawing.next_shape():
            drawing.add(_outline(shape), shape.findtext("name"))


def _outline(shape: Element) -> Outline:
    def numbers(box: str, names: str) -> list[float]:
        return [number(shape.findtext(f"{box}/{name}")) for name in names.split()]

    for tag in ("polygon", "bndbox"):
        values = {one.tag: one.text for one in shape.iterfind(f"{tag}/*")}
        corners = list(takewhile(values.__contains__, (f"x{n}" for n in count(0 if "x0" in values else 1))))
        if len(corners) > 2:
            return polygon([(number(values[x]), number(values[f"y{x[1:]}"])) for x in corners])
    if shape.find("robndbox") is not None:
        x, y, width, height, angle = numbers("robndbox", "cx cy w h angle")
        return rectangle(x - width / 2, y - height / 2, x + width / 2, y + height / 2, math.degrees(angle))
    left, top, right, bottom = numbers("bndbox", "xmin ymin xmax ymax")
    described = {
        one.findtext("name"): one.findtext("value") for one in shape.iterfind("attributes/attribute")
    }
    return rectangle(left, top, right, bottom, number(described.get("rotation") or 0))
