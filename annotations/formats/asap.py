"""ASAP XML: the class is the annotation's group, or else a name that someone typed."""

import re
from typing import Any
from xml.etree.ElementTree import Element

from annotations.formats.outlines import NoArea, OutlineFile
from annotations.formats.xml_tree import corners_of
from annotations.geometry.repair import Outline
from annotations.geometry.shapes import closed_spline, polygon, rectangle

AUTOMATIC_NAME = re.compile(r"(annotation)?[\s_\d]*", re.IGNORECASE)


def matches(document: Any) -> bool:
    return isinstance(document, Element) and (
        document.tag == "ASAP_Annotations" or document.find("Annotation/Coordinates") is not None
    )


def read(root: Element, found: OutlineFile) -> None:
    drawing = found.new_drawing()
    for annotation in root.iter("Annotation"):
        with drawing.next_shape():
            drawing.add(_outline(annotation), _class(annotation))


def _class(annotation: Element) -> str:
    group, name = annotation.get("PartOfGroup", ""), annotation.get("Name", "")
    if group not in ("", "None"):
        return group
    return "" if AUTOMATIC_NAME.fullmatch(name) else name


def _outline(annotation: Element) -> Outline:
    kind = annotation.get("Type", "Polygon").strip()
    points = corners_of(annotation)
    match kind.lower():
        case "spline":
            return closed_spline(points)
        case "rectangle" if len(points) == 2:
            return rectangle(*points[0], *points[1])
        case "polygon" | "rectangle" | "none":
            return polygon(points)
    raise NoArea(kind)
