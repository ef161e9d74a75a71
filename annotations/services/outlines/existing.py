"""Recognise outlines that an image already has, so that importing again duplicates nothing."""

from collections import Counter
from uuid import NAMESPACE_OID, UUID, uuid5

import shapely

from annotations.geometry.repair import Outline, from_geojson
from annotations.models import Image


class ExistingRegions:
    """What an image already has. An imported region stays known after it is edited or deleted."""

    def __init__(self, image: Image) -> None:
        self._image = image
        rows = image.regions.values_list("pk", "geometry", "label__name", "deleted")
        self._ids = {pk for pk, *_rest in rows}
        self._present = Counter(
            (_fingerprint(from_geojson(geometry)), (label or "").casefold())
            for _pk, geometry, label, deleted in rows
            if not deleted
        )
        self._seen: Counter[tuple[str, str]] = Counter()

    def id_if_new(self, outline: Outline, source_class: str, label: str) -> UUID | None:
        fingerprint = _fingerprint(outline)
        self._seen[fingerprint, source_class] += 1
        repeat = self._seen[fingerprint, source_class]
        image = self._image
        region_id = uuid5(
            NAMESPACE_OID, f"{image.pk} {image.created_at} {source_class} {repeat} {fingerprint}"
        )
        is_known = region_id in self._ids or self._present[fingerprint, label.casefold()] >= repeat
        return None if is_known else region_id


def _fingerprint(outline: Outline) -> str:
    """The same for one shape, whichever corner it starts from and however a format cut it up."""
    measures = (*shapely.bounds(outline), *outline.centroid.coords[0], outline.area**0.5)
    # The nudge keeps round coordinates away from where rounding flips.
    return " ".join(f"{measure + 0.00123:.2f}" for measure in measures)
