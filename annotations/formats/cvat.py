"""CVAT for images 1.1. Its `meta` holds user names, and is never read."""

from collections import Counter
from typing import Any
from xml.etree.ElementTree import Element

from shapely import affinity

from annotations.formats.outlines import NoArea, OutlineFile, number
from annotations.geometry.masks import outline_of_runs, require_few_runs
from annotations.geometry.repair import Outline, require_few_corners
from annotations.geometry.shapes import ellipse, polygon, rectangle
from oralsite.refusal import Refusal
from oralsite.translation import gettext as _


def matches(document: Any) -> bool:
    # Hamamatsu's files, among others, have the same root.
    return (
        isinstance(document, Element)
        and document.tag == "annotations"
        and any(child.tag in ("version", "meta", "image", "track") for child in document)
    )


def read(root: Element, found: OutlineFile) -> None:
    if root.find("track") is not None:
        raise Refusal(_("This is a “CVAT for video” export, with tracks. Export it as “CVAT for images”."))
    images = root.findall("image")
    uses = Counter(image.get("name") for image in images)
    for image in images:
        name = image.get("name")
        # A project's subsets may repeat a name, and are then folders.
        if uses[name] > 1 and image.get("subset"):
            name = f"{image.get('subset')}/{name}"
        drawing = found.new_drawing(name, image.get("width"), image.get("height"))
        for shape in image:
            with drawing.next_shape():
                drawing.add(_outline(shape), shape.get("label"))


def _outline(shape: Element) -> Outline:
    def numbers(names: str) -> list[float]:
        return [number(shape.get(name)) for name in names.split()]

    angle = number(shape.get("rotation", 0))
    match shape.tag:
        case "box":
            left, top, right, bottom = numbers("xtl ytl xbr ybr")
            return rectangle(left, top, right, bottom, angle)
        case "ellipse":
            x, y, radius_x, radius_y = numbers("cx cy rx ry")
            return ellipse(x, y, radius_x, radius_y, angle)
        case "polygon":
            require_few_corners(shape.attrib["points"].count(","))
            return polygon([pair.split(",") for pair in shape.attrib["points"].split(";") if pair.strip()])
        case "mask":
            left, top, width, height = numbers("left top width height")
            require_few_runs(shape.attrib["rle"].count(","))
            runs = [int(length) for length in shape.attrib["rle"].split(",")]
            # CVAT 2.3 stated both sides one pixel short.
            if sum(runs) == (width + 1) * (height + 1):
                width, height = width + 1, height + 1
            return affinity.translate(outline_of_runs(runs, int(width), int(height)), left, top)
    raise NoArea(shape.tag)
