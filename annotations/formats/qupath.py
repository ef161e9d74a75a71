"""GeoJSON as QuPath 0.2 and later write it: a collection, a list, one feature or one bare geometry."""

from typing import Any

from shapely import MultiPolygon, Polygon

from annotations.formats.outlines import Drawing, NoArea, OutlineFile, tidy
from annotations.formats.writers.drawing import PICTURE_KEY, REGION_KEY
from annotations.geometry.repair import Outline
from annotations.geometry.shapes import polygon

ROOTS = ("FeatureCollection", "Feature", "GeometryCollection", "MultiPolygon", "Polygon")


def matches(document: Any) -> bool:
    # QuPath writes an empty list for an image without objects.
    return document == [] or any(
        isinstance(item, dict) and item.get("type") in ROOTS
        for item in (document if isinstance(document, list) else [document])
    )


def read(document: Any, found: OutlineFile) -> None:
    drawing = found.new_drawing()
    drawing.picture_key = tidy(document.get(PICTURE_KEY)) if isinstance(document, dict) else ""
    _read_features(document, drawing)


def _read_features(node: Any, drawing: Drawing) -> None:
    for feature in node if isinstance(node, list) else [node]:
        if isinstance(feature, dict) and feature.get("type") == "FeatureCollection":
            _read_features(feature["features"], drawing)
            continue
        children: list[Any] = []
        with drawing.next_shape():
            properties = feature.get("properties") or {}
            children = properties.get("childObjects") or []
            # QuPath itself keeps our marks only under `metadata`.
            attributes = {REGION_KEY: feature.get("id")} | properties | (properties.get("metadata") or {})
            drawing.add(_outline(feature.get("geometry", feature)), _class(properties), attributes)
        _read_features(children, drawing)


def _class(properties: dict[str, Any]) -> Any:
    named = properties.get("classification")
    if isinstance(named, dict):
        named = named.get("name") or named.get("names")
    if isinstance(named, list):
        named = ": ".join(map(str, named))
    return named or properties.get("name") or properties.get("label")


def _outline(geometry: dict[str, Any]) -> Outline:
    parts = _parts(geometry)
    if not parts:
        raise NoArea(geometry["type"])
    return parts[0] if len(parts) == 1 else MultiPolygon(parts)


def _parts(geometry: dict[str, Any]) -> list[Polygon]:
    match geometry["type"]:
        case "Polygon":
            return [_with_holes(*geometry["coordinates"])]
        case "MultiPolygon":
            return [_with_holes(*rings) for rings in geometry["coordinates"]]
        case "GeometryCollection":
            return [part for member in geometry["geometries"] for part in _parts(member)]
    return []


def _with_holes(shell: Any, *holes: Any) -> Polygon:
    return Polygon(polygon(shell).exterior, [polygon(hole).exterior for hole in holes if len(hole) > 2])
