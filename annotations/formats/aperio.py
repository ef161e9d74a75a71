"""Aperio ImageScope XML: layers of regions, where a negative region cuts a hole in its layer."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from typing import Any
from xml.etree.ElementTree import Element

import shapely

from annotations.formats.outlines import Drawing, NoArea, Note, OutlineFile, Shape, number, tidy
from annotations.formats.writers.drawing import PICTURE_KEY
from annotations.formats.xml_tree import corners_of
from annotations.geometry.crossings import is_sound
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
                drawing.add(_outline(region), source_class, _attributes(region))
        drawing.shapes[first:] = _cut_holes(drawing, drawing.shapes[first:], regions)
        drawing.picture_key = tidy(_attributes(layer).get(PICTURE_KEY)) or drawing.picture_key
    drawing.shapes = _joined(drawing)


def _caption(region: Element) -> str:
    """Many teams draw in one layer, and type the class beside each region. A bare number only counts them."""
    described = region.iterfind("Attributes/Attribute")
    values = [one.get("Value", "") for one in described if one.get("Name") in ("1", "Description")]
    captions = (text.strip() for text in (region.get("Text", ""), *values))
    return next((text for text in captions if text != "null" and any(map(str.isalpha, text))), "")


def _colour(layer: Element) -> str:
    bgr = layer.get("LineColor", "").strip()
    return "#" + (int(bgr[-10:]) & 0xFFFFFF).to_bytes(3, "little").hex().upper() if bgr.isdecimal() else ""


def _attributes(element: Element) -> dict[str, str]:
    return {one.get("Name", ""): one.get("Value", "") for one in element.iterfind("Attributes/Attribute")}


def _outline(region: Element) -> Outline:
    kind = NAMED_KINDS.get(region.get("GeoShape", ""), region.get("Type", "0").strip())
    if kind in WITHOUT_AREA:
        raise NoArea(WITHOUT_AREA[kind])
    points = corners_of(region)
    if kind == "1" and len(points) == 2:
        return rectangle(*points[0], *points[1])
    if kind == "2" and len(points) <= 4:
        left, top, right, bottom = shapely.MultiPoint(points).bounds
        return ellipse((left + right) / 2, (top + bottom) / 2, (right - left) / 2, (bottom - top) / 2)
    return polygon(points)


def _cut_holes(drawing: Drawing, layer: list[Shape], regions: dict[int, Element]) -> list[Shape]:
    kept = [shape for shape in layer if regions[shape.number].get("NegativeROA") not in ("1", "true")]
    drawn = shapely.STRtree([shape.outline for shape in kept])
    positive, holes = {shape.number for shape in kept}, defaultdict(list)
    for hole in (shape for shape in layer if shape.number not in positive):
        touched = [kept[i] for i in drawn.query(hole.outline, "intersects")]
        drawing.totals.add(vertices=len(touched) * shapely.get_num_coordinates(hole.outline))
        # A region inside the hole is an island, and stays.
        around = [shape.number for shape in touched if not hole.outline.covers(shape.outline)]
        owner = regions[hole.number].get("InputRegionId", "0")
        owners = [one for one in around if owner != "0" and regions[one].get("Id") == owner]
        for one in owners or around:
            holes[one].append(hole.outline)
        if not around:
            drawing.skipped.append(Note(hole.number, _("The negative region cuts no region of its layer.")))
    return drawing.cut(kept, holes)


def _joined(drawing: Drawing) -> list[Shape]:
    """oralsite's export writes each part of a shape as a region, and names the shape beside it."""
    parts = defaultdict(list)
    for shape in drawing.shapes:
        parts[shape.region_id or shape.number, shape.source_class].append(shape)
    joined = []
    for first, *others in parts.values():
        whole = others and shapely.multipolygons(shapely.get_parts([one.outline for one in (first, *others)]))
        # Parts that overlap were copied in ImageScope, and are shapes of their own.
        if others and not first.is_cutout and is_sound(whole):
            joined.append(replace(first, outline=whole))
        else:
            joined += [first, *others]
    return sorted(joined, key=lambda shape: shape.number)
