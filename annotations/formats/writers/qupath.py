"""GeoJSON for QuPath's File > Import objects. QuPath counts from the corner of the scanned area, as we do."""

import json
from typing import Any

from annotations.formats.writers.drawing import PICTURE_KEY, Drawing, Mark
from annotations.geometry.repair import to_geojson


def write_qupath(drawing: Drawing) -> bytes:
    features = list(map(_feature, drawing.marks))
    collection = {"type": "FeatureCollection", PICTURE_KEY: drawing.picture_key, "features": features}
    return json.dumps(collection).encode()


def _feature(mark: Mark) -> dict[str, Any]:
    properties: dict[str, Any] = {"objectType": "annotation"}
    if mark.label:
        properties["classification"] = {"name": mark.label, "color": mark.rgb}
    # QuPath drops properties that it does not know, but keeps `metadata` and writes it out again.
    properties |= {**mark.attributes, "metadata": mark.attributes}
    return {"type": "Feature", "id": mark.id, "geometry": to_geojson(mark.outline), "properties": properties}
