"""One COCO file for all images, in the pixels of the upright picture."""

import json
from collections.abc import Iterator
from typing import Any

import shapely
from shapely import Polygon

from annotations.formats.writers.drawing import PICTURE_KEY, UNLABELLED, Drawing
from annotations.geometry.repair import Outline


class CocoWriter:
    def __init__(self, labels: list[str]) -> None:
        """Every label is a category, used or not, so that two sites' exports number them alike."""
        self._categories = {name: number for number, name in enumerate(labels, start=1)}
        self._images: list[dict[str, Any]] = []
        self._annotations: list[str] = []  # already JSON, which is several times smaller than its lists

    def add(self, drawing: Drawing) -> None:
        image_id = len(self._images) + 1
        image = {"id": image_id, "file_name": drawing.file, "width": drawing.width, "height": drawing.height}
        image[PICTURE_KEY] = drawing.picture_key
        self._images.append(image | ({"openslide_origin": drawing.origin} if any(drawing.origin) else {}))
        for mark in drawing.marks:
            left, top, right, bottom = mark.outline.bounds
            rings = [shapely.get_coordinates(part)[:-1] for part in _without_holes(mark.outline)]
            annotation = {
                "id": len(self._annotations) + 1,
                "image_id": image_id,
                "category_id": self._categories.setdefault(
                    mark.label or UNLABELLED, len(self._categories) + 1
                ),
                "segmentation": [ring.ravel().tolist() for ring in rings],
                "area": mark.outline.area,
                "bbox": [left, top, right - left, bottom - top],
                "iscrowd": 0,
                "attributes": mark.attributes,
            }
            self._annotations.append(json.dumps(annotation))

    def as_bytes(self) -> bytes:
        rest = {
            "info": {"description": "Exported from oralsite"},
            "licenses": [],
            "categories": [
                {"id": n, "name": name, "supercategory": ""} for name, n in self._categories.items()
            ],
            "images": self._images,
        }
        return f'{json.dumps(rest)[:-1]}, "annotations": [{", ".join(self._annotations)}]}}'.encode()


def _without_holes(outline: Outline) -> Iterator[Polygon]:
    """COCO's polygons have no holes, but its readers join a shape's parts: so cut through each hole."""
    waiting = list(shapely.get_parts(outline))
    while waiting:
        part = waiting.pop()
        if part.area == 0:
            continue
        left, top, right, bottom = part.bounds
        spans = [hole.bounds[::2] for hole in part.interiors]
        # A hole too thin for a cut to pass through has no area to lose.
        cuts = sorted(middle for low, high in spans if low < (middle := (low + high) / 2) < high)
        if not cuts:
            yield Polygon(part.exterior)
            continue
        cut = cuts[len(cuts) // 2]
        for low, high in ((left - 1, cut), (cut, right + 1)):
            waiting.extend(shapely.get_parts(part & shapely.box(low, top - 1, high, bottom + 1)))
