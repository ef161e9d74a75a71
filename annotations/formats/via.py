"""VGG Image Annotator 1 and 2: a project, an export or a table."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

from annotations.formats.documents import Table
from annotations.formats.outlines import MALFORMED, NoArea, OutlineFile, keyword, number
from annotations.geometry.repair import Outline
from annotations.geometry.shapes import ellipse, polygon, rectangle
from oralsite.refusal import Refusal
from oralsite.translation import gettext as _

# VIA has no field for the class. These names are the likeliest, in this order.
CLASS_FIELDS = ("label", "labels", "class", "classes", "category", "diagnosis", "grade", "type", "name")


def matches(document: Any) -> bool:
    return isinstance(document, Table) or _is_version_3(document) or bool(_images(document))


def read(document: Any, found: OutlineFile) -> None:
    if _is_version_3(document):
        raise Refusal(_("This is a VIA 3 project. Only VIA 1 and 2 can be read."))
    if isinstance(document, Table):
        images = _images_of_table(document)
    else:
        images = [(image["filename"], _members(image["regions"])) for image in _images(document)]
    class_field = _class_field(region for _, regions in images for region in regions)
    for name, regions in images:
        drawing = found.new_drawing(name)
        for region in regions:
            with drawing.next_shape():
                drawing.add(_outline(region["shape_attributes"]), _answers(region).get(class_field))


def _is_version_3(document: Any) -> bool:
    return isinstance(document, dict) and {"project", "file", "view", "metadata"} <= document.keys()


def _members(collection: Any) -> list[Any]:
    if isinstance(collection, dict):
        return list(collection.values())
    return collection if isinstance(collection, list) else []


def _images(document: Any) -> list[dict[str, Any]]:
    if isinstance(document, dict):
        document = [document] if "regions" in document else document.get("_via_img_metadata", document)
    return [
        item
        for item in _members(document)
        if isinstance(item, dict) and {"filename", "regions"} <= item.keys()
    ]


def _images_of_table(table: Table) -> list[tuple[str, list[Any]]]:
    regions: dict[str, list[Any]] = defaultdict(list)
    for line, row in enumerate(table.rows, start=1):
        # An image without regions has one row, with an empty shape.
        if (shape := row.get("region_shape_attributes", "")) == "{}":
            regions.setdefault(row["filename"], [])
        if shape in ("", "{}", "region_shape_attributes"):
            continue
        try:
            attributes = json.loads(row.get("region_attributes") or "{}")
            region = {"shape_attributes": json.loads(shape), "region_attributes": attributes}
        except MALFORMED as error:
            if line == len(table.rows):
                raise Refusal(_("The table's last row is cut short. Export it again.")) from error
            region = {}
        regions[row["filename"]].append(region)
    return list(regions.items())


def _answers(region: Any) -> dict[str, str]:
    """The region's filled-in attributes. Of check boxes, the ticked ones."""
    attributes = region.get("region_attributes") if isinstance(region, dict) else None
    answers = {
        name: ", ".join(sorted(filter(value.get, value))) if isinstance(value, dict) else str(value).strip()
        for name, value in (attributes.items() if isinstance(attributes, dict) else ())
        if value is not None
    }
    return {name: answer for name, answer in answers.items() if answer}


def _class_field(regions: Iterable[Any]) -> str:
    uses = Counter(name for region in regions for name in _answers(region))
    likely = (name for usual in CLASS_FIELDS for name in uses if name.strip().lower() == usual)
    return next(likely, max(uses, key=uses.__getitem__, default=""))


def _outline(shape: dict[str, Any]) -> Outline:
    match keyword(shape["name"]):
        case "rect":
            x, y, width, height = (number(shape[key]) for key in ("x", "y", "width", "height"))
            return rectangle(x, y, x + width, y + height)
        case "circle" | "ellipse":
            x, y = number(shape["cx"]), number(shape["cy"])
            radius_x, radius_y = (number(shape.get(key, shape.get("r"))) for key in ("rx", "ry"))
            return ellipse(x, y, radius_x, radius_y, math.degrees(number(shape.get("theta", 0))))
        case "polygon":
            return polygon(list(zip(shape["all_points_x"], shape["all_points_y"], strict=True)))
    raise NoArea(shape["name"])
