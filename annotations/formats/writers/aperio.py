"""ImageScope's XML. It has no shapes of several parts, so each part becomes a region."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import count
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import shapely
from shapely import LinearRing, Polygon
from shapely.affinity import translate

from annotations.formats.registry import FORMATS
from annotations.formats.writers.drawing import PICTURE_KEY, Drawing, Mark
from annotations.sheets.writer import printable

LAYER = {"ReadOnly": "0", "NameReadOnly": "0", "LineColorReadOnly": "0", "Incremental": "0", "Type": "4"}
REGION = {"Type": "0", "Zoom": "1", "Selected": "0", "ImageLocation": "", "ImageFocus": "-1", "Text": ""}


def write_aperio(drawing: Drawing) -> bytes:
    scale = drawing.microns_per_pixel or 0
    root = Element("Annotations", MicronsPerPixel=f"{scale:.6f}")
    ids = count(1)
    for number, parts in enumerate(_layers(drawing), start=1):
        regions = _add_layer(root, number, parts[0][0], drawing.picture_key)
        for mark, part in parts:
            for index, ring in enumerate([part.exterior, *part.interiors]):
                _add_region(regions, next(ids), mark, ring, scale, negative=index > 0)
    indent(root, "\t")
    # ImageScope writes no declaration, and XML without one is UTF-8.
    return tostring(root, encoding="utf-8", xml_declaration=False)


def _layers(drawing: Drawing) -> Iterator[list[tuple[Mark, Polygon]]]:
    """One per label. A negative region cuts through its whole layer, so a part with holes gets its own."""
    solid = defaultdict(list)
    origin = drawing.origin if FORMATS["aperio"].counts_from_glass else (0, 0)
    for mark in drawing.marks:
        for part in shapely.get_parts(translate(mark.outline, *origin)):
            if part.interiors:
                yield [(mark, part)]
            else:
                solid[mark.label].append((mark, part))
    yield from solid.values()


def _add_layer(root: Element, number: int, mark: Mark, picture_key: str) -> Element:
    red, green, blue = mark.rgb
    layer = SubElement(
        root,
        "Annotation",
        {"Id": str(number), "Name": printable(mark.label), **LAYER},
        LineColor=str(blue << 16 | green << 8 | red),
        Visible="1",
        Selected="0",
        MarkupImagePath="",
        MacroName="",
    )
    SubElement(SubElement(layer, "Attributes"), "Attribute", Name=PICTURE_KEY, Id="0", Value=picture_key)
    regions = SubElement(layer, "Regions")
    SubElement(regions, "RegionAttributeHeaders")
    SubElement(layer, "Plots")
    return regions


def _add_region(
    regions: Element, number: int, mark: Mark, ring: LinearRing, scale: float, *, negative: bool
) -> None:
    area = Polygon(ring).area
    region = SubElement(
        regions,
        "Region",
        {"Id": str(number), **REGION},
        Length=f"{ring.length:.1f}",
        Area=f"{area:.1f}",
        LengthMicrons=f"{ring.length * scale:.1f}",
        AreaMicrons=f"{area * scale**2:.1f}",
        NegativeROA=str(int(negative)),
        InputRegionId="0",
        Analyze="1",
        DisplayId=str(number),
    )
    attributes = SubElement(region, "Attributes")
    for name, value in mark.attributes.items():
        SubElement(attributes, "Attribute", Name=name, Id="0", Value=value)
    vertices = SubElement(region, "Vertices")
    for x, y in ring.coords:
        SubElement(vertices, "Vertex", X=_number(x), Y=_number(y), Z="0")


def _number(value: float) -> str:
    return f"{value:.6f}".rstrip("0").removesuffix(".")
