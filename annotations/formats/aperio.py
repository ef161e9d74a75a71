"""Aperio ImageScope XML: layers of regions, where a negative region cuts a hole in its layer."""

from contextlib import suppress
from dataclasses import replace
from typing import Any
from xml.etree.ElementTree import Element

import shapely

from annotations.formats.outlines import Drawing, NoArea, Note, OutlineFile, Shape, number
from annotations.geometry.repair import Outline
from annotations.geometry.shapes import ellipse, polygon, rectangle
from oralsite.translation import gettext as _

WITHOUT_AREA = {"3": "arrow", "4": "ruler", "5": "counter"}
# Scripts that export from QuPath name the figure, and misuse its number.
NAMED_KINDS = {"Points": "5", "Ellipse": "2", "Rectangle": "1", "Area": "0", "Polygon": "0"}


def matches(document: Any) -> bool:
    if not isinstance(document, Element) or document.tag != "Annotations":
        return False
    # HALO's files have the same root, and call a vertex V.
    return document.find(".//Vertices/V") is None and document.find("Annotation/Coordinates") is None


def read(root: Element, found: OutlineFile) -> None:
    with suppress(ValueError):
        scale = number(root.get("MicronsPerPixel"))
        found.microns_per_pixel = scale if 0 < scale < 1e6 else None
    drawing = found.new_drawing()
    for layer in root.iterfind("Annotation"):
        first, regions = len(drawing.shapes), {}
        for region in layer.iter("Region"):
            with drawing.next_shape():
                regions[drawing.count] = region
                source_class = layer.get("Name", "").strip() or _caption(region) or _colour(layer)
                drawing.add(_outline(region), source_class, is_cutout=_is_cutout(region))
        drawing.shapes[first:] = _cut_holes(drawing, drawing.shapes[first:], regions)


def _caption(region: Element) -> str:
    """Many teams draw in one layer, and type the class beside each region. A bare number only counts them."""
    described = region.iterfind("Attributes/Attribute")
    values = [one.get("Value", "") for one in described if one.get("Name") in ("1", "Description")]
    captions = (text.strip() for text in (region.get("Text", ""), *values))
    return next((text for text in captions if text != "null" and any(map(str.isalpha, text))), "")


def _colour(layer: Element) -> str:
    bgr = layer.get("LineColor", "").strip()
    return "#" + (int(bgr[-10:]) & 0xFFFFFF).to_bytes(3, "little").hex().upper() if bgr.isdecimal() else ""


def _is_cutout(region: Element) -> bool:
    return region.find("Attributes/Attribute[@Name='oralsite_kind'][@Value='cutout']") is not None


def _outline(region: Element) -> Outline:
    kind = NAMED_KINDS.get(region.get("GeoShape", ""), region.get("Type", "0").strip())
    if kind in WITHOUT_AREA:
        raise NoArea(WITHOUT_AREA[kind])
    points = [(number(vertex.get("X")), number(vertex.get("Y"))) for vertex in region.iter("Vertex")]
    if kind == "1" and len(points) == 2:
        return rectangle(*points[0], *points[1])
    if kind == "2" and len(points) <= 4:
        left, top, right, bottom = shapely.MultiPoint(points).bounds
        return ellipse((left + right) / 2, (top + bottom) / 2, (right - left) / 2, (bottom - top) / 2)
    return polygon(points)


def _cut_holes(drawing: Drawing, layer: list[Shape], regions: dict[int, Element]) -> list[Shape]:
    kept = [shape for shape in layer if regions[shape.number].get("NegativeROA") not in ("1", "true")]
    drawn = shapely.STRtree([shape.outline for shape in kept])
    positive = {shape.number for shape in kept}
    for hole in (shape for shape in layer if shape.number not in positive):
        # A region inside the hole is an island, and stays.
        around = [
            i for i in drawn.query(hole.outline, "intersects") if not hole.outline.covers(kept[i].outline)
        ]
        owner = regions[hole.number].get("InputRegionId", "0")
        owners = [i for i in around if owner != "0" and regions[kept[i].number].get("Id") == owner]
        for i in owners or around:
            kept[i] = replace(kept[i], outline=kept[i].outline - hole.outline)
        if not around:
            drawing.skipped.append(Note(hole.number, _("The negative region cuts no region of its layer.")))
    return kept
