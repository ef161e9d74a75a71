"""Hamamatsu NDP.view's annotations, in nanometres from the centre of the glass."""

from typing import Any
from xml.etree.ElementTree import Element

from annotations.formats.outlines import NoArea, OutlineFile, Unit, number, tidy
from annotations.geometry.repair import Outline
from annotations.geometry.shapes import ellipse, polygon
from oralsite.refusal import Refusal
from oralsite.translation import gettext as _


def matches(document: Any) -> bool:
    """NDP.view leaves an empty root when the last annotation is deleted."""
    return (
        isinstance(document, Element)
        and document.tag == "annotations"
        and (document.find("ndpviewstate") is not None or not len(document))
    )


def read(root: Element, found: OutlineFile) -> None:
    drawing = found.new_drawing()
    drawing.unit = Unit.MICRONS
    for state in root.iterfind("ndpviewstate"):
        with drawing.next_shape():
            unit = tidy(state.findtext("coordformat"))
            if unit and not unit.lower().startswith("nanomet"):
                raise Refusal(_("NDPA positions must be in nanometres, not “%(unit)s”.") % {"unit": unit})
            if (shape := state.find("annotation")) is None:
                raise NoArea("view")
            # A bare number only counts the outlines.
            texts = (tidy(state.findtext(tag)) for tag in ("title", "details"))
            caption = next((text for text in texts if any(map(str.isalpha, text))), "")
            drawing.add(_outline(shape), caption or shape.get("color", "").upper())


def _outline(shape: Element) -> Outline:
    def microns(element: Element, tag: str) -> float:
        return number(element.findtext(tag)) / 1000

    match kind := shape.get("type", "").strip().lower():
        case "circle":
            radius = microns(shape, "radius")
            return ellipse(microns(shape, "x"), microns(shape, "y"), radius, radius)
        case "freehand" if tidy(shape.findtext("closed")).lower() in ("0", "false"):
            raise NoArea("open line")
        case "freehand":
            return polygon([(microns(at, "x"), microns(at, "y")) for at in shape.iter("point")])
    raise NoArea(kind)
